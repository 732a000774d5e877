/* What serves the collectives of one communicator once it has been set up. */
#ifndef BM_COLL_STATE_H
#define BM_COLL_STATE_H

#include "coll/data/gpu.h"
#include "coll/network/link.h"
#include "coll/setup/members.h"

struct bm_state {
    /* The volume below which a call can take the short path; 0 while it needs the general one. */
    size_t short_below;
    const struct bm_size_span *plan[BM_COLLECTIVES];
    struct bm_host_pages host_pages;
    struct bm_node node;

    size_t vote_from; /* the volume from which ranks first tell each other about their buffers */
    uint32_t refused[BM_COLLECTIVES]; /* this rank's calls, since its last valid one */
    struct bm_size_span forced[BM_COLLECTIVES];
    struct bm_members *members;
    struct bm_scope *scope;
    const struct bm_ring_pool *pool; /* the scope's */
    int ring;                        /* its number there */
    size_t ring_size;                /* that is reserved */
    struct bm_state *next;           /* in a list of its holder's */
    struct bm_link link;
};

static inline enum bm_algorithm bm_state_choose(const struct bm_state *state,
                                                enum bm_collective collective, size_t bytes)
{
    const struct bm_size_span *span = state->plan[collective];
    while (bytes > span->last)
        span++;
    return span->algorithm;
}

static inline void bm_state_allow_short(struct bm_state *state)
{
    state->short_below = state->members->traits.nodes == 1 ? state->vote_from : 0;
}

#endif
