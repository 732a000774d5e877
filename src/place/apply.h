/* Make this process the rank that a map describes. */
#ifndef BM_CLI_RUN_APPLY_H
#define BM_CLI_RUN_APPLY_H

#include "place/assign.h"
#include "topo/cpulist.h"

/* Bind to the mask of rank, check that it took, and prefer local memory. On a pretend machine,
 * only tell the library in the program what the masks are. */
bindmap_status_t cli_apply_cpus(const struct bm_masks *masks, int rank, bool is_pretend);

/* Set the OpenMP variables that the user has not. threads can be 0, for one on each core. */
bindmap_status_t cli_apply_threads(const bindmap_t *map, int rank, int threads);

/* Put the rank's GPUs first in its runtime's list or, with hides, alone. */
bindmap_status_t cli_apply_gpus(const bindmap_t *map, int rank,
                                const struct bm_gpu_request *request, bool hides);

#endif
