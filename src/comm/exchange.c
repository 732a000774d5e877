/* Implements the operations of create/exchange.h with MPI collectives. */
#include "comm/exchange.h"

static struct bm_mpi_exchange *cast(struct bm_exchange *x)
{
    return (struct bm_mpi_exchange *) x;
}

void bm_mpi_exchange_free(struct bm_mpi_exchange *m)
{
    if (m->leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&m->leaders);
    if (m->node != MPI_COMM_NULL && m->node != m->comm)
        PMPI_Comm_free(&m->node);
    m->node = MPI_COMM_NULL;
}

bindmap_status_t bm_comm_split(MPI_Comm comm, int colour, MPI_Comm *part)
{
    /* If MPI runs out of communicator contexts, we want to return an error and not have MPI end the
     * job. So the error handler is replaced for this call, unless the thread level would let
     * another thread see that or set a handler meanwhile. */
    int level = MPI_THREAD_MULTIPLE;
    if (bm_world_is_running())
        PMPI_Query_thread(&level);
    MPI_Errhandler handler;
    PMPI_Comm_get_errhandler(comm, &handler);
    if (level != MPI_THREAD_MULTIPLE)
        PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm made = MPI_COMM_NULL;
    int code =
        colour == BM_GROUP_BY_HOST
            ? PMPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made)
            : PMPI_Comm_split(comm, colour == BM_NO_COLOUR ? MPI_UNDEFINED : colour, 0, &made);
    if (level != MPI_THREAD_MULTIPLE)
        PMPI_Comm_set_errhandler(comm, handler);
    bool has_part = !code && made != MPI_COMM_NULL;
    if (has_part)
        PMPI_Comm_set_errhandler(made, handler);
    PMPI_Errhandler_free(&handler);

    bindmap_status_t status = bm_comm_agree(comm, bm_mpi_status(code, "MPI_Comm_split"));
    if (!status)
        *part = made;
    else if (has_part)
        PMPI_Comm_free(&made);
    return status;
}

bindmap_status_t bm_mpi_exchange_group(struct bm_mpi_exchange *m, int colour)
{
    bm_mpi_exchange_free(m);
    m->node = m->comm;
    bindmap_status_t status =
        colour == BM_GROUP_TOGETHER ? BINDMAP_OK : bm_comm_split(m->comm, colour, &m->node);
    if (status)
        return status;
    PMPI_Comm_rank(m->node, &m->x.local_rank);
    PMPI_Comm_size(m->node, &m->x.local_size);
    return BINDMAP_OK;
}

int bm_node_colour(const bindmap_t *map)
{
    return bindmap_node_count(map) == 1 ? BM_GROUP_TOGETHER : bindmap_node(map, bindmap_rank(map));
}

static bindmap_status_t group(struct bm_exchange *x, int colour)
{
    struct bm_mpi_exchange *m = cast(x);
    x->node = 0;
    x->node_count = 1;
    bindmap_status_t status = bm_mpi_exchange_group(m, colour);
    if (!status && x->local_size < x->size)
        status = bm_comm_split(m->comm, x->local_rank == 0 ? 0 : BM_NO_COLOUR, &m->leaders);
    if (m->leaders != MPI_COMM_NULL) {
        PMPI_Comm_rank(m->leaders, &x->node);
        PMPI_Comm_size(m->leaders, &x->node_count);
    }
    return status;
}

static bindmap_status_t max(struct bm_exchange *x, int32_t *values, int count)
{
    return bm_mpi_status(
        PMPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT32_T, MPI_MAX, cast(x)->comm),
        "MPI_Allreduce");
}

static bindmap_status_t bcast(struct bm_exchange *x, int root, void *bytes, int size)
{
    return bm_mpi_status(PMPI_Bcast(bytes, size, MPI_BYTE, root, cast(x)->comm), "MPI_Bcast");
}

static bindmap_status_t node_bcast(struct bm_exchange *x, void *bytes, int size)
{
    return bm_mpi_status(PMPI_Bcast(bytes, size, MPI_BYTE, 0, cast(x)->node), "MPI_Bcast");
}

static bindmap_status_t node_gather(struct bm_exchange *x, void *entries, int size)
{
    void *own = x->local_rank == 0 ? MPI_IN_PLACE
                                   : (char *) entries + (size_t) x->local_rank * (size_t) size;
    return bm_mpi_status(
        PMPI_Gather(own, size, MPI_BYTE, entries, size, MPI_BYTE, 0, cast(x)->node), "MPI_Gather");
}

static bindmap_status_t leaders_gather(struct bm_exchange *x, void *all, const int *sizes,
                                       const int *offsets)
{
    if (cast(x)->leaders == MPI_COMM_NULL)
        return BINDMAP_OK;
    return bm_mpi_status(
        PMPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, sizes, offsets, MPI_BYTE, cast(x)->leaders),
        "MPI_Allgatherv");
}

struct bm_mpi_exchange bm_mpi_exchange(MPI_Comm comm)
{
    static const struct bm_exchange_ops ops = {group,      max,         bcast,
                                               node_bcast, node_gather, leaders_gather};
    struct bm_mpi_exchange m = {{.ops = &ops}, comm, MPI_COMM_NULL, MPI_COMM_NULL};
    PMPI_Comm_rank(comm, &m.x.rank);
    PMPI_Comm_size(comm, &m.x.size);
    return m;
}

bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status)
{
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    return bm_exchange_agree(&exchange.x, status);
}
