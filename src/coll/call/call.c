/* The general path of a collective call. The function serve checks the arguments, selects an
 * algorithm, stages the buffers, runs the algorithm and ends the call.
 *
 * Every decision on the way depends only on what all ranks have in common, so that either all of
 * them serve the call or all of them pass it to the MPI. */
#include "coll/call/call.h"

#include <stdlib.h>

#include "coll/call/reduction.h"
#include "coll/call/steps.h"
#include "coll/network/run.h"
#include "coll/setup/lifecycle.h"

/* ---- Beginning and ending ---- */

/* Log the call's fingerprint in this rank's queue, and check whether another rank has failed. */
static void enter(const struct bm_call *call, unsigned algorithm, uint64_t size_hash)
{
    struct bm_queues *queues = &call->state->node.queues;
    bm_enter_call(queues, call->collective, algorithm, call->args->root, size_hash, call->bytes);
    bm_queues_check(queues);
}

/* Finish a call: move the blocks that go as messages, unpack the result, and raise any error.
 * Returns outcome, or BM_SERVED if the call has failed, since the MPI must then not run it too. */
static enum bm_outcome end(struct bm_call *call, enum bm_outcome outcome)
{
    struct bm_transport *transport = &call->state->transport;
    struct bm_queues *queues = transport->queues;
    if (!bm_queues_have_failed(queues))
        bm_queues_leave(queues);
    if (queues->call_flags & BM_HAS_MESSAGES && !bm_queues_have_failed(queues))
        bm_move_by_message(call);
    bm_transport_flush(transport, 0);
    bm_stage_out(call);
    /* The MPI's own barrier would have received the messages that were sent before it, so drive the
     * MPI's progress. The fast path need not: programs reach it only through the preload, whose
     * wrappers of the probes drive progress themselves. */
    if (call->collective == BM_BARRIER && !outcome)
        bm_transport_progress(transport);
    if (queues->call_flags)
        call->code = bm_raise_error(transport, call->args->comm);
    return bm_queues_have_failed(queues) ? BM_SERVED : outcome;
}

int bm_coll_end_fast_call(enum bm_collective collective, struct bm_comm_record *record,
                          struct bm_args args)
{
    struct bm_call call = {.collective = collective, &args, record};
    /* Call this while call.state is NULL, so that it does not overwrite the node's lists of blocks,
     * in which the algorithm has marked those that go as messages. */
    bm_describe(&call);
    call.state = record->state;
    end(&call, BM_SERVED);
    return call.code;
}

/* ---- Who serves a call ---- */

/* Whether the call is so large that the ranks first tell each other if their buffers are plain. */
static bool is_large_call(const struct bm_call *call)
{
    return !bm_is_pairwise(call->collective) &&
           bm_volume(call->collective, call->bytes, call->record->size) >=
               call->state->large_call_from;
}

/* Whether all ranks pass the same value, and that is not 0. Collective. */
static bool all_ranks_agree_on(const struct bm_call *call, size_t value)
{
    int64_t bounds[2] = {(int64_t) value, -(int64_t) value};
    enter(call, BM_FINGERPRINT_AGREEMENT, call->size_hash);
    bm_allreduce_max(&call->state->transport, bounds, 2);
    return bounds[0] == -bounds[1] && bounds[0] != 0;
}

/* Whether the data of a user-defined reduction is split into chunks of whole elements. Ranks can
 * pass different datatypes to such an operation, so they must first agree on the size of an
 * element. To save that allreduce, short data is not split, except in MPI_Reduce_scatter. */
static bool is_chunked_by_type(const struct bm_call *call)
{
    return bm_collectives[call->collective].reduces && call->op == BM_OPS &&
           (call->bytes > BM_CHUNK || bm_blocks_vary(call->collective));
}

/* For a call for which the rules chose one of bindmap's algorithms: return BM_SERVED, or the reason
 * to pass it to the MPI after all. This can take an allreduce. If any rank has a large buffer that
 * is not plain, all ranks go to the MPI, which handles such buffers better. */
