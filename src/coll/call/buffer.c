/* Finds the layout of a buffer's datatype, and packs and unpacks the buffer. */
#include "coll/call/buffer.h"

#include <string.h>

#include "coll/data/gpu.h"

/* MPI_Pack takes an int for its size, so a larger buffer is packed in parts of about this size. */
#define MAX_PACK_BYTES ((size_t) 1 << 30)

/* Ask the MPI for the layout of a derived type. Packing zero elements first makes the MPI report an
 * uncommitted type through the error handler of comm. */
static int compute_layout(MPI_Datatype type, MPI_Comm comm, struct bm_type_layout *layout)
{
    char in = 0, out;
    MPI_Count size = 0;
    MPI_Aint lower, span;
    int position = 0, code = PMPI_Pack(&in, 0, type, &out, 1, &position, comm);
    if (!code && !(code = PMPI_Type_size_x(type, &size)))
        code = PMPI_Type_get_extent(type, &lower, &layout->extent);
    layout->size = (size_t) size;
    layout->is_dense = !code && size == layout->extent && bm_type_is_contiguous(type) &&
                       !PMPI_Type_get_true_extent(type, &layout->start, &span);
    return code;
}

/* Take the layout from the type's attribute with that key, or else compute it and cache it
 * there. */
static int find_layout(MPI_Datatype type, MPI_Comm comm, int key, struct bm_type_layout *layout)
{
    /* MPI_Pack_size reports a bad handle through the error handler of comm. If the handler is the
     * program's own, MPICH 5 then returns MPI_SUCCESS, but has not set the size. */
    int packed = -1, is_known = 0, code = PMPI_Pack_size(0, type, comm, &packed);
    if (code || packed < 0)
        return code ? code : MPI_ERR_TYPE;
    struct bm_type_layout *cached;
    if (key != MPI_KEYVAL_INVALID && !PMPI_Type_get_attr(type, key, &cached, &is_known) &&
        is_known) {
        *layout = *cached;
        return MPI_SUCCESS;
    }
    code = compute_layout(type, comm, layout);
    if (!code && key != MPI_KEYVAL_INVALID)
        bm_type_keep_layout(type, key, layout);
    return code;
}

int bm_buffer_inspect(struct bm_buffer *buffer, MPI_Datatype type, MPI_Comm comm, int key)
{
    const struct bm_type *known = bm_type_entry(type);
    struct bm_type_layout layout = {known->size, known->extent, 0, known->size == known->extent};
    int code = known->size ? MPI_SUCCESS : find_layout(type, comm, key, &layout);
    buffer->type = type;
    buffer->element = layout.size;
    buffer->extent = layout.extent;
    buffer->start = layout.start;
    buffer->dense = layout.is_dense;
    return code;
}

/* Copy count pairs of an 8-byte value and an int. A pitch is the distance from one pair to the
 * next. */
static void copy_pairs(char *out, size_t out_pitch, const char *in, size_t in_pitch, int count)
{
    for (int i = 0; i < count; i++, out += out_pitch, in += in_pitch)
        memcpy(out, in, sizeof(int64_t) + sizeof(int));
}

/* A message to oneself does what MPI_Pack cannot always: read GPU memory, start from MPI_BOTTOM,
 * and end in the middle of an element. */
static int send_to_self(const struct bm_buffer *buffer, int count, char *packed, int bytes,
                        bool packs, const struct bm_transport *transport)
{
    int self, tag = transport->first_tag + BM_TAG_SELF;
    PMPI_Comm_rank(transport->comm, &self);
    return packs ? PMPI_Sendrecv(buffer->address, count, buffer->type, self, tag, packed, bytes,
                                 MPI_PACKED, self, tag, transport->comm, MPI_STATUS_IGNORE)
                 : PMPI_Sendrecv(packed, bytes, MPI_PACKED, self, tag, buffer->address, count,
                                 buffer->type, self, tag, transport->comm, MPI_STATUS_IGNORE);
}

/* Pack bytes bytes of the buffer into packed, or unpack them if packs is false. Returns an MPI
 * error code. */
static int convert(const struct bm_buffer *buffer, char *packed, size_t bytes, bool packs,
                   const struct bm_transport *transport)
{
    int count = (int) ((bytes + buffer->element - 1) / buffer->element), position = 0;
    if (buffer->address == MPI_BOTTOM || bytes % buffer->element ||
        bm_gpu_may_hold(buffer->address))
        return send_to_self(buffer, count, packed, (int) bytes, packs, transport);
    /* A pair such as MPI_DOUBLE_INT has its only gap at its end. */
    const struct bm_type *known = bm_type_entry(buffer->type);
    if (known->element != BM_F64_INT && known->element != BM_I64_INT)
        return packs ? PMPI_Pack(buffer->address, count, buffer->type, packed, (int) bytes,
                                 &position, transport->comm)
                     : PMPI_Unpack(packed, (int) bytes, &position, buffer->address, count,
                                   buffer->type, transport->comm);
    if (packs)
        copy_pairs(packed, buffer->element, buffer->address, known->extent, count);
    else
        copy_pairs(buffer->address, known->extent, packed, buffer->element, count);
    return MPI_SUCCESS;
}

static void convert_all(const struct bm_buffer *buffer, char *packed, size_t bytes, bool packs,
                        struct bm_transport *transport)
{
    struct bm_buffer rest = *buffer;
    for (size_t size; bytes > 0 && !bm_queues_have_failed(transport->queues); bytes -= size) {
        size = bm_min(bytes, (MAX_PACK_BYTES / rest.element + 1) * rest.element);
        if (rest.is_plain)
            memcpy(packs ? packed : bm_buffer_data(&rest), packs ? bm_buffer_data(&rest) : packed,
                   size);
        else
            bm_transport_check(transport, convert(&rest, packed, size, packs, transport));
        packed += size;
        rest.address =
            (char *) ((uintptr_t) rest.address + size / rest.element * (size_t) rest.extent);
    }
}

void bm_buffer_pack(const struct bm_buffer *buffer, char *packed, struct bm_transport *transport)
{
    convert_all(buffer, packed, buffer->bytes, true, transport);
}

void bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, size_t bytes,
                      struct bm_transport *transport)
{
    convert_all(buffer, (char *) packed, bytes, false, transport);
}
