/* The masks of one node's ranks, in the words of each launcher. Pure. */
#ifndef BM_PLACE_EMIT_H
#define BM_PLACE_EMIT_H

#include <stdio.h>

#include "place/memory.h"

/* These write options without the rank count or a final newline. */
void bm_emit_hydra(FILE *out, const struct bm_masks *masks);

/* nodes has each rank's for the policy. False, with nothing written, if srun cannot set that. */
bool bm_emit_slurm(FILE *out, const struct bm_masks *masks, enum bm_memory_policy policy,
                   const struct bm_masks *nodes);

/* Open MPI's options can only repeat a pattern. False, with nothing written, if the masks have
 * none. */
bool bm_emit_openmpi(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks);

/* A rankfile for any masks, which counts hardware threads. hosts is a list with commas, and each
 * host gets the next masks->count ranks. */
void bm_emit_rankfile(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks,
                      const char *hosts);

#endif
