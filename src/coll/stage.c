#include "coll/stage.h"

#include <stdlib.h>

#include "coll/node/bundle.h"

static bool is_plain(const struct bm_buffer *buffer, bool on_cpu)
{
    return buffer->bytes == 0 || (buffer->dense && (on_cpu || !bm_gpu_holds(buffer->address)));
}

struct bm_stage bm_stage_of(struct bm_call *call)
{
    bool on_cpu =
        bm_gpu_is_ruled_out(&call->record->state->host_pages, call->in.address, call->out.address);
    struct bm_stage stage = {.call = call,
                             .in_is_plain = is_plain(&call->in, on_cpu),
                             .out_is_plain = is_plain(&call->out, on_cpu)};
    if (call->is_in_place)
        stage.in_is_plain = stage.out_is_plain;
    return stage;
}

static char *allocate(const struct bm_call *call, size_t bytes)
{
    char *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        bm_rings_fail(&call->record->state->node.rings, BM_NO_MEMORY);
    return memory;
}

/* ---- Block by block ---- */

static struct bm_peers peers_of(const struct bm_call *call, bool is_out)
{
    return (is_out ? bm_sources : bm_targets)(bm_collectives[call->collective].flow, call->root,
                                              call->record->rank, call->record->size);
}

/* The most of a block from or for rank that can travel otherwise than as a message. */
static size_t most_staged(const struct bm_call *call, int rank)
{
    const struct bm_state *state = call->record->state;
    if (!bm_is_pairwise(call->collective))
        return SIZE_MAX;
    return bm_local_rank(state->node.ways, rank) >= 0
               ? BM_STAGED_BLOCK
               : bm_bundle_limit(state->node.ways->layout, bm_collectives[call->collective].flow,
                                 state->members->traits.ranks);
}

/* The room of a block in the copy of its buffer. */
static size_t room_for(const struct bm_call *call, bool is_out, int rank, size_t bytes)
{
    size_t most = most_staged(call, rank);
    if (is_out)
        return bm_min(bytes, most);
    size_t volume = call->is_in_place ? call->out.bytes : call->in.bytes;
    return bytes <= most && volume < call->record->state->vote_from ? bytes : 0;
}

/* In place, a root has no block for itself. */
static bool is_left_out(const struct bm_call *call, int rank)
{
    return rank == call->record->rank && bm_is_pairwise(call->collective) &&
           (call->is_in_place || call->args->receive.address == MPI_IN_PLACE);
}

static char *list_blocks(const struct bm_call *call, bool is_out, bool plain)
{
    struct bm_state *state = call->record->state;
    struct bm_part *list = is_out ? state->node.outs : state->node.ins;
    struct bm_peers peers = peers_of(call, is_out);
    size_t total = 0;
    for (int rank = peers.first; rank < peers.end; rank++) {
        struct bm_buffer block = bm_block_of(call, is_out, rank);
        size_t bytes = is_left_out(call, rank) ? 0 : block.bytes;
        list[rank] = (struct bm_part){block.address, bytes, 0, BM_CARRIED};
        total += plain ? 0 : room_for(call, is_out, rank, bytes);
    }
    char *copy = plain ? NULL : allocate(call, total), *next = copy;
    for (int rank = peers.first; copy && rank < peers.end; rank++) {
        size_t room = room_for(call, is_out, rank, list[rank].bytes);
        list[rank].data = next;
        if (!is_out && room < list[rank].bytes) {
            list[rank].carrier = BM_BY_MESSAGE;
        } else if (!is_out && room > 0) {
            struct bm_buffer block = bm_block_of(call, false, rank);
            bm_buffer_pack(&block, next, &state->link);
        }
        next += room;
    }
    return copy;
}

static void unpack_blocks(const struct bm_call *call)
{
    struct bm_state *state = call->record->state;
    struct bm_peers peers = peers_of(call, true);
    for (int rank = peers.first; rank < peers.end; rank++) {
        const struct bm_part *part = &state->node.outs[rank];
        size_t bytes =
            bm_is_pairwise(call->collective) ? bm_min(part->sent, part->bytes) : part->bytes;
        if (part->carrier != BM_BY_MESSAGE && bytes > 0) {
            struct bm_buffer block = bm_block_of(call, true, rank);
            bm_buffer_unpack(&block, part->data, bytes, &state->link);
        }
    }
}

/* ---- Whole buffers ---- */

/* Where the bytes of a buffer are, of which a copy needs up to most. */
static char *expose(const struct bm_call *call, const struct bm_buffer *buffer, bool plain,
                    bool is_read, size_t most, char **copy)
{
    if (plain)
        return buffer->address;
    *copy = allocate(call, bm_min(buffer->bytes, most));
    if (*copy && is_read)
        bm_buffer_pack(buffer, *copy, &call->record->state->link);
    return *copy;
}

