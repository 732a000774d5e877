/* The path of one call: describe, check, select, run.
 *
 * It is compiled twice. A short call lasts a few dozen nanoseconds, so each entry point has a copy
 * of its own for the commonest kind: one node, predefined types without gaps, the CPU's memory.
 * That copy gives up at anything else, before it has done anything, and the general copy starts
 * again. Both do the same, so ranks need not agree on which they take. */
#ifndef BM_COLL_CALL_H
#define BM_COLL_CALL_H

#include "coll/algorithms.h"
#include "coll/counts.h"
#include "coll/host.h"
#include "coll/life.h"
#include "coll/stage.h"

#define BM_INLINE static inline __attribute__((always_inline))

/* The steps give an outcome, of which BM_SERVED means to go on, or this. */
#define BM_NOT_SHORT BM_OUTCOMES

BM_INLINE enum bm_outcome bm_describe_side(struct bm_call *call, const struct bm_side *side,
                                           enum bm_blocks blocks, struct bm_buffer *buffer,
                                           bool is_short)
{
    const struct bm_type *known = bm_type_entry(side->type);
    *buffer = (struct bm_buffer){(char *) side->address, side->type, known->size,
                                 .dense = known->size == known->extent};
    if (is_short && (!buffer->dense || (uint64_t) side->count >> 32 || !side->address))
        return BM_NOT_SHORT;
    if (side->count < 0 || (side->address == MPI_IN_PLACE && (is_short || side->count > 0)))
        return BM_PASSED_ARGUMENT;
    if (!is_short && !known->size &&
        (side->type == MPI_DATATYPE_NULL || !side->type ||
         (call->code = bm_buffer_inspect(buffer, call->comm))))
        return BM_PASSED_ARGUMENT;
    size_t count = blocks == BM_BLOCKS_ONE ? 1 : (size_t) call->record->size;
    bool is_absurd = __builtin_mul_overflow((size_t) side->count, buffer->element, &buffer->block);
    is_absurd |= __builtin_mul_overflow(buffer->block, count, &buffer->bytes);
    return !is_short && (is_absurd || (!side->address && buffer->dense && buffer->bytes > 0))
               ? BM_PASSED_ARGUMENT
               : BM_SERVED;
}

/* Find the buffers that this rank has. The arguments for the others can be garbage. */
BM_INLINE enum bm_outcome bm_describe(struct bm_call *call, const struct bm_args *args,
                                      bool is_short)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    if (row->flow == BM_FLOW_NOTHING)
        return BM_SERVED;
    bool is_root = call->record->rank == call->root, deals = row->flow == BM_FLOW_ROOT_TO_ALL;
    bool sends = is_root || !deals, receives = is_root || row->flow != BM_FLOW_ALL_TO_ROOT;
    if (deals && is_root)
        receives = row->send != BM_BLOCKS_ONE && args->receive.address != MPI_IN_PLACE;
    call->loads_out = !deals && receives && args->send.address == MPI_IN_PLACE;

    enum bm_outcome outcome = BM_SERVED;
    if (receives)
        outcome = bm_describe_side(call, &args->receive,
                                   call->loads_out && row->send ? row->send : row->receive,
                                   &call->out, is_short);
    call->bytes = call->out.block;
    if (outcome || !sends || call->loads_out)
        return outcome;
    outcome = bm_describe_side(call, &args->send, row->send, &call->in, is_short);
    call->bytes = call->in.block;
    if (outcome || !receives || call->out.block == call->bytes)
        return outcome;
    /* The peers of a root will not go to the host. It may have more room than it needs. */
    if (is_short || !bm_has_root(call->collective))
        return BM_PASSED_ARGUMENT;
    call->loads_out = true;
    call->code = call->out.block < call->bytes ? bm_raise(call->comm, MPI_ERR_TRUNCATE) : 0;
    return call->code ? BM_PASSED_ARGUMENT : BM_SERVED;
}

