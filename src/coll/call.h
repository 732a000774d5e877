/* The path of one call: describe, check, select, run.
 *
 * It is compiled twice. A short call lasts a few dozen nanoseconds, so each entry point has a copy
 * of its own for the commonest kind: one node, predefined types without gaps, the CPU's memory.
 * That copy gives up at anything else, and the general one starts again. Both do the same, so ranks
 * need not agree on which they take. */
#ifndef BM_COLL_CALL_H
#define BM_COLL_CALL_H

#include "coll/label.h"
#include "coll/life.h"
#include "coll/node/algorithms.h"
#include "coll/run.h"

#define BM_INLINE static inline __attribute__((always_inline))

/* The steps give an outcome, of which BM_SERVED means to go on, or this. */
#define BM_NOT_SHORT BM_OUTCOMES

BM_INLINE enum bm_outcome bm_describe_side(struct bm_call *call, const struct bm_args *args,
                                           bool is_out, MPI_Count count, enum bm_blocks blocks,
                                           bool is_short)
{
    const struct bm_side *side = is_out ? &args->receive : &args->send;
    struct bm_buffer *buffer = is_out ? &call->out : &call->in;
    struct bm_node *node = is_short ? &call->record->state->node : NULL;
    struct bm_part *list = !node                                  ? NULL
                           : is_out && blocks != BM_BLOCKS_PACKED ? node->outs
                                                                  : node->ins;
    const struct bm_type *known = bm_type_entry(side->type);
    *buffer = (struct bm_buffer){(char *) side->address, side->type, known->size, known->extent,
                                 .dense = known->size == known->extent};
    if (is_short && (!known->size || !buffer->dense || (uint64_t) count >> 32 || !side->address))
        return BM_NOT_SHORT;
    if (!is_short && !known->size && blocks != BM_BLOCKS_TYPED &&
        (side->type == MPI_DATATYPE_NULL || !side->type ||
         (call->code = bm_buffer_inspect(buffer, call->args->comm))))
        return BM_PASSED_ARGUMENT;
    if (blocks > BM_BLOCKS_EACH)
        return bm_describe_blocks(call, args, side, blocks, buffer, list);
    if (count < 0 || (side->address == MPI_IN_PLACE && (is_short || count > 0)))
        return BM_PASSED_ARGUMENT;
    size_t each = blocks == BM_BLOCKS_ONE ? 1 : (size_t) call->record->size;
    bool is_absurd = __builtin_mul_overflow((size_t) count, buffer->element, &buffer->block);
    is_absurd |= __builtin_mul_overflow(buffer->block, each, &buffer->bytes);
    if (list && bm_varies(call->collective) && bm_has_root(call->collective))
        list[call->root] = (struct bm_part){.data = buffer->address, .bytes = buffer->block};
    return !is_short && (is_absurd || (!side->address && buffer->dense && buffer->bytes > 0))
               ? BM_PASSED_ARGUMENT
               : BM_SERVED;
}

/* Whether the buffers overlap or do not fit each other, or those of a v-variant are in place. */
BM_INLINE bool bm_is_odd(const struct bm_call *call, const struct bm_args *args, bool sends,
                         bool receives)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    const struct bm_buffer *in = &call->in, *out = &call->out;
    if (!sends || !receives)
        return row->flow == BM_FLOW_TO_HIGHER
                   ? args->send.address == args->receive.address
                   : bm_varies(call->collective) &&
                         (call->is_in_place || (sends && row->flow == BM_FLOW_ROOT_TO_ALL));
    const struct bm_node *node = &call->record->state->node;
    int rank = call->record->rank;
    return in->block != out->block ||
           (in->address < out->address + out->bytes && out->address < in->address + in->bytes) ||
           (bm_varies(call->collective) &&
            (row->send > BM_BLOCKS_PACKED ? node->ins[rank].data : in->address) ==
                (row->receive ? node->outs[rank].data : out->address));
}

