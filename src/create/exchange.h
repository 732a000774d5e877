/* The few collective operations that creation needs. MPI and PMIx each supply them. */
#ifndef BM_CREATE_EXCHANGE_H
#define BM_CREATE_EXCHANGE_H

#include "map/job_table.h"

/* Colours with a meaning of their own. All ranks pass them together. */
enum {
    BM_GROUP_TOGETHER = -3, /* one node */
    BM_GROUP_BY_HOST = -2   /* as the MPI or the launcher groups the ranks */
};

struct bm_exchange;

/* Every rank calls every operation, in the same order. A failure here is one of the transport,
 * which leaves no way to tell the other ranks. */
struct bm_exchange_ops {
    /* Make a node of the ranks with the same colour, in place of the nodes made before, and set
     * local_rank, local_size and node_count. */
    bindmap_status_t (*group)(struct bm_exchange *x, int colour);
    /* Replace each value with its maximum over all ranks. */
    bindmap_status_t (*max)(struct bm_exchange *x, int32_t *values, int count);
    bindmap_status_t (*bcast)(struct bm_exchange *x, int root, void *bytes, int size);
    /* From each leader to its node. */
    bindmap_status_t (*node_bcast)(struct bm_exchange *x, void *bytes, int size);
    /* To each leader: size bytes from each local rank, from where they lie in entries. */
    bindmap_status_t (*node_gather)(struct bm_exchange *x, void *entries, int size);
    /* Among the leaders: sizes[n] bytes at offsets[n] of all, from where they lie in the leader of
     * node n. The arguments of other ranks are ignored. */
    bindmap_status_t (*leaders_gather)(struct bm_exchange *x, void *all, const int *sizes,
                                       const int *offsets);
};

struct bm_exchange {
    const struct bm_exchange_ops *ops;
    int rank;
    int size;
    int local_rank;
    int local_size;
    int node; /* these two are known at the leaders only */
    int node_count;
};

#define BM_MAX_AGREED_VALUES 8

/* Give all ranks the status and the error line of the lowest rank that failed, and the maximum of
 * each of count votes. */
bindmap_status_t bm_exchange_agree_max(struct bm_exchange *x, bindmap_status_t status,
                                       int32_t *values, int count);

/* Never BINDMAP_OK if status is not, which the form here lets an analyser see. */
static inline bindmap_status_t bm_exchange_agree(struct bm_exchange *x, bindmap_status_t status)
{
    bindmap_status_t agreed = bm_exchange_agree_max(x, status, NULL, 0);
    return agreed ? agreed : status;
}

/* Give every rank the heap block of its leader, as one segment a node if use_segment and otherwise
 * as copies. If a segment cannot be had, all ranks take copies and cause gets the reason. status
 * is the caller's so far; the result is agreed, and on failure the block has been released. */
bindmap_status_t bm_exchange_share(struct bm_exchange *x, bindmap_status_t status, bool use_segment,
                                   struct bm_block *block, char *segment_error, size_t error_size);

#endif
