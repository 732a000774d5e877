/* One call as the general path sees it, and the blocks of its buffers. */
#ifndef BM_COLL_BLOCKS_H
#define BM_COLL_BLOCKS_H

#include "coll/counts.h"
#include "coll/data/buffer.h"
#include "coll/host.h"
#include "coll/state.h"
#include "comm/record.h"

struct bm_call {
    enum bm_collective collective;
    enum bm_algorithm algorithm;
    const struct bm_args *args;
    struct bm_record *record;
    int root;
    size_t bytes; /* to select by: of a block or the average one, or 0 if no rank knows all sizes */
    struct bm_buffer in, out;
    uint64_t terms;   /* what the ranks must agree on: a hash of the sizes, if they all know them */
    bool is_in_place; /* out holds the input too */
    enum bm_op op;    /* BM_OPS for the program's own */
    int code;         /* an error, for which the handler has been called */
};

static inline MPI_Count bm_count_at(const struct bm_args *args, const struct bm_side *side,
                                    int rank)
{
    return args->is_large ? ((const MPI_Count *) side->counts)[rank]
                          : ((const int *) side->counts)[rank];
}

static inline MPI_Aint bm_offset_at(const struct bm_args *args, const struct bm_side *side,
                                    int rank)
{
    return args->is_large ? ((const MPI_Aint *) side->offsets)[rank]
                          : ((const int *) side->offsets)[rank];
}

/* Make typed describe the type of a block of an MPI_Alltoallw. False if that is not valid. */
bool bm_describe_type(struct bm_call *call, MPI_Datatype type, struct bm_buffer *typed);

/* Describe a buffer whose blocks differ. Its type, if it has only one, has been described. The
 * blocks of a plain one can be listed on the way. */
static inline __attribute__((always_inline)) enum bm_outcome
bm_describe_blocks(struct bm_call *call, const struct bm_args *args, const struct bm_side *side,
                   enum bm_blocks blocks, struct bm_buffer *buffer, struct bm_part *list)
{
    const struct bm_side *lists = blocks == BM_BLOCKS_PACKED ? &args->receive : side;
    if (!lists->counts || (blocks != BM_BLOCKS_PACKED && !side->offsets) ||
        (blocks == BM_BLOCKS_TYPED && !side->types))
        return BM_PASSED_ARGUMENT;
    struct bm_buffer typed = *buffer;
    for (int rank = 0; rank < call->record->size; rank++) {
        MPI_Count count = bm_count_at(args, lists, rank);
        if (blocks == BM_BLOCKS_TYPED && count > 0) {
            if (!bm_describe_type(call, side->types[rank], &typed))
                return BM_PASSED_ARGUMENT;
            buffer->dense &= typed.dense;
        }
        size_t bytes, before = buffer->bytes;
        if (count < 0 || __builtin_mul_overflow((size_t) count, typed.element, &bytes) ||
            __builtin_add_overflow(before, bytes, &buffer->bytes))
            return BM_PASSED_ARGUMENT;
        buffer->block = rank == call->record->rank ? bytes : buffer->block;
        buffer->longest = bytes > buffer->longest ? bytes : buffer->longest;
        if (!bm_is_pairwise(call->collective))
            call->terms = (call->terms ^ call->terms >> 29) * 0xbf58476d1ce4e5b9U + bytes;
        if (list)
            list[rank] = (struct bm_part){
                .data = buffer->address + (blocks == BM_BLOCKS_PACKED
                                               ? (MPI_Aint) before
                                               : bm_offset_at(args, side, rank) * typed.extent),
                .bytes = bytes};
    }
    /* With MPI_BOTTOM, displacements can be addresses. */
    buffer->dense &= side->address != MPI_BOTTOM;
    return buffer->bytes > 0 && side->address == MPI_IN_PLACE ? BM_PASSED_ARGUMENT : BM_SERVED;
}

/* The block that goes to a rank, or that comes from it, as a buffer of its own. Not for blocks that
 * are BM_BLOCKS_PACKED. */
struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank);

/* Whether the host refuses this call because its two buffers are one. Each has rules of its own, so
 * it is asked, on a communicator of one rank. */
bool bm_host_refuses_alias(struct bm_call *call);

#endif