/* Only this rank may have made a bad call, so one that is passed here leaves no trace. */
BM_INLINE enum bm_outcome bm_check(struct bm_call *call, const struct bm_args *args)
{
    if (bm_has_root(call->collective) && (unsigned) call->root >= (unsigned) call->record->size)
        return BM_PASSED_ARGUMENT;
    if (!bm_collectives[call->collective].reduces)
        return BM_SERVED;
    MPI_Op op = call->op = args->op;
    call->known_op = bm_op_of(op);
    if (call->known_op != BM_OPS)
        return bm_type_entry(args->send.type)->ops >> call->known_op & 1 ? BM_SERVED
                                                                         : BM_PASSED_OPERATION;
    return op && op != MPI_OP_NULL && op != MPI_REPLACE && op != MPI_NO_OP ? BM_SERVED
                                                                           : BM_PASSED_ARGUMENT;
}

/* This rests only on what all ranks share. */
BM_INLINE enum bm_outcome bm_choose(struct bm_call *call)
{
    call->algorithm = bm_state_choose(call->record->state, call->collective, call->bytes);
    return call->algorithm == BM_ALGORITHM_HOST ? BM_PASSED_RULE : BM_SERVED;
}

BM_INLINE enum bm_outcome bm_run_short(struct bm_call *call, MPI_Datatype type)
{
    struct bm_state *state = call->record->state;
    const struct bm_type *known = bm_type_entry(type);
    bool reduces = bm_collectives[call->collective].reduces;
    if (state->nodes > 1 || (reduces && call->known_op == BM_OPS) ||
        bm_volume(call->collective, call->bytes, call->record->size) >= state->vote_from)
        return BM_NOT_SHORT;
    struct bm_reducer reducer = {
        reduces ? state->node.kernels->reduce[known->element][call->known_op] : NULL, NULL,
        known->size, true};
    struct bm_task task = bm_call_task(call, call->in.address, call->out.address);
    if ((reduces && !reducer.kernel) ||
        (task.in && !bm_gpu_is_ruled_out(&state->host_pages, task.in, task.out)))
        return BM_NOT_SHORT;
    task.reducer = reduces ? &reducer : NULL;
    bm_algorithms[call->collective][call->algorithm](&state->node, &task);
    return BM_SERVED;
}

BM_INLINE enum bm_outcome bm_call_path(struct bm_call *call, const struct bm_args *args,
                                       bool is_short)
{
    enum bm_outcome outcome = bm_describe(call, args, is_short);
    if (!outcome)
        outcome = bm_check(call, args);
    if (outcome || (call->bytes == 0 && call->collective != BM_BARRIER))
        return is_short ? BM_NOT_SHORT : outcome;
    if (!is_short && !call->record->state)
        outcome = bm_coll_age(call->record, call->bytes, bm_call_depends_on_order(call));
    if (!outcome)
        outcome = bm_choose(call);
    if (outcome)
        return outcome;
    return is_short ? bm_run_short(call, args->send.type) : bm_call_stage(call);
}

#define BM_COLL_PASS (-1)

/* bm_coll_call, for any arguments. */
int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args);

/* Gives an MPI error code, having called the error handler if need be, or BM_COLL_PASS: the caller
 * must then make the same call to the host MPI. */
BM_INLINE int bm_coll_call(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_record *record = bm_record_cached(args->comm);
    struct bm_call call = {.collective = collective, .record = record, .root = args->root};
    enum bm_outcome outcome = !record          ? BM_NOT_SHORT
                              : record->state  ? bm_call_path(&call, args, true)
                              : record->closed ? (enum bm_outcome) record->closed
                                               : BM_NOT_SHORT;
    /* A reduction in place may have to work round a fault of the host. */
    if (outcome == BM_NOT_SHORT ||
        (outcome && collective == BM_REDUCE && args->send.address == MPI_IN_PLACE)) {
        struct bm_args copy = *args; /* which lets the original stay in registers */
        return bm_coll_call_any(collective, &copy);
    }
    bm_count(collective, outcome);
    return outcome ? BM_COLL_PASS : MPI_SUCCESS;
}

#endif
