/* The algorithms between nodes. Each also runs the stages inside them. */
#ifndef BM_COLL_NETWORK_ALGORITHMS_H
#define BM_COLL_NETWORK_ALGORITHMS_H

#include "coll/state.h"

/* A call on several nodes. The root of its task is a rank of the communicator. */
struct bm_job {
    struct bm_state *state;
    enum bm_collective collective;
    enum bm_algorithm between;
    enum bm_algorithm inside; /* for the stages that have it; the table chooses for the others */
    const struct bm_task *task;
};

typedef void bm_network_fn(const struct bm_job *job);

bm_network_fn bm_doubling_barrier, bm_doubling_allreduce, bm_doubling_reduce_scatter;
bm_network_fn bm_doubling_allgather, bm_doubling_scan, bm_pipeline, bm_direct;
bm_network_fn bm_bundles_gather, bm_bundles_scatter, bm_bundles_alltoall;

/* One stage inside the caller's node, which may have no other rank. */
void bm_inside(const struct bm_job *job, enum bm_collective stage, struct bm_task task);

/* The most of a vector that goes between nodes at once, in whole units. */
static inline size_t bm_link_piece_size(const struct bm_task *task)
{
    return BM_LINK_PIECE - (task->reducer ? BM_LINK_PIECE % task->reducer->unit : 0);
}

/* bm_combine for any size. */
static inline void bm_combine_long(const struct bm_reducer *reducer, char *out, const char *left,
                                   const char *right, size_t size)
{
    size_t piece = bm_piece(size, reducer->unit);
    for (size_t at = 0; at < size; at += piece)
        bm_combine(reducer, out + at, left + at, right + at, bm_min(piece, size - at));
}

static inline int bm_leader_of(const struct bm_state *state, int node)
{
    return bm_layout_rank(state->node.ways->layout, node, 0);
}

#endif
