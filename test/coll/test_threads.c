/* Tests the queues and every algorithm within a node, with threads for ranks. It is also built with
 * ThreadSanitizer, as test_races, which checks them against C11's memory model. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>

#include "coll/threads.h"

#include <cmocka.h>

#define MOST_THREADS 40

/* Run the team's body on size ranks, which form a random tree. */
static void run_ranks(int size, struct team team)
{
    struct bm_tree *tree = calloc(1, sizeof *tree + MOST_THREADS * sizeof *tree->edge);
    uint64_t seed = (uint64_t) size;
    tree->size = size;
    tree->width = size / 3 + 1;
    for (int rank = 0; rank < size; rank++)
        tree->edge[rank] = (struct bm_tree_edge){rank ? (int) below(&seed, (size_t) rank) : -1,
                                                 BINDMAP_NODE, size - 1 - rank};
    team.tree = tree;
    run_team(&team);
    assert_int_equal(team.wrong, 0);
    free(tree);
}

static void make_random_calls(struct bm_node *node, struct team *team, uint64_t seed, int calls)
{
    size_t ranks = (size_t) node->queues.size;
    uint64_t *in = calloc(team->max_words * ranks, 8), *out = calloc(team->max_words * ranks, 8);
    for (int done = 0; done < calls;) {
        struct call call = {.collective = (unsigned) below(&seed, BM_COLLECTIVES), .ranks = ranks};
        call.algorithm = (unsigned) below(&seed, BM_ALGORITHMS);
        call.words = any_size(&seed, team->max_words);
        call.root = below(&seed, ranks);
        call.commutes = below(&seed, 3);
        if (!bm_node_algorithms[call.collective][call.algorithm])
            continue;
        const struct bm_collective_row *row = &bm_collectives[call.collective];
        bool in_place = below(&seed, 2) && !bm_blocks_vary(call.collective) &&
                        (row->reduces || row->send == row->receive);
        /* A series of short calls lets a writer get a whole queue ahead of its readers. */
        int repeats = call.words < 64 && below(&seed, 8) == 0 ? 2 * BM_SLOTS : 1;
        for (int i = 0; i < repeats; i++) {
            call.salt = scramble(++seed);
            team->wrong += !is_right(node, &call, in_place ? out : in, out);
        }
        done++;
    }
    free(out);
    free(in);
}

static void random_calls(struct bm_node *node, struct team *team)
{
    make_random_calls(node, team, (uint64_t) node->queues.size << 32, team->calls);
}

static void random_calls_give_the_right_answers(void **state)
{
    (void) state;
    static const struct {
        int ranks, calls;
        size_t max_words;
    } jobs[] = {{2, 300, 40000}, {3, 200, 20000}, {4, 150, 12000},
                {5, 150, 12000}, {8, 80, 6000},   {17, 60, 3000}};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        run_ranks(jobs[i].ranks, (struct team){.body = random_calls,
                                               .calls = jobs[i].calls,
                                               .max_words = jobs[i].max_words});
}

/* These are not atomic on purpose: only the barriers order the accesses to them. */
static int arrivals[MOST_THREADS];

static void barrier(struct bm_node *node, bool is_flat)
{
    enter(node, &(struct call){.collective = BM_BARRIER});
    (is_flat ? bm_flat_barrier : bm_tree_barrier)(node, NULL);
    bm_queues_leave(&node->queues);
}

static void pass_barriers(struct bm_node *node, struct team *team)
{
    for (int round = 1; round <= team->calls; round++) {
        arrivals[node->queues.rank] = round;
        barrier(node, round & 1);
        for (int rank = 0; rank < team->tree->size; rank++)
            team->wrong += arrivals[rank] != round;
        barrier(node, round & 2);
    }
}

static void nobody_leaves_a_barrier_before_all_have_come(void **state)
{
    (void) state;
    run_ranks(2, (struct team){.body = pass_barriers, .calls = 1000});
    run_ranks(MOST_THREADS, (struct team){.body = pass_barriers, .calls = 100});
}

/* ---- Queues that are used again ---- */

static atomic_int openings;

/* Use the same queues for one communicator after another. A rank may open the next only when all
 * have closed the last. Waiting on openings stands for the allreduce in set-up; it is relaxed, so
 * that it cannot hide missing ordering in the queues. */
