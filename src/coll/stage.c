/* Only its own rank knows that a buffer has gaps or is in GPU memory, yet all must take one path.
 * So the owner of a small one has the host copy it and joins in as usual. Before a large call the
 * ranks vote, and one such buffer sends them all to the host. */
#include "coll/stage.h"

#include <stdlib.h>

#include "coll/algorithms.h"
#include "coll/data/gpu.h"
#include "coll/data/reduction.h"

static int run(const struct bm_call *call, enum bm_collective collective,
               enum bm_algorithm algorithm, const struct bm_task *task)
{
    struct bm_state *state = call->record->state;
    if (state->nodes == 1) {
        bm_algorithms[collective][algorithm](&state->node, task);
        return MPI_SUCCESS;
    }
    int code = bm_across(state, collective, algorithm, task);
    return code ? bm_raise(call->comm, code) : code;
}

/* Whether all ranks have the same ballot, and not 0. */
static bool is_unanimous(const struct bm_call *call, int64_t ballot, int *code)
{
    const struct bm_state *state = call->record->state;
    int64_t bounds[2] = {ballot, -ballot};
    struct bm_reduction most = {
        .reducer = {state->node.kernels->reduce[BM_I64][BM_OP_MAX], NULL, sizeof bounds, true},
        .op = MPI_MAX,
        .layout = {.type = MPI_INT64_T, .element = sizeof(int64_t), .dense = true}};
    enum bm_algorithm algorithm = bm_state_choose(state, BM_ALLREDUCE, sizeof bounds);
    *code = run(call, BM_ALLREDUCE, algorithm == BM_ALGORITHM_HOST ? BM_ALGORITHM_TREE : algorithm,
                &(struct bm_task){(char *) bounds, (char *) bounds, sizeof bounds,
                                  .reducer = &most.reducer});
    return bounds[0] == -bounds[1] && bounds[0] != 0;
}

static bool is_plain(const struct bm_buffer *buffer, bool on_cpu)
{
    return buffer->bytes == 0 || (buffer->dense && (on_cpu || !bm_gpu_holds(buffer->address)));
}

static struct bm_reduction reduction_of(struct bm_call *call)
{
    struct bm_reduction reduction = {.op = call->op,
                                     .comm = call->comm,
                                     .layout = call->in.bytes ? call->in : call->out,
                                     .code = &call->code};
    int commutes = 1;
    size_t unit = reduction.layout.element;
    if (call->known_op == BM_OPS) {
        PMPI_Op_commutative(call->op, &commutes);
        /* Ranks can give their own operation different types, so short data is never cut, and
         * long data only after a vote on the unit. */
        if (call->bytes <= BM_PIECE)
            unit = call->bytes;
    } else {
        const struct bm_kernels *kernels = call->record->state->node.kernels;
        reduction.reducer.kernel =
            kernels->reduce[bm_type_entry(reduction.layout.type)->element][call->known_op];
    }
    reduction.reducer.unit = unit;
    reduction.reducer.commutes = commutes;
    return reduction;
}

static enum bm_outcome decide(struct bm_call *call, const struct bm_reducer *reducer, bool plain)
{
    const struct bm_state *state = call->record->state;
    if (reducer && !reducer->commutes && state->nodes > 1 && !state->in_blocks)
        return BM_PASSED_OPERATION;
    bool is_cut = reducer && call->known_op == BM_OPS && call->bytes > BM_PIECE;
    bool is_large =
        bm_volume(call->collective, call->bytes, call->record->size) >= state->vote_from;
    if (!is_cut && !is_large)
        return BM_SERVED;
    size_t unit = reducer ? reducer->unit : 1;
    bool is_fit = unit <= BM_PIECE && (plain || !is_large);
    if (is_unanimous(call, is_fit ? (int64_t) unit : 0, &call->code))
        return BM_SERVED;
    return is_large ? BM_PASSED_BUFFER : BM_PASSED_OPERATION;
}

/* Run the call on copies of the buffers that are not plain. */
static int stage_and_run(const struct bm_call *call, const struct bm_reducer *reducer,
                         bool in_is_plain, bool out_is_plain)
{
    char *in = in_is_plain ? call->in.address : malloc(call->in.bytes);
    char *out = out_is_plain ? call->out.address : malloc(call->out.bytes);
    int code = MPI_SUCCESS;
    if ((!in_is_plain && !in) || (!out_is_plain && !out))
        code = bm_raise(call->comm, MPI_ERR_NO_MEM);
    if (!code && !in_is_plain)
        code = bm_buffer_pack(&call->in, in, call->comm);
    if (!code && !out_is_plain && call->loads_out)
        code = bm_buffer_pack(&call->out, out, call->comm);
    if (!code) {
        struct bm_task task = bm_call_task(call, in, out);
        task.reducer = reducer;
        code = run(call, call->collective, call->algorithm, &task);
    }
    if (!code && !out_is_plain)
        code = bm_buffer_unpack(&call->out, out, call->comm);
    if (!in_is_plain)
        free(in);
    if (!out_is_plain)
        free(out);
    return code;
}

bool bm_call_depends_on_order(const struct bm_call *call)
{
    if (!bm_collectives[call->collective].reduces || call->record->size == 2)
        return false;
    return call->known_op == BM_OPS ||
           (bm_type_entry(call->in.bytes ? call->in.type : call->out.type)->rounds &&
            (call->known_op == BM_OP_SUM || call->known_op == BM_OP_PROD));
}

enum bm_outcome bm_call_stage(struct bm_call *call)
{
    struct bm_reduction reduction = {0};
    const struct bm_reducer *reducer = NULL;
    if (bm_collectives[call->collective].reduces) {
        reduction = reduction_of(call);
        reducer = &reduction.reducer;
    }
    bool on_cpu =
        bm_gpu_is_ruled_out(&call->record->state->host_pages, call->in.address, call->out.address);
    bool in_is_plain = is_plain(&call->in, on_cpu), out_is_plain = is_plain(&call->out, on_cpu);
    enum bm_outcome outcome = decide(call, reducer, in_is_plain && out_is_plain);
    if (call->code || outcome)
        return outcome;

    bool expands = call->record->state->nodes > 1 && !reduction.layout.dense;
    if (reducer && (!reducer->kernel || expands) && !bm_reduction_prepare(&reduction))
        call->code = bm_raise(call->comm, MPI_ERR_NO_MEM);
    int code = call->code ? call->code : stage_and_run(call, reducer, in_is_plain, out_is_plain);
    free(reduction.memory);
    if (code)
        call->code = code;
    return BM_SERVED;
}
