/* Checking the arguments of a call, and describing its buffers and their blocks. */
#include <limits.h>

#include "coll/call/steps.h"
#include "coll/setup/scope.h"

static MPI_Count count_at(const struct bm_args *args, const struct bm_buffer_args *side, int rank)
{
    return args->is_large ? ((const MPI_Count *) side->counts)[rank]
                          : ((const int *) side->counts)[rank];
}

static MPI_Aint offset_at(const struct bm_args *args, const struct bm_buffer_args *side, int rank)
{
    return args->is_large ? ((const MPI_Aint *) side->offsets)[rank]
                          : ((const int *) side->offsets)[rank];
}

/* Returns the arguments for the output buffer if is_out, and else for the input buffer. */
static const struct bm_buffer_args *side_of(const struct bm_call *call, bool is_out)
{
    return is_out || call->is_in_place ? &call->args->receive : &call->args->send;
}

/* Check type, and set the buffer's type, element, extent, start and dense from it. Returns an MPI
 * error code, for which the error handler has already been called. */
static int inspect(const struct bm_call *call, MPI_Datatype type, struct bm_buffer *buffer)
{
    const struct bm_type *known = bm_type_entry(type);
    struct bm_type_layout layout = {known->size, known->extent, 0, true};
    int key = call->state ? call->state->scope->type_key : MPI_KEYVAL_INVALID;
    int code = known->size ? MPI_SUCCESS : bm_type_check(type, call->args->comm, key, &layout);
    buffer->type = type;
    buffer->element = (size_t) layout.size;
    buffer->extent = layout.extent;
    buffer->dense = layout.is_contiguous && layout.size == layout.extent;
    buffer->start = buffer->dense ? layout.start : 0;
    return code;
}

/* Set *bytes to the size of count elements, and record type in buffer. Returns false if count or
 * type is invalid. The type of an empty block is ignored. */
static bool measure_block(struct bm_call *call, MPI_Count count, MPI_Datatype type,
                          struct bm_buffer *buffer, size_t *bytes)
{
    bool is_valid =
        count == 0 || (count > 0 && type && type != MPI_DATATYPE_NULL &&
                       (type == buffer->type || !(call->code = inspect(call, type, buffer))));
    return is_valid && !__builtin_mul_overflow((size_t) count, buffer->element, bytes);
}

/* ---- One side of a call ----
 *
 * These functions fill in the input or the output buffer, and return false if its arguments are
 * invalid. list, unless it is NULL, gets the address and the size of each rank's block. */

/* For a buffer with one block, or with a block of the same size for each rank. */
static bool describe_even(struct bm_call *call, bool is_out, enum bm_blocks blocks,
                          struct bm_buffer *buffer, struct bm_rank_block *list)
{
    const struct bm_buffer_args *side = side_of(call, is_out);
    bool has_own_count = bm_collectives[call->collective].send == BM_BLOCKS_PACKED;
    MPI_Count count = has_own_count ? count_at(call->args, side, call->record->rank) : side->count;
    size_t each = blocks == BM_BLOCKS_ONE ? 1 : (size_t) call->record->size;
    if (!measure_block(call, count, side->type, buffer, &buffer->block) ||
        __builtin_mul_overflow(buffer->block, each, &buffer->bytes))
        return false;
    if (list && bm_is_pairwise(call->collective))
        bm_list_blocks(list, bm_peer_range(call, is_out), bm_buffer_data(buffer), buffer->block);
    return buffer->bytes == 0 || !buffer->dense || bm_buffer_data(buffer);
}

