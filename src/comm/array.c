/* Creates, frees and synchronises shared arrays. An array owns no communicator, so a rank can free
 * it without the other ranks. */
#include "comm/array.h"

#include <stdlib.h>
#include <unistd.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "shm/memory.h"
#include "shm/wait.h"
#include "util/error.h"

#define MAX_BYTES ((size_t) 1 << 46)

static const struct bm_array_copy *own_copy(const bindmap_array_t *array)
{
    return &array->copies->copy[array->copies->own];
}

static size_t page_size(void)
{
    return (size_t) sysconf(_SC_PAGESIZE);
}

/* Check the arguments, and allocate *array without its memory. The caller frees *array, also on
 * failure. */
static bindmap_status_t init_array(const bindmap_t *map, MPI_Comm comm, bindmap_level_t level,
                                   size_t size, bindmap_array_t **array)
{
    if (!bm_level_is_valid(level))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "%d is not a level to share at", (int) level);
    if (size > MAX_BYTES)
        return bm_fail(BINDMAP_ERR_MEMORY, "no shared array of %zu bytes: the limit is %zu TiB",
                       size, MAX_BYTES >> 40);
    bindmap_array_t *made = *array = malloc(sizeof *made);
    if (!made)
        return bm_fail_memory();
    *made = (bindmap_array_t){
        .copies = bm_copies_list(map, map->rank, level), .segment = BM_SEGMENT_NONE, .size = size};
    return made->copies ? bindmap_derive(map, comm, &made->map) : bm_fail_memory();
}

/* Agree on status, and fail unless all ranks passed the same level and size. */
static bindmap_status_t agree_on_request(struct bm_exchange *x, bindmap_status_t status,
                                         bindmap_level_t level, size_t size)
{
    int32_t high = (int32_t) (size >> 32);
    int32_t low = (int32_t) size;
    int32_t values[] = {level, ~level, high, ~high, low, ~low};
    status = bm_exchange_agree_max(x, status, values, 6);
    if (!status && (values[0] != ~values[1] || values[2] != ~values[3] || values[4] != ~values[5]))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the ranks ask for shared arrays of different %s",
                       values[0] != ~values[1] ? "levels" : "sizes");
    return status;
}

/* Agree on status, after adding the array's size and the node's name to any error message. */
static bindmap_status_t agree_on_memory(struct bm_exchange *x, bindmap_status_t status,
                                        const bindmap_array_t *array)
{
    if (status)
        bm_error_set("no shared array of %zu bytes on %s: %s", array->size,
                     bindmap_node_name(array->map, bindmap_node(array->map, x->rank)),
                     bindmap_last_error());
    return bm_exchange_agree(x, status);
}

/* Create the segment of a copy, at its first sharer. The lowest rank of a node also checks that the
 * node has enough memory for all its copies. */
static bindmap_status_t create_segment(bindmap_array_t *array, size_t size)
{
    const bindmap_t *map = array->map;
    bindmap_status_t status = bindmap_local_rank(map, map->rank) == 0
                                  ? bm_memory_check(size, array->copies->count)
                                  : BINDMAP_OK;
    if (!status)
        status = bm_segment_create_sparse(size, &array->segment);
    if (!status && !(bm_map_flags(map) & BM_BIND_MAP_PRETEND))
        bm_memory_place(array->segment.base, size,
                        bindmap_machine(map, bindmap_node(map, map->rank)), own_copy(array)->level,
                        own_copy(array)->index);
    return status;
}

/* Map one segment into all sharers of each copy. The segment has no pages yet. */
static bindmap_status_t share_segment(struct bm_mpi_exchange *exchange, bindmap_array_t *array)
{
    struct bm_exchange *x = &exchange->x;
    const struct bm_array_copy *own = own_copy(array);
    bindmap_status_t transport_status =
        bm_mpi_exchange_group(exchange, own->sharers == x->size ? BM_GROUP_TOGETHER : own->leader);
    if (transport_status)
        return transport_status;
    size_t size = page_size() + array->size;
    bindmap_status_t status = x->rank == own->leader ? create_segment(array, size) : BINDMAP_OK;
    struct bm_id name = array->segment.name;
    transport_status = x->ops->node_bcast(x, &name, sizeof name);
    if (transport_status)
        return transport_status;
    if (x->rank != own->leader && !bm_id_equal(name, BM_ID_NONE))
        status = bm_segment_attach(name, size, &array->segment);
    return agree_on_memory(x, status, array);
}

