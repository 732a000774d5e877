#include "coll/call.h"

int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_record *record = bm_coll_record(args->comm);
    struct bm_call call = {
        .collective = collective, .args = args, .record = record, .root = args->root};
    enum bm_outcome outcome =
        record->closed ? (enum bm_outcome) record->closed : bm_call_path(&call, args, false);
    bm_count(collective, outcome);
    return call.code || !outcome ? call.code : BM_COLL_PASS;
}
