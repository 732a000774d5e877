/* Applies an MPI operation to packed data, with one of bindmap's kernels or with
 * MPI_Reduce_local. */
#include "coll/call/reduction.h"

#include <stdlib.h>

static struct bm_buffer operand(const struct bm_reduction *reduction, int which, size_t size)
{
    struct bm_buffer buffer = *reduction->input;
    buffer.address = reduction->operand[which];
    buffer.bytes = size;
    buffer.is_plain = buffer.dense;
    return buffer;
}

/* Combine operands for which there is no kernel, through MPI_Reduce_local.
 *
 * A user-defined operation may write to both operands, so it gets copies: the originals can lie in
 * a peer's queue or in the send buffer. The two are never swapped, even if the operation commutes,
 * because it might not do so to the last bit, and all ranks must get the same result. */
static void combine(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t size)
{
    const struct bm_reduction *reduction = (const struct bm_reduction *) reducer;
    struct bm_transport *transport = reduction->transport;
    size_t chunk = bm_chunk_size(size, reduction->input->element);
    for (size_t at = 0; at < size && !bm_queues_have_failed(transport->queues); at += chunk) {
        size_t bytes = bm_min(chunk, size - at);
        struct bm_buffer first = operand(reduction, 0, bytes),
                         second = operand(reduction, 1, bytes);
        bm_buffer_unpack(&first, left + at, bytes, transport);
        bm_buffer_unpack(&second, right + at, bytes, transport);
        if (!bm_queues_have_failed(transport->queues))
            bm_transport_check(transport, PMPI_Reduce_local(first.address, second.address,
                                                            (int) (bytes / first.element),
                                                            first.type, reduction->op));
        bm_buffer_pack(&second, out + at, transport);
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
        (struct bm_reduction){{kernel, combine, unit, commutes}, op, transport, input, NULL, {0}};
}

void bm_reduction_prepare(struct bm_reduction *reduction)
{
    const struct bm_buffer *input = reduction->input;
    if (reduction->reducer.kernel)
        return;
    MPI_Count lower, span, extent = input->extent;
    PMPI_Type_get_true_extent_x(input->type, &lower, &span);
    /* Leave a margin around each operand, since a user-defined operation may assign whole
     * structures, with the padding at either end. */
    MPI_Count reach = (MPI_Count) ((bm_min(input->bytes, BM_CHUNK) - 1) / input->element) * extent;
    MPI_Count margin = llabs(extent) > BM_LINE ? BM_LINE : llabs(extent);
    MPI_Count start = (lower + (reach < 0 ? reach : 0) - margin) & -(MPI_Count) BM_LINE;
    MPI_Count end = lower + span + (reach > 0 ? reach : 0) + margin;
    size_t room = (size_t) (end - start + BM_LINE - 1) / BM_LINE * BM_LINE;
    if (!(reduction->memory = malloc(2 * room)))
        bm_queues_fail(reduction->transport->queues, BM_NO_MEMORY);
    for (size_t i = 0; i < 2; i++)
        reduction->operand[i] =
            (char *) ((uintptr_t) reduction->memory + i * room - (size_t) start);
}
