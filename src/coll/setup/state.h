/* The state with which a communicator's collectives are served, once it has been set up. */
#ifndef BM_COLL_SETUP_STATE_H
#define BM_COLL_SETUP_STATE_H

#include "coll/data/gpu.h"
#include "coll/network/run.h"

/* From this volume on (see bm_volume), a call is large: its ranks first tell each other whether
 * their buffers are plain. In a smaller call, a buffer with gaps or in GPU memory is copied. In a
 * large call, the MPI handles it better. The second limit applies if a rank has a GPU driver. */
#define BM_LARGE_CALL_FROM ((size_t) 4 << 20)
#define BM_LARGE_CALL_FROM_WITH_GPU ((size_t) 16 << 10)

struct bm_coll_state {
    /* The fast path takes blocks below this size, or of any size in Gatherv, Scatterv and
     * Alltoallv. 0 turns it off. */
    uint16_t fast_below[BM_COLLECTIVES];
    const struct bm_size_range *plan[BM_COLLECTIVES]; /* the algorithm for each range of sizes */
    struct bm_cpu_pages cpu_pages;
    struct bm_node node;

    size_t large_call_from; /* one of the two limits above */
    bool is_reproducible;
    enum bm_outcome lacks_queues; /* why some node has no shared queues for it, or 0 */
    struct bm_size_range forced[BM_COLLECTIVES]; /* the plans of bm_coll_force */
    struct bm_scope *scope;
    struct bm_coll_state *next; /* in a list, such as that of a record's states */

    /* The pool manages these, and initialises the transport: */
    const struct bm_queue_pool *pool;
    struct bm_coll_state *next_in_pool;
    int queue;         /* the queue number */
    char *queues;      /* the mapped queues with that number, of all ranks of the node */
    size_t queue_size; /* how much of this rank's queue has been allocated */
    atomic_bool is_claimed;
    struct bm_transport transport;
};

/* Returns the range of the plan that contains bytes, which names the algorithm. */
static inline const struct bm_size_range *
bm_state_choose(const struct bm_coll_state *state, enum bm_collective collective, size_t bytes)
{
    const struct bm_size_range *range = state->plan[collective];
    while (bytes > range->last)
        range++;
    return range;
}

/* Select the collective's algorithm by these ranges, and set the limit of the fast path. That path
 * takes calls on one node that lie in the first range and are too small to be large on any rank. It
 * cannot run the tree algorithms that need a list of blocks. */
static inline void bm_state_plan(struct bm_coll_state *state, enum bm_collective collective,
                                 const struct bm_size_range *ranges)
{
    size_t blocks = bm_volume(collective, 1, state->node.queues.size);
    bool is_fast = state->transport.members->traits.nodes == 1 && !state->lacks_queues &&
                   !ranges->outcome && (blocks == 1 || ranges->algorithm != BM_ALGORITHM_TREE);
    if (state->is_reproducible && bm_collectives[collective].reduces)
        is_fast &= ranges->algorithm == BM_ALGORITHM_FLAT &&
                   state->node.queues.size <= BM_MAX_FLAT_IN_FIXED_ORDER;
    size_t last = bm_min(ranges->last, (BM_LARGE_CALL_FROM_WITH_GPU - 1) / blocks);
    state->plan[collective] = ranges;
    state->fast_below[collective] = is_fast ? (uint16_t) (last + 1) : 0;
}

#endif
