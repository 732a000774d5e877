/* Checks that a rank yields its CPU while it waits. Of two ranks, rank 0 makes the calls that wait.
 *
 *   job_yield held FILE   rank 1 does its part only after rank 0 has yielded in the call
 *   job_yield quiet       print how often rank 0 yields in receives */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "preload/collectives.h"

#define LONG (1 << 18) /* ints, which no MPI sends eagerly */

static int rank, data[2][LONG];
static MPI_Comm comm;

/* ---- Replacements for libc's sched_yield and usleep, which record each yield ---- */

static _Thread_local int yields, step;
static atomic_int *reached; /* in a file: the last step in which rank 0 has yielded */

static void record_yield(void)
{
    yields++;
    if (reached && rank == 0 && step)
        *reached = step;
}

int sched_yield(void)
{
    record_yield();
    return (int) syscall(SYS_sched_yield);
}

int usleep(useconds_t microseconds)
{
    record_yield();
    return nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L},
                     NULL);
}

/* Begin the next step. Rank 1 waits here until rank 0 has yielded in that step, so the job hangs if
 * rank 0 only spins. */
static void hold_rank_1(void)
{
    step++;
    while (rank == 1 && *reached < step)
        sched_yield();
}

/* ---- held ---- */

#define FROM_1 data[0], 1, MPI_INT, 1, step, comm

static void receive_by(int method)
{
    int flag = 0, count = 0, index;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message;
    MPI_Status status;
    if (method < 9)
        MPI_Irecv(FROM_1, &request);
    while (!flag && !count) {
        flag = 1;
        /* clang-format off */
        switch (method) {
        case 0: MPI_Wait(&request, &status); break;
        case 1: MPI_Waitall(1, &request, &status); break;
        case 2: MPI_Waitany(1, &request, &index, &status); break;
        case 3: MPI_Waitsome(1, &request, &count, &index, &status); break;
        case 4: MPI_Test(&request, &flag, &status); break;
        case 5: MPI_Testall(1, &request, &flag, &status); break;
        case 6: MPI_Testany(1, &request, &index, &flag, &status); break;
        case 7: MPI_Testsome(1, &request, &count, &index, &status); flag = 0; break;
        case 8: MPI_Request_get_status(request, &flag, &status); break;
        case 9: MPI_Probe(1, step, comm, &status); break;
        case 10: MPI_Iprobe(1, step, comm, &flag, &status); break;
        case 11: MPI_Mprobe(1, step, comm, &message, &status); break;
        case 12: MPI_Improbe(1, step, comm, &flag, &message, &status); break;
        case 13: MPI_Recv(FROM_1, &status); break;
        case 14: MPI_Sendrecv(&method, 1, MPI_INT, MPI_PROC_NULL, 0, FROM_1, &status); break;
        default: MPI_Sendrecv_replace(data[0], 1, MPI_INT, MPI_PROC_NULL, 0, 1, step, comm, &status);
        }
        /* clang-format on */
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (method == 9 || method == 10)
        MPI_Recv(FROM_1, MPI_STATUS_IGNORE);
    if (method == 11 || method == 12)
        MPI_Mrecv(data[0], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK(data[0][0] == step && status.MPI_SOURCE == 1 && status.MPI_TAG == step);
}

/* Rank 0 must also yield while it makes a communicator, synchronizes a window and opens a file. */
static void hold_in_others(const char *path)
{
    MPI_Comm copy;
    MPI_Win window;
    MPI_File file;
    hold_rank_1();
    MPI_Comm_dup(comm, &copy);
    MPI_Win_create(data[0], sizeof data[0], 1, MPI_INFO_NULL, copy, &window);
    MPI_Win_fence(0, window);
    hold_rank_1();
    MPI_Win_fence(0, window);
    hold_rank_1();
    CHECK(MPI_File_open(copy, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_close(&file);
    MPI_Win_free(&window);
    MPI_Comm_free(&copy);
}

static void be_held(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0600), one = 1;
    CHECK(file >= 0 && ftruncate(file, sizeof *reached) == 0);
    reached = mmap(NULL, sizeof *reached, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    MPI_Comm line;
    MPI_Cart_create(comm, 1, (int[]){2}, (int[]){0}, 0, &line);
    for (int method = 0; method < 16; method++) {
        hold_rank_1();
        if (rank == 0)
            receive_by(method);
        else
            MPI_Send(&step, 1, MPI_INT, 0, step, comm);
    }
    for (int method = 0; method < 2; method++) {
        hold_rank_1();
        if (rank == 0)
            (method ? MPI_Send : MPI_Ssend)(data[0], LONG, MPI_INT, 1, 0, comm);
        else
            MPI_Recv(data[0], LONG, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    hold_rank_1();
    MPI_Barrier(comm);
    hold_rank_1();
    MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, comm);
    hold_rank_1();
    MPI_Alltoallv(data[0], (int[]){1, 1}, (int[]){0, 1}, MPI_INT, data[1], (int[]){1, 1},
                  (int[]){0, 1}, MPI_INT, comm);
    hold_rank_1();
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, data[1], 1, MPI_INT, line);
    CHECK(one == 2 && data[1][!rank] == !rank);
    MPI_Comm_free(&line);
    hold_in_others(path);
}

/* ---- quiet ---- */

static void count_yields(void)
{
    yields = 0;
    for (int i = 0; i < 3; i++) {
        if (rank == 0) {
            MPI_Recv(FROM_1, MPI_STATUS_IGNORE);
        } else {
            usleep(100);
            MPI_Send(data[0], 1, MPI_INT, 0, step, comm);
        }
    }
    if (rank == 0)
        printf("%d\n", yields);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (argc == 3)
        be_held(argv[2]);
    else
        count_yields();
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