/* Find the buffers that this rank has. The arguments for the others can be garbage. */
BM_INLINE enum bm_outcome bm_describe(struct bm_call *call, const struct bm_args *args,
                                      bool is_short)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    if (row->flow == BM_FLOW_NOTHING)
        return BM_SERVED;
    if (bm_has_root(call->collective) && (unsigned) call->root >= (unsigned) call->record->size)
        return BM_PASSED_ARGUMENT;
    int rank = call->record->rank;
    bool is_root = rank == call->root, deals = row->flow == BM_FLOW_ROOT_TO_ALL;
    bool sends = is_root || !deals, receives = is_root || row->flow != BM_FLOW_ALL_TO_ROOT;
    if (deals && is_root)
        receives = row->send != BM_BLOCKS_ONE && args->receive.address != MPI_IN_PLACE;
    call->is_in_place = !deals && receives && args->send.address == MPI_IN_PLACE;
    if (row->flow == BM_FLOW_TO_HIGHER && rank == 0)
        receives = call->is_in_place;
    sends &= !call->is_in_place;

    enum bm_outcome outcome = BM_SERVED;
    if (sends)
        outcome = bm_describe_side(call, args, false, args->send.count, row->send, is_short);
    if (!outcome && receives) {
        bool has_own_count = row->send == BM_BLOCKS_PACKED && sends;
        outcome = bm_describe_side(
            call, args, true,
            has_own_count ? bm_count_at(args, &args->receive, rank) : args->receive.count,
            call->is_in_place && row->reduces ? row->send : row->receive, is_short);
    }

    bool by_result = !sends || (row->receive && !bm_is_pairwise(call->collective));
    const struct bm_buffer *measure = by_result ? &call->out : &call->in;
    size_t size = (size_t) call->record->size;
    call->bytes = !bm_has_size(call->collective) ? 0
                  : bm_varies(call->collective)  ? (measure->bytes + size - 1) / size
                                                 : measure->block;
    if (!bm_varies(call->collective) && !bm_is_pairwise(call->collective) &&
        call->collective != BM_BCAST)
        call->terms = call->bytes;
    return is_short && !outcome && bm_is_odd(call, args, sends, receives) ? BM_NOT_SHORT : outcome;
}

BM_INLINE enum bm_outcome bm_check(struct bm_call *call, const struct bm_args *args, bool is_short)
{
    if (bm_collectives[call->collective].reduces) {
        MPI_Op op = args->op;
        call->op = bm_op_of(op);
        if (call->op != BM_OPS && !(bm_type_entry(args->send.type)->ops >> call->op & 1))
            return BM_PASSED_OPERATION;
        if (call->op == BM_OPS &&
            (is_short || !op || op == MPI_OP_NULL || op == MPI_REPLACE || op == MPI_NO_OP))
            return BM_PASSED_ARGUMENT;
    }
    return !is_short && call->record->state && bm_host_refuses_alias(call) ? BM_PASSED_ARGUMENT
                                                                           : BM_SERVED;
}

BM_INLINE struct bm_task bm_short_task(const struct bm_call *call)
{
    const struct bm_collective_row *row = &bm_collectives[call->collective];
    char *in = call->in.address, *out = call->out.address;
    size_t own = (size_t) call->record->rank * call->bytes;
    if (call->is_in_place)
        in = row->receive && !row->send ? out + own : out;
    if (!out && row->send && row->flow == BM_FLOW_ROOT_TO_ALL)
        out = in + own;
    size_t longest = row->send ? call->in.longest : call->out.longest;
    return (struct bm_task){in,
                            out,
                            bm_varies(call->collective) ? longest : call->bytes,
                            call->bytes,
                            call->root,
                            row->flow,
                            .is_listed = bm_varies(call->collective)};
}

