/* Runs the algorithms within a node on threads, without MPI, and checks their results by
 * arithmetic. */
#ifndef TEST_COLL_THREADS_H
#define TEST_COLL_THREADS_H

#include <pthread.h>
#include <stdlib.h>

#include "coll/node/algorithms.h"
#include "support/random.h"

#define MAX_RANKS 512

/* Threads that stand for the ranks of one node. Each runs body, which reads calls and max_words as
 * it likes, and counts its failed checks in wrong. */
struct team {
    const struct bm_tree *tree;
    struct bm_layout layout;
    char *queues;
    void (*body)(struct bm_node *node, struct team *team);
    int calls;
    size_t max_words;
    atomic_int wrong;
};

/* Open the team's queues for a new communicator. They must not have been used in a later phase than
 * this one. */
static inline void open_queues(struct bm_node *node, const struct team *team, uint64_t phase)
{
    for (int rank = 0; rank < team->tree->size; rank++)
        node->queues.peer[rank].queue =
            (struct bm_queue *) (team->queues + (size_t) rank * BM_MIN_QUEUE);
    bm_queues_open(&node->queues, BM_MIN_QUEUE, phase);
}

struct member {
    struct team *team;
    int rank;
};

static inline void *run_member(void *argument)
{
    const struct member *self = argument;
    struct team *team = self->team;
    struct bm_routing routing = {.layout = &team->layout, .rank = self->rank};
    struct bm_node node;
    if (!bm_routing_init(&routing, team->tree) || !bm_node_init(&node, team->tree->size) ||
        !bm_node_use(&node, &routing))
        abort();
    node.queues.waiter.crowded = true;
    node.stream_from = 100000;
    open_queues(&node, team, 1);
    team->body(&node, team);
    bm_node_free(&node);
    bm_routing_free(&routing);
    return NULL;
}

/* Run the team's body on a thread for each rank of its tree. */
static inline void run_team(struct team *team)
{
    int size = team->tree->size;
    size_t bytes = (size_t) size * BM_MIN_QUEUE;
    team->layout = (struct bm_layout){BM_LAYOUT_CYCLIC, size, 1, size, 0, 0};
    team->queues = memset(aligned_alloc(BM_LINE, bytes), 0, bytes);
    pthread_t threads[MAX_RANKS];
    struct member members[MAX_RANKS];
    for (int rank = 0; rank < size; rank++) {
        members[rank] = (struct member){team, rank};
        if (pthread_create(&threads[rank], NULL, run_member, &members[rank]))
            abort();
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(threads[rank], NULL);
    free(team->queues);
}

/* One collective call on blocks of 64-bit words. The data follows from salt. A reduction is a sum
 * if it commutes, and compose() if not. */
struct call {
    enum bm_collective collective;
    enum bm_algorithm algorithm;
    size_t ranks, words, root;
    bool commutes;
    uint64_t salt;
};

static inline void compose_all(const struct bm_reducer *reducer, char *out, const char *left,
                               const char *right, size_t bytes)
{
    (void) reducer;
    for (size_t i = 0; i < bytes / 8; i++)
        ((uint64_t *) out)[i] =
            compose(((const uint64_t *) left)[i], ((const uint64_t *) right)[i]);
}

/* The length in words of the block that rank from sends to rank to. It is at most call->words. */
static inline size_t words_of(const struct call *call, size_t from, size_t to)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    if (!bm_blocks_vary(call->collective))
        return call->words;
    uint64_t bits =
        scramble(call->salt + (row->reduces ? 0 : from) * MAX_RANKS + (row->send ? to : 0));
    return bits % 4 == 0 ? 0 : bits / 4 % call->words + 1;
}

/* Word i of the block that rank from sends to rank to. */
static inline uint64_t input(const struct call *call, size_t from, size_t to, size_t i)
{
    size_t block = bm_collectives[call->collective].send ? to : 0;
    return (call->salt + from * 0x100000001U + (block << 24) + i) * 0x9e3779b97f4a7c15U;
}

/* What word i of that block must be on arrival, or after the reduction. */
static inline uint64_t expected(const struct call *call, size_t from, size_t to, size_t i)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    if (!row->reduces)
        return input(call, from, to, i);
    size_t end = row->flow < BM_FLOW_UPWARD ? call->ranks : to + (row->flow == BM_FLOW_UPWARD);
    uint64_t result = input(call, 0, to, i);
    for (size_t rank = 1; rank < end; rank++)
        result = call->commutes ? result + input(call, rank, to, i)
                                : compose(result, input(call, rank, to, i));
    return result;
}

static inline void enter(struct bm_node *node, const struct call *call)
{
    node->queues.may_overflow = bm_is_one_way(bm_collectives[call->collective].flow);
    bm_queues_enter(&node->queues, call->collective | (unsigned) call->root << 8, 0, call->words);
}

/* Fill the buffer in with this rank's data, and describe both buffers to the node. */
static inline struct bm_task prepare(struct bm_node *node, const struct call *call, uint64_t *in,
                                     uint64_t *out)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    size_t self = (size_t) node->queues.rank, bytes = call->words * 8;
    uint64_t *next = in;
    for (size_t rank = 0; rank < call->ranks; rank++) {
        size_t words = words_of(call, self, rank);
        for (size_t i = 0; i < words && (row->send || rank == 0); i++)
            next[i] = input(call, self, rank, i);
        node->ins[rank] = (struct bm_rank_block){.data = (char *) next, .bytes = words * 8};
        node->outs[rank] =
            (struct bm_rank_block){.data = (char *) (out + (row->receive ? rank * call->words : 0)),
                                   .bytes = words_of(call, rank, self) * 8};
        next += row->send ? words : 0;
    }
    bool is_listed = bm_blocks_vary(call->collective) ||
                     (bm_is_pairwise(call->collective) && call->algorithm == BM_ALGORITHM_TREE);
    return (struct bm_task){(char *) in, (char *) out,          bytes, bytes, (int) call->root,
                            row->flow,   .is_listed = is_listed};
}

/* Make the call, and return whether this rank got the right result. Each buffer has room for a
 * block for every rank. They may be the same buffer if MPI allows that and all blocks have one
 * size. */
static inline bool is_right(struct bm_node *node, const struct call *call, uint64_t *in,
                            uint64_t *out)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    size_t self = (size_t) node->queues.rank;
    struct bm_task task = prepare(node, call, in, out);
    struct bm_reducer reducer = {call->commutes ? node->kernels->reduce[BM_U64][BM_OP_SUM] : NULL,
                                 compose_all, 8, call->commutes};
    task.reducer = &reducer;
    enter(node, call);
    bm_node_algorithms[call->collective][call->algorithm](node, &task);
    bm_queues_leave(&node->queues);

    if (row->flow == BM_FLOW_NOTHING || (row->flow == BM_FLOW_ALL_TO_ROOT && self != call->root) ||
        (row->flow == BM_FLOW_TO_HIGHER && self == 0))
        return !node->queues.call_flags;
    for (size_t block = 0; block < (row->receive ? call->ranks : 1); block++) {
        size_t from = row->receive ? block : call->root;
        for (size_t i = 0; i < words_of(call, from, self); i++)
            if (out[block * call->words + i] != expected(call, from, self, i))
                return false;
    }
    return !node->queues.call_flags;
}

#endif
