/* The leaders' part of creation: from each one's own node to the job table of all. */
#ifndef BM_CREATE_COLLECT_H
#define BM_CREATE_COLLECT_H

#include "create/exchange.h"

/* Collective over all ranks. Leaders pass their node and get the job table in block. status is the
 * caller's so far; the result is not yet agreed. */
bindmap_status_t bm_collect(struct bm_exchange *x, bindmap_status_t status,
                            const struct bm_node_info *info, struct bm_block *block);

#endif
