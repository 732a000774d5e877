/* Works out how many bytes a call moves, and to which ranks, for the profile. */
#include "preload/profile/payload.h"

#include <stdlib.h>

#include "preload/profile/counters.h"
#include "preload/profile/peers.h"

/* ---- Peers ---- */

static int translate_to_world(MPI_Comm comm, MPI_Win win, int rank)
{
    MPI_Group group, world;
    int is_inter = 0, world_rank;
    if (win != MPI_WIN_NULL) {
        PMPI_Win_get_group(win, &group);
    } else {
        PMPI_Comm_test_inter(comm, &is_inter);
        (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    }
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    return world_rank == MPI_UNDEFINED ? BM_RANK_OF_OTHER_JOB : world_rank;
}

static int world_rank_of(MPI_Comm comm, MPI_Win win, int rank)
{
    if (comm == MPI_COMM_WORLD)
        return rank;
    uintptr_t handle = win != MPI_WIN_NULL ? (uintptr_t) win : (uintptr_t) comm;
    int world_rank = bm_counters_world_rank(handle, rank);
    if (world_rank == BM_RANK_UNKNOWN) {
        world_rank = translate_to_world(comm, win, rank);
        bm_counters_cache_world_rank(handle, rank, world_rank);
    }
    return world_rank;
}

/* Count a message to a rank of the call's communicator or window. Returns the bytes that are sent
 * now, which is 0 for a persistent request. */
static uint64_t count_message(const struct bm_args *args, const struct bm_extra_args *extra,
                              int rank, uint64_t bytes)
{
    if (rank == MPI_PROC_NULL)
        return 0;
    int to = world_rank_of(args->comm, extra->win, rank);
    if (extra->is_persistent) {
        bm_counters_add_persistent((uintptr_t) *extra->requests, to, bytes);
        return 0;
    }
    bm_counters_add_send(to, bytes);
    return bytes;
}

/* ---- Blocks ---- */

/* Returns the size of one block of a buffer. The type of an empty block can be invalid, and is not
 * looked at. */
static uint64_t bytes_of(const struct bm_args *args, const struct bm_buffer_args *side, int block)
{
    MPI_Count size = 0, count = !side->counts    ? side->count
                                : args->is_large ? ((const MPI_Count *) side->counts)[block]
                                                 : ((const int *) side->counts)[block];
    if (count > 0)
        PMPI_Type_size_x(side->types ? side->types[block] : side->type, &size);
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

/* Returns the size of this rank's block. On an intercommunicator, the ranks of the root's group
 * have none; their root is MPI_ROOT or MPI_PROC_NULL, which are negative. */
static uint64_t own_block_bytes(const struct bm_args *args, const struct bm_buffer_args *side)
{
    int rank;
    PMPI_Comm_rank(args->comm, &rank);
    return args->root < 0 ? 0 : bytes_of(args, side, rank);
}

/* ---- Measures ---- */

uint64_t bm_measure_peer(const struct bm_args *args, const struct bm_extra_args *extra)
{
    return count_message(args, extra, extra->peer, bytes_of(args, &args->send, 0));
}

uint64_t bm_measure_persistent(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) args;
    uint64_t bytes = 0;
    for (int i = 0; i < extra->request_count; i++)
        bytes += bm_counters_start_persistent((uintptr_t) extra->requests[i]);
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
    (void) extra;
    return own_block_bytes(args, sent_side(args));
}

uint64_t bm_measure_received_block(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) extra;
    return own_block_bytes(args,
                           args->receive.address == MPI_IN_PLACE ? &args->send : &args->receive);
}

uint64_t bm_measure_all_blocks(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) extra;
    return sum_of(args, sent_side(args), bm_peer_count(args->comm));
}

uint64_t bm_measure_vector(const struct bm_args *args, const struct bm_extra_args *extra)
{
    (void) extra;
    int size;
    PMPI_Comm_size(args->comm, &size);
    return sum_of(args, &args->receive, size);
}
