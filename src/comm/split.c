/* The public functions that split a communicator along the hardware, and bindmap_node_bcast. */
#include <limits.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "create/groups.h"
#include "util/error.h"

/* Split the map's communicator by colour; a rank with colour -1 gets MPI_COMM_NULL. Fails on all
 * ranks unless all passed a group pointer and the same valid level. */
static bindmap_status_t split(const bindmap_t *map, bindmap_level_t level, int colour,
                              MPI_Comm *group)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status)
        return status;
    if (!bm_level_is_valid(level))
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "%d is not a level to split at", (int) level);
    if (!group)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "the place for the new communicator is null");
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    int32_t levels[] = {level, ~level};
    status = bm_exchange_agree_max(&exchange.x, status, levels, 2);
    if (!status && levels[0] != ~levels[1])
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "the ranks ask for different levels, %s and %s",
                         bindmap_level_name(~levels[1]), bindmap_level_name(levels[0]));
    return status ? status : bm_comm_split(comm, colour, group);
}

static int own_group(const bindmap_t *map, bindmap_level_t level)
{
    return bm_group_at(map, bindmap_rank(map), level);
}

bindmap_status_t bindmap_split(const bindmap_t *map, bindmap_level_t level, MPI_Comm *group)
{
    return split(map, level, own_group(map, level), group);
}

bindmap_status_t bindmap_split_cpu_kind(const bindmap_t *map, MPI_Comm *group)
{
    return split(map, BINDMAP_NODE, bm_group_of_kind(map, bindmap_rank(map)), group);
}

bindmap_status_t bindmap_split_next(const bindmap_t *map, bindmap_level_t *level, MPI_Comm *group)
{
    bindmap_level_t next = map ? bm_dividing_level(map) : BINDMAP_NO_LEVEL;
    bindmap_status_t status = split(map, BINDMAP_NODE, own_group(map, next), group);
    if (!status && level)
        *level = next;
    return status;
}

bindmap_status_t bindmap_split_leaders(const bindmap_t *map, bindmap_level_t level,
                                       MPI_Comm *leaders)
{
    return split(map, level, own_group(map, level) == bindmap_rank(map) ? 0 : BM_NO_COLOUR,
                 leaders);
}

static bindmap_status_t node_bcast(struct bm_exchange *x, char *buffer, size_t size)
{
    uint64_t leaders_size = size;
    bindmap_status_t status = x->ops->node_bcast(x, &leaders_size, sizeof leaders_size);
    if (status)
        return status;
    if (leaders_size != size || (size && !buffer))
        status = bm_fail(BINDMAP_ERR_ARGUMENT,
                         "bindmap_node_bcast: rank %d has no buffer of its leader's %zu bytes",
                         x->rank, (size_t) leaders_size);
    status = bm_exchange_agree(x, status);
    for (size_t done = 0; done < size && !status; done += INT_MAX)
        status = x->ops->node_bcast(x, buffer + done,
                                    size - done < INT_MAX ? (int) (size - done) : INT_MAX);
    return status;
}

bindmap_status_t bindmap_node_bcast(const bindmap_t *map, void *buffer, size_t size)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status)
        return status;
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    status = bm_mpi_exchange_group(&exchange, bm_node_colour(map));
    if (!status)
        status = node_bcast(&exchange.x, buffer, size);
    bm_mpi_exchange_free(&exchange);
    return status;
}