BM_INLINE enum bm_outcome bm_run_short(struct bm_call *call, MPI_Datatype type)
{
    enum bm_collective collective = call->collective;
    const struct bm_collective_row *row = &bm_collectives[collective];
    struct bm_state *state = call->record->state;
    struct bm_rings *rings = &state->node.rings;
    bool is_host = call->algorithm == BM_ALGORITHM_HOST;
    if (bm_volume(collective, call->bytes, call->record->size) >= state->short_below ||
        atomic_load_explicit(&rings->commons->broken_from, memory_order_relaxed) ||
        (collective == BM_BCAST && call->bytes > state->plan[BM_BCAST]->last) ||
        ((row->send || row->receive) && call->algorithm == BM_ALGORITHM_TREE))
        return BM_NOT_SHORT;
    if (is_host) {
        bm_label_enter(state, collective, BM_ALGORITHM_HOST, call->root, 0, call->bytes);
        bm_rings_leave(rings);
        return BM_PASSED_RULE;
    }

    const struct bm_type *known = bm_type_entry(type);
    struct bm_reducer reducer = {
        row->reduces ? state->node.kernels->reduce[known->element][call->op] : NULL, NULL,
        known->size, true};
    struct bm_task task = bm_short_task(call);
    if ((row->reduces && !reducer.kernel) ||
        (collective != BM_BARRIER && !bm_gpu_is_ruled_out(&state->host_pages, task.in, task.out)))
        return BM_NOT_SHORT;
    task.reducer = row->reduces ? &reducer : NULL;
    bm_label_enter(state, collective, call->algorithm, call->root, call->terms, call->bytes);
    bm_node_algorithms[collective][call->algorithm](&state->node, &task);
    if (rings->trouble)
        return BM_NOT_SHORT;
    bm_rings_leave(rings);
    return BM_SERVED;
}

BM_INLINE enum bm_outcome bm_call_path(struct bm_call *call, const struct bm_args *args,
                                       bool is_short)
{
    enum bm_collective collective = call->collective;
    struct bm_record *record = call->record;
    enum bm_outcome outcome = bm_describe(call, args, is_short);
    if (!outcome)
        outcome = bm_check(call, args, is_short);
    bool is_empty = call->bytes == 0 && bm_has_size(collective);
    if (is_short && (outcome || is_empty))
        return BM_NOT_SHORT;
    if (outcome && record->state) {
        record->state->refused[collective]++;
        record->state->short_below = 0;
    }
    if (!is_short && !outcome && !record->state && !is_empty)
        outcome = bm_coll_open_late(record, collective);
    if (!is_short && (outcome || !record->state))
        return outcome;
    /* Selection rests only on what all ranks share. */
    call->algorithm = bm_state_choose(record->state, collective, call->bytes);
    return is_short ? bm_run_short(call, args->send.type) : bm_run_any(call);
}

#define BM_COLL_PASS (-1)

/* bm_coll_call, for any arguments. */
int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args);

/* Gives an MPI error code, having called the error handler if need be, or BM_COLL_PASS: the caller
 * must then make the same call to the host MPI. */
BM_INLINE int bm_coll_call(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_record *record = bm_record_cached(args->comm);
    /* A reduction in place may have to work round a fault of the host. */
    bool may_pass = !(collective == BM_REDUCE && args->send.address == MPI_IN_PLACE && args->root);
    struct bm_call call = {.collective = collective, .record = record, .root = args->root};
    enum bm_outcome outcome = BM_NOT_SHORT;
    if (record && record->state && bm_collectives[collective].send != BM_BLOCKS_TYPED &&
        (may_pass || (record->state->plan[collective]->last == UINT64_MAX &&
                      record->state->plan[collective]->algorithm != BM_ALGORITHM_HOST)))
        outcome = bm_call_path(&call, args, true);
    else if (record && record->closed && may_pass)
        outcome = (enum bm_outcome) record->closed;
    if (outcome == BM_NOT_SHORT) {
        struct bm_args copy = *args; /* which lets the original stay in registers */
        return bm_coll_call_any(collective, &copy);
    }
    bm_count(collective, outcome);
    return outcome ? BM_COLL_PASS : MPI_SUCCESS;
}

#endif
