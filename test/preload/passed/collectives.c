/* Every collective: blocking, nonblocking and persistent, among all ranks and among neighbours. */
#include "preload/passed/passed.h"

static MPI_Request request = MPI_REQUEST_NULL;

/* Wait for the request and log the output, but not the status, which is undefined for a
 * collective. */
static void finish(void)
{
    LOG(Wait, &request, MPI_STATUS_IGNORE);
    log_output();
}

#define BOTH(BLOCKING, NONBLOCKING, ...)                                                           \
    (SIZED(BLOCKING, __VA_ARGS__), log_output(), SIZED(NONBLOCKING, __VA_ARGS__, &request),        \
     finish())

#if HAS_MPI_4_CALLS
static void run_persistent(bool is_made)
{
    if (!is_made)
        return;
    LOG(Startall, 1, &request);
    LOG(Waitall, 1, &request, statuses);
    log_statuses(0);
    log_output();
    LOG(Start, &request);
    finish();
    LOG(Request_free, &request);
}
#define PERSISTENT(NAME, ...) run_persistent(SIZED(NAME, __VA_ARGS__, MPI_INFO_NULL, &request))
#else
#define PERSISTENT(...)
#endif

/* The lists of the v-variants and w-variants, which put the blocks in reverse order. */
struct lists {
    count_type counts[RANKS];
    offset_type offsets[RANKS], byte_offsets[RANKS];
    MPI_Aint addresses[RANKS];
    MPI_Datatype send_types[RANKS], types[RANKS];
};

static struct lists lists_for(const struct round *round)
{
    struct lists lists;
    for (int i = 0; i < RANKS; i++) {
        lists.counts[i] = round->count;
        lists.offsets[i] = 3 * (RANKS - 1 - i);
        lists.addresses[i] = lists.byte_offsets[i] = lists.offsets[i] * (int) sizeof(int);
        lists.send_types[i] = round->send_type;
        lists.types[i] = MPI_INT;
    }
    return lists;
}

/* At most one of a call's buffers is MPI_BOTTOM, since MPICH takes two of those for the same
 * buffer. */
#define SEND round->send, round->count, round->send_type
#define SEND_V round->send, lists.counts, lists.offsets, round->send_type
#define SEND_W(OFFSETS) round->send, lists.counts, lists.OFFSETS, lists.send_types
#define RECEIVE output, round->count, MPI_INT
#define RECEIVE_V output, lists.counts, lists.offsets, MPI_INT
#define RECEIVE_W(OFFSETS) output, lists.counts, lists.OFFSETS, lists.types
/* MPICH's reductions do not check their count, so a call that is to be refused has no operation. */
#define REDUCTION input, output, round->count, MPI_INT, round->count < 0 ? MPI_OP_NULL : MPI_SUM

void call_collectives(const struct round *round)
{
    struct lists lists = lists_for(round);
    MPI_Comm comm = round->comm;
    LOG(Barrier, comm);
    LOG(Ibarrier, comm, &request);
    finish();
    BOTH(Bcast, Ibcast, round->buffer, round->count, round->type, round->root, comm);
    BOTH(Reduce, Ireduce, REDUCTION, round->root, comm);
    BOTH(Allreduce, Iallreduce, REDUCTION, comm);
    BOTH(Reduce_scatter_block, Ireduce_scatter_block, REDUCTION, comm);
    BOTH(Reduce_scatter, Ireduce_scatter, input, output, lists.counts, MPI_INT, MPI_SUM, comm);
    BOTH(Gather, Igather, SEND, RECEIVE, round->root, comm);
    BOTH(Gatherv, Igatherv, SEND, RECEIVE_V, round->root, comm);
    BOTH(Scatter, Iscatter, SEND, RECEIVE, round->root, comm);
    BOTH(Scatterv, Iscatterv, SEND_V, RECEIVE, round->root, comm);
    BOTH(Allgather, Iallgather, SEND, RECEIVE, comm);
    BOTH(Allgatherv, Iallgatherv, SEND, RECEIVE_V, comm);
    BOTH(Alltoall, Ialltoall, SEND, RECEIVE, comm);
    BOTH(Alltoallv, Ialltoallv, SEND_V, RECEIVE_V, comm);
    BOTH(Alltoallw, Ialltoallw, SEND_W(byte_offsets), RECEIVE_W(byte_offsets), comm);
    PERSISTENT(Alltoallv_init, SEND_V, RECEIVE_V, comm);
    PERSISTENT(Alltoallw_init, SEND_W(byte_offsets), RECEIVE_W(byte_offsets), comm);
    int is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    if (is_inter || round->count < 0)
        return;
    BOTH(Scan, Iscan, REDUCTION, comm);
    BOTH(Exscan, Iexscan, REDUCTION, comm);
    BOTH(Allreduce, Iallreduce, MPI_IN_PLACE, output, round->count, MPI_INT, MPI_MIN, comm);
    BOTH(Alltoall, Ialltoall, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, RECEIVE, comm);
}

/* The ranks at the ends of the line have MPI_PROC_NULL for a neighbour. */
void call_neighbours(const struct round *round)
{
    struct lists lists = lists_for(round);
    MPI_Comm line;
    MPI_Cart_create(round->comm, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    BOTH(Neighbor_allgather, Ineighbor_allgather, SEND, RECEIVE, line);
    BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, SEND, RECEIVE_V, line);
    BOTH(Neighbor_alltoall, Ineighbor_alltoall, SEND, RECEIVE, line);
    BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, SEND_V, RECEIVE_V, line);
    BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, SEND_W(addresses), RECEIVE_W(addresses), line);
    PERSISTENT(Neighbor_allgather_init, SEND, RECEIVE, line);
    PERSISTENT(Neighbor_allgatherv_init, SEND, RECEIVE_V, line);
    PERSISTENT(Neighbor_alltoall_init, SEND, RECEIVE, line);
    PERSISTENT(Neighbor_alltoallv_init, SEND_V, RECEIVE_V, line);
    PERSISTENT(Neighbor_alltoallw_init, SEND_W(addresses), RECEIVE_W(addresses), line);
    MPI_Comm_free(&line);
}
