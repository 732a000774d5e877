/* One call as the general path sees it, and the steps that call.c takes with it. */
#ifndef BM_COLL_CALL_STEPS_H
#define BM_COLL_CALL_STEPS_H

#include "coll/call/args.h"
#include "coll/call/buffer.h"
#include "coll/setup/state.h"

struct bm_call {
    enum bm_collective collective;
    const struct bm_args *args;
    struct bm_comm_record *record;
    struct bm_coll_state *state; /* the record's; NULL until the communicator has been set up */
    int code;                    /* an error, for which the handler has been called */

    /* From bm_describe: */
    struct bm_buffer in, out;
    bool is_in_place; /* the input lies in the receive buffer */
    size_t bytes; /* to select by: of a block or the average one, or 0 if no rank knows all sizes */
    uint64_t
        size_hash; /* what the ranks must agree on: a hash of the sizes, if they all know them */
    enum bm_op op; /* BM_OPS for the program's own */

    /* From bm_stage_in: */
    struct bm_task task;
    char *in_copy, *out_copy; /* of buffers that the algorithm cannot use as they are */
};

/* Check the arguments and describe the buffers. If there is a state, list the blocks in its node.
 * Gives BM_SERVED to go on, or the reason to pass the call to the MPI, and nothing has happened. */
enum bm_outcome bm_describe(struct bm_call *call);

/* The block that goes to a rank, or that comes from it, as a buffer of its own. Not for blocks that
 * are BM_BLOCKS_PACKED. */
struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank);

/* Make the call's task. Afterwards, put the result in its place, and free the copies. Each fails
 * the queues if it cannot do its work. */
void bm_stage_in(struct bm_call *call);
void bm_stage_out(struct bm_call *call);

/* Move the blocks that the call's algorithm has left as BM_BY_MESSAGE. */
void bm_move_by_message(const struct bm_call *call);

/* Report the error of the call that has just ended, if it had one, through the error handler of
 * comm, and give the MPI error code. */
int bm_raise_error(struct bm_transport *transport, MPI_Comm comm);

/* The ranks that this one has a block for, or from. */
static inline struct bm_rank_range bm_peer_range(const struct bm_call *call, bool is_out)
{
    return (is_out ? bm_sources : bm_targets)(bm_collectives[call->collective].flow,
                                              call->args->root, call->record->rank,
                                              call->record->size);
}

#endif