static enum bm_outcome check_with_other_ranks(const struct bm_call *call,
                                              const struct bm_reducer *reducer)
{
    bool keeps_order = call->state->transport.members->in_blocks ||
                       bm_collectives[call->collective].flow >= BM_FLOW_UPWARD;
    if (reducer && !reducer->commutes && !keeps_order)
        return BM_PASSED_OPERATION;
    if (!is_large_call(call) && !is_chunked_by_type(call))
        return BM_SERVED;
    size_t unit = reducer ? reducer->unit : 1;
    bool can_serve =
        unit <= BM_CHUNK && ((call->in.is_plain && call->out.is_plain) || !is_large_call(call));
    if (all_ranks_agree_on(call, can_serve ? unit : 0))
        return BM_SERVED;
    return is_large_call(call) ? BM_PASSED_BUFFER : BM_PASSED_OPERATION;
}

/* Whether combining the operands in another order can change the bits of the result. */
static bool depends_on_order(const struct bm_call *call)
{
    return bm_collectives[call->collective].reduces && call->bytes > 0 &&
           (call->op == BM_OPS || !bm_type_entry(call->in.type)->is_exact);
}

/* ---- Broadcasts ----
 *
 * The root's size counts, and the other ranks may have passed another, so they cannot select an
 * algorithm by their own size. All ranks therefore start with the algorithm for the shortest data.
 * If the root's data needs another algorithm, or is too long, the root uses that first algorithm
 * only to announce its size. */

/* Returns true if the broadcast is over. Otherwise the caller must select an algorithm and run it;
 * if the root has announced its size, call->bytes is now that size. */
static bool broadcast_or_announce(struct bm_call *call)
{
    struct bm_coll_state *state = call->state;
    struct bm_node *node = &state->node;
    enum bm_algorithm algorithm_for_size = bm_state_choose(state, BM_BCAST, call->bytes)->algorithm;
    enum bm_algorithm first_algorithm = bm_state_choose(state, BM_BCAST, 1)->algorithm;
    first_algorithm = first_algorithm == BM_ALGORITHM_MPI ? algorithm_for_size : first_algorithm;
    if (first_algorithm == BM_ALGORITHM_MPI)
        return false;
    size_t max_bytes = state->transport.members->traits.nodes > 1 ? BM_TRANSPORT_CHUNK : SIZE_MAX;
    bool is_root = call->record->rank == call->args->root;
    enter(call, first_algorithm, 0);
    if (is_root &&
        (algorithm_for_size != first_algorithm || is_large_call(call) || call->bytes > max_bytes))
        call->task = (struct bm_task){.bytes = call->bytes | BM_ANNOUNCED,
                                      .room = SIZE_MAX,
                                      .root = call->args->root,
                                      .collective = BM_BCAST};
    else
        bm_stage_in(call);
    if (!is_root)
        call->task.bytes = bm_min(call->bytes, max_bytes);
    bm_run(&state->transport, &call->task, first_algorithm, 0);
    if (bm_queues_have_failed(&node->queues) || !(node->sent & BM_ANNOUNCED))
        return true;
    call->bytes = node->sent & ~BM_ANNOUNCED;
    node->sent = node->queues.call_flags = 0;
    bm_stage_out(call);
    bm_queues_leave(&node->queues);
    return false;
}

/* ---- The path ---- */

/* Choose an algorithm and run it. reducer is NULL if the collective does not reduce. A call that
 * goes to the MPI is logged too, so that a rank which makes a different call finds the mismatch. */
static enum bm_outcome choose_and_run(struct bm_call *call, const struct bm_reducer *reducer)
{
    struct bm_coll_state *state = call->state;
    const struct bm_size_range *range = bm_state_choose(state, call->collective, call->bytes);
    enum bm_outcome outcome =
        range->outcome ? range->outcome : check_with_other_ranks(call, reducer);
    enum bm_algorithm algorithm = outcome ? BM_ALGORITHM_MPI : range->algorithm;
    enter(call, algorithm, outcome ? 0 : call->size_hash);
    if (outcome)
        return outcome;
    bm_stage_in(call);
    call->task.reducer = reducer;
    bm_run(&state->transport, &call->task, algorithm, call->bytes);
    return BM_SERVED;
}