static void reuse(struct bm_node *node, struct team *team)
{
    for (int round = 1; round <= team->calls; round++) {
        make_random_calls(node, team, (uint64_t) round << 32, 2);
        uint64_t phase = (node->queues.step >> BM_PHASE_BITS) + 1;
        bm_queues_close(&node->queues);
        while (!bm_queues_are_free(&node->queues))
            sched_yield();
        open_queues(node, team, phase);
        atomic_fetch_add_explicit(&openings, 1, memory_order_relaxed);
        while (atomic_load_explicit(&openings, memory_order_relaxed) < round * node->queues.size)
            sched_yield();
    }
}

static void queues_serve_one_communicator_after_another(void **state)
{
    (void) state;
    run_ranks(4, (struct team){.body = reuse, .calls = 100, .max_words = 2000});
}

/* ---- Posts that overflow a full queue ---- */

#define AHEAD 300

/* A mailbox for each writer and reader stands for the MPI messages that carry such posts. */
static struct {
    char post[AHEAD][2 * BM_LINE];
    atomic_int sent;
    int taken;
} mailboxes[3][3];

static atomic_bool root_is_done;

static void send_post(void *context, int reader, const void *post, size_t size)
{
    __typeof__(&mailboxes[0][0]) mailbox = &mailboxes[((struct bm_queues *) context)->rank][reader];
    memcpy(mailbox->post[mailbox->sent], post, size);
    mailbox->sent++;
}

static bool take_post(void *context, int writer, void *post, size_t room)
{
    __typeof__(&mailboxes[0][0]) mailbox = &mailboxes[writer][((struct bm_queues *) context)->rank];
    bool has_come = mailbox->taken < mailbox->sent;
    if (has_come)
        memcpy(post, mailbox->post[mailbox->taken++], bm_min(room, sizeof *mailbox->post));
    return has_come;
}

static void run_ahead(struct bm_node *node, struct team *team)
{
    uint64_t in[3 * 16], out[3 * 16];
    node->queues.waiter.context = &node->queues;
    node->queues.overflow = (struct bm_overflow){send_post, take_post};
    while (node->queues.rank != 0 && !root_is_done)
        sched_yield();
    for (size_t i = 0; i < AHEAD; i++) {
        struct call call = {i % 3 ? BM_BCAST : BM_SCATTERV, BM_ALGORITHM_FLAT, 3, 1 + i % 8,
                            .salt = i};
        team->wrong += !is_right(node, &call, in, out);
    }
    root_is_done = true;
}

static void a_root_runs_further_ahead_than_its_queue_holds(void **state)
{
    (void) state;
    run_ranks(3, (struct team){.body = run_ahead});
    for (int reader = 1; reader < 3; reader++) {
        assert_in_range(mailboxes[0][reader].sent, AHEAD / 2, AHEAD - BM_SLOTS);
        assert_int_equal(mailboxes[0][reader].taken, mailboxes[0][reader].sent);
    }
}

/* ---- Faults ---- */

/* The last rank calls another collective than the rest. Whether or not a rank notices at once, the
 * barrier that follows fails on all of them, with a fault that names the last rank. team->calls is
 * the seed here. */
static void disagree(struct bm_node *node, struct team *team)
{
    uint64_t in[5 * 8], out[5 * 8], seed = (uint64_t) team->calls << 32;
    struct call calls[2];
    for (size_t i = 0; i < 2;) {
        calls[i] = (struct call){(unsigned) below(&seed, BM_COLLECTIVES), BM_ALGORITHM_FLAT, 5, 8,
                                 .commutes = true};
        calls[i].algorithm += (unsigned) below(&seed, 2);
        calls[i].root = below(&seed, 5);
        i += i == 0 || calls[1].collective != calls[0].collective;
    }
    is_right(node, &calls[node->queues.rank == 4], in, out);
    barrier(node, true);
    const struct bm_fault *fault = &node->queues.fault;
    team->wrong +=
        !bm_queues_have_failed(&node->queues) || (fault->rank[0] != 4 && fault->rank[1] != 4);
    bm_queues_close(&node->queues);
    team->wrong += bm_queues_are_free(&node->queues);
}

static void ranks_that_disagree_all_fail(void **state)
{
    (void) state;
    for (int seed = 1; seed <= 60; seed++)
        run_ranks(5, (struct team){.body = disagree, .calls = seed});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_give_the_right_answers),
        cmocka_unit_test(nobody_leaves_a_barrier_before_all_have_come),
        cmocka_unit_test(queues_serve_one_communicator_after_another),
        cmocka_unit_test(a_root_runs_further_ahead_than_its_queue_holds),
        cmocka_unit_test(ranks_that_disagree_all_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
