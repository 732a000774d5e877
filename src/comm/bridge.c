/* Exchanges the maps of an intercommunicator's two groups.
 *
 * The groups agree three times: to learn the size of each other's message, to confirm that they
 * have allocated memory for it, and to agree on the outcome. Between the last two, the leaders
 * (rank 0 of each group) swap one packed map each, and pass it on to their groups. */
#include "comm/bridge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "map/wire.h"
#include "util/error.h"

/* What the two leaders swap in each agreement. Its size must be the same in every release. */
struct metadata {
    uint32_t magic;
    uint32_t version;
    struct bm_id job_table;
    uint64_t size[2]; /* of the sender's packed map, without the job table and with it */
    int32_t status;
    int32_t unused;
    char line[BM_ERROR_SIZE];
};

struct bridge {
    const bindmap_t *local;
    MPI_Comm comm;
    struct bm_mpi_exchange group;
    struct metadata theirs;
};

/* Send out to the remote leader, and receive at most capacity bytes from it into in. *received is
 * set to the number of bytes that arrived. */
static bindmap_status_t swap(const struct bridge *b, const void *out, size_t size, void *in,
                             size_t capacity, size_t *received)
{
    MPI_Status result;
    int count = 0;
    int code = PMPI_Sendrecv(out, (int) size, MPI_BYTE, 0, 0, in, (int) capacity, MPI_BYTE, 0, 0,
                             b->comm, &result);
    if (!code)
        code = PMPI_Get_count(&result, MPI_BYTE, &count);
    *received = (size_t) count;
    return bm_mpi_status(code, "MPI_Sendrecv");
}

static void set_status(struct metadata *metadata, bindmap_status_t status)
{
    metadata->status = (int32_t) status;
    snprintf(metadata->line, sizeof metadata->line, "%s", status ? bindmap_last_error() : "");
}

/* At a leader: swap metadata with the remote leader, and leave the result in b->theirs. If either
 * leader has failed, b->theirs holds that failure. If both have, both pick the one whose message
 * sorts first. */
static void swap_metadata(struct bridge *b, bindmap_status_t status)
{
    struct metadata ours = {BM_WIRE_MAGIC, BM_WIRE_VERSION, b->local->job_table->header->id,
                            .size = {bm_wire_size(b->local, false), bm_wire_size(b->local, true)}};
    struct metadata *theirs = memset(&b->theirs, 0, sizeof b->theirs);
    set_status(&ours, status);
    size_t received;
    status = swap(b, &ours, sizeof ours, theirs, sizeof *theirs, &received);
    if (!status)
        status = bm_wire_check(theirs->magic, theirs->version);
    if (!status && received != sizeof *theirs)
        status = bm_fail(BINDMAP_ERR_PROTOCOL, "the peer's message is cut short");
    theirs->line[sizeof theirs->line - 1] = '\0';
    if (status)
        set_status(theirs, status);
    else if (ours.status && (!theirs->status || strcmp(ours.line, theirs->line) < 0))
        *theirs = ours;
}

static bindmap_status_t swapped_status(const struct bridge *b)
{
    return b->theirs.status ? bm_fail(b->theirs.status, "%s", b->theirs.line) : BINDMAP_OK;
}

/* Agree on a status among all ranks of both groups, and give each rank the remote leader's metadata
 * in b->theirs. */
static bindmap_status_t agree_across_groups(struct bridge *b, bindmap_status_t status)
{
    struct bm_exchange *x = &b->group.x;
    status = bm_exchange_agree(x, status);
    if (x->rank == 0) {
        /* Swap twice: only the receiver finds out that metadata was damaged, and the second swap
         * tells the sender. */
        swap_metadata(b, status);
        swap_metadata(b, swapped_status(b));
    }
    bindmap_status_t transport_status = x->ops->bcast(x, 0, &b->theirs, sizeof b->theirs);
    if (transport_status)
        return transport_status;
    return b->theirs.status ? swapped_status(b) : status;
}

/* Pack the local map into out at the group's leader, and allocate in on each rank that will receive
 * the remote map. With a job table those are the node leaders, and otherwise all ranks. */
