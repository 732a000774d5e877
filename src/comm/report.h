/* The report of a running job. */
#ifndef BM_COMM_REPORT_H
#define BM_COMM_REPORT_H

#include "report/report.h"

/* Gather the GPUs, NIC and threads of every rank, as its own environment gives them. threads, if
 * not 0, stands in for OMP_NUM_THREADS.
 *
 * Collective over the map's communicator; fails on all ranks alike. Rank 0 gets a finished report
 * to free, and the others get NULL. */
bindmap_status_t bm_report_gather(const bindmap_t *map, int threads, struct bm_report **report);

#endif
