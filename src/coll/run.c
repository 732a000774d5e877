#include "coll/run.h"

#include <stdlib.h>

#include "coll/data/reduction.h"
#include "coll/label.h"
#include "coll/messages.h"
#include "coll/network/algorithms.h"
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"
#include "coll/stage.h"

#define DOUBLING(NAME) [BM_ALGORITHM_DOUBLING] = bm_doubling_##NAME,
#define BUNDLES(NAME) [BM_ALGORITHM_BUNDLES] = bm_bundles_##NAME,
#define DIRECT [BM_ALGORITHM_FLAT] = bm_direct,
#define PIPELINES [BM_ALGORITHM_BINARY] = bm_pipeline, [BM_ALGORITHM_RING] = bm_pipeline,
static bm_network_fn *const network_algorithms[BM_COLLECTIVES][BM_ALGORITHMS] = {
#define COLLECTIVE(ID, NAME, HOST, FORM, FLOW, SEND, RECEIVE, REDUCES, INSIDE, BETWEEN) {BETWEEN},
#include "coll/collectives.def"
};

static enum bm_algorithm built_in(const struct bm_state *state, enum bm_collective collective,
                                  size_t bytes)
{
    return bm_select(NULL, collective, bytes, &state->members->traits, NULL)->algorithm;
}

/* Where a rule asks an algorithm that holds all blocks at once for too many, take one that does
 * not.
 */
static enum bm_algorithm within_memory(const struct bm_state *state, enum bm_collective collective,
                                       enum bm_algorithm algorithm, size_t bytes)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    if (bm_is_pairwise(collective) || !(row->send || row->receive) ||
        bm_volume(collective, bytes, state->node.ways->layout->size) <= BM_MOST_BUNDLED)
        return algorithm;
    if (algorithm == BM_ALGORITHM_TREE)
        return row->reduces ? BM_ALGORITHM_SLICES : BM_ALGORITHM_FLAT;
    return algorithm == BM_ALGORITHM_DOUBLING ? BM_ALGORITHM_BINARY : algorithm;
}

static void execute(struct bm_state *state, enum bm_collective collective,
                    enum bm_algorithm algorithm, const struct bm_task *task, size_t bytes)
{
    if (bm_rings_have_failed(&state->node.rings))
        return;
    if (state->members->traits.nodes == 1) {
        bm_node_algorithms[collective][algorithm](&state->node, task);
        return;
    }
    struct bm_job job = {state, collective, algorithm, algorithm, task};
    /* A rule that names a stage inside the nodes leaves the rest to the table, or to a
     * pipeline where that picks the host. */
    if (!network_algorithms[collective][algorithm])
        job.between = within_memory(state, collective, built_in(state, collective, bytes), bytes);
    bm_network_fn *run = network_algorithms[collective][job.between];
    (run ? run : bm_pipeline)(&job);
}

/* ---- Beginning and ending ---- */

/* If this rank was refused a call that the others made, it is now a call behind them. That shows if
 * it goes on with another collective; with the same one, its label must differ. */
static void enter(const struct bm_call *call, unsigned algorithm, uint64_t terms)
{
    struct bm_state *state = call->record->state;
    terms += (uint64_t) state->refused[call->collective] << 48;
    if (!state->short_below) {
        memset(state->refused, 0, sizeof state->refused);
        bm_state_allow_short(state);
    }
    bm_label_enter(state, call->collective, algorithm, call->root, terms, call->bytes);
    bm_rings_check(&state->node.rings);
}