static bindmap_status_t prepare(struct bridge *b, bool with_job_table, struct bm_block *out,
                                struct bm_block *in)
{
    struct bm_exchange *x = &b->group.x;
    bindmap_status_t status =
        with_job_table ? x->ops->group(x, bm_node_colour(b->local)) : BINDMAP_OK;
    if (status || x->local_rank > 0)
        return status;
    size_t in_size = b->theirs.size[with_job_table];
    size_t out_size = bm_wire_size(b->local, with_job_table);
    if (in_size > BM_MAX_JOB_TABLE_BYTES || out_size > BM_MAX_JOB_TABLE_BYTES)
        return bm_fail(BINDMAP_ERR_MEMORY, "a group's map is past the limit of %d MiB",
                       BM_MAX_JOB_TABLE_BYTES >> 20);
    *in = bm_block_on_heap(calloc(1, in_size + 1), in_size);
    if (x->rank == 0)
        *out = bm_block_on_heap(malloc(out_size), out_size);
    if (!in->bytes || (x->rank == 0 && !out->bytes))
        return bm_fail_memory();
    if (x->rank == 0)
        bm_wire_pack(b->local, with_job_table, out->bytes);
    return BINDMAP_OK;
}

/* Swap the packed maps, and leave the remote group's validated message in *in on every rank. A
 * message with a job table is sent to each node once, and shared there. One with only a rank map is
 * broadcast to all ranks: it is either tiny, or a table that each rank would copy anyway. */
static bindmap_status_t deliver(struct bridge *b, bool with_job_table, const struct bm_block *out,
                                struct bm_block *in, char segment_error[BM_ERROR_SIZE])
{
    struct bm_exchange *x = &b->group.x;
    bindmap_status_t status = BINDMAP_OK;
    if (x->rank == 0) {
        size_t received;
        status = swap(b, out->bytes, out->size, in->bytes, in->size, &received);
        if (!status)
            status = bm_wire_check_message(in->bytes, received, b->local->job_table);
    }
    MPI_Comm receivers = with_job_table ? b->group.leaders : b->group.comm;
    int code = receivers == MPI_COMM_NULL
                   ? MPI_SUCCESS
                   : PMPI_Bcast(in->bytes, (int) in->size, MPI_BYTE, 0, receivers);
    if (!status)
        status = bm_mpi_status(code, "MPI_Bcast");
    if (!with_job_table)
        return bm_exchange_agree(x, status);
    return bm_exchange_share(x, status, !*segment_error, in, segment_error, BM_ERROR_SIZE);
}

static bindmap_status_t receive(struct bridge *b, bool with_job_table, const struct bm_block *out,
                                struct bm_block *in, struct bm_inter_map *inter_map)
{
    char segment_error[BM_ERROR_SIZE] = "";
    if (bindmap_segment_error(b->local))
        snprintf(segment_error, sizeof segment_error, "%s", bindmap_segment_error(b->local));
    bindmap_status_t status = deliver(b, with_job_table, out, in, segment_error);
    if (status)
        return status;
    status = bm_wire_open(*in, b->local->job_table, &inter_map->remote);
    *in = (struct bm_block){0};
    if (!status && with_job_table)
        status = bm_job_table_keep_segment_error(inter_map->remote->job_table, segment_error);
    if (!status)
        status = bm_map_copy(b->local, &inter_map->local);
    return status ? status : bm_inter_map_match(inter_map);
}

/* Fail unless all ranks of this group have the same job table, and agree on whether it is in shared
 * memory. Each rank chooses its next steps from those two facts. */
static bindmap_status_t check_maps(struct bridge *b, bindmap_status_t status)
{
    int32_t job_table = (int32_t) (b->local->job_table->header->id.word[0] >> 34 << 1) |
                        (bindmap_segment_error(b->local) != NULL);
    int32_t values[] = {job_table, ~job_table};
    status = bm_exchange_agree_max(&b->group.x, status, values, 2);
    if (!status && values[0] != ~values[1])
        return bm_fail(BINDMAP_ERR_ARGUMENT,
                       "the ranks of a group pass maps from different creations");
    return status;
}

bindmap_status_t bm_bridge_exchange(const bindmap_t *local, MPI_Comm comm, MPI_Comm bridge,
                                    bindmap_status_t status, struct bm_inter_map *inter_map)
{
    struct bridge b = {.local = local, .comm = bridge, .group = bm_mpi_exchange(comm)};
    status = agree_across_groups(&b, check_maps(&b, status));
    if (status)
        return status;

    bool with_job_table = !bm_id_equal(b.theirs.job_table, local->job_table->header->id);
    struct bm_block out = {0};
    struct bm_block in = {0};
    status = agree_across_groups(&b, prepare(&b, with_job_table, &out, &in));
    if (!status)
        status = agree_across_groups(&b, receive(&b, with_job_table, &out, &in, inter_map));
    bm_block_release(&in);
    bm_block_release(&out);
    bm_mpi_exchange_free(&b.group);
    return status;
}
