/* What serves the collectives of one communicator once it has been set up. */
#ifndef BM_COLL_STATE_H
#define BM_COLL_STATE_H

#include "bindmap_mpi.h"
#include "coll/counts.h"
#include "coll/data/gpu.h"
#include "coll/node/node.h"
#include "coll/select/select.h"
#include "shm/segment.h"

#define BM_SPANS 48

/* The selection table for one communicator and collective: spans of sizes, ascending. */
struct bm_size_span {
    uint64_t last;
    enum bm_algorithm algorithm;
};

/* The most that node leaders exchange in one call of the host, and each half of their buffer. */
#define BM_LEADER_BUFFER ((size_t) 4 << 20)

struct bm_state {
    int nodes;
    size_t vote_from; /* the volume from which ranks first tell each other about their buffers */
    struct bm_host_pages host_pages;
    struct bm_node node;
    struct bm_size_span plan[BM_COLLECTIVES][BM_SPANS];
    struct bm_size_span unforced[BM_COLLECTIVES]; /* the first spans */

    MPI_Comm comm;
    bindmap_t *map;
    struct bm_segment segment;
    size_t charge; /* against the process's budget of shared memory */
    bool holds_context;
    struct bm_state *next; /* among those about to be freed */

    /* On several nodes: */
    int node_index;
    bool in_blocks;   /* each node's ranks are consecutive */
    bool is_even;     /* all nodes have as many ranks */
    MPI_Comm leaders; /* this and the rest on leaders only */
    char *buffer;
    int *counts; /* two for each node */
};

/* Collective; the outcome is the same on all ranks, and comes with an error line unless it is
 * BM_SERVED. parent, which can be NULL, is a map that may have all of comm's processes. */
enum bm_outcome bm_state_create(MPI_Comm comm, const bindmap_t *parent, struct bm_state **state);

/* Does not communicate. NULL is fine. */
void bm_state_free(struct bm_state *state);

static inline enum bm_algorithm bm_state_choose(const struct bm_state *state,
                                                enum bm_collective collective, size_t bytes)
{
    const struct bm_size_span *span = state->plan[collective];
    while (bytes > span->last)
        span++;
    return span->algorithm;
}

/* Run a task on several nodes; its root is a rank of the communicator, and its reducer is part of a
 * struct bm_reduction. Returns an error of the host, for which no handler has been called. */
int bm_across(struct bm_state *state, enum bm_collective collective, enum bm_algorithm algorithm,
              const struct bm_task *task);

#endif
