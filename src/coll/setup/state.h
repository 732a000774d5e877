/* What serves the collectives of one communicator once it has been set up. */
#ifndef BM_COLL_SETUP_STATE_H
#define BM_COLL_SETUP_STATE_H

#include "coll/data/gpu.h"
#include "coll/network/run.h"

/* The volume of a call from which ranks first tell each other about their buffers. Below it, an
 * awkward buffer is copied; from it on, the MPI does better with one. */
#define BM_LARGE_CALL_FROM ((size_t) 4 << 20)
#define BM_LARGE_CALL_FROM_WITH_GPU ((size_t) 16 << 10)

struct bm_coll_state {
    uint16_t fast_below[BM_COLLECTIVES]; /* the size of a block; 0 if there is no fast path */
    const struct bm_size_range *plan[BM_COLLECTIVES];
    struct bm_cpu_pages cpu_pages;
    struct bm_node node;

    size_t large_call_from;
    bool is_reproducible;
    enum bm_outcome lacks_queues; /* why some node has none for this communicator, or 0 */
    struct bm_size_range forced[BM_COLLECTIVES];
    struct bm_scope *scope;
    struct bm_coll_state *next; /* in a list of its holder's */

    /* The pool's: */
    const struct bm_queue_pool *pool;
    int queue;         /* its number there */
    char *queues;      /* of that number, for all ranks of the node */
    size_t queue_size; /* that is reserved */
    bool is_claimed;
    struct bm_transport transport;
};

static inline const struct bm_size_range *
bm_state_choose(const struct bm_coll_state *state, enum bm_collective collective, size_t bytes)
{
    const struct bm_size_range *range = state->plan[collective];
    while (bytes > range->last)
        range++;
    return range;
}

/* Select by these spans. The fast path takes calls in the first that no rank would vote on, unless
 * its algorithm needs listed blocks. */
static inline void bm_state_plan(struct bm_coll_state *state, enum bm_collective collective,
                                 const struct bm_size_range *ranges)
{
    size_t blocks = bm_volume(collective, 1, state->node.queues.size);
    bool is_fast = state->transport.members->traits.nodes == 1 && !state->lacks_queues &&
                   !ranges->outcome && (blocks == 1 || ranges->algorithm != BM_ALGORITHM_TREE);
    if (state->is_reproducible && bm_collectives[collective].reduces)
        is_fast &= ranges->algorithm == BM_ALGORITHM_FLAT &&
                   state->node.queues.size <= BM_MOST_FLAT_IN_FIXED_ORDER;
    size_t last = bm_min(ranges->last, (BM_LARGE_CALL_FROM_WITH_GPU - 1) / blocks);
    state->plan[collective] = ranges;
    state->fast_below[collective] = is_fast ? (uint16_t) (last + 1) : 0;
}

#endif
