/* An exchange is the small set of collective operations that creating a map needs. comm/exchange.c
 * implements it over MPI, and launch/pmix_create.c over PMIx. */
#ifndef BM_CREATE_EXCHANGE_H
#define BM_CREATE_EXCHANGE_H

#include "map/job_table.h"

/* Special colours for the group operation. If one rank passes one of these, all ranks must. */
enum {
    BM_GROUP_TOGETHER = -3, /* all ranks form one node */
    BM_GROUP_BY_HOST = -2   /* the MPI or the launcher says which ranks share a host */
};

struct bm_exchange;

/* Every rank calls every operation, in the same order. An operation fails only if MPI or PMIx
 * itself fails, and then there is no way to tell the other ranks. */
struct bm_exchange_ops {
    /* Group the ranks with the same colour into a node, replacing any earlier grouping. The lowest
     * rank of a node is its leader. Sets local_rank, local_size, node and node_count. */
    bindmap_status_t (*group)(struct bm_exchange *x, int colour);
    /* Replace each value with its maximum over all ranks. */
    bindmap_status_t (*max)(struct bm_exchange *x, int32_t *values, int count);
    bindmap_status_t (*bcast)(struct bm_exchange *x, int root, void *bytes, int size);
    /* Broadcast from each leader to the ranks of its node. */
    bindmap_status_t (*node_bcast)(struct bm_exchange *x, void *bytes, int size);
    /* Gather in place at each leader. entries has size bytes for each local rank, and each rank has
     * filled in its own. */
    bindmap_status_t (*node_gather)(struct bm_exchange *x, void *entries, int size);
    /* Allgatherv in place among the leaders. The leader of node n contributes the sizes[n] bytes at
     * offsets[n] of all. The arguments of the other ranks are ignored. */
    bindmap_status_t (*leaders_gather)(struct bm_exchange *x, void *all, const int *sizes,
                                       const int *offsets);
};

struct bm_exchange {
    const struct bm_exchange_ops *ops;
    int rank;
    int size;
    int local_rank;
    int local_size;
    int node; /* node and node_count are valid only at the leaders */
    int node_count;
};

#define BM_MAX_AGREED_VALUES 8

/* Agree on a status. If any rank passes a failure, all ranks return the status, and get the error
 * message, of the lowest rank that failed. Each of the count values, at most BM_MAX_AGREED_VALUES,
 * is also replaced with its maximum over all ranks.
 *
 * To check that all ranks have the same value v, callers pass v and ~v: the results are the highest
 * v and the complement of the lowest. */
bindmap_status_t bm_exchange_agree_max(struct bm_exchange *x, bindmap_status_t status,
                                       int32_t *values, int count);

/* Agree on a status alone. The result is never BINDMAP_OK if status is a failure; this is spelled
 * out here so that a static analyser can see it. */
static inline bindmap_status_t bm_exchange_agree(struct bm_exchange *x, bindmap_status_t status)
{
    bindmap_status_t agreed = bm_exchange_agree_max(x, status, NULL, 0);
    return agreed ? agreed : status;
}

/* Give every rank the block that its leader has on the heap. If use_segment is set, the ranks of a
 * node map one shared segment; otherwise each gets a copy. If a segment cannot be created or
 * attached, all ranks get copies, and the reason is written to segment_error.
 *
 * status is the caller's status so far. All ranks return the same status, and on failure the block
 * has been released. */
bindmap_status_t bm_exchange_share(struct bm_exchange *x, bindmap_status_t status, bool use_segment,
                                   struct bm_block *block, char *segment_error, size_t error_size);

#endif
