/* Makes random calls of every blocking collective, through bindmap and straight to the MPI.
 *
 *   job_random ROUNDS [SEED [MOST_BYTES [MPI_NAME]]]
 *
 * A round calls each collective, or the one named, once as MPI_X and then as PMPI_X; both
 * must give what arithmetic says. Every other round has a communicator of its own,
 * with the ranks shuffled. Each rank picks its own datatypes, displacements and form of the call.
 * Prints how often each collective was called, summed over the ranks; TRACE prints every call.
 * Set AVOID_MPI_BUGS if bindmap may pass calls on, to leave out those that an MPI gets wrong. */
#include "programs/sample.h"
#include "support/random.h"

static void run_round(MPI_Comm comm, uint64_t seed, size_t most_bytes, const char *only)
{
    struct plan plans[COLLECTIVES];
    int order[COLLECTIVES], count = 0;
    for (int i = 0; i < COLLECTIVES; i++)
        order[i] = i;
    random_shuffle(&seed, order, COLLECTIVES);
    uint64_t own_seed = scramble(seed + (uint64_t) rank_in(comm));
    for (int i = 0; i < COLLECTIVES; i++) {
        plans[count] = plan_random((enum collective) order[i], size_of(comm), most_bytes, &seed);
        count += !only || strcasecmp(only, traits[order[i]].name) == 0;
    }
    for (int i = 0; i < count; i++) {
        if (getenv("AVOID_MPI_BUGS"))
            plan_avoid_mpi_bugs(&plans[i]);
        if (getenv("TRACE") && rank_in(comm) == 0)
            plan_print(&plans[i], stderr);
        /* Now and then a rank is so late that the others stop waiting for room in their queues. */
        if (below(&own_seed, 20 * (size_t) size_of(comm)) == 0)
            usleep(25000);
        sample_run(&plans[i], comm, below(&own_seed, 2) ? BLOCKING : LARGE_COUNT);
    }
    for (int i = 0; i < count; i++) {
        plan_avoid_mpi_bugs(&plans[i]);
        if (getenv("TRACE") && rank_in(comm) == 0)
            fprintf(stderr, "P%s\n", traits[plans[i].collective].name);
        sample_run(&plans[i], comm, PROFILING);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc > 1);
    long rounds = atol(argv[1]);
    uint64_t seed = (uint64_t) (argc > 2 ? atol(argv[2]) : 1) << 32;
    size_t most_bytes = argc > 3 ? (size_t) atol(argv[3]) : 6000000;
    elements_create();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (long round = 0; round < rounds; round++) {
        MPI_Comm comm = WORLD;
        uint64_t round_seed = scramble(++seed);
        if (round % 2)
            MPI_Comm_split(WORLD, 0, (int) (scramble(round_seed + (uint64_t) rank_in(WORLD)) >> 40),
                           &comm);
        run_round(comm, round_seed, most_bytes, argc > 4 ? argv[4] : NULL);
        if (comm != WORLD)
            MPI_Comm_free(&comm);
    }
    if (rank_in(WORLD) == 0)
        printf("%ld\n", rounds * size_of(WORLD));
    elements_free();
    return MPI_Finalize();
}
