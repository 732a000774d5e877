/* Applies an MPI operation to packed data, with one of bindmap's kernels or with
 * MPI_Reduce_local. */
#include "coll/call/reduction.h"

#include <stdlib.h>

/* Allocate the two operands of MPI_Reduce_local, with room for a chunk each. */
static void allocate_operands(struct bm_reduction *reduction)
{
    const struct bm_buffer *input = reduction->input;
    MPI_Count lower, span, extent = input->extent;
    PMPI_Type_get_true_extent_x(input->type, &lower, &span);
    /* Leave a margin around each operand, since a user-defined operation may assign whole
     * structures, with the padding at either end. */
    MPI_Count reach = (MPI_Count) ((bm_min(input->bytes, BM_CHUNK) - 1) / input->element) * extent;
    MPI_Count margin = llabs(extent) > BM_LINE ? BM_LINE : llabs(extent);
    MPI_Count start = (lower + (reach < 0 ? reach : 0) - margin) & -(MPI_Count) BM_LINE;
    MPI_Count end = lower + span + (reach > 0 ? reach : 0) + margin;
    size_t room = bm_queue_room((size_t) (end - start));
    reduction->memory = bm_allocate(reduction->transport->queues, 2 * room);
    for (size_t i = 0; i < 2; i++) {
        struct bm_buffer *operand = &reduction->operand[i];
        *operand = *input;
        operand->address = (char *) ((uintptr_t) reduction->memory + i * room - (size_t) start);
        operand->is_plain = input->dense;
    }
}

/* Combine operands for which there is no kernel, through MPI_Reduce_local.
 *
 * A user-defined operation may write to both operands, so it gets copies: the originals can lie in
 * a peer's queue or in the send buffer. The two are never swapped, even if the operation commutes,
 * because it might not do so to the last bit, and all ranks must get the same result. */
static void combine(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t size)
{
    struct bm_reduction *reduction = (struct bm_reduction *) reducer;
    struct bm_transport *transport = reduction->transport;
    struct bm_buffer *first = &reduction->operand[0], *second = &reduction->operand[1];
    size_t chunk = bm_chunk_size(size, reduction->input->element);
    if (!reduction->memory)
        allocate_operands(reduction);
    for (size_t at = 0; at < size && !bm_queues_have_failed(transport->queues); at += chunk) {
        size_t bytes = second->bytes = bm_min(chunk, size - at);
        bm_buffer_unpack(first, left + at, bytes, transport);
        bm_buffer_unpack(second, right + at, bytes, transport);
        if (!bm_queues_have_failed(transport->queues))
            bm_transport_check(transport, PMPI_Reduce_local(first->address, second->address,
                                                            (int) (bytes / first->element),
                                                            first->type, reduction->op));
        bm_buffer_pack(second, out + at, transport);
    }
}

void bm_reduction_init(struct bm_reduction *reduction, MPI_Op op, const struct bm_buffer *input,
                       size_t unit, struct bm_transport *transport)
{
    enum bm_op known = bm_op_of(op);
    int commutes = 1;
    bm_kernel_fn *kernel = NULL;
    if (known == BM_OPS)
        PMPI_Op_commutative(op, &commutes);
    else
        kernel = transport->node->kernels->reduce[bm_type_entry(input->type)->element][known];
    *reduction =
        (struct bm_reduction){{kernel, combine, unit, commutes}, op, transport, .input = input};
}
