/* Habits of legal programs: things that work on both MPIs, and so must work under bindmap. The
 * command line names the cases to run. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "programs/sample.h"

static int rank, size;

static void run_simple(enum collective collective, int count, MPI_Comm comm)
{
    static _Thread_local uint64_t seed;
    struct plan plan = plan_simple(collective, size, count);
    plan.seed = ++seed;
    sample_run(&plan, comm, BLOCKING);
}

/* Duplicate parent without a blocking call, so that bindmap cannot set the result up at once. */
static MPI_Comm idup_of(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_idup(parent, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return comm;
}

static MPI_Comm dup_of(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    return comm;
}

/* The first collectives on one communicator come while only some ranks have begun MPI_Comm_idup of
 * another. */
static void idup(void)
{
    for (int turn = 0; turn < 4; turn++) {
        MPI_Comm other = turn % 2 ? idup_of(WORLD) : dup_of(WORLD), copy;
        MPI_Request request;
        bool is_early = (rank == 0) == (turn < 2);
        if (is_early)
            MPI_Comm_idup(WORLD, &copy, &request);
        for (int call = 0; call < 3 * COLLECTIVES; call++)
            run_simple((enum collective)((call + ALLREDUCE) % COLLECTIVES), 2, other);
        if (!is_early)
            MPI_Comm_idup(WORLD, &copy, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        run_simple(ALLREDUCE, 2, copy);
        MPI_Comm_free(&copy);
        MPI_Comm_free(&other);
    }
}

/* Make the planned call many times. The late ranks begin only when the others have made all of
 * theirs, so those must not wait for them. The late ranks wait in the MPI's barrier if the root is
 * 0, and otherwise in bindmap's. */
static void run_ahead(struct plan plan, int calls, bool is_late, MPI_Comm comm)
{
    if (getenv("TRACE") && rank == 0)
        plan_print(&plan, stderr);
    int (*meet)(MPI_Comm) = plan.root ? MPI_Barrier : PMPI_Barrier;
    if (is_late)
        meet(WORLD);
    for (int call = 0; call < calls; call++, plan.seed++)
        sample_run(&plan, comm, BLOCKING);
    if (!is_late)
        meet(WORLD);
}

static void run_ahead_on(MPI_Comm comm, unsigned flow)
{
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        struct plan plan = plan_simple(collective, size, 1);
        if (!plan_has(&plan, flow))
            continue;
        for (int turn = 0; turn < 4; turn++) {
            plan.root = turn % 2 ? size - 1 : 0;
            plan.count = turn < 2 ? 1 : 50;
            run_ahead(plan, turn < 2 ? 3000 : 300, (rank == plan.root) == (flow == TO_ROOT), comm);
        }
        /* The last rank is a leaf in the MPIs' own trees. */
        plan.root = 0;
        run_ahead(plan, 300, (rank == size - 1) == (flow == FROM_ROOT), comm);
    }
    MPI_Comm_free(&comm);
}

static void root_runs_ahead(void)
{
    run_ahead_on(dup_of(WORLD), FROM_ROOT);
}

static void leaves_run_ahead(void)
{
    run_ahead_on(dup_of(WORLD), TO_ROOT);
}

/* In the MPIs' own gatherv and scatterv, no rank waits for any other but the root. */
static void any_leaf_runs_ahead(void)
{
    MPI_Comm comm = dup_of(WORLD);
    for (int leaf = 0; leaf < size; leaf++) {
        struct plan plan = plan_simple(GATHERV, size, 1);
        plan.root = (leaf + size / 2) % size;
        run_ahead(plan, 3, rank != leaf, comm);
        plan.collective = SCATTERV;
        run_ahead(plan, 3, rank == leaf, comm);
    }
    MPI_Comm_free(&comm);
}

/* Set-up does not make a rank that runs ahead wait either, however many calls come before the first
 * one that synchronizes all ranks. */
static void ahead_of_set_up(void)
{
    for (int turn = 0; turn < 2; turn++) {
        MPI_Comm comm = idup_of(WORLD);
        run_ahead(plan_simple(turn ? REDUCE : BCAST, size, 1), 100, (rank == 0) == turn, comm);
        for (int call = 0; call < 200; call++)
            run_simple(call % 2 ? BCAST : ALLREDUCE, 1, comm);
        MPI_Comm_free(&comm);
    }
}

/* The root uses and frees several communicators before the other ranks begin to use the first. */
static void ahead_of_free(void)
{
    enum {
        COMMS = 6
    };
    for (int turn = 0; turn < 3; turn++) {
        MPI_Comm comms[COMMS];
        for (int i = 0; i < COMMS; i++) {
            comms[i] = dup_of(WORLD);
            run_simple(ALLREDUCE, 1, comms[i]);
        }
        if (rank != 0)
            PMPI_Barrier(WORLD);
        for (int i = 0; i < COMMS; i++) {
            for (int call = 0; call < 40 * i + 1; call++)
                run_simple(BCAST, 40, comms[i]);
            MPI_Comm_free(&comms[i]);
        }
        if (rank == 0)
            PMPI_Barrier(WORLD);
    }
}

/* A probe after a barrier finds a message that was sent before it. This holds for two ranks; with
 * more, the MPIs themselves can miss the message. */
static void probe_after_barrier(void)
{
    for (int i = 0, found, value; i < 3000; i++) {
        MPI_Send(&i, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
        MPI_Barrier(WORLD);
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(found);
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
}

/* On ranks other than the root, the buffer that MPI ignores may be the same as the one that it
 * uses. */
static void unused_buffer_is_input(void)
{
    int mine = rank + 1, all[MOST_BLOCKS];
    MPI_Reduce(&mine, rank ? &mine : all, 1, MPI_INT, MPI_SUM, 0, WORLD);
    CHECK(mine == rank + 1 && (rank || all[0] == size * (size + 1) / 2));
    MPI_Gather(&mine, 1, MPI_INT, rank ? &mine : all, 1, MPI_INT, 0, WORLD);
    MPI_Scatter(rank ? &mine : all, 1, MPI_INT, &mine, 1, MPI_INT, 0, WORLD);
    CHECK(mine == rank + 1);
}

/* Results that depend on the order of reduction are the same from a communicator's first call. */
static void steady_results(void)
{
    enum {
        COUNT = 96
    };
    MPI_Op ops[] = {MPI_MAX, MPI_MIN, MPI_SUM};
    double in[COUNT], first[3][COUNT], out[3][COUNT];
    for (int i = 0; i < COUNT; i++) {
        bool is_odd = i / 3 % size == rank;
        in[i] = i % 3 == 0   ? (is_odd ? (double) NAN : rank)
                : i % 3 == 1 ? (is_odd ? -0.0 : 0.0)
                             : pow(-7.1, (rank * i) % 19);
    }
    for (size_t turn = 0; turn < 2 * LENGTH(ops); turn++) {
        MPI_Comm comm = turn % 2 ? idup_of(WORLD) : dup_of(WORLD);
        for (int call = 0; call < 40; call++) {
            memset(out, 0, sizeof out);
            MPI_Reduce(in, out[0], COUNT, MPI_DOUBLE, ops[turn / 2], size - 1, comm);
            MPI_Scan(in, out[1], COUNT, MPI_DOUBLE, ops[turn / 2], comm);
            MPI_Allreduce(in, out[2], COUNT, MPI_DOUBLE, ops[turn / 2], comm);
            if (call == 0)
                memcpy(first, out, sizeof out);
            CHECK(memcmp((char *) first, (char *) out, sizeof out) == 0);
        }
        MPI_Comm_free(&comm);
    }
}

static void *make_call(void *sample)
{
    CHECK(sample_call(sample, BLOCKING) == MPI_SUCCESS);
    return NULL;
}

static void run_on_small_stack(enum collective collective, int count, MPI_Comm comm)
{
    struct plan plan = plan_simple(collective, size, count);
    struct sample *sample = sample_create(&plan, comm);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 64 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, make_call, sample) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    CHECK(sample_is_right(sample, MPI_SUCCESS));
    sample_free(sample);
}

/* Collectives work on a thread with a 64 KiB stack, although MPICH's own reductions need more. Name
 * this case first: it then makes the job's first collective, and MPI is started with
 * MPI_THREAD_MULTIPLE, which later cases can use too. */
static void small_stack(void)
{
    for (int call = 0; call < 2 * COLLECTIVES; call++)
        run_on_small_stack((enum collective)((call + ALLREDUCE) % COLLECTIVES),
                           call < COLLECTIVES ? 3 : 20000, WORLD);
    MPI_Comm comms[] = {dup_of(WORLD), idup_of(WORLD)};
    for (int call = 0; call < 40; call++)
        run_on_small_stack(BARRIER, 0, comms[call % 2]);
    MPI_Comm_free(&comms[1]);
    MPI_Comm_free(&comms[0]);
}

static atomic_bool is_done;

static void ignore_error(MPI_Comm *comm, int *code, ...)
{
    (void) comm, (void) code;
}

static void *change_handlers(void *comm)
{
    MPI_Comm comms[] = {*(MPI_Comm *) comm, WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[2], found;
    for (int i = 0; i < 2; i++)
        MPI_Comm_create_errhandler(ignore_error, &handlers[i]);
    for (int turn = 0; !is_done; turn = !turn) {
        for (size_t i = 0; i < LENGTH(comms); i++)
            MPI_Comm_set_errhandler(comms[i], handlers[turn]);
        usleep(20);
        for (size_t i = 0; i < LENGTH(comms); i++) {
            MPI_Comm_get_errhandler(comms[i], &found);
            CHECK(found == handlers[turn]);
            MPI_Errhandler_free(&found);
        }
    }
    for (size_t i = 0; i < LENGTH(comms); i++)
        MPI_Comm_set_errhandler(comms[i], MPI_ERRORS_ARE_FATAL);
    for (int i = 0; i < 2; i++)
        MPI_Errhandler_free(&handlers[i]);
    return NULL;
}

/* Error handlers that one thread sets stay in place while another thread's calls make bindmap set
 * communicators up. */
static void handler_is_kept(void)
{
    for (int turn = 0; turn < 10; turn++) {
        MPI_Comm comm = idup_of(WORLD);
        pthread_t thread;
        is_done = false;
        CHECK(pthread_create(&thread, NULL, change_handlers, &comm) == 0);
        for (int call = 0; call < 40; call++)
            run_simple(ALLREDUCE, 1, comm);
        is_done = true;
        pthread_join(thread, NULL);
        MPI_Comm_free(&comm);
    }
}

static void churn(void)
{
    for (int turn = 0; turn < 100; turn++) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, 0, turn % 2 ? -rank : rank, &comm);
        for (int call = 0; call < 17; call++)
            run_simple(ALLREDUCE, 1, comm);
        MPI_Comm_free(&comm);
    }
}

static void *spin(void *unused)
{
    while (!is_done)
        continue;
    return unused;
}

/* Collectives end although another thread of each rank keeps a CPU busy. */
static void busy_helper(void)
{
    pthread_t thread;
    is_done = false;
    CHECK(pthread_create(&thread, NULL, spin, NULL) == 0);
    for (int call = 0; call < 20; call++)
        run_simple(ALLREDUCE, 1, WORLD);
    is_done = true;
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case habits[] = {CASE(idup),
                                              CASE(root_runs_ahead),
                                              CASE(leaves_run_ahead),
                                              CASE(ahead_of_set_up),
                                              CASE(ahead_of_free),
                                              CASE(probe_after_barrier),
                                              CASE(unused_buffer_is_input),
                                              CASE(steady_results),
                                              CASE(small_stack),
                                              CASE(handler_is_kept),
                                              CASE(churn),
                                              CASE(any_leaf_runs_ahead),
                                              CASE(busy_helper)};
    int level =
        argc > 1 && strcmp(argv[1], "small_stack") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
    MPI_Init_thread(&argc, &argv, level, &level);
    rank = rank_in(WORLD), size = size_of(WORLD);
    elements_create();
    run_cases(habits, LENGTH(habits), argv + 1);
    elements_free();
    return MPI_Finalize();
}