static bool has_failed(const struct bm_call *call)
{
    return bm_rings_have_failed(&call->record->state->node.rings);
}

/* As on the hosts, a block that is not what the others expect, or that lies among theirs, is first
 * put in its place. */
static void stage_allgather(struct bm_stage *stage)
{
    struct bm_call *call = stage->call;
    struct bm_node *node = &call->record->state->node;
    struct bm_task *task = &stage->task;
    task->is_listed = bm_varies(call->collective);
    if (task->is_listed) {
        stage->out = list_blocks(call, true, stage->out_is_plain);
        task->bytes = call->out.longest;
    } else {
        task->out = expose(call, &call->out, stage->out_is_plain, false, SIZE_MAX, &stage->out);
    }
    if (!call->is_in_place)
        task->in = expose(call, &call->in, stage->in_is_plain, true, SIZE_MAX, &stage->in);
    if (has_failed(call))
        return;
    struct bm_part own = bm_part_of(task, node->outs, task->out, call->record->rank);
    size_t sent = call->is_in_place ? 0 : call->in.bytes;
    if (sent == own.bytes && (size_t) (task->in - call->out.address) >= call->out.bytes)
        return;
    if (!stage->out_is_plain && sent < own.bytes) {
        struct bm_buffer block = bm_block_of(call, true, call->record->rank);
        bm_buffer_pack(&block, own.data, &call->record->state->link);
    }
    if (sent > own.bytes)
        node->rings.trouble |= BM_TRUNCATED;
    if (sent > 0 && own.data)
        memmove(own.data, task->in, bm_min(sent, own.bytes));
    task->in = own.data;
}

/* In place, the result first takes the place of the rank's own block. */
static void stage_reduce_scatter(struct bm_stage *stage)
{
    const struct bm_call *call = stage->call;
    struct bm_node *node = &call->record->state->node;
    struct bm_task *task = &stage->task;
    task->is_listed = bm_varies(call->collective);
    char *next = (char *) task->in;
    for (int rank = 0; task->is_listed && rank < call->record->size; rank++) {
        size_t count = (size_t) bm_count_at(call->args, &call->args->receive, rank);
        node->ins[rank] = (struct bm_part){.data = next, .bytes = count * call->out.element};
        next += node->ins[rank].bytes;
    }
    if (task->is_listed)
        task->bytes = (call->is_in_place ? &call->out : &call->in)->longest;
    if (task->in == task->out)
        task->out = bm_part_of(task, node->ins, task->in, call->record->rank).data;
}

void bm_stage_in(struct bm_stage *stage)
{
    struct bm_call *call = stage->call;
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    struct bm_task *task = &stage->task;
    *task = (struct bm_task){.bytes = call->bytes,
                             .room = call->out.bytes ? call->out.bytes : SIZE_MAX,
                             .root = call->root,
                             .flow = row->flow};
    if (bm_is_pairwise(call->collective)) {
        task->is_listed = true;
        task->wants_messages = !stage->out_is_plain;
        stage->in = list_blocks(call, false, stage->in_is_plain);
        stage->out = list_blocks(call, true, stage->out_is_plain);
        return;
    }
    if (row->receive) {
        stage_allgather(stage);
        return;
    }
    /* A broadcast that is served cannot fill more than this of a buffer that is not plain. */
    size_t most = row->reduces ? SIZE_MAX : call->record->state->vote_from;
    task->out = expose(call, &call->out, stage->out_is_plain, call->is_in_place, most, &stage->out);
    task->in = call->is_in_place
                   ? task->out
                   : expose(call, &call->in, stage->in_is_plain, true, SIZE_MAX, &stage->in);
    if (row->send && !has_failed(call))
        stage_reduce_scatter(stage);
}

static void put_back(const struct bm_stage *stage)
{
    const struct bm_call *call = stage->call;
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    struct bm_state *state = call->record->state;
    if (row->reduces && row->send && stage->out_is_plain && call->out.block > 0 &&
        stage->task.out != call->out.address)
        memmove(call->out.address, stage->task.out, call->out.block);
    if (stage->out_is_plain)
        return;
    if (stage->task.is_listed && !row->reduces)
        unpack_blocks(call);
    else
        bm_buffer_unpack(&call->out, stage->task.out,
                         row->reduces   ? call->out.block
                         : row->receive ? call->out.bytes
                                        : bm_min(call->out.bytes, state->node.sent),
                         &state->link);
}

void bm_stage_out(struct bm_stage *stage)
{
    if (stage->task.flow != BM_FLOW_NOTHING && !has_failed(stage->call))
        put_back(stage);
    if (stage->in || stage->out) {
        free(stage->in);
        free(stage->out);
        stage->in = stage->out = NULL;
    }
}
