/* Sends every kind of traffic, on communicators whose ranks differ from the world's. Each rank
 * prints its own counts as lines of FROM TO BYTES MESSAGES. With the argument "messages" it sends
 * only point-to-point messages, and with "threads" it sends those from several threads. It needs an
 * even number of ranks, and at least 4. */
#include <pthread.h>
#include <stdatomic.h>

#include "preload/collectives.h"

#define ROOM 4096 /* ints */
#define THREADS 3

static int me, size;
static atomic_long bytes_to[MAX_RANKS], messages_to[MAX_RANKS];

/* A communicator of all ranks in which the world's rank r is (r + shift) % size. */
struct ring {
    MPI_Comm comm;
    int shift, rank, next, previous;
};

static struct ring make_ring(int shift)
{
    struct ring ring = {.shift = shift, .rank = (me + shift) % size};
    ring.next = (ring.rank + 1) % size;
    ring.previous = (ring.rank + size - 1) % size;
    MPI_Comm_split(MPI_COMM_WORLD, 0, ring.rank, &ring.comm);
    return ring;
}

static void count_message(const struct ring *ring, int to, int ints)
{
    int world_rank = (to + size - ring->shift) % size;
    bytes_to[world_rank] += ints * (long) sizeof(int);
    messages_to[world_rank]++;
}

static void send_messages(const struct ring *ring)
{
    int out[ROOM] = {0}, in[ROOM];
    MPI_Comm comm = ring->comm;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int (*const blocking[])(const void *, int, MPI_Datatype, int, int,
                            MPI_Comm) = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    int (*const nonblocking[])(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                               MPI_Request *) = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
    for (int mode = 0; mode < 8; mode++) {
        int step = 1 + mode % (size - 1), to = (ring->rank + step) % size;
        int count = mode * (7 + me);
        MPI_Irecv(in, ROOM, MPI_INT, (ring->rank + size - step) % size, 0, comm, &requests[0]);
        MPI_Barrier(comm);
        requests[1] = MPI_REQUEST_NULL;
        if (mode < 4)
            blocking[mode](out, count, MPI_INT, to, 0, comm);
        else
            nonblocking[mode - 4](out, count, MPI_INT, to, 0, comm, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        count_message(ring, to, count);
    }

    MPI_Datatype gaps;
    MPI_Type_vector(5, 2, 9, MPI_INT, &gaps);
    MPI_Type_commit(&gaps);
    MPI_Sendrecv(out, 3, gaps, ring->next, 1, in, ROOM, MPI_INT, ring->previous, 1, comm, statuses);
    count_message(ring, ring->next, 30);
    MPI_Sendrecv_replace(out, 2, gaps, ring->previous, 1, ring->next, 1, comm, statuses);
    count_message(ring, ring->previous, 20);
    MPI_Type_free(&gaps);
    MPI_Send(out, 99, MPI_INT, MPI_PROC_NULL, 0, comm);
}

/* The second round's requests can get the handles of the first's, with the roles swapped. */
static void start_requests(const struct ring *ring)
{
    int out[64] = {0}, in[64];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 2; i++) {
            if (i == round)
                MPI_Send_init(out, 11 + round, MPI_INT, ring->next, 2, ring->comm, &requests[i]);
            else
                MPI_Recv_init(in, 64, MPI_INT, ring->previous, 2, ring->comm, &requests[i]);
        }
        for (int start = 0; start < 3; start++) {
            MPI_Startall(start ? 2 : 1, requests);
            if (!start)
                MPI_Start(&requests[1]);
            MPI_Waitall(2, requests, statuses);
            count_message(ring, ring->next, 11 + round);
        }
        MPI_Request_free(&requests[1]);
        MPI_Request_free(&requests[0]);
    }
}

static void exchange_blocks(const struct ring *ring)
{
    int out[ROOM] = {0}, in[ROOM], sent[MAX_RANKS], got[MAX_RANKS], at[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
    for (int i = 0; i < size; i++) {
        sent[i] = (ring->rank + 2 * i) % 3, got[i] = (i + 2 * ring->rank) % 3;
        at[i] = 16 * i, types[i] = MPI_INT;
        for (int call = 0; sent[i] && call < 3; call++)
            count_message(ring, i, sent[i]);
    }
    MPI_Request request;
    MPI_Alltoallv(out, sent, at, MPI_INT, in, got, at, MPI_INT, ring->comm);
    MPI_Alltoallw(out, sent, at, types, in, got, at, types, ring->comm);
    MPI_Ialltoallv(out, sent, at, MPI_INT, in, got, at, MPI_INT, ring->comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    for (int i = 0; i < size; i++)
        count_message(ring, i, got[i] = 1 + (ring->rank + i) % 4);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, got, at, MPI_INT, ring->comm);
    MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, ring->comm); /* not profiled by peer */
}