/* Run a reduction in the fixed order of BINDMAP_REPRODUCIBLE. Neither a rule nor a buffer that is
 * not plain sends such a call to the MPI. */
static enum bm_outcome run_in_fixed_order(struct bm_call *call, const struct bm_reducer *reducer)
{
    struct bm_transport *transport = &call->state->transport;
    bool is_flat = transport->members->traits.nodes == 1 && call->op != BM_OPS &&
                   call->record->size <= BM_MAX_FLAT_IN_FIXED_ORDER;
    bool may_cut = call->op != BM_OPS ||
                   (call->in.bytes > BM_CHUNK && all_ranks_agree_on(call, call->in.element));
    enter(call, is_flat ? BM_ALGORITHM_FLAT : BM_FINGERPRINT_FIXED_ORDER, call->size_hash);
    bm_stage_in(call);
    call->task.reducer = reducer;
    if (is_flat)
        bm_run(transport, &call->task, BM_ALGORITHM_FLAT, call->bytes);
    else
        bm_reduce_in_fixed_order(transport, &call->task, call->in.bytes, may_cut);
    return BM_SERVED;
}

static enum bm_outcome reduce(struct bm_call *call)
{
    bool is_fixed = call->state->is_reproducible && depends_on_order(call);
    size_t unit = call->op == BM_OPS && !is_chunked_by_type(call) && !is_fixed ? call->bytes
                                                                               : call->in.element;
    struct bm_reduction reduction;
    bm_reduction_init(&reduction, call->args->op, &call->in, unit, &call->state->transport);
    enum bm_outcome outcome =
        (is_fixed ? run_in_fixed_order : choose_and_run)(call, &reduction.reducer);
    free(reduction.memory);
    return outcome;
}

static void find_plain_buffers(struct bm_call *call)
{
    struct bm_buffer *in = &call->in, *out = &call->out;
    bool on_cpu = bm_gpu_is_ruled_out(&call->state->cpu_pages, in->address, out->address);
    in->is_plain =
        in->bytes == 0 || (in->dense && (on_cpu || !bm_gpu_may_hold(bm_buffer_data(in))));
    out->is_plain =
        out->bytes == 0 || (out->dense && (on_cpu || !bm_gpu_may_hold(bm_buffer_data(out))));
}

/* Run the call and return BM_SERVED, or return the reason to pass it to the MPI. */
static enum bm_outcome serve(struct bm_call *call)
{
    /* A call that bm_describe refuses leaves no trace in the queues, so a rank can correct its
     * arguments and call again. */
    enum bm_outcome outcome = bm_describe(call);
    bool is_empty = call->bytes == 0 && bm_has_size(call->collective);
    if (outcome == BM_PASSED_OPERATION && !bm_type_entry(call->in.type)->size)
        bm_coll_warn_not_reproducible(call->record, outcome);
    if (!outcome && !call->state && !is_empty) {
        outcome = bm_coll_set_up_late(call->record, call->collective, depends_on_order(call));
        call->state = call->record->state;
        outcome = outcome ? outcome : bm_describe(call);
    }
    if (outcome || !call->state)
        return outcome;
    /* Without queues in shared memory, a call is worth serving only if the MPI's order of reduction
     * could give other bits than ours. */
    if (call->state->lacks_queues && !depends_on_order(call))
        return call->state->lacks_queues;

    find_plain_buffers(call);
    if (is_empty)
        enter(call, BM_FINGERPRINT_EMPTY, 0);
    else if (bm_collectives[call->collective].reduces)
        outcome = reduce(call);
    else if (call->collective != BM_BCAST || !broadcast_or_announce(call))
        outcome = choose_and_run(call, NULL);
    return end(call, outcome);
}

int bm_coll_call_any(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_call call; /* not cleared, which takes time; bm_describe fills in most of it */
    call.collective = collective;
    call.args = args;
    call.record = bm_coll_record(args->comm);
    call.state = call.record->state;
    call.code = MPI_SUCCESS;
    call.in_copy = call.out_copy = NULL;
    enum bm_outcome outcome =
        call.record->closed ? (enum bm_outcome) call.record->closed : serve(&call);
    bm_count(collective, outcome);
    return call.code || !outcome ? call.code : BM_COLL_PASS;
}