/* Allocate the pages of the segment, with each sharer doing one slice. The file is unlinked first,
 * so a job that is killed meanwhile leaves no memory behind. */
static bindmap_status_t make_pages(struct bm_exchange *x, bindmap_array_t *array)
{
    struct bm_segment *segment = &array->segment;
    bm_segment_unlink(segment);
    size_t pages = (segment->size + page_size() - 1) / page_size();
    size_t sharer = (size_t) array->copies->sharer;
    size_t sharers = (size_t) own_copy(array)->sharers;
    size_t first = pages * sharer / sharers * page_size();
    size_t end = pages * (sharer + 1) / sharers * page_size();
    bindmap_status_t status = agree_on_memory(
        x, bm_segment_populate(segment, (char *) segment->base + first, first, end - first), array);
    bm_segment_close(segment);
    array->data = (char *) segment->base + page_size();
    /* The first sharer is the one that usually fills the copy. */
    if (!status && sharer == 0)
        bm_segment_prefault(segment);
    return status;
}

bindmap_status_t bindmap_array_create(const bindmap_t *map, bindmap_level_t level, size_t size,
                                      unsigned flags, bindmap_array_t **array)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status)
        return status;
    bindmap_array_t *made = NULL;
    bindmap_status_t own =
        flags || !array ? bm_fail(BINDMAP_ERR_ARGUMENT,
                                  "bindmap_array_create: flags must be 0, and array not null")
                        : init_array(map, comm, level, size, &made);
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    status = agree_on_request(&exchange.x, own, level, size);
    status = status ? status : own;
    if (!status)
        status = share_segment(&exchange, made);
    if (!status)
        status = make_pages(&exchange.x, made);
    if (status)
        bindmap_array_free(&made);
    else
        *array = made;
    bm_mpi_exchange_free(&exchange);
    return status;
}

void bindmap_array_free(bindmap_array_t **array)
{
    if (!array || !*array)
        return;
    bm_segment_free(&(*array)->segment);
    bindmap_free(&(*array)->map);
    free((*array)->copies);
    free(*array);
    *array = NULL;
}

void *bindmap_array_data(const bindmap_array_t *array)
{
    return array ? array->data : NULL;
}

int bindmap_array_sharer(const bindmap_array_t *array)
{
    return array ? array->copies->sharer : BINDMAP_INVALID;
}

int bindmap_array_sharers(const bindmap_array_t *array)
{
    return array ? own_copy(array)->sharers : BINDMAP_INVALID;
}

bindmap_status_t bm_array_comm(const bindmap_array_t *array, MPI_Comm *comm)
{
    return array ? bm_map_comm(array->map, comm)
                 : bm_fail(BINDMAP_ERR_ARGUMENT, "the shared array is null");
}

/* Let MPI make progress while we wait, since another sharer may be waiting for one of our messages.
 * Only a probe that finds nothing is sure to make progress, so try tags until one does. */
static void drive_mpi(void *context)
{
    int found = 1;
    for (int tag = 32767; found && tag >= 0; tag--)
        if (PMPI_Iprobe(MPI_ANY_SOURCE, tag, *(MPI_Comm *) context, &found, MPI_STATUS_IGNORE))
            break;
}

bindmap_status_t bindmap_array_sync(const bindmap_array_t *array)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_array_comm(array, &comm);
    if (status)
        return status;
    /* This is a barrier on a counter that only grows. Each increment publishes that sharer's
     * writes. No sharer increments again before all have done so, so the old value says which
     * multiple of sharers to wait for. */
    _Atomic uint64_t *arrivals = array->segment.base;
    uint64_t sharers = (uint64_t) own_copy(array)->sharers;
    uint64_t before = atomic_fetch_add_explicit(arrivals, 1, memory_order_release);
    struct bm_waiter waiter = {bm_map_flags(array->map) & BM_BIND_MAP_CROWDED, drive_mpi, &comm,
                               false};
    bm_wait(&waiter, arrivals, (before / sharers + 1) * sharers);
    return BINDMAP_OK;
}
