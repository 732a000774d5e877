/* job_spawn MODE spawns or connects to other jobs, and knows nothing of bindmap. Rank 0 of the
 * first job prints "done". */
#include "preload/collectives.h"

/* Arguments that bindmap might split, or take for its own, when it wraps the spawned command. */
#define ODD_ARGUMENTS "two words", "A=b", "--"

static char *self;

static MPI_Comm merge(MPI_Comm inter, int is_high)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, is_high, &merged);
    return merged;
}

/* Open MPI's launcher can die if jobs end while they are connected. */
static void disconnect(MPI_Comm merged, MPI_Comm inter)
{
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
}

static void call_merged(MPI_Comm inter, int is_high)
{
    MPI_Comm merged = merge(inter, is_high);
    call_all(merged);
    disconnect(merged, inter);
}

static MPI_Comm spawn(MPI_Comm comm, char *mode, int size)
{
    int parents;
    MPI_Comm inter;
    MPI_Comm_size(comm, &parents);
    MPI_Comm_spawn(self, (char *[]){mode, ODD_ARGUMENTS, NULL}, size, MPI_INFO_NULL, parents - 1,
                   comm, &inter, MPI_ERRCODES_IGNORE);
    return inter;
}

static void spawn_two_programs(void)
{
    char *argv[] = {"child", ODD_ARGUMENTS, NULL};
    MPI_Comm inter;
    MPI_Comm_spawn_multiple(2, (char *[]){self, self}, (char **[]){argv, argv}, (int[]){1, 1},
                            (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, MPI_COMM_WORLD, &inter,
                            MPI_ERRCODES_IGNORE);
    call_merged(inter, 0);
}

/* The command takes the preload away from the child. */
static void spawn_without_preload(void)
{
    char *argv[] = {"LD_PRELOAD=libm.so.6", self, "child", ODD_ARGUMENTS, NULL};
    MPI_Comm inter;
    MPI_Comm_spawn("env", argv, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
    call_merged(inter, 0);
}

/* Open MPI can start a program that has no MPI. */
static void spawn_without_mpi(void)
{
    MPI_Info info;
    MPI_Comm inter;
    MPI_Info_create(&info);
    MPI_Info_set(info, "ompi_non_mpi", "true");
    MPI_Comm_spawn("/bin/true", MPI_ARGV_NULL, 1, info, 0, MPI_COMM_WORLD, &inter,
                   MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
}

/* Both generations spawn the third together. */
static void spawn_again(MPI_Comm inter, int is_high)
{
    MPI_Comm merged = merge(inter, is_high);
    call_merged(spawn(merged, "child", 1), 0);
    disconnect(merged, inter);
}

/* Join the children of two spawns. The parent knows that both run bindmap, but neither knows it of
 * the other. */
static void join_siblings(MPI_Comm first, int is_high)
{
    MPI_Comm pair = merge(first, is_high), second = MPI_COMM_NULL, bridge = MPI_COMM_NULL, inter;
    if (!is_high) {
        second = spawn(MPI_COMM_SELF, "second-sibling", 1);
        bridge = merge(second, 0);
    }
    MPI_Intercomm_create(pair, 0, bridge, 1, 7, &inter);
    call_merged(inter, 0);
    disconnect(pair, first);
    if (!is_high)
        disconnect(bridge, second);
}

static void join_as_second_sibling(MPI_Comm parent)
{
    MPI_Comm bridge = merge(parent, 1), inter;
    MPI_Intercomm_create(MPI_COMM_WORLD, 0, bridge, 0, 7, &inter);
    call_merged(inter, 1);
    disconnect(bridge, parent);
}

/* Spawn a job through PMPI, so that it runs without bindmap, and accept a connection from it. */
static void accept_foreign_job(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm child, inter;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    PMPI_Comm_spawn(self, (char *[]){"foreign", ODD_ARGUMENTS, NULL}, 1, MPI_INFO_NULL, 0,
                    MPI_COMM_WORLD, &child, MPI_ERRCODES_IGNORE);
    if (rank == 0)
        MPI_Send(port, sizeof port, MPI_CHAR, 0, 0, child);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    call_merged(inter, 0);
    MPI_Comm_disconnect(&child);
    call_all(MPI_COMM_WORLD);
}

static void connect_as_foreign_job(MPI_Comm parent)
{
    char port[MPI_MAX_PORT_NAME];
    const char *preloads = getenv("LD_PRELOAD");
    CHECK(!preloads || !strstr(preloads, "bindmap-preload"));
    MPI_Comm inter;
    MPI_Recv(port, sizeof port, MPI_CHAR, 0, 0, parent, MPI_STATUS_IGNORE);
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
    call_merged(inter, 1);
    MPI_Comm_disconnect(&parent);
}

static void meet_fortran(MPI_Comm parent)
{
    MPI_Comm merged = merge(parent, 1);
    for (int round = 0; round < ROUNDS; round++)
        MPI_Barrier(merged);
    disconnect(merged, parent);
}

static void be_child(int argc, char **argv, MPI_Comm parent)
{
    const char *expected[] = {ODD_ARGUMENTS};
    CHECK(argc == 5);
    for (int i = 0; i < 3; i++)
        CHECK(!strcmp(argv[2 + i], expected[i]));
    if (!strcmp(argv[1], "child"))
        call_merged(parent, 1);
    else if (!strcmp(argv[1], "barriers"))
        meet_fortran(parent);
    else if (!strcmp(argv[1], "middle"))
        spawn_again(parent, 1);
    else if (!strcmp(argv[1], "first-sibling"))
        join_siblings(parent, 1);
    else if (!strcmp(argv[1], "second-sibling"))
        join_as_second_sibling(parent);
    else
        connect_as_foreign_job(parent);
}

static void be_parent(const char *mode)
{
    if (!strcmp(mode, "once"))
        call_merged(spawn(MPI_COMM_WORLD, "child", 2), 0);
    else if (!strcmp(mode, "multiple"))
        spawn_two_programs();
    else if (!strcmp(mode, "twice"))
        spawn_again(spawn(MPI_COMM_WORLD, "middle", 1), 0);
    else if (!strcmp(mode, "without-preload"))
        spawn_without_preload();
    else if (!strcmp(mode, "without-mpi"))
        spawn_without_mpi();
    else if (!strcmp(mode, "siblings"))
        join_siblings(spawn(MPI_COMM_SELF, "first-sibling", 1), 0);
    else
        accept_foreign_job();
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    int rank;
    MPI_Init(&argc, &argv);
    CHECK(argc > 1);
    self = argv[0];
    MPI_Comm_get_parent(&parent);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (parent != MPI_COMM_NULL)
        be_child(argc, argv, parent);
    else
        be_parent(argv[1]);
    if (parent == MPI_COMM_NULL && rank == 0)
        puts("done");
    return MPI_Finalize();
}
