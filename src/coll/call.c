#include "coll/call.h"

#include <limits.h>
#include <stdlib.h>

/* MPICH 4.0 crashes on a long reduction in place to a root other than 0, so give it a copy. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
static int reduce_copy(const struct bm_record *record, const struct bm_args *args)
{
    const struct bm_side *side = &args->receive;
    const struct bm_type *known = bm_type_entry(side->type);
    if (record->closed == BM_PASSED_OFF || record->rank != args->root || side->count <= 0 ||
        side->count > INT_MAX || !side->address || !known->size || bm_gpu_holds(side->address))
        return BM_COLL_PASS;
    MPI_Count lower, extent;
    PMPI_Type_get_true_extent_x(side->type, &lower, &extent);
    size_t bytes = (size_t) (side->count - 1) * known->extent + (size_t) extent;
    void *copy = malloc(bytes);
    if (!copy)
        return BM_COLL_PASS;
    int code = PMPI_Reduce(memcpy(copy, side->address, bytes), (void *) side->address,
                           (int) side->count, side->type, args->op, args->root, args->comm);
    free(copy);
    return code;
}
#else
#define reduce_copy(...) BM_COLL_PASS
#endif

int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_record *record = bm_coll_record(args->comm);
    struct bm_call call = {
        .collective = collective, .args = args, .record = record, .root = args->root};
    enum bm_outcome outcome =
        record->closed ? (enum bm_outcome) record->closed : bm_call_path(&call, args, false);
    bm_count(collective, outcome);
    if (call.code || !outcome)
        return call.code;
    return collective == BM_REDUCE && args->send.address == MPI_IN_PLACE && args->root != 0
               ? reduce_copy(record, args)
               : BM_COLL_PASS;
}
