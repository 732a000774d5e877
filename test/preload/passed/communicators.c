/* Every call that makes or frees a communicator. */
#include <string.h>

#include "preload/passed/passed.h"

/* MVAPICH 4 hangs in MPI_Dist_graph_create, so it gets a call that it refuses. */
static int count_graph_sources(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    return strstr(version, "MVAPICH") ? -1 : 1;
}

static MPI_Comm made = MPI_COMM_NULL;

/* Log what was made and its members, and free it. */
static void log_and_free(void)
{
    int is_inter, topology, own;
    log_number(made == MPI_COMM_NULL);
    if (made == MPI_COMM_NULL)
        return;
    MPI_Comm_test_inter(made, &is_inter);
    MPI_Topo_test(made, &topology);
    MPI_Comm_rank(made, &own);
    log_number(is_inter);
    log_number(topology);
    log_number(own);
    LOG(Allgather, &rank, 1, MPI_INT, output, 1, MPI_INT, made);
    log_output();
    LOG(Comm_free, &made);
}

#define MAKE(NAME, ...) (LOG(NAME, __VA_ARGS__, &made), log_and_free())

static void copy(MPI_Comm comm)
{
    MPI_Request request;
    MAKE(Comm_dup, comm);
    MAKE(Comm_dup_with_info, comm, MPI_INFO_NULL);
    MAKE(Comm_split, comm, rank == 1 ? MPI_UNDEFINED : 0, -rank);
    LOG(Comm_idup, comm, &made, &request);
    LOG(Wait, &request, MPI_STATUS_IGNORE);
    log_and_free();
#if HAS_MPI_4_CALLS
    LOG(Comm_idup_with_info, comm, MPI_INFO_NULL, &made, &request);
    LOG(Wait, &request, MPI_STATUS_IGNORE);
    log_and_free();
#endif
}

static void make_topologies(MPI_Comm comm)
{
    int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS, one = 1;
    const int *volatile unweighted = MPI_UNWEIGHTED; /* which the compiler must not look into */
    MPI_Comm grid;
    MAKE(Cart_create, comm, 1, (int[]){RANKS - 1}, &one, 1);
    MAKE(Cart_create, comm, 1, (int[]){RANKS + 1}, &one, 0);
    MPI_Cart_create(comm, 2, (int[]){2, 2}, (int[]){0, 1}, 0, &grid);
    MAKE(Cart_sub, grid, (int[]){1, 0});
    LOG(Comm_disconnect, &grid);
    MAKE(Graph_create, comm, 3, (int[]){1, 2, 2}, (int[]){1, 0}, 0);
    MAKE(Dist_graph_create, comm, count_graph_sources(), &rank, &one, &next, &one, MPI_INFO_NULL,
         0);
    MAKE(Dist_graph_create_adjacent, comm, 1, &previous, unweighted, 1, &next, unweighted,
         MPI_INFO_NULL, 0);
}

static void use_session(void)
{
#if HAS_MPI_4_CALLS
    MPI_Session session;
    MPI_Group group;
    LOG(Session_init, MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MAKE(Comm_create_from_group, group, "passed", MPI_INFO_NULL, MPI_ERRORS_RETURN);
    MPI_Group_free(&group);
    LOG(Session_finalize, &session);
#endif
}

void make_communicators(MPI_Comm comm, MPI_Comm inter)
{
    MPI_Group all, some;
    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, 3, (int[]){3, 0, 2}, &some);
    copy(comm);
    copy(inter);
    MAKE(Comm_split_type, comm, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL);
    MAKE(Comm_create, comm, some);
    if (rank != 1)
        MAKE(Comm_create_group, comm, some, 3);
    MAKE(Intercomm_merge, inter, rank < 2);
    MAKE(Comm_dup, MPI_COMM_NULL);
    LOG(Comm_free, &made);
    make_topologies(comm);
    use_session();
    MPI_Group_free(&some);
    MPI_Group_free(&all);

    /* There is no such root. spawn.sh has spawns that succeed, which not every MPI can do. */
    LOG(Comm_spawn, "true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, RANKS, comm, &made,
        MPI_ERRCODES_IGNORE);
    LOG(Comm_spawn_multiple, 1, (char *[]){"true"}, MPI_ARGVS_NULL, (int[]){1},
        (MPI_Info[]){MPI_INFO_NULL}, RANKS, comm, &made, MPI_ERRCODES_IGNORE);
}
