/* The collective calls for threaded phases and GPUs. Part of <bindmap_mpi.h>, whose rules hold
 * here. */
#ifndef BINDMAP_PHASE_H
#define BINDMAP_PHASE_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A barrier in which ranks sleep instead of spinning, so that others can use their cores.
 *
 * Collective over group, which bindmap_split gives for BINDMAP_NODE or any narrower level. A
 * sleeper wakes about once a millisecond to drive MPI's progress. Fails with BINDMAP_ERR_MPI. */
bindmap_status_t bindmap_sleep_barrier(MPI_Comm group);

/* bindmap_gpus, for ranks that need not see the same GPUs.
 *
 * Collective; all ranks of a node pass the same ranks_per_gpu and max_ranks. */
bindmap_status_t bindmap_gpus_collective(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                                         bindmap_device_t *gpus, int capacity, int *count);

#ifdef __cplusplus
}
#endif

#endif
