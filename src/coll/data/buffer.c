#include "coll/data/buffer.h"

#include <string.h>

#include "coll/data/gpu.h"

int bm_buffer_inspect(struct bm_buffer *buffer, MPI_Comm comm)
{
    /* Packing nothing makes the host report a bad or uncommitted type through comm. MPICH 5 then
     * returns MPI_SUCCESS if the handler is the program's, but has not set the size. */
    char in = 0, out;
    int position = 0, packed = -1;
    MPI_Count size = 0;
    int code = PMPI_Pack_size(0, buffer->type, comm, &packed);
    if (!code)
        code =
            packed < 0 ? MPI_ERR_TYPE : PMPI_Pack(&in, 0, buffer->type, &out, 1, &position, comm);
    if (!code)
        code = PMPI_Type_size_x(buffer->type, &size);
    MPI_Aint lower;
    if (!code)
        code = PMPI_Type_get_extent(buffer->type, &lower, &buffer->extent);
    buffer->element = (size_t) size;
    buffer->dense = !code && bm_type_is_dense(buffer->type);
    return code;
}

static void copy_pairs(char *out, size_t out_pitch, const char *in, size_t in_pitch, int count)
{
    for (int i = 0; i < count; i++, out += out_pitch, in += in_pitch)
        memcpy(out, in, sizeof(int64_t) + sizeof(int));
}

/* A message to oneself does what MPI_Pack cannot always: read GPU memory, start from MPI_BOTTOM,
 * and end in the middle of an element. */
static int send_to_self(const struct bm_buffer *buffer, int count, char *packed, int bytes,
                        bool packs, const struct bm_link *link)
{
    int self, tag = link->first_tag + BM_TAG_SELF;
    PMPI_Comm_rank(link->comm, &self);
    return packs ? PMPI_Sendrecv(buffer->address, count, buffer->type, self, tag, packed, bytes,
                                 MPI_PACKED, self, tag, link->comm, MPI_STATUS_IGNORE)
                 : PMPI_Sendrecv(packed, bytes, MPI_PACKED, self, tag, buffer->address, count,
                                 buffer->type, self, tag, link->comm, MPI_STATUS_IGNORE);
}

static int convert(const struct bm_buffer *buffer, char *packed, size_t bytes, bool packs,
                   const struct bm_link *link)
{
    int count = (int) ((bytes + buffer->element - 1) / buffer->element), position = 0;
    if (buffer->address == MPI_BOTTOM || bytes % buffer->element || bm_gpu_holds(buffer->address))
        return send_to_self(buffer, count, packed, (int) bytes, packs, link);
    /* A pair such as MPI_DOUBLE_INT has its only gap at its end. */
    const struct bm_type *known = bm_type_entry(buffer->type);
    if (known->element != BM_F64_INT && known->element != BM_I64_INT)
        return packs ? PMPI_Pack(buffer->address, count, buffer->type, packed, (int) bytes,
                                 &position, link->comm)
                     : PMPI_Unpack(packed, (int) bytes, &position, buffer->address, count,
                                   buffer->type, link->comm);
    if (packs)
        copy_pairs(packed, buffer->element, buffer->address, known->extent, count);
    else
        copy_pairs(buffer->address, known->extent, packed, buffer->element, count);
    return MPI_SUCCESS;
}

void bm_buffer_pack(const struct bm_buffer *buffer, char *packed, struct bm_link *link)
{
    if (buffer->bytes > 0 && !bm_rings_have_failed(link->rings))
        bm_link_check(link, convert(buffer, packed, buffer->bytes, true, link));
}

void bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, size_t bytes,
                      struct bm_link *link)
{
    if (bytes > 0 && !bm_rings_have_failed(link->rings))
        bm_link_check(link, convert(buffer, (char *) packed, bytes, false, link));
}
