/* Write the masks of one node's ranks in the form that each launcher reads, for `plan --emit`. The
 * functions that write options leave out the job's rank count and the final newline. */
#ifndef BM_PLACE_EMIT_H
#define BM_PLACE_EMIT_H

#include <stdio.h>

#include "place/memory.h"

/* Write options for Hydra's mpiexec. */
void bm_emit_hydra(FILE *out, const struct bm_masks *masks);

/* Write options for Intel MPI's mpiexec, which ignores Hydra's. */
void bm_emit_intelmpi(FILE *out, const struct bm_masks *masks);

/* Write options for srun. nodes holds each rank's NUMA nodes for the memory policy. Returns false,
 * with nothing written, if srun cannot set that policy. */
bool bm_emit_slurm(FILE *out, const struct bm_masks *masks, enum bm_memory_policy policy,
                   const struct bm_masks *nodes);

/* Write options for Open MPI's mpiexec, which can only describe a regular pattern. Returns false,
 * with nothing written, if the masks follow none. */
bool bm_emit_openmpi(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks);

/* Write an Open MPI rankfile, which can describe any masks. Its slots are hardware threads. hosts
 * is a comma-separated list, and each host gets the next masks->count ranks. */
void bm_emit_rankfile(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks,
                      const char *hosts);

#endif
