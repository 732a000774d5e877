/* Packs a buffer into contiguous bytes, and unpacks it. */
#include "coll/call/buffer.h"

#include <string.h>

#include "coll/data/gpu.h"

/* MPI_Pack takes an int for its size, so a larger buffer is packed in parts of about this size. */
#define MAX_PACK_BYTES ((size_t) 1 << 30)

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
    /* A pair of an 8-byte value and an int has its only gap at its end, and is copied here. */
    const struct bm_type *known = bm_type_entry(buffer->type);
    if (known->element != BM_F64_INT && known->element != BM_I64_INT)
        return packs ? PMPI_Pack(buffer->address, count, buffer->type, packed, (int) bytes,
                                 &position, transport->comm)
                     : PMPI_Unpack(packed, (int) bytes, &position, buffer->address, count,
                                   buffer->type, transport->comm);
    char *out = packs ? packed : buffer->address, *in = packs ? buffer->address : packed;
    size_t out_step = packs ? known->size : known->extent,
           in_step = packs ? known->extent : known->size;
    for (int i = 0; i < count; i++, out += out_step, in += in_step)
        memcpy(out, in, sizeof(int64_t) + sizeof(int));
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
