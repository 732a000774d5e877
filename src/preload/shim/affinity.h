/* Watches the program's own calls about CPU masks, in a job that lends cores. */
#ifndef BM_PRELOAD_SHIM_AFFINITY_H
#define BM_PRELOAD_SHIM_AFFINITY_H

#include "preload/elf.h"
#include "preload/shim/shim.h"

/* Redirect the object's calls, if the job has --lend. */
void bm_affinity_watch(const struct bm_object *object);

/* As share_pins in struct bm_shim. */
void bm_affinity_share_pins(struct bm_pins *shared);

#endif
