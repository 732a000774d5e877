/* Making the report of a running job. */
#ifndef BM_COMM_REPORT_H
#define BM_COMM_REPORT_H

#include "report/report.h"

/* Gather the GPUs, NIC and threads that each rank's own environment gives it. If threads is not 0,
 * it is used instead of OMP_NUM_THREADS.
 *
 * Collective over the map's communicator; if it fails on one rank, it fails on all. Rank 0 gets a
 * finished report, which it must free, and the other ranks get NULL. */
bindmap_status_t bm_report_gather(const bindmap_t *map, int threads, struct bm_report **report);

#endif
