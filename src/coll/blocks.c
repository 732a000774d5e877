#include "coll/blocks.h"

#include <limits.h>

#include "coll/setup/scope.h"

/* An MPI error code, for which the handler has been called. */
static int describe_type(struct bm_buffer *buffer, MPI_Datatype type, MPI_Comm comm)
{
    const struct bm_type *known = bm_type_entry(type);
    *buffer = (struct bm_buffer){
        .type = type, known->size, known->extent, .dense = known->size == known->extent};
    return known->size ? MPI_SUCCESS : bm_buffer_inspect(buffer, comm);
}

bool bm_describe_type(struct bm_call *call, MPI_Datatype type, struct bm_buffer *typed)
{
    if (type == MPI_DATATYPE_NULL || !type)
        return false;
    if (type != typed->type)
        call->code = describe_type(typed, type, call->args->comm);
    return !call->code;
}

struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    const struct bm_args *args = call->args;
    if (!is_out && call->is_in_place) {
        rank = row->send == BM_BLOCKS_ONE ? call->record->rank : rank;
        is_out = true;
    }
    const struct bm_side *side = is_out ? &args->receive : &args->send;
    enum bm_blocks blocks = is_out ? row->receive : row->send;
    struct bm_buffer block = is_out ? call->out : call->in;
    if (block.bytes == 0 || blocks == BM_BLOCKS_ONE)
        return block;
    MPI_Count count = blocks == BM_BLOCKS_EACH ? side->count : bm_count_at(args, side, rank);
    MPI_Aint offset =
        blocks == BM_BLOCKS_EACH ? (MPI_Aint) count * rank : bm_offset_at(args, side, rank);
    if (blocks != BM_BLOCKS_TYPED)
        offset *= block.extent;
    else if (count > 0)
        describe_type(&block, side->types[rank], args->comm);
    block.address = (char *) ((uintptr_t) side->address + (uintptr_t) offset);
    block.block = block.bytes = (size_t) count * block.element;
    return block;
}

static struct bm_side side_of(const struct bm_buffer *block, int *count)
{
    static const int start = 0;
    *count = (int) bm_min(block->block / block->element, INT_MAX);
    return (struct bm_side){block->address, *count, block->type, count, &start, &block->type};
}

bool bm_host_refuses_alias(struct bm_call *call)
{
    bool reduces = bm_collectives[call->collective].reduces;
    /* The first rank of an exclusive scan has no result, but its buffer is checked. */
    bool is_unused = bm_collectives[call->collective].flow == BM_FLOW_TO_HIGHER && !call->out.bytes;
    if (call->is_in_place || call->in.bytes == 0 || (call->out.bytes == 0 && !is_unused))
        return false;
    struct bm_buffer in = reduces ? call->in : bm_block_of(call, false, call->record->rank);
    struct bm_buffer out = reduces ? call->in : bm_block_of(call, true, call->record->rank);
    if (reduces)
        out.address = (char *) call->args->receive.address;
    if (in.address != out.address || in.address == MPI_BOTTOM || in.block == 0 || out.block == 0)
        return false;
    int counts[2];
    struct bm_scope *scope = call->record->state->scope;
    struct bm_args args = {
        side_of(&in, &counts[0]), side_of(&out, &counts[1]), call->args->op, 0, scope->self, false};
    /* MPICH also compares the lists themselves. */
    if (call->args->send.counts == call->args->receive.counts && counts[0] == counts[1]) {
        args.send.counts = args.receive.counts;
        args.send.types = in.type == out.type ? args.receive.types : args.send.types;
    }
    pthread_mutex_lock(&scope->self_lock);
    int code = bm_host_call(call->collective, &args);
    pthread_mutex_unlock(&scope->self_lock);
    return code != MPI_SUCCESS;
}
