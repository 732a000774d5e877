/* Two ranks, of which rank 0 makes each kind of call that waits.
 *
 *   job_yield held FILE   rank 1 does its part only after rank 0 has yielded in the call
 *   job_yield quiet       print how often rank 0 yields in receives
 *   job_yield results     print the statuses and errors of odd calls, and the bits of a sum */
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload/collectives.h"

#define LONG (1 << 18) /* ints, which no MPI sends eagerly */

static int rank, data[2][LONG];
static MPI_Comm comm;

/* ---- Yields, which this program takes over from libc ---- */

static _Thread_local int yields, step;
static atomic_int *reached; /* in a file: the last step in which rank 0 has yielded */

static void note_yield(void)
{
    yields++;
    if (reached && rank == 0 && step)
        *reached = step;
}

int sched_yield(void)
{
    note_yield();
    return (int) syscall(SYS_sched_yield);
}

int usleep(useconds_t microseconds)
{
    note_yield();
    return nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L},
                     NULL);
}

static void hold(void)
{
    step++;
    while (rank == 1 && *reached < step)
        sched_yield();
}

/* ---- held ---- */

#define FROM_1 data[0], 1, MPI_INT, 1, step, comm

static void receive_by(int way)
{
    int flag = 0, count = 0, index;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message;
    MPI_Status status;
    if (way < 9)
        MPI_Irecv(FROM_1, &request);
    while (!flag && !count) {
        flag = 1;
        /* clang-format off */
        switch (way) {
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
        case 14: MPI_Sendrecv(&way, 1, MPI_INT, MPI_PROC_NULL, 0, FROM_1, &status); break;
        default: MPI_Sendrecv_replace(data[0], 1, MPI_INT, MPI_PROC_NULL, 0, 1, step, comm, &status);
        }
        /* clang-format on */
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (way == 9 || way == 10)
        MPI_Recv(FROM_1, MPI_STATUS_IGNORE);
    if (way == 11 || way == 12)
        MPI_Mrecv(data[0], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    EXPECT(data[0][0] == step && status.MPI_SOURCE == 1 && status.MPI_TAG == step);
}

static void be_held(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0600), one = 1;
    EXPECT(file >= 0 && ftruncate(file, sizeof *reached) == 0);
    reached = mmap(NULL, sizeof *reached, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    MPI_Comm line;
    MPI_Cart_create(comm, 1, (int[]){2}, (int[]){0}, 0, &line);
    for (int way = 0; way < 16; way++) {
        hold();
        if (rank == 0)
            receive_by(way);
        else
            MPI_Send(&step, 1, MPI_INT, 0, step, comm);
    }
    for (int way = 0; way < 2; way++) {
        hold();
        if (rank == 0)
            (way ? MPI_Send : MPI_Ssend)(data[0], LONG, MPI_INT, 1, 0, comm);
        else
            MPI_Recv(data[0], LONG, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    hold();
    MPI_Barrier(comm);
    hold();
    MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, comm);
    hold();
    MPI_Alltoallv(data[0], (int[]){1, 1}, (int[]){0, 1}, MPI_INT, data[1], (int[]){1, 1},
                  (int[]){0, 1}, MPI_INT, comm);
    hold();
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, data[1], 1, MPI_INT, line);
    EXPECT(one == 2 && data[1][!rank] == !rank);
    MPI_Comm_free(&line);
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

/* ---- results ---- */

static int complaints;

static void count_complaint(MPI_Comm *where, int *code, ...)
{
    (void) where, (void) code;
    complaints++;
}

static MPI_Status status;

static void print(const char *name, int code)
{
    int class, count = 0;
    MPI_Error_class(code, &class);
    if (code == MPI_SUCCESS)
        MPI_Get_count(&status, MPI_INT, &count);
    printf("%s: class %d, handler %d, source %d, tag %d, count %d\n", name, class, complaints,
           status.MPI_SOURCE, status.MPI_TAG, count);
    complaints = 0;
    status = (MPI_Status){.MPI_SOURCE = 77, .MPI_TAG = 77};
}

#define PRINT(CALL) print(#CALL, CALL)

/* An error that reached MPI_COMM_WORLD's handler would end the job. */
static void print_results(void)
{
    int *in = data[0], *out = data[1], index;
    MPI_Request none = MPI_REQUEST_NULL;
    MPI_Message nobody = MPI_MESSAGE_NO_PROC;
    PRINT(MPI_Recv(in, 4, MPI_INT, MPI_PROC_NULL, 1, comm, &status));
    PRINT(MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, comm,
                       &status));
    PRINT(MPI_Probe(MPI_PROC_NULL, 1, comm, &status));
    PRINT(MPI_Mrecv(in, 1, MPI_INT, &nobody, &status));
    PRINT(MPI_Wait(&none, &status));
    PRINT(MPI_Waitall(1, &none, &status));
    PRINT(MPI_Waitany(1, &none, &index, &status));
    PRINT(MPI_Recv(in, 1, MPI_INT, 99, 1, comm, &status));
    PRINT(MPI_Recv(in, -1, MPI_INT, 1, 99, comm, &status));
    PRINT(MPI_Recv(in, 1, MPI_DATATYPE_NULL, 1, 99, comm, &status));
    PRINT(MPI_Send(out, 1, MPI_INT, 1, -5, comm));
    PRINT(MPI_Sendrecv(out, 1, MPI_INT, 0, 9, in, 1, MPI_INT, 99, 0, comm, &status));
    MPI_Iprobe(0, 9, comm, &index, MPI_STATUS_IGNORE);
    EXPECT(!index);
    PRINT(MPI_Bcast(in, 1, MPI_INT, 99, comm));
    PRINT(MPI_Recv(in, 2, MPI_INT, 1, 0, comm, &status));
    PRINT(MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 2, MPI_INT, 1, 1, comm, &status));
    PRINT(MPI_Recv(in, 9, MPI_INT, 1, 4, comm, &status));
    PRINT(MPI_Recv(in, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status));
    PRINT(MPI_Sendrecv_replace(in, 9, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_ANY_TAG, comm, &status));
}

static void give_results(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_complaint, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    for (int tag = 0; rank == 1 && tag < 5; tag++)
        MPI_Send(data[0], 4 + tag, MPI_INT, 0, tag, comm);
    if (rank == 0)
        print_results();
    for (int count = 1; count < 2000; count *= 40) {
        double terms[2000];
        for (int i = 0; i < count; i++)
            terms[i] = 1.0 / (3 + rank + i) * (rank % 2 ? 1e8 : -1e3);
        MPI_Allreduce(MPI_IN_PLACE, terms, count, MPI_DOUBLE, MPI_SUM, comm);
        for (int i = 0; rank == 0 && i < count && i < 40; i++)
            printf("%a\n", terms[i]);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (argc == 3)
        be_held(argv[2]);
    else if (argc == 2 && !strcmp(argv[1], "quiet"))
        count_yields();
    else
        give_results();
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
