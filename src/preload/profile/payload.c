/* Works out how many bytes a call moves, and to which ranks, for the profile. */
#include "preload/profile/payload.h"

#include <stdlib.h>

#include "coll/data/types.h"
#include "preload/profile/handles.h"
#include "preload/profile/peers.h"
#include "preload/profile/requests.h"

/* ---- Peers ---- */

/* Returns NULL if memory ran out. */
static inline const struct bm_handle *members_of(const struct bm_args *args,
                                                 const struct bm_extra_args *extra)
{
    const struct bm_handle *members =
        bm_handle_find(extra->handle ? extra->handle : (uintptr_t) args->comm);
    if (!members && !(members = bm_handle_add_unseen(args->comm, extra->win)))
        bm_counters_mark_incomplete();
    return members;
}

/* Count a message to a rank of the call's communicator or window. Returns the bytes that are sent
 * now, which is 0 for a persistent request. */
static uint64_t count_message(const struct bm_args *args, const struct bm_extra_args *extra,
                              int rank, uint64_t bytes)
{
    if (rank == MPI_PROC_NULL)
        return 0;
    const struct bm_handle *members = members_of(args, extra);
    if (!members || rank < 0 || rank >= members->size)
        return 0;
    int to = bm_world_rank(members, rank);
    if (extra->is_persistent) {
        bm_persistent_add_send((uintptr_t) *extra->requests, to, bytes);
        return 0;
    }
    bm_counters_add_send(to, bytes);
    return bytes;
}

/* Count blocks of a collective as traffic in its group, unless that is the whole job. */
static void count_blocks(const struct bm_args *args, const struct bm_extra_args *extra, int blocks,
                         uint64_t bytes)
{
    const struct bm_handle *members = members_of(args, extra);
    if (bytes && members && !members->is_inter && members->group >= 0 &&
        members->size < bm_own_slot->job.rank_count)
        bm_counters_add_to_group(members->group, (uint64_t) blocks, bytes);
}

/* ---- Blocks ---- */

/* Returns the size of one block of a buffer. The type of an empty block can be invalid, and is not
 * looked at. */
static uint64_t bytes_of(const struct bm_args *args, const struct bm_buffer_args *side, int block)
{
    MPI_Count count = !side->counts    ? side->count
                      : args->is_large ? ((const MPI_Count *) side->counts)[block]
                                       : ((const int *) side->counts)[block];
    if (count <= 0)
        return 0;
    MPI_Datatype type = side->types ? side->types[block] : side->type;
    MPI_Count size = bm_type_entry(type)->size;
    if (!size && type != MPI_DATATYPE_NULL) /* see can_have_succeeded in record.c */
        PMPI_Type_size_x(type, &size);
    return (uint64_t) count * (uint64_t) size;
}

static uint64_t sum_of(const struct bm_args *args, const struct bm_buffer_args *side, int blocks)
{
    if (!side->counts)
        return bytes_of(args, side, 0) * (uint64_t) blocks;
    uint64_t bytes = 0;
    for (int block = 0; block < blocks; block++)
        bytes += bytes_of(args, side, block);
    return bytes;
}

static const struct bm_buffer_args *sent_side(const struct bm_args *args)
{
    return args->send.address == MPI_IN_PLACE ? &args->receive : &args->send;
}

static int own_rank(const struct bm_args *args)
{
    int rank;
    PMPI_Comm_rank(args->comm, &rank);
    return rank;
}

/* Return the size of this rank's block, and count it as sent that many times by each rank but the
 * root, which is rank 0 in a call that has none. On an intercommunicator, the ranks of the root's
 * group have no block; their root is MPI_ROOT or MPI_PROC_NULL, which are negative. */
static uint64_t count_own_block(const struct bm_args *args, const struct bm_extra_args *extra,
                                const struct bm_buffer_args *side, int times)
{
    int rank = own_rank(args);
    uint64_t bytes = args->root < 0 ? 0 : bytes_of(args, side, rank);
    if (rank != args->root)
        count_blocks(args, extra, times, bytes * (uint64_t) times);
    return bytes;
}

/* Return the size of that many blocks, and count all but this rank's own as sent. */
static uint64_t count_other_blocks(const struct bm_args *args, const struct bm_extra_args *extra,
                                   const struct bm_buffer_args *side, int blocks)
{
    uint64_t bytes = sum_of(args, side, blocks);
    count_blocks(args, extra, blocks - 1, bytes - bytes_of(args, side, own_rank(args)));
    return bytes;
}

/* ---- Measures ---- */

uint64_t bm_measure_nothing(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) args, (void) extra;
    return 0;
}

uint64_t bm_measure_file_read(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) extra;
    return bytes_of(args, &args->receive, 0);
}

uint64_t bm_measure_file_write(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) extra;
    return bytes_of(args, &args->send, 0);
}

uint64_t bm_measure_peer(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_message(args, extra, extra->peer, bytes_of(args, &args->send, 0));
}

uint64_t bm_measure_persistent(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) args;
    uint64_t bytes = 0;
    for (int i = 0; i < extra->request_count; i++)
        bytes += bm_persistent_start((uintptr_t) extra->requests[i]);
    return bytes;
}

uint64_t bm_measure_neighbours(const struct bm_args *args, const struct bm_extra_args *extra)
{
    struct bm_degrees degrees = bm_neighbour_counts(args->comm);
    int *neighbours = bm_neighbours(args->comm, degrees);
    uint64_t bytes = 0;
    if (!neighbours)
        bm_counters_mark_incomplete();
    for (int i = 0; neighbours && i < degrees.out; i++)
        if (neighbours[i] != MPI_PROC_NULL)
            bytes += count_message(args, extra, neighbours[i], bytes_of(args, &args->send, i));
    free(neighbours);
    return bytes;
}

uint64_t bm_measure_each_rank(const struct bm_args *args, const struct bm_extra_args *extra)
{
    uint64_t bytes = 0;
    for (int rank = 0, count = bm_peer_count(args->comm); rank < count; rank++) {
        uint64_t block = bytes_of(args, sent_side(args), rank);
        if (block)
            bytes += count_message(args, extra, rank, block);
    }
    return bytes;
}

uint64_t bm_measure_own_block(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_own_block(args, extra, sent_side(args), 1);
}

uint64_t bm_measure_reduced_block(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_own_block(args, extra, sent_side(args), 2);
}

uint64_t bm_measure_shared_block(const struct bm_args *args, const struct bm_extra_args *extra)
{
    int others = bm_peer_count(args->comm) - 1;
    uint64_t bytes = bytes_of(args, sent_side(args), own_rank(args));
    count_blocks(args, extra, others, bytes * (uint64_t) others);
    return bytes;
}

uint64_t bm_measure_received_block(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_own_block(args, extra,
                           args->receive.address == MPI_IN_PLACE ? &args->send : &args->receive, 1);
}

uint64_t bm_measure_all_blocks(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_other_blocks(args, extra, sent_side(args), bm_peer_count(args->comm));
}

uint64_t bm_measure_vector(const struct bm_args *args, const struct bm_extra_args *extra)
{
    int size;
    PMPI_Comm_size(args->comm, &size);
    return count_other_blocks(args, extra, &args->receive, size);
}
