#include "coll/data/reduction.h"

#include <stdlib.h>

static struct bm_buffer view(const struct bm_reduction *reduction, char *address, size_t size)
{
    struct bm_buffer buffer = reduction->layout;
    buffer.address = address;
    buffer.bytes = size;
    return buffer;
}

/* Lay size packed bytes out as the host and the program expect them, in operand number which if
 * they need to move. */
static char *expand(const struct bm_reduction *reduction, int which, const char *packed,
                    size_t size)
{
    if (reduction->layout.dense)
        return (char *) packed;
    struct bm_buffer buffer = view(reduction, reduction->operand[which], size);
    bm_buffer_unpack(&buffer, packed, size, reduction->link);
    return buffer.address;
}

static void compact(const struct bm_reduction *reduction, char *packed, char *expanded, size_t size)
{
    struct bm_buffer buffer = view(reduction, expanded, size);
    if (!buffer.dense)
        bm_buffer_pack(&buffer, packed, reduction->link);
    else if (packed != expanded)
        memcpy(packed, expanded, size);
}

/* MPI_Reduce_local overwrites its right operand. The two are never swapped, even if the operation
 * commutes: it might not to the last bit, and all ranks must get the same. */
static void combine(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t size)
{
    const struct bm_reduction *reduction = (const struct bm_reduction *) reducer;
    char *result = expand(reduction, 1, right, size);
    if (result == right && out != right)
        result = memcpy(out == left ? reduction->operand[1] : out, right, size);
    const char *operand = expand(reduction, 0, left, size);
    if (!bm_rings_have_failed(reduction->link->rings))
        bm_link_check(reduction->link,
                      PMPI_Reduce_local(operand, result, (int) (size / reduction->layout.element),
                                        reduction->layout.type, reduction->op));
    compact(reduction, out, result, size);
}

bool bm_reduction_prepare(struct bm_reduction *reduction)
{
    const struct bm_buffer *layout = &reduction->layout;
    reduction->reducer.combine = combine;
    if (layout->dense) {
        reduction->operand[1] = reduction->memory = malloc(layout->block);
        return reduction->memory != NULL;
    }
    MPI_Count lower, extent, true_lower, true_extent;
    PMPI_Type_get_extent_x(layout->type, &lower, &extent);
    PMPI_Type_get_true_extent_x(layout->type, &true_lower, &true_extent);
    /* A program's operation may assign whole structures, with the padding at either end. */
    MPI_Count reach = (MPI_Count) (layout->block / layout->element - 1) * extent;
    MPI_Count margin = llabs(extent) > BM_LINE ? BM_LINE : llabs(extent);
    MPI_Count start = (true_lower + (reach < 0 ? reach : 0) - margin) & -(MPI_Count) BM_LINE;
    MPI_Count end = true_lower + true_extent + (reach > 0 ? reach : 0) + margin;
    size_t span = (size_t) (end - start + BM_LINE - 1) / BM_LINE * BM_LINE;
    reduction->memory = malloc(2 * span);
    for (size_t i = 0; i < 2; i++)
        reduction->operand[i] =
            (char *) ((uintptr_t) reduction->memory + i * span - (size_t) start);
    return reduction->memory != NULL;
}
