/* Implements bindmap_array_bcast. The data moves in chunks, as a pipeline of MPI messages along the
 * route that bm_copies_route computes. */
#include "comm/array.h"
#include "comm/exchange.h"
#include "util/error.h"

#define CHUNK_BYTES ((size_t) 256 << 10)

enum {
    /* The most chunks that a rank is receiving at once, and the most that it is sending. */
    WINDOW = 4
};

struct pipeline {
    const bindmap_array_t *array;
    struct bm_fill_route route;
    MPI_Comm comm;
    MPI_Request receives[WINDOW];
    MPI_Request sends[WINDOW][BM_MAX_TARGETS];
};

static int chunk_size(const struct pipeline *p, size_t chunk)
{
    size_t left = p->array->size - chunk * CHUNK_BYTES;
    return (int) (left < CHUNK_BYTES ? left : CHUNK_BYTES);
}

static int start_receive(struct pipeline *p, size_t chunk)
{
    return PMPI_Irecv(p->array->data + chunk * CHUNK_BYTES, chunk_size(p, chunk), MPI_BYTE,
                      p->route.source < 0 ? MPI_PROC_NULL : p->route.source, 0, p->comm,
                      &p->receives[chunk % WINDOW]);
}

static int pass_on(struct pipeline *p, size_t chunk)
{
    int code = PMPI_Wait(&p->receives[chunk % WINDOW], MPI_STATUS_IGNORE);
    for (int i = 0; i < p->route.target_count && !code; i++)
        code = PMPI_Isend(p->array->data + chunk * CHUNK_BYTES, chunk_size(p, chunk), MPI_BYTE,
                          p->route.targets[i], 0, p->comm, &p->sends[chunk % WINDOW][i]);
    return code;
}

static int end_sends(struct pipeline *p, size_t chunk)
{
    int code = MPI_SUCCESS;
    for (int i = 0; i < p->route.target_count && !code; i++)
        code = PMPI_Wait(&p->sends[chunk % WINDOW][i], MPI_STATUS_IGNORE);
    return code;
}

/* In each turn, post the receive of one chunk, forward the chunk from WINDOW turns earlier, and
 * complete the sends of the chunk from 2 * WINDOW turns earlier. */
static int run_pipeline(struct pipeline *p)
{
    size_t chunks = (p->array->size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    int code = MPI_SUCCESS;
    for (size_t turn = 0; turn < chunks + 2 * WINDOW && !code; turn++) {
        if (turn >= 2 * WINDOW)
            code = end_sends(p, turn - 2 * WINDOW);
        if (!code && turn >= WINDOW && turn - WINDOW < chunks)
            code = pass_on(p, turn - WINDOW);
        if (!code && turn < chunks)
            code = start_receive(p, turn);
    }
    return code;
}

static bindmap_status_t fill_copies(const bindmap_array_t *array, MPI_Comm comm, int root)
{
    struct pipeline p = {
        array, .route = bm_copies_route(array->map, array->copies, array->map->rank, root)};
    /* A private communicator keeps these messages from matching the program's receives. */
    bindmap_status_t status = bm_comm_split(comm, 0, &p.comm);
    if (status)
        return status;
    if (p.route.source >= 0 || p.route.target_count > 0)
        status = bm_mpi_status(run_pipeline(&p), "bindmap_array_bcast");
    (void) bindmap_array_sync(array);
    PMPI_Comm_free(&p.comm);
    return bm_comm_agree(comm, status);
}

bindmap_status_t bindmap_array_bcast(const bindmap_array_t *array, int root)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_array_comm(array, &comm);
    if (status)
        return status;
    int size = bm_map_size(array->map);
    if (!bm_map_has_rank(array->map, root))
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "the root %d is not one of the ranks 0-%d", root,
                         size - 1);
    /* This agreement also completes the sharers' earlier reads and writes of their copy. */
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    int32_t roots[] = {root, ~root};
    status = bm_exchange_agree_max(&exchange.x, status, roots, 2);
    if (!status && roots[0] != ~roots[1])
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "the ranks name different roots, %d and %d",
                         ~roots[1], roots[0]);
    return status || bindmap_array_sharers(array) == size ? status : fill_copies(array, comm, root);
}
