#include "coll/data/buffer.h"

#include <string.h>

#include "coll/data/gpu.h"

int bm_raise(MPI_Comm comm, int code)
{
    PMPI_Comm_call_errhandler(comm, code);
    return code;
}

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
    buffer->element = (size_t) size;
    buffer->dense = !code && bm_type_is_dense(buffer->type);
    return code;
}

/* The extent of a pair such as MPI_DOUBLE_INT whose only gap is at its end, if the CPU can read the
 * buffer; else 0. */
static size_t padded_extent(const struct bm_buffer *buffer)
{
    const struct bm_type *known = bm_type_entry(buffer->type);
    bool is_padded = known->element == BM_F64_INT || known->element == BM_I64_INT;
    return is_padded && !bm_gpu_holds(buffer->address) ? known->extent : 0;
}

static void copy_pairs(char *out, size_t out_pitch, const char *in, size_t in_pitch, int count)
{
    for (int i = 0; i < count; i++, out += out_pitch, in += in_pitch)
        memcpy(out, in, sizeof(int64_t) + sizeof(int));
}

static int transfer(void *address, int count, MPI_Datatype type, char *packed, size_t bytes,
                    bool packs, MPI_Comm comm)
{
    int position = 0;
    return packs ? PMPI_Pack(address, count, type, packed, (int) bytes, &position, comm)
                 : PMPI_Unpack(packed, (int) bytes, &position, address, count, type, comm);
}

static int convert(const struct bm_buffer *buffer, char *packed, bool packs, MPI_Comm comm)
{
    int count = (int) (buffer->bytes / buffer->element);
    size_t extent = padded_extent(buffer);
    if (extent && packs)
        copy_pairs(packed, buffer->element, buffer->address, extent, count);
    else if (extent)
        copy_pairs(buffer->address, extent, packed, buffer->element, count);
    if (extent)
        return MPI_SUCCESS;
    if (buffer->address != MPI_BOTTOM)
        return transfer(buffer->address, count, buffer->type, packed, buffer->bytes, packs, comm);

    /* MPICH does not pack from MPI_BOTTOM, so the addresses are made relative to another. */
    MPI_Datatype shifted;
    MPI_Aint shift = -(MPI_Aint) packed;
    int code = PMPI_Type_create_hindexed(1, &count, &shift, buffer->type, &shifted);
    if (code)
        return bm_raise(comm, code);
    PMPI_Type_commit(&shifted);
    code = transfer(packed, 1, shifted, packed, buffer->bytes, packs, comm);
    PMPI_Type_free(&shifted);
    return code;
}

int bm_buffer_pack(const struct bm_buffer *buffer, char *packed, MPI_Comm comm)
{
    return convert(buffer, packed, true, comm);
}

int bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, MPI_Comm comm)
{
    return convert(buffer, (char *) packed, false, comm);
}
