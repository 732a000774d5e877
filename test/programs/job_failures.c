/* Each allocation and host call of bindmap fails in turn, on one rank. Every call must give its
 * result or an error, and later calls must be right, or fail on all ranks.
 *
 *   job_failures calls|set_up...
 *   job_failures start RANK SKIPPED     the failure comes in MPI_Init
 *
 * Prints the number of failures. ONLY=MPI_NAME picks a collective; with TRACE set, each failure is
 * printed. */
#include "programs/inject.h"
#include "programs/sample.h"

static int rank, size;
static long failures;

/* Whether some rank had a failure. */
static bool stop_injecting(const struct plan *plan)
{
    const char *name = inject_stop();
    if (name && getenv("TRACE")) {
        fprintf(stderr, "%s failed on rank %d in ", name, rank);
        plan_print(plan, stderr);
    }
    bool has_failed = total_of(name != NULL) > 0;
    failures += has_failed;
    return has_failed;
}

static bool fail_in_call(const struct plan *plan, int victim)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    struct sample *sample = sample_create(plan, comm);
    if (rank == victim)
        inject_next(MPI_ERR_OTHER);
    int code = sample_call(sample, BLOCKING);
    bool has_failed = stop_injecting(plan);
    REQUIRE(sample_is_right(sample, code) && (has_failed || code == MPI_SUCCESS));
    sample_free(sample);
    REQUIRE(sample_run_later_calls(comm) == MPI_SUCCESS || has_failed);
    MPI_Comm_free(&comm);
    return has_failed;
}

/* Short and long calls, with and without gaps, from a root that is a leader and one that is not. */
static void calls(void)
{
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        if (getenv("ONLY") && strcasecmp(getenv("ONLY"), traits[collective].name) != 0)
            continue;
        for (int victim = 0; victim < size; victim += victim && size > 3 ? 2 : 1) {
            inject_forget();
            for (int turn = 0; turn < 8; turn++) {
                struct plan plan = plan_simple(collective, size, turn % 2 ? 40000 : 3);
                plan.root = turn / 2 % 2 ? size - 1 : 0;
                plan.is_plain = turn < 4, plan.seed = (uint64_t) turn;
                plan.element = &elements[turn < 4 ? ELEMENT_WORD : ELEMENT_UNORDERED];
                while (fail_in_call(&plan, victim))
                    continue;
            }
        }
    }
}

/* The making of a communicator never fails for bindmap's sake. */
static bool fail_in_set_up(int way, int victim)
{
    MPI_Comm comm;
    MPI_Request request = MPI_REQUEST_NULL;
    struct plan plan = plan_simple(ALLREDUCE, size, 3);
    if (rank == victim)
        inject_next(MPI_ERR_OTHER);
    int code = way == 0   ? MPI_Comm_dup(WORLD, &comm)
               : way == 1 ? MPI_Comm_split(WORLD, 0, -rank, &comm)
                          : MPI_Comm_idup(WORLD, &comm, &request);
    REQUIRE(code == MPI_SUCCESS && MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    for (; plan.seed < 20; plan.seed++)
        sample_try(&plan, comm, BLOCKING);
    bool has_failed = stop_injecting(&plan);
    REQUIRE(sample_run_later_calls(comm) == MPI_SUCCESS || has_failed);
    MPI_Comm_free(&comm);
    REQUIRE(sample_run_later_calls(WORLD) == MPI_SUCCESS);
    return has_failed;
}

static void set_up(void)
{
    for (int victim = 0; victim < size; victim++)
        for (int way = 0; way < 3; way++) {
            inject_forget();
            while (fail_in_set_up(way, victim))
                continue;
        }
}

int main(int argc, char **argv)
{
    static const struct habit stages[] = {HABIT(calls), HABIT(set_up)};
    setvbuf(stderr, NULL, _IOLBF, 0);
    bool is_at_start = argc == 4 && strcmp(argv[1], "start") == 0;
    if (is_at_start && setting("PMI_RANK", setting("PMIX_RANK", -1)) == atol(argv[2]))
        inject_after(atoi(argv[3]), MPI_ERR_OTHER);
    REQUIRE(MPI_Init(&argc, &argv) == MPI_SUCCESS);
    rank = own_rank(WORLD), size = rank_count(WORLD);
    elements_create();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (is_at_start) {
        struct plan plan = plan_simple(BARRIER, size, 0);
        stop_injecting(&plan);
        sample_run_later_calls(WORLD);
    } else {
        run_habits(stages, LENGTH(stages), argv + 1);
        REQUIRE(sample_run_later_calls(WORLD) == MPI_SUCCESS);
    }
    if (rank == 0)
        printf("%ld\n", failures);
    elements_free();
    return MPI_Finalize();
}
