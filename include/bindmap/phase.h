/* The collective calls that go with threaded phases and with the choice of GPUs. This header is
 * part of <bindmap_mpi.h>, and the rules at the top of that file hold here. */
#ifndef BINDMAP_PHASE_H
#define BINDMAP_PHASE_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Wait in a barrier by sleeping instead of spinning, so that other ranks can use the caller's
 * cores.
 *
 * Collective over group, which is a communicator from bindmap_split at BINDMAP_NODE or a level
 * inside it. A sleeping rank wakes about once a millisecond to let MPI make progress. Fails with
 * BINDMAP_ERR_MPI, or with BINDMAP_ERR_ARGUMENT if group is MPI_COMM_NULL. */
bindmap_status_t bindmap_sleep_barrier(MPI_Comm group);

/* Choose the caller's GPUs as bindmap_gpus does, but without assuming that the ranks of a node see
 * the same GPUs.
 *
 * Collective; all ranks of a node pass the same ranks_per_gpu and max_ranks. */
bindmap_status_t bindmap_gpus_collective(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                                         bindmap_device_t *gpus, int capacity, int *count);

#ifdef __cplusplus
}
#endif

#endif
