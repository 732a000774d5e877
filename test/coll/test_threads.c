/* Every algorithm on threads, against plain arithmetic. Also built with ThreadSanitizer, which
 * checks the rings under C11's memory model. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "coll/algorithms.h"
#include "coll/random.h"

#include <cmocka.h>

#define MAX_RANKS 40

struct job {
    const struct bm_tree *tree;
    char *boxes;
    int calls;
    size_t max_words;
    atomic_int wrong;
};

struct rank {
    struct job *job;
    int rank;
};

struct call {
    enum bm_collective collective;
    size_t ranks, words, root;
    bool commutes;
    uint64_t salt;
};

static void compose_all(const struct bm_reducer *reducer, char *out, const char *left,
                        const char *right, size_t bytes)
{
    (void) reducer;
    for (size_t i = 0; i < bytes / 8; i++)
        ((uint64_t *) out)[i] =
            compose(((const uint64_t *) left)[i], ((const uint64_t *) right)[i]);
}

static uint64_t input(const struct call *call, size_t rank, size_t i)
{
    return (call->salt + rank * 0x100000001U + i) * 0x9e3779b97f4a7c15U;
}

static uint64_t reduced(const struct call *call, size_t i)
{
    uint64_t result = input(call, 0, i);
    for (size_t rank = 1; rank < call->ranks; rank++)
        result =
            call->commutes ? result + input(call, rank, i) : compose(result, input(call, rank, i));
    return result;
}

static uint64_t expected(const struct call *call, size_t rank, size_t i)
{
    size_t words = call->words;
    switch (call->collective) {
    case BM_BCAST:
        return input(call, call->root, i);
    case BM_GATHER:
    case BM_ALLGATHER:
        return input(call, i / words, i % words);
    case BM_SCATTER:
        return input(call, call->root, rank * words + i);
    case BM_ALLTOALL:
        return input(call, i / words, rank * words + i % words);
    case BM_REDUCE_SCATTER_BLOCK:
        return reduced(call, rank * words + i);
    default:
        return reduced(call, i);
    }
}

static bool is_right(struct bm_node *node, const struct call *call, bm_algorithm_fn *algorithm,
                     bool in_place, uint64_t *in, uint64_t *out)
{
    enum bm_collective collective = call->collective;
    size_t rank = (size_t) node->ring.rank, words = call->words, all = words * call->ranks;
    bool gathers = collective == BM_GATHER || collective == BM_ALLGATHER;
    bool deals = collective == BM_SCATTER || collective == BM_ALLTOALL ||
                 collective == BM_REDUCE_SCATTER_BLOCK;
    if (collective == BM_BCAST ? rank == call->root : in_place && collective != BM_SCATTER)
        in = gathers ? out + rank * words : out;
    for (size_t i = 0; i < (deals ? all : words); i++)
        in[i] = input(call, rank, i);

    struct bm_reducer reducer = {call->commutes ? node->kernels->reduce[BM_U64][BM_OP_SUM] : NULL,
                                 compose_all, 8, call->commutes};
    algorithm(node, &(struct bm_task){(char *) in, (char *) out, words * 8, words * 8,
                                      (int) call->root, &reducer});

    if (collective == BM_BARRIER ||
        (rank != call->root && (collective == BM_REDUCE || collective == BM_GATHER)))
        return true;
    for (size_t i = 0; i < (gathers || collective == BM_ALLTOALL ? all : words); i++)
        if (out[i] != expected(call, rank, i))
            return false;
    return true;
}

static void *run_rank(void *argument)
{
    const struct rank *self = argument;
    struct job *job = self->job;
    size_t ranks = (size_t) job->tree->size;
    struct bm_node node;
    uint64_t *in = calloc(job->max_words * ranks, 8), *out = calloc(job->max_words * ranks, 8);
    if (!bm_node_init(&node, job->tree, self->rank, (struct bm_waiter){.crowded = ranks > 2}))
        abort();
    bm_ring_attach(&node.ring, job->boxes, BM_MIN_BOX);
    node.stream_from = 100000;
    uint64_t seed = ranks << 32, own_seed = (uint64_t) self->rank << 40;
    for (int done = 0; done < job->calls;) {
        struct call call = {.collective = (unsigned) below(&seed, BM_COLLECTIVES), .ranks = ranks};
        bm_algorithm_fn *algorithm = bm_algorithms[call.collective][below(&seed, BM_ALGORITHMS)];
        call.words = any_size(&seed, job->max_words);
        call.root = below(&seed, ranks);
        call.commutes = below(&seed, 3);
        /* A run of short calls lets a writer get a whole ring ahead. */
        int repeats = call.words < 64 && below(&seed, 8) == 0 ? 2 * BM_SLOTS : 1;
        for (int i = 0; algorithm && i < repeats; i++) {
            call.salt = scramble(++seed);
            job->wrong += !is_right(&node, &call, algorithm, below(&own_seed, 2), in, out);
        }
        done += algorithm != NULL;
    }
    bm_node_free(&node);
    free(out);
    free(in);
    return NULL;
}

