#include "coll/blocks.h"

#include <limits.h>

#include "coll/setup/domain.h"

static MPI_Aint offset_at(const struct bm_args *args, const struct bm_side *side, int rank)
{
    return args->is_large ? ((const MPI_Aint *) side->offsets)[rank]
                          : ((const int *) side->offsets)[rank];
}

/* An MPI error code, for which the handler has been called unless the type is null. */
static int describe_type(struct bm_buffer *buffer, MPI_Datatype type, MPI_Comm comm)
{
    const struct bm_type *known = bm_type_entry(type);
    *buffer = (struct bm_buffer){
        .type = type, known->size, known->extent, .dense = known->size == known->extent};
    return known->size ? MPI_SUCCESS : bm_buffer_inspect(buffer, comm);
}

enum bm_outcome bm_describe_blocks(struct bm_call *call, const struct bm_side *side,
                                   enum bm_blocks blocks, struct bm_buffer *buffer)
{
    const struct bm_args *args = call->args;
    const struct bm_side *lists = blocks == BM_BLOCKS_PACKED ? &args->receive : side;
    if (!lists->counts || (blocks != BM_BLOCKS_PACKED && !side->offsets) ||
        (blocks == BM_BLOCKS_TYPED && !side->types))
        return BM_PASSED_ARGUMENT;
    struct bm_buffer typed = *buffer;
    for (int rank = 0; rank < call->record->size; rank++) {
        MPI_Count count = bm_count_at(args, lists, rank);
        size_t bytes;
        if (blocks == BM_BLOCKS_TYPED && count > 0 &&
            (side->types[rank] != typed.type || !typed.element)) {
            if (side->types[rank] == MPI_DATATYPE_NULL || !side->types[rank] ||
                (call->code = describe_type(&typed, side->types[rank], args->comm)))
                return BM_PASSED_ARGUMENT;
            buffer->dense &= typed.dense;
        }
        if (count < 0 || __builtin_mul_overflow((size_t) count, typed.element, &bytes) ||
            __builtin_add_overflow(buffer->bytes, bytes, &buffer->bytes))
            return BM_PASSED_ARGUMENT;
        if (rank == call->record->rank)
            buffer->block = bytes;
    }
    /* With MPI_BOTTOM, displacements can be addresses. */
    buffer->dense &= side->address != MPI_BOTTOM;
    return buffer->bytes > 0 && side->address == MPI_IN_PLACE ? BM_PASSED_ARGUMENT : BM_SERVED;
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
        blocks == BM_BLOCKS_EACH ? (MPI_Aint) count * rank : offset_at(args, side, rank);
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
    if (call->is_in_place || call->in.bytes == 0 || call->out.bytes == 0)
        return false;
    bool reduces = bm_collectives[call->collective].reduces;
    struct bm_buffer in = reduces ? call->out : bm_block_of(call, false, call->record->rank);
    struct bm_buffer out = reduces ? call->out : bm_block_of(call, true, call->record->rank);
    if (reduces)
        in.address = call->in.address;
    if (in.address != out.address || in.address == MPI_BOTTOM || in.block == 0 || out.block == 0)
        return false;
    int counts[2];
    struct bm_domain *domain = call->record->state->domain;
    struct bm_args args = {side_of(&in, &counts[0]),
                           side_of(&out, &counts[1]),
                           call->args->op,
                           0,
                           domain->self,
                           false};
    /* MPICH also compares the lists themselves. */
    if (call->args->send.counts == call->args->receive.counts && counts[0] == counts[1]) {
        args.send.counts = args.receive.counts;
        args.send.types = in.type == out.type ? args.receive.types : args.send.types;
    }
    pthread_mutex_lock(&domain->self_lock);
    int code = bm_host_call(call->collective, &args);
    pthread_mutex_unlock(&domain->self_lock);
    return code != MPI_SUCCESS;
}