static enum bm_outcome conclude(struct bm_stage *stage, enum bm_outcome outcome)
{
    struct bm_call *call = stage->call;
    struct bm_state *state = call->record->state;
    struct bm_rings *rings = &state->node.rings;
    if (!bm_rings_have_failed(rings))
        bm_rings_leave(rings);
    if (rings->trouble & BM_HAS_MESSAGES && !bm_rings_have_failed(rings))
        bm_move_by_message(call);
    bm_stage_out(stage);
    /* The host's barrier would have taken in the messages sent before it. The short path is only
     * the preload's, whose probes see to that. */
    if (call->collective == BM_BARRIER && !outcome)
        bm_link_progress(&state->link);
    bool is_truncated = rings->trouble & BM_TRUNCATED;
    rings->trouble &= BM_FAILED;
    if (rings->trouble)
        call->code = bm_raise_fault(state, call->args->comm);
    else if (is_truncated)
        PMPI_Comm_call_errhandler(call->args->comm, call->code = MPI_ERR_TRUNCATE);
    return rings->trouble ? BM_SERVED : outcome;
}

/* Even a call that does nothing here is counted, so that a rank that makes another finds out. */
static enum bm_outcome skip(struct bm_stage *stage, unsigned algorithm, enum bm_outcome outcome)
{
    enter(stage->call, algorithm, 0);
    return conclude(stage, outcome);
}

/* ---- Who serves a call ---- */

/* Whether all ranks have the same ballot, and not 0. */
static bool is_unanimous(const struct bm_call *call, int64_t ballot)
{
    struct bm_state *state = call->record->state;
    int64_t bounds[2] = {ballot, -ballot};
    struct bm_reducer most = {state->node.kernels->reduce[BM_I64][BM_OP_MAX], NULL, sizeof bounds,
                              true};
    enter(call, BM_LABEL_VOTE, call->terms);
    state->node.rings.may_spill = false;
    execute(state, BM_ALLREDUCE, built_in(state, BM_ALLREDUCE, sizeof bounds),
            &(struct bm_task){(char *) bounds, (char *) bounds, sizeof bounds, sizeof bounds,
                              .reducer = &most},
            sizeof bounds);
    if (!bm_rings_have_failed(&state->node.rings))
        bm_rings_leave(&state->node.rings);
    return bounds[0] == -bounds[1] && bounds[0] != 0;
}

static bool is_large(const struct bm_call *call)
{
    return !bm_is_pairwise(call->collective) &&
           bm_volume(call->collective, call->bytes, call->record->size) >=
               call->record->state->vote_from;
}

/* Ranks can give their own operation different types, so short data is never cut, and long data
 * only after a vote on the unit. */
static bool is_cut(const struct bm_call *call)
{
    return call->op == BM_OPS && (call->bytes > BM_PIECE || bm_varies(call->collective));
}

static struct bm_reduction reduction_of(const struct bm_call *call)
{
    struct bm_state *state = call->record->state;
    struct bm_reduction reduction = {.op = call->args->op,
                                     .link = &state->link,
                                     .layout = call->in.bytes ? call->in : call->out};
    struct bm_buffer *layout = &reduction.layout;
    int commutes = 1;
    if (call->op == BM_OPS)
        PMPI_Op_commutative(reduction.op, &commutes);
    else
        reduction.reducer.kernel =
            state->node.kernels->reduce[bm_type_entry(layout->type)->element][call->op];
    reduction.reducer.unit = call->op == BM_OPS && !is_cut(call) ? call->bytes : layout->element;
    reduction.reducer.commutes = commutes;
    if (!reduction.reducer.kernel && layout->element <= BM_PIECE)
        layout->block = bm_piece(layout->bytes, layout->element);
    return reduction;
}

/* Before a large call the ranks vote, and one buffer that is not plain sends them all to the host.
 */
static enum bm_outcome decide(const struct bm_stage *stage, const struct bm_reducer *reducer)
{
    const struct bm_call *call = stage->call;
    const struct bm_members *members = call->record->state->members;
    bool keeps_order =
        members->in_blocks || bm_collectives[call->collective].flow >= BM_FLOW_UPWARD;
    if (reducer && !reducer->commutes && !keeps_order)
        return BM_PASSED_OPERATION;
    if (!is_large(call) && !(reducer && is_cut(call)))
        return BM_SERVED;
    size_t unit = reducer ? reducer->unit : 1;
    bool is_fit =
        unit <= BM_PIECE && ((stage->in_is_plain && stage->out_is_plain) || !is_large(call));
    if (is_unanimous(call, is_fit ? (int64_t) unit : 0))
        return BM_SERVED;
    return is_large(call) ? BM_PASSED_BUFFER : BM_PASSED_OPERATION;
}

