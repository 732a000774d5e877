/* The step of map creation in which the node leaders build the job table together. */
#ifndef BM_CREATE_COLLECT_H
#define BM_CREATE_COLLECT_H

#include "create/exchange.h"

/* Collective over all ranks. Each leader passes the description of its node in info, and gets the
 * job table in block; the other ranks pass NULL for info. status is the caller's status so far. The
 * result can differ between ranks, so the caller must agree on it. */
bindmap_status_t bm_collect(struct bm_exchange *x, bindmap_status_t status,
                            const struct bm_node_info *info, struct bm_block *block);

#endif
