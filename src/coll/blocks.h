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

/* Describe a buffer whose blocks differ. Its type, if it has only one, has been described. */
enum bm_outcome bm_describe_blocks(struct bm_call *call, const struct bm_side *side,
                                   enum bm_blocks blocks, struct bm_buffer *buffer);

/* The block that goes to a rank, or that comes from it, as a buffer of its own. Not for blocks that
 * are BM_BLOCKS_PACKED. */
struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank);

/* Whether the host refuses this call because its two buffers are one. Each has rules of its own, so
 * it is asked, on a communicator of one rank. */
bool bm_host_refuses_alias(struct bm_call *call);

#endif
