/* job_hangs CASE: jobs of 4 ranks that hang, or that only look so. hangs.sh finds the line of a
 * call by the comment after it. */
#include <pthread.h>
#include <signal.h>

#include "support/program.h"

#define IGNORE MPI_STATUS_IGNORE

static int rank, value;
static MPI_Status statuses[3];
static char large[1 << 20];

static void compute(void)
{
    for (;;)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
}

static void receive_from(int source, MPI_Comm comm)
{
    MPI_Recv(&value, 1, MPI_INT, source, 0, comm, IGNORE); /* receive */
}

static void ring(void)
{
    receive_from((rank + 3) % 4, WORLD);
}

/* Ranks 0 and 1 go on to MPI_Finalize. */
static void sends(void)
{
    if (rank >= 2)
        MPI_Send(large, sizeof large, MPI_CHAR, rank ^ 1, 0, WORLD); /* send */
}

/* Rank 3 has finished a message with rank 0, and waits for one of rank 2, which waits for it. The
 * communicator has the ranks in reverse. */
static void requests(void)
{
    MPI_Comm reversed;
    MPI_Request pending[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 3, 0, WORLD);
    if (rank == 3) {
        MPI_Irecv(large, 1, MPI_INT, 0, 0, WORLD, &pending[0]);
        MPI_Wait(&pending[0], IGNORE);
        MPI_Irecv(&value, 1, MPI_INT, 1, 0, reversed, &pending[1]);
    }
    if (rank == 2) {
        MPI_Recv_init(&value, 1, MPI_INT, 0, 0, reversed, &pending[2]);
        MPI_Start(&pending[2]);
    }
    MPI_Waitall(3, pending, statuses); /* waitall */
}

static void wildcards(void)
{
    receive_from(MPI_ANY_SOURCE, WORLD);
}

static void wildcards_for_worker(void)
{
    if (rank == 2)
        compute();
    receive_from(MPI_ANY_SOURCE, WORLD);
}

/* Among the odd ranks, one skips a collective. The even ranks keep working together. */
static void halves(void)
{
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    if (rank == 3)
        receive_from(0, half);
    for (;; usleep(10000))
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, half); /* allreduce */
}

/* The ranks make the same collective, on two communicators that have the same ranks. */
static void duplicates(void)
{
    MPI_Comm comms[2];
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    MPI_Ibarrier(comms[rank == 3], &request);
    MPI_Wait(&request, IGNORE);
}

static void stuck(void)
{
    if (rank == 3)
        compute();
    MPI_Barrier(WORLD); /* barrier */
}

/* Rank 1 has left the gather, so the root waits for rank 3 alone. */
static void gather(void)
{
    MPI_Comm three;
    MPI_Comm_split(WORLD, rank == 2, rank, &three);
    if (rank == 0 || rank == 1)
        MPI_Gather(&rank, 1, MPI_INT, large, 1, MPI_INT, 0, three);
    for (;;)
        pause();
}

/* Rank 0 waits for a message of rank 1 that has come, and for one of rank 2, which is slow. Rank 1
 * waits for rank 0. That looks like a cycle. */
static void false_cycle(void)
{
    MPI_Request pending[2];
    if (rank == 0) {
        MPI_Irecv(large, 1, MPI_INT, 1, 0, WORLD, &pending[0]);
        MPI_Irecv(&value, 1, MPI_INT, 2, 0, WORLD, &pending[1]);
        MPI_Waitall(2, pending, statuses);
    }
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    if (rank == 2)
        compute();
    receive_from(0, WORLD);
}

static void add_slowly(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void) in, (void) out, (void) count, (void) type;
    if (rank == 0)
        sleep(1000);
}

/* Rank 0 is slow in a reduction. Rank 1 has left it, uses many other communicators, and then waits
 * for rank 0. */
static void left_long_ago(void)
{
    MPI_Comm pair, own;
    MPI_Op add;
    MPI_Op_create(add_slowly, false, &add);
    MPI_Comm_split(WORLD, rank / 2, rank, &pair);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, add, pair);
    for (int i = 0; i < 20; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &own);
        MPI_Barrier(own);
    }
    receive_from(0, WORLD);
}

/* Rank 1 waits for rank 0, which has gone on to MPI_Finalize. */
static void unsent(void)
{
    if (rank == 1)
        receive_from(0, WORLD);
}

