/* An MPI program that knows nothing of bindmap:
 *     job_calls [world|dup|threads|session|callback|others|probes|abort]
 * The scripts also build it as C++, for the other MPI, and as a plug-in. */
#include "preload/collectives.h"
#include "support/session.h"

static int call_on_delete(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) value, (void) extra;
    call_all(MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

static void call_in_finalize(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call_on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

/* A probe after an allreduce finds a message that was sent before it, as it does on both MPIs with
 * two ranks on one node. */
static void probe_after_sums(void)
{
    int rank, found, sum;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Send(&round, 1, MPI_INT, !rank, round, MPI_COMM_WORLD);
        MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Iprobe(!rank, round, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(found);
        MPI_Recv(&sum, 1, MPI_INT, !rank, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void call_on_copy(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    call_all(copy);
    MPI_Comm_free(&copy);
}

/* Call once each the collectives that call_all leaves out: the v-variants, alltoallw,
 * reduce_scatter and the scans. */
static void call_others(MPI_Comm comm)
{
    int rank, size, one, ones[MAX_RANKS], at[MAX_RANKS], bytes[MAX_RANKS], all[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < size; i++) {
        ones[i] = 1, at[i] = size - 1 - i, types[i] = MPI_INT;
        bytes[i] = at[i] * (int) sizeof(int);
    }
    MPI_Allgatherv(&rank, 1, MPI_INT, all, ones, at, MPI_INT, comm);
    CHECK(all[0] == size - 1);
    MPI_Gatherv(&size, 1, MPI_INT, all, ones, at, MPI_INT, 1, comm);
    CHECK(all[0] == (rank == 1 ? size : size - 1));
    MPI_Scatterv(at, ones, at, MPI_INT, &one, 1, MPI_INT, 0, comm);
    CHECK(one == rank);
    MPI_Alltoallv(at, ones, at, MPI_INT, all, ones, at, MPI_INT, comm);
    CHECK(all[0] == rank);
    MPI_Alltoallw(ones, ones, bytes, types, all, ones, bytes, types, comm);
    CHECK(all[0] == 1);
    MPI_Reduce_scatter(at, &one, ones, MPI_INT, MPI_SUM, comm);
    CHECK(one == size * at[rank]);
    MPI_Scan(ones, &one, 1, MPI_INT, MPI_SUM, comm);
    CHECK(one == rank + 1);
    MPI_Exscan(ones, &one, 1, MPI_INT, MPI_SUM, comm);
    CHECK(rank == 0 || one == rank);
}

#ifdef MPI_SESSION_NULL
static int use_session(void)
{
    MPI_Session session;
    MPI_Comm comm = open_session(&session);
    call_all(comm);
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
}
#else
static int use_session(void)
{
    return EXIT_FAILURE;
}
#endif

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "world";
    int provided;
    if (!strcmp(mode, "session"))
        return use_session();
    if (!strcmp(mode, "threads"))
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);

    if (!strcmp(mode, "callback"))
        call_in_finalize();
    else if (!strcmp(mode, "others"))
        call_others(MPI_COMM_WORLD);
    else if (!strcmp(mode, "probes"))
        probe_after_sums();
    else if (!strcmp(mode, "dup"))
        call_on_copy();
    else if (!strcmp(mode, "abort"))
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE), EXIT_FAILURE; /* MVAPICH can return */
    else
        call_all(MPI_COMM_WORLD);
    return MPI_Finalize();
}
