/* Test the search for deadlocks: against a plain simulation on random jobs, and on waits that only
 * look like a deadlock. */
#include <stdlib.h>

#include "report/hang.h"
#include "support/random.h"
#include "support/unit.h"
#include "watch/waits.h"

enum {
    RANKS = 6,
    COMM = 7,
    NOW = 1000
};

struct job {
    struct bm_profile *profile;
    struct bm_rank_waits waits[RANKS];
    struct bm_wait_target targets[RANKS][2];
    struct bm_collective_number entered[RANKS];
    struct bm_groups groups;
    uint64_t world;
};

static void start_job(struct job *job)
{
    struct bm_group world;
    *job = (struct job){0};
    assert_int_equal(bm_profile_new(RANKS, &job->profile), BINDMAP_OK);
    assert_true(bm_group_make((int[]){0, 1, 2, 3, 4, 5}, RANKS, &world));
    assert_int_equal(bm_groups_add(&job->groups, &world), BINDMAP_OK);
    job->world = world.id;
    free(world.runs);
    for (int rank = 0; rank < RANKS; rank++) {
        job->entered[rank].comm = COMM;
        job->waits[rank] =
            (struct bm_rank_waits){NOW, 1, &job->entered[rank], .targets = job->targets[rank]};
    }
}

static void add_wait(struct job *job, int rank, struct bm_wait_target target)
{
    job->profile->ranks[rank].waiting.seconds = 5;
    job->targets[rank][job->waits[rank].target_count++] = target;
}

/* Returns a bit for each deadlocked rank, and frees the job. */
static unsigned end_job(struct job *job)
{
    unsigned deadlocked = 0;
    struct bm_hang hang;
    assert_int_equal(bm_waits_resolve(job->profile, job->waits, &job->groups), BINDMAP_OK);
    for (int rank = 0; rank < RANKS; rank++)
        deadlocked |= (unsigned) job->profile->ranks[rank].waiting.is_deadlocked << rank;
    assert_int_equal(bm_hang_find(job->profile, &hang), BINDMAP_OK);
    assert_int_equal(hang.verdict == BM_HANG_DEADLOCK, deadlocked != 0);
    assert_true(hang.verdict == BM_HANG_NONE || hang.root_count > 0);
    for (int i = 0; deadlocked && i < hang.root_count; i++)
        assert_true(deadlocked >> hang.roots[i] & 1);
    free(hang.roots);
    bm_profile_free(job->profile);
    bm_groups_clear(&job->groups);
    return deadlocked;
}

/* In the simulation, a rank goes on as soon as any rank that could free it has gone on. */
static unsigned simulate(const unsigned *freed_by, unsigned in_barrier)
{
    unsigned all = (1U << RANKS) - 1, gone = in_barrier == all ? all : 0;
    for (int round = 0; round <= RANKS; round++) {
        for (int rank = 0; rank < RANKS; rank++) {
            unsigned others = in_barrier >> rank & 1 ? all & ~in_barrier : freed_by[rank];
            gone |= (unsigned) (!others || (others & gone)) << rank;
        }
    }
    return all & ~gone;
}

static void random_jobs_agree_with_a_simulation(void **state)
{
    (void) state;
    uint64_t seed = 1;
    int deadlocks = 0;
    for (int round = 0; round < 5000; round++) {
        struct job job;
        unsigned freed_by[RANKS] = {0}, in_barrier = 0;
        start_job(&job);
        for (int rank = 0; rank < RANKS; rank++) {
            int kind = random_below(&seed, 8);
            if (kind == 1) {
                add_wait(&job, rank,
                         (struct bm_wait_target){BM_AWAITS_ANY_SOURCE, .group = job.world});
                freed_by[rank] = (1U << RANKS) - 1;
            } else if (kind == 2 || kind == 3) {
                add_wait(
                    &job, rank,
                    (struct bm_wait_target){BM_AWAITS_COLLECTIVE, .group = job.world, COMM, 1});
                in_barrier |= 1U << rank;
            }
            for (int request = 0; kind > 3 && request < 1 + kind % 2; request++) {
                int peer = random_below(&seed, RANKS);
                add_wait(&job, rank, (struct bm_wait_target){BM_AWAITS_RANK, .rank = peer});
                freed_by[rank] |= 1U << peer;
            }
        }
        unsigned expected = simulate(freed_by, in_barrier);
        assert_int_equal(end_job(&job), expected);
        deadlocks += expected != 0;
    }
    assert_in_range(deadlocks, 1000, 4000);
}

/* Ranks 0 and 1 have waited for each other for 5 s. */
static struct job *pair(struct job *job)
{
    start_job(job);
    for (int rank = 0; rank < 2; rank++) {
        add_wait(job, rank, (struct bm_wait_target){BM_AWAITS_RANK, .rank = !rank});
        job->waits[rank].receives = true;
        job->waits[rank].transfer.receiving = 1 << 30;
    }
    return job;
}

static void a_cycle_needs_evidence(void **state)
{
    (void) state;
    struct job job;
    assert_int_equal(end_job(pair(&job)), 3);
    pair(&job)->waits[0].sampled = NOW - 20; /* the waits are not known to overlap */
    assert_int_equal(end_job(&job), 0);
    pair(&job)->waits[0].transfer.sending = 1 << 30; /* an earlier message may be on its way */
    assert_int_equal(end_job(&job), 0);
    pair(&job)->waits[0].sends = true; /* the send may meet the receive */
    assert_int_equal(end_job(&job), 0);
    pair(&job)->waits[1].may_go_on = true;
    assert_int_equal(end_job(&job), 0);
    add_wait(pair(&job), 0, (struct bm_wait_target){.kind = BM_AWAITS_UNKNOWN});
    assert_int_equal(end_job(&job), 0);
}

/* Rank 0 is in a collective, and all others wait for a message of it. */
static struct job *late_rank(struct job *job)
{
    start_job(job);
    add_wait(job, 0, (struct bm_wait_target){BM_AWAITS_COLLECTIVE, .group = job->world, COMM, 1});
    for (int rank = 1; rank < RANKS; rank++)
        add_wait(job, rank, (struct bm_wait_target){BM_AWAITS_RANK, .rank = 0});
    return job;
}

static void a_communicator_that_is_not_listed_is_no_evidence(void **state)
{
    (void) state;
    struct job job;
    assert_int_equal(end_job(late_rank(&job)), (1 << RANKS) - 1);
    late_rank(&job);
    for (int rank = 1; rank < RANKS; rank++)
        job.entered[rank].comm = COMM + 1;
    assert_int_equal(end_job(&job), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_jobs_agree_with_a_simulation),
        cmocka_unit_test(a_cycle_needs_evidence),
        cmocka_unit_test(a_communicator_that_is_not_listed_is_no_evidence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