static enum bm_outcome serve(struct bm_stage *stage)
{
    struct bm_call *call = stage->call;
    struct bm_state *state = call->record->state;
    if (call->algorithm == BM_ALGORITHM_HOST)
        return skip(stage, BM_ALGORITHM_HOST, BM_PASSED_RULE);
    struct bm_reduction reduction;
    const struct bm_reducer *reducer = NULL;
    reduction.memory = NULL;
    if (bm_collectives[call->collective].reduces) {
        reduction = reduction_of(call);
        reducer = &reduction.reducer;
    }
    enum bm_outcome outcome = decide(stage, reducer);
    if (outcome)
        return skip(stage, BM_ALGORITHM_HOST, outcome);

    enum bm_algorithm algorithm =
        within_memory(state, call->collective, call->algorithm, call->bytes);
    enter(call, algorithm, call->terms);
    if (reducer && !reducer->kernel && !bm_reduction_prepare(&reduction))
        bm_rings_fail(&state->node.rings, BM_NO_MEMORY);
    bm_stage_in(stage);
    stage->task.reducer = reducer;
    execute(state, call->collective, algorithm, &stage->task, call->bytes);
    free(reduction.memory);
    return conclude(stage, BM_SERVED);
}

/* ---- Broadcasts ----
 *
 * The root's size holds for all, so the others cannot select by their own. They listen with the
 * algorithm for the shortest data. If that will not do, the root only announces its size there. */

static void make_contact(struct bm_stage *stage, enum bm_algorithm contact)
{
    struct bm_call *call = stage->call;
    struct bm_state *state = call->record->state;
    size_t most = state->members->traits.nodes > 1 ? BM_LINK_PIECE : SIZE_MAX;
    bool is_root = call->record->rank == call->root;
    enter(call, contact, 0);
    if (is_root && (call->algorithm != contact || is_large(call) || call->bytes > most))
        stage->task = (struct bm_task){
            .bytes = call->bytes | BM_ANNOUNCED, .room = SIZE_MAX, .root = call->root};
    else
        bm_stage_in(stage);
    if (!is_root)
        stage->task.bytes = bm_min(call->bytes, most);
    execute(state, BM_BCAST, contact, &stage->task, 0);
}

static enum bm_outcome broadcast(struct bm_stage *stage)
{
    struct bm_call *call = stage->call;
    struct bm_state *state = call->record->state;
    struct bm_rings *rings = &state->node.rings;
    enum bm_algorithm contact = bm_state_choose(state, BM_BCAST, 1);
    contact = contact == BM_ALGORITHM_HOST ? call->algorithm : contact;
    if (contact == BM_ALGORITHM_HOST)
        return serve(stage);
    if (!rings->trouble)
        make_contact(stage, contact);
    if (bm_rings_have_failed(rings) || !(state->node.sent & BM_ANNOUNCED))
        return conclude(stage, BM_SERVED);
    call->bytes = state->node.sent & ~BM_ANNOUNCED;
    call->algorithm = bm_state_choose(state, BM_BCAST, call->bytes);
    state->node.sent = 0;
    rings->trouble = 0;
    bm_stage_out(stage);
    stage->task.flow = BM_FLOW_NOTHING;
    bm_rings_leave(rings);
    return serve(stage);
}

enum bm_outcome bm_run_any(struct bm_call *call)
{
    struct bm_stage stage = bm_stage_of(call);
    const struct bm_rings *rings = &call->record->state->node.rings;
    if (bm_rings_have_failed(rings) || (rings->trouble && call->collective != BM_BCAST))
        return conclude(&stage, BM_SERVED);
    if (call->bytes == 0 && bm_has_size(call->collective))
        return skip(&stage, BM_LABEL_EMPTY, BM_SERVED);
    return call->collective == BM_BCAST ? broadcast(&stage) : serve(&stage);
}