static void run_node(int size, void *(*body)(void *), struct job *job)
{
    struct bm_tree *tree = calloc(1, sizeof *tree + MAX_RANKS * sizeof *tree->edge);
    uint64_t seed = (uint64_t) size;
    tree->size = size;
    for (int rank = 0; rank < size; rank++)
        tree->edge[rank].parent = rank ? (int) below(&seed, (size_t) rank) : -1;
    job->tree = tree;
    job->boxes =
        memset(aligned_alloc(BM_LINE, (size_t) size * BM_MIN_BOX), 0, (size_t) size * BM_MIN_BOX);
    pthread_t threads[MAX_RANKS];
    struct rank ranks[MAX_RANKS];
    for (int rank = 0; rank < size; rank++) {
        ranks[rank] = (struct rank){job, rank};
        assert_int_equal(pthread_create(&threads[rank], NULL, body, &ranks[rank]), 0);
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(threads[rank], NULL);
    assert_int_equal(job->wrong, 0);
    free(job->boxes);
    free(tree);
}

static void random_calls_give_the_right_answers(void **state)
{
    (void) state;
    static const struct {
        int ranks, calls;
        size_t max_words;
    } jobs[] = {{2, 300, 40000}, {3, 200, 20000}, {4, 150, 12000},
                {5, 150, 12000}, {8, 80, 6000},   {17, 50, 3000}};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        run_node(jobs[i].ranks, run_rank,
                 &(struct job){.calls = jobs[i].calls, .max_words = jobs[i].max_words});
}

/* Not atomic: only the barriers order these. */
static int arrivals[MAX_RANKS];

static void *pass_barriers(void *argument)
{
    const struct rank *self = argument;
    struct job *job = self->job;
    struct bm_node node;
    if (!bm_node_init(&node, job->tree, self->rank, (struct bm_waiter){.crowded = true}))
        abort();
    bm_ring_attach(&node.ring, job->boxes, BM_MIN_BOX);
    for (int round = 1; round <= job->calls; round++) {
        arrivals[self->rank] = round;
        (round & 1 ? bm_flat_barrier : bm_tree_barrier)(&node, NULL);
        for (int rank = 0; rank < job->tree->size; rank++)
            job->wrong += arrivals[rank] != round;
        (round & 2 ? bm_flat_barrier : bm_tree_barrier)(&node, NULL);
    }
    bm_node_free(&node);
    return NULL;
}

static void nobody_leaves_a_barrier_before_all_have_come(void **state)
{
    (void) state;
    run_node(2, pass_barriers, &(struct job){.calls = 1000});
    run_node(MAX_RANKS, pass_barriers, &(struct job){.calls = 100});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_give_the_right_answers),
        cmocka_unit_test(nobody_leaves_a_barrier_before_all_have_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
