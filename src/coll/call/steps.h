/* One call on the general path, and the functions that call.c applies to it in turn. */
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
    int code;                    /* an MPI error code whose handler has been called */

    /* From bm_describe: */
    struct bm_buffer in, out;
    bool is_in_place; /* the input lies in the receive buffer */
    /* The size that selects the algorithm: that of a block or of the average block, or 0 if no rank
     * knows all sizes. */
    size_t bytes;
    uint64_t size_hash; /* a hash of the sizes that all ranks must have alike, or 0 */
    enum bm_op op;      /* BM_OPS for a user-defined operation */

    /* From bm_stage_in: */
    struct bm_task task;
    char *in_copy, *out_copy; /* staging copies of the buffers, or NULL */
};

/* Check the arguments and describe the buffers. If call->state is set, also list the blocks in its
 * node. Returns BM_SERVED if the call can go on, or else the reason to pass it to the MPI. It
 * communicates with no other rank. */
enum bm_outcome bm_describe(struct bm_call *call);

/* Returns the block that goes to rank, or that comes from it if is_out, as a buffer of its own. Not
 * for buffers that are BM_BLOCKS_PACKED. */
struct bm_buffer bm_block_of(const struct bm_call *call, bool is_out, int rank);

/* bm_stage_in fills in call->task, with staging copies where they are needed. After the algorithm,
 * bm_stage_out unpacks the result and frees the copies. On an error, each marks the queues as
 * failed. */
void bm_stage_in(struct bm_call *call);
void bm_stage_out(struct bm_call *call);

/* Move the blocks that the call's algorithm has left as BM_BY_MESSAGE. */
void bm_move_by_message(const struct bm_call *call);

/* Report the error of the call that has just ended, if it had one, through the error handler of
 * comm. Returns the MPI error code. */
int bm_raise_error(struct bm_transport *transport, MPI_Comm comm);

/* Returns the ranks to which this rank sends a block, or from which it receives one if is_out. */
static inline struct bm_rank_range bm_peer_range(const struct bm_call *call, bool is_out)
{
    return (is_out ? bm_sources : bm_targets)(bm_collectives[call->collective].flow,
                                              call->args->root, call->record->rank,
                                              call->record->size);
}

#endif
