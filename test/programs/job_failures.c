/* Makes each of bindmap's allocations and MPI calls fail in turn, on one rank. Every call must
 * return its result or an error, and later calls must be right, or fail on all ranks.
 *
 *   job_failures calls MPI_NAME...       in collectives; prints the number of failures
 *   job_failures creation RANK SKIPPED   while communicators are made, after SKIPPED calls
 *   job_failures start RANK SKIPPED      in MPI_Init, once
 *
 * Set-up may end the job, so the last two print the number of each failure before they try it, and
 * "done" if there is no such failure. With TRACE set, each failure is described. */
#include "programs/sample.h"
#include "support/inject.h"

static int rank, size;

static void print_on_rank_0(const char *format, int number)
{
    if (rank == 0)
        printf(format, number), fflush(stdout);
}

/* Stop injecting, and check that later calls on comm behave. code is the result of the call under
 * test, which may be an error only if a failure was injected. Returns whether one was, on any
 * rank. */
static bool check_later_calls(MPI_Comm comm, int code)
{
    bool had_failure = inject_stop();
    int later = sample_run_later_calls(comm);
    had_failure = total_of(had_failure) > 0;
    CHECK(had_failure || (code == MPI_SUCCESS && later == MPI_SUCCESS));
    return had_failure;
}

static bool fail_in_call(const struct plan *plan, int victim)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    struct sample *sample = sample_create(plan, comm);
    if (rank == victim && getenv("TRACE"))
        plan_print(plan, stderr);
    if (rank == victim)
        inject_after(0);
    int code = sample_call(sample, BLOCKING);
    bool had_failure = check_later_calls(comm, code);
    CHECK(sample_is_right(sample, code));
    sample_free(sample);
    MPI_Comm_free(&comm);
    return had_failure;
}

/* Short and long calls, with and without gaps, from a root that is a leader and one that is not. */
static int fail_in_calls(enum collective collective, int victim)
{
    int failures = 0;
    inject_forget();
    for (int turn = 0; turn < 8; turn++) {
        struct plan plan = plan_simple(collective, size, turn % 2 ? 40000 : 3);
        plan.root = turn / 2 % 2;
        plan.is_plain = turn < 4, plan.seed = (uint64_t) turn;
        plan.element = &elements[turn < 4 ? ELEMENT_WORD : ELEMENT_UNORDERED];
        while (fail_in_call(&plan, victim))
            failures++;
    }
    return failures;
}

/* Make four communicators with one failure injected. The first is never freed, so that the next
 * attempt needs new queues. */
static bool fail_in_creation(int victim, int skipped)
{
    MPI_Comm comms[4];
    MPI_Request request;
    inject_forget();
    if (rank == victim)
        inject_after(skipped);
    int code = MPI_Comm_dup(WORLD, &comms[0]) | MPI_Comm_split(WORLD, 0, -rank, &comms[1]) |
               MPI_Comm_split(WORLD, 0, (rank + 1) % size, &comms[2]) |
               MPI_Comm_idup(WORLD, &comms[3], &request);
    CHECK(code == MPI_SUCCESS && PMPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    struct plan plan = plan_simple(ALLREDUCE, size, 3);
    bool had_failure = check_later_calls(comms[3], sample_try(&plan, comms[3], BLOCKING));
    for (int i = 0; i < 3; i++)
        CHECK(sample_run_later_calls(comms[i]) == MPI_SUCCESS);
    for (int i = 1; i < 4; i++)
        MPI_Comm_free(&comms[i]);
    return had_failure;
}

static enum collective collective_named(const char *name)
{
    enum collective collective = BARRIER;
    while (strcasecmp(name, traits[collective].name) != 0)
        CHECK(++collective < COLLECTIVES);
    return collective;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    CHECK(argc > 1);
    int victim = argc > 3 ? atoi(argv[2]) : -1, number = argc > 3 ? atoi(argv[3]) : 0;
    rank = (int) number_from_environment("PMI_RANK", number_from_environment("PMIX_RANK", 0));
    if (strcmp(argv[1], "start") == 0) {
        print_on_rank_0("%d\n", number);
        if (rank == victim)
            inject_after(number);
    }
    CHECK(MPI_Init(&argc, &argv) == MPI_SUCCESS);
    size = size_of(WORLD);
    elements_create();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (strcmp(argv[1], "calls") == 0) {
        for (char **name = argv + 2; *name; name++)
            for (victim = 0; victim < size; victim++)
                number += fail_in_calls(collective_named(*name), victim);
        print_on_rank_0("%d\n", number);
    } else if (strcmp(argv[1], "creation") == 0) {
        do
            print_on_rank_0("%d\n", number);
        while (fail_in_creation(victim, number++));
        print_on_rank_0("done\n", 0);
    } else if (!check_later_calls(WORLD, MPI_SUCCESS)) {
        print_on_rank_0("done\n", 0);
    }
    CHECK(sample_run_later_calls(WORLD) == MPI_SUCCESS);
    elements_free();
    return MPI_Finalize();
}