/* Rank 0 has the message of rank 1, and waits until rank 2, which is slow, takes its own. */
static void false_swap(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;
    if (rank == 0) {
        MPI_Isendrecv(large, sizeof large, MPI_CHAR, 2, 0, &value, 1, MPI_INT, 1, 0, WORLD,
                      &request);
        MPI_Wait(&request, IGNORE);
    }
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
#endif
    if (rank == 2)
        compute();
    receive_from(rank ? 0 : 2, WORLD);
}

static void *send_much_later(void *unused)
{
    sleep(1000);
    MPI_Send(&value, 1, MPI_INT, (rank + 1) % 4, 0, WORLD);
    return unused;
}

/* The main threads wait in a ring, which another thread will break. */
static void threads(void)
{
    pthread_t thread;
    if (rank == 0)
        pthread_create(&thread, NULL, send_much_later, NULL);
    ring();
}

/* The same, with a thread that main has started before MPI. */
static void early_thread(void)
{
    ring();
}

/* With no other thread, the ring is a deadlock also under MPI_THREAD_MULTIPLE, as mpi4py has it. */
static void no_threads(void)
{
    ring();
}

/* Ranks 0 and 1 swap a message, which takes long on a slow network. */
static void transfer(void)
{
    static char other[sizeof large];
    if (rank < 2)
        MPI_Sendrecv(large, sizeof large, MPI_CHAR, !rank, 0, other, sizeof other, MPI_CHAR, !rank,
                     0, WORLD, IGNORE);
}

static void suspended(void)
{
    if (rank == 1)
        raise(SIGSTOP);
    MPI_Barrier(WORLD);
}

static void file(void)
{
    MPI_File data;
    MPI_File_open(WORLD, "hang.data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &data);
    if (rank == 2)
        compute();
    MPI_File_set_view(data, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_close(&data);
}

static void *listen_for_stop(void *unused)
{
    MPI_Recv(large, 1, MPI_INT, rank, 1, WORLD, IGNORE);
    return unused;
}

/* This one ends well, after 4 s in which one thread of each rank waits and the other works. */
static void listener(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, listen_for_stop, NULL);
    for (int step = 0; step < 40; step++, usleep(100000))
        MPI_Barrier(MPI_COMM_SELF);
    MPI_Send(&value, 1, MPI_INT, rank, 1, WORLD);
    pthread_join(thread, NULL);
}

static pthread_barrier_t has_called;

static void *call_and_sleep(void *unused)
{
    MPI_Send(&value, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    pthread_barrier_wait(&has_called);
    pause();
    return unused;
}

static void *wait_in_ring(void *unused)
{
    ring();
    return unused;
}

/* The thread that hangs is the last of many that have called MPI. */
static void many_threads(void)
{
    pthread_t thread;
    pthread_barrier_init(&has_called, NULL, 64);
    for (int i = 1; i < 64; i++)
        pthread_create(&thread, NULL, call_and_sleep, NULL);
    pthread_barrier_wait(&has_called);
    pthread_create(&thread, NULL, wait_in_ring, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(ring),
                                             CASE(sends),
                                             CASE(requests),
                                             CASE(wildcards),
                                             CASE(wildcards_for_worker),
                                             CASE(halves),
                                             CASE(duplicates),
                                             CASE(stuck),
                                             CASE(gather),
                                             CASE(false_cycle),
                                             CASE(false_swap),
                                             CASE(left_long_ago),
                                             CASE(unsent),
                                             CASE(threads),
                                             CASE(early_thread),
                                             CASE(no_threads),
                                             CASE(many_threads),
                                             CASE(transfer),
                                             CASE(suspended),
                                             CASE(file),
                                             CASE(listener)};
    CHECK(argc == 2);
    bool has_threads = strstr(argv[1], "thread") || !strcmp(argv[1], "listener");
    if (!strcmp(argv[1], "early_thread"))
        pthread_create(&(pthread_t){0}, NULL, send_much_later, NULL);
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &value);
    rank = rank_in(WORLD);
    MPI_Barrier(WORLD);
    for (size_t i = 0; i < LENGTH(cases); i++)
        if (!strcmp(cases[i].name, argv[1]))
            cases[i].run();
    return MPI_Finalize();
}