/* For a buffer whose blocks have an array of counts. */
static bool describe_listed(struct bm_call *call, bool is_out, enum bm_blocks blocks,
                            struct bm_buffer *buffer, struct bm_rank_block *list)
{
    const struct bm_args *args = call->args;
    const struct bm_buffer_args *side = side_of(call, is_out);
    const struct bm_buffer_args *lists = blocks == BM_BLOCKS_PACKED ? &args->receive : side;
    if (!lists->counts || (blocks != BM_BLOCKS_PACKED && !side->offsets) ||
        (blocks == BM_BLOCKS_TYPED && !side->types))
        return false;
    /* With MPI_BOTTOM, displacements can be addresses. */
    bool is_dense = side->address != MPI_BOTTOM, hashes_sizes = !bm_is_pairwise(call->collective);
    for (int rank = 0; rank < call->record->size; rank++) {
        size_t bytes, before = buffer->bytes;
        MPI_Datatype type = blocks == BM_BLOCKS_TYPED ? side->types[rank] : side->type;
        if (!measure_block(call, count_at(args, lists, rank), type, buffer, &bytes) ||
            __builtin_add_overflow(before, bytes, &buffer->bytes))
            return false;
        is_dense &= buffer->dense;
        buffer->block = rank == call->record->rank ? bytes : buffer->block;
        buffer->longest = bytes > buffer->longest ? bytes : buffer->longest;
        if (hashes_sizes)
            call->size_hash =
                (call->size_hash ^ call->size_hash >> 29) * 0xbf58476d1ce4e5b9U + bytes;
        MPI_Aint offset = blocks == BM_BLOCKS_PACKED ? (MPI_Aint) before
                          : blocks == BM_BLOCKS_TYPED
                              ? offset_at(args, side, rank)
                              : offset_at(args, side, rank) * buffer->extent;
        char *data = (char *) ((uintptr_t) bm_buffer_data(buffer) + (uintptr_t) offset);
        /* A null buffer is not MPI_BOTTOM if it puts a block in the first page, which is never
         * mapped. */
        if (bytes > 0 && buffer->dense && (uintptr_t) data < 4096)
            return false;
        if (list)
            list[rank] = (struct bm_rank_block){.data = data, .bytes = bytes};
    }
    buffer->dense = is_dense;
    return true;
}

/* Call this only for a buffer that this rank uses, since MPI lets the arguments of an unused one be
 * garbage. */
static bool describe_side(struct bm_call *call, bool is_out)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    enum bm_blocks blocks = is_out ? row->receive : row->send;
    struct bm_buffer *buffer = is_out ? &call->out : &call->in;
    struct bm_rank_block *list = !call->state ? NULL
                                 : is_out     ? call->state->node.outs
                                              : call->state->node.ins;
    buffer->address = (char *) side_of(call, is_out)->address;
    bool is_valid = blocks > BM_BLOCKS_EACH ? describe_listed(call, is_out, blocks, buffer, list)
                                            : describe_even(call, is_out, blocks, buffer, list);
    return is_valid && (buffer->bytes == 0 || buffer->address != MPI_IN_PLACE);
}

/* ---- Both sides ---- */

/* Describe the buffers that this rank uses, and set call->bytes and call->size_hash. Returns false
 * if an argument is invalid. */
static bool describe_buffers(struct bm_call *call)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    const struct bm_args *args = call->args;
    int rank = call->record->rank;
    size_t size = (size_t) call->record->size;
    bool is_root = rank == args->root, is_from_root = row->flow == BM_FLOW_ROOT_TO_ALL;
    bool sends = is_root || !is_from_root, receives = is_root || row->flow != BM_FLOW_ALL_TO_ROOT;
    bool keeps_own_block =
        is_from_root && is_root && (!row->send || args->receive.address == MPI_IN_PLACE);
    call->is_in_place = !is_from_root && receives && args->send.address == MPI_IN_PLACE;
    /* With MPI_IN_PLACE, a gather has no input apart from its receive buffer. */
    sends &= !call->is_in_place || row->send || !row->receive;
    receives &= !keeps_own_block && !(row->flow == BM_FLOW_TO_HIGHER && rank == 0);
    if ((sends && !describe_side(call, false)) || (receives && !describe_side(call, true)))
        return false;
    if (call->state && bm_is_pairwise(call->collective) && (keeps_own_block || call->is_in_place))
        call->state->node.ins[rank] = call->state->node.outs[rank] = (struct bm_rank_block){0};

    bool by_result = !sends || (row->receive && !bm_is_pairwise(call->collective));
    const struct bm_buffer *measured = by_result ? &call->out : &call->in;
    call->bytes = !bm_has_size(call->collective)     ? 0
                  : bm_blocks_vary(call->collective) ? (measured->bytes + size - 1) / size
                                                     : measured->block;
    if (!bm_blocks_vary(call->collective) && !bm_is_pairwise(call->collective) &&
        call->collective != BM_BCAST)
        call->size_hash = call->bytes;
    return true;
}

struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    const struct bm_buffer_args *side = side_of(call, is_out);
    enum bm_blocks blocks = is_out ? row->receive : row->send;
    struct bm_buffer block = is_out ? call->out : call->in;
    if (block.bytes == 0 || blocks == BM_BLOCKS_ONE)
        return block;
    MPI_Count count = blocks == BM_BLOCKS_EACH ? side->count : count_at(call->args, side, rank);
    MPI_Aint offset =
        blocks == BM_BLOCKS_EACH ? (MPI_Aint) count * rank : offset_at(call->args, side, rank);
    if (blocks != BM_BLOCKS_TYPED)
        offset *= block.extent;
    else if (count > 0)
        inspect(call, side->types[rank], &block);
    block.address = (char *) ((uintptr_t) side->address + (uintptr_t) offset);
    block.block = block.bytes = (size_t) count * block.element;
    return block;
}

/* Returns one block as the arguments of a call on one rank. They point to *count and into
 * *block. */
static struct bm_buffer_args as_side(const struct bm_buffer *block, int *count)
{
    static const int start = 0;
    *count = (int) bm_min(block->block / block->element, INT_MAX);
    return (struct bm_buffer_args){block->address, *count, block->type,
                                   count,          &start, &block->type};
}

/* Whether the MPI would refuse this call because its send and receive buffers are the same. MPI
 * libraries differ in this, so the call is tried on a communicator of one rank. */
static bool mpi_refuses_alias(const struct bm_call *call)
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
    struct bm_scope *scope = call->state->scope;
    struct bm_args args = {
        as_side(&in, &counts[0]), as_side(&out, &counts[1]), call->args->op, 0, scope->self, false};
    /* MPICH also compares the addresses of the arrays of counts and types. */
    if (call->args->send.counts == call->args->receive.counts && counts[0] == counts[1]) {
        args.send.counts = args.receive.counts;
        args.send.types = in.type == out.type ? args.receive.types : args.send.types;
    }
    pthread_mutex_lock(&scope->self_lock);
    int code = bm_call_mpi(call->collective, &args);
    pthread_mutex_unlock(&scope->self_lock);
    return code != MPI_SUCCESS;
}

enum bm_outcome bm_describe(struct bm_call *call)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    const struct bm_args *args = call->args;
    call->in = (struct bm_buffer){.dense = true};
    call->out = (struct bm_buffer){.dense = true};
    call->is_in_place = false;
    call->bytes = call->size_hash = 0;
    if ((bm_has_root(call->collective) && (unsigned) args->root >= (unsigned) call->record->size) ||
        (row->flow != BM_FLOW_NOTHING && !describe_buffers(call)))
        return BM_PASSED_ARGUMENT;
    if (row->reduces) {
        MPI_Op op = args->op;
        if (!op || op == MPI_OP_NULL || op == MPI_REPLACE || op == MPI_NO_OP)
            return BM_PASSED_ARGUMENT;
        call->op = bm_op_of(op);
        if (call->op != BM_OPS && call->in.type &&
            !(bm_type_entry(call->in.type)->ops >> call->op & 1))
            return BM_PASSED_OPERATION;
    }
    return call->state && mpi_refuses_alias(call) ? BM_PASSED_ARGUMENT : BM_SERVED;
}