static void visit_neighbours(const struct ring *ring)
{
    int out[64] = {0}, in[64], weight = 1;
    MPI_Comm line, graph;
    MPI_Request request;
    MPI_Cart_create(ring->comm, 1, &size, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 3, MPI_INT, in, 3, MPI_INT, line);
    MPI_Neighbor_alltoallv(out, (int[]){1, 6}, (int[]){0, 8}, MPI_INT, in, (int[]){6, 1},
                           (int[]){0, 8}, MPI_INT, line);
    for (int call = 0; call < 2; call++) {
        if (ring->rank > 0)
            count_message(ring, ring->previous, call ? 1 : 3);
        if (ring->rank < size - 1)
            count_message(ring, ring->next, call ? 6 : 3);
    }
    MPI_Dist_graph_create_adjacent(ring->comm, 1, &ring->previous, &weight, 1, &ring->next, &weight,
                                   MPI_INFO_NULL, 0, &graph);
    MPI_Ineighbor_alltoall(out, 9, MPI_INT, in, 9, MPI_INT, graph, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    count_message(ring, ring->next, 9);
    MPI_Comm_free(&graph);
    MPI_Comm_free(&line);
}

static void use_window(const struct ring *ring)
{
    int out[16] = {0}, in[16], *base;
    MPI_Win win;
    MPI_Win_allocate(64 * sizeof(int), sizeof(int), MPI_INFO_NULL, ring->comm, &base, &win);
    MPI_Win_fence(0, win);
    MPI_Put(out, 4, MPI_INT, ring->next, 0, 4, MPI_INT, win);
    MPI_Get(in, 5, MPI_INT, ring->previous, 8, 5, MPI_INT, win);
    MPI_Accumulate(out, 6, MPI_INT, ring->next, 16, 6, MPI_INT, MPI_SUM, win);
    MPI_Fetch_and_op(out, in + 8, MPI_INT, ring->next, 32, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    count_message(ring, ring->next, 4);
    count_message(ring, ring->previous, 5);
    count_message(ring, ring->next, 6);
    count_message(ring, ring->next, 1);
}

/* Send messages over an intercommunicator between the even ranks and the odd ones. */
static void cross_groups(void)
{
    int out[8] = {0}, in[8];
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, me % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(me % 2), 0, &inter);
    MPI_Sendrecv(out, 8, MPI_INT, me / 2, 0, in, 8, MPI_INT, me / 2, 0, inter, MPI_STATUS_IGNORE);
    count_message(&(struct ring){0}, me ^ 1, 8);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void *send_often(void *ring)
{
    for (int round = 0; round < 10; round++) {
        send_messages(ring);
        start_requests(ring);
    }
    return NULL;
}

static void use_threads(void)
{
    struct ring rings[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        rings[i] = make_ring(i);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, send_often, &rings[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&rings[i].comm);
}

/* Use several communicators in turn. Each can get the handle of the one before. */
static void use_rings(int does_all)
{
    for (int shift = 1; shift < 4; shift++) {
        struct ring ring = make_ring(shift);
        send_messages(&ring);
        if (does_all) {
            start_requests(&ring);
            exchange_blocks(&ring);
            visit_neighbours(&ring);
            use_window(&ring);
        }
        MPI_Comm_free(&ring.comm);
    }
}

int main(int argc, char **argv)
{
    static char buffered[1 << 20];
    int has_threads = argc > 1 && !strcmp(argv[1], "threads"), provided;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Buffer_attach(buffered, sizeof buffered);
    if (has_threads)
        use_threads();
    else
        use_rings(argc == 1);
    if (argc == 1) {
        cross_groups();
        usleep(me == 0 ? 100000 : 0); /* which the others spend in MPI */
        MPI_Bcast(buffered + 4096, 10, MPI_INT, 0, MPI_COMM_WORLD);
    }
    for (int to = 0; to < size; to++)
        if (messages_to[to])
            printf("%d %d %ld %ld\n", me, to, bytes_to[to], messages_to[to]);
    return MPI_Finalize();
}
