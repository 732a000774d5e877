/* Collectives on several nodes: shared memory inside each, and the host MPI between their leaders.
 * After an error of the host a leader carries on, so that its node is not left waiting. */
#include "coll/algorithms.h"
#include "coll/data/reduction.h"
#include "coll/state.h"

static bool leads(const struct bm_state *state)
{
    return state->node.ring.rank == 0;
}

static int first_error(int code, int later)
{
    return code ? code : later;
}

/* One stage inside the caller's node, which may have no other rank. */
static void inside(struct bm_state *state, enum bm_collective collective,
                   enum bm_algorithm algorithm, struct bm_task task)
{
    bm_algorithm_fn *const *choices = bm_algorithms[collective];
    bm_algorithm_fn *stage = choices[algorithm] ? choices[algorithm] : choices[BM_ALGORITHM_TREE];
    if (state->node.ring.size > 1 && stage)
        stage(&state->node, &task);
    else if (collective != BM_BCAST && task.in && task.out && task.out != task.in)
        bm_copy(&state->node, task.out, task.in, task.bytes);
}

static int barrier(struct bm_state *state)
{
    bool has_company = state->node.ring.size > 1;
    if (has_company)
        bm_tree_arrive(&state->node);
    int code = leads(state) ? PMPI_Barrier(state->leaders) : MPI_SUCCESS;
    if (has_company)
        bm_tree_release(&state->node);
    return code;
}

static int bcast(struct bm_state *state, enum bm_algorithm algorithm, struct bm_task part)
{
    struct bm_seat root = bm_layout_seat(state->map->layout, part.root);
    /* A leader that has the data sends it on first, as the other nodes have further to go. */
    bool is_late = root.node == state->node_index && root.local != 0;
    part.root = is_late ? root.local : 0;
    if (is_late)
        inside(state, BM_BCAST, algorithm, part);
    int code = MPI_SUCCESS;
    if (leads(state))
        code = PMPI_Bcast(part.out, (int) part.bytes, MPI_BYTE, root.node, state->leaders);
    if (!is_late)
        inside(state, BM_BCAST, algorithm, part);
    return code;
}

static int allreduce(struct bm_state *state, enum bm_algorithm algorithm, struct bm_task part)
{
    const struct bm_reduction *reduction = (const struct bm_reduction *) part.reducer;
    int code = MPI_SUCCESS;
    part.root = 0;
    inside(state, BM_REDUCE, algorithm, part);
    if (leads(state)) {
        char *data = bm_reduction_expand(reduction, 0, part.out, part.bytes);
        code = PMPI_Allreduce(MPI_IN_PLACE, data, (int) (part.bytes / reduction->layout.element),
                              reduction->layout.type, reduction->op, state->leaders);
        bm_reduction_compact(reduction, part.out, data, part.bytes);
    }
    inside(state, BM_BCAST, algorithm, part);
    return code;
}

static int reduce(struct bm_state *state, enum bm_algorithm algorithm, struct bm_task part)
{
    const struct bm_reduction *reduction = (const struct bm_reduction *) part.reducer;
    struct bm_seat root = bm_layout_seat(state->map->layout, part.root);
    bool is_home = root.node == state->node_index;
    inside(state, BM_REDUCE, algorithm,
           (struct bm_task){part.in, state->buffer, part.bytes, .reducer = part.reducer});
    int code = MPI_SUCCESS;
    char *result = NULL;
    if (leads(state)) {
        result = is_home && root.local == 0 ? part.out : state->buffer + BM_LEADER_BUFFER;
        char *data = reduction->layout.dense ? result : reduction->operand[1];
        code = PMPI_Reduce(bm_reduction_expand(reduction, 0, state->buffer, part.bytes), data,
                           (int) (part.bytes / reduction->layout.element), reduction->layout.type,
                           reduction->op, root.node, state->leaders);
        if (is_home)
            bm_reduction_compact(reduction, result, data, part.bytes);
    }
    if (is_home && root.local != 0)
        bm_flat_hand_over(&state->node,
                          &(struct bm_task){result, part.out, part.bytes, .root = root.local}, 0);
    return code;
}

/* Gather size bytes of every block, from at, in the buffer node by node, and sort them by rank. */
static int allgather_part(struct bm_state *state, const struct bm_task *task, size_t at,
                          size_t size)
{
    const bindmap_t *map = state->map;
    struct bm_task part = {task->in + at, NULL, size, .stride = size};
    if (!leads(state)) {
        inside(state, BM_GATHER, BM_ALGORITHM_FLAT, part);
        return MPI_SUCCESS;
    }
    int *counts = state->counts, *starts = counts + state->nodes;
    for (int node = 0, start = 0; node < state->nodes; start += counts[node++]) {
        counts[node] = bm_layout_node_size(map->layout, node) * (int) size;
        starts[node] = start;
    }
    part.out = state->buffer + starts[state->node_index];
    inside(state, BM_GATHER, BM_ALGORITHM_FLAT, part);
    int code = state->is_even ? PMPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, state->buffer, counts[0],
                                               MPI_BYTE, state->leaders)
                              : PMPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, state->buffer, counts,
                                                starts, MPI_BYTE, state->leaders);
    for (int rank = 0; rank < bm_map_size(map); rank++) {
        struct bm_seat seat = bm_layout_seat(map->layout, rank);
        bm_copy(&state->node, task->out + (size_t) rank * task->bytes + at,
                state->buffer + starts[seat.node] + (size_t) seat.local * size, size);
    }
    return code;
}

static int allgather(struct bm_state *state, const struct bm_task *task)
{
    size_t ranks = (size_t) bm_map_size(state->map), piece = 2 * BM_LEADER_BUFFER / ranks;
    int code = MPI_SUCCESS;
    for (size_t at = 0; at < task->bytes; at += piece)
        code = first_error(code, allgather_part(state, task, at, bm_min(piece, task->bytes - at)));
    inside(state, BM_BCAST, BM_ALGORITHM_TREE,
           (struct bm_task){.out = task->out, .bytes = task->bytes * ranks});
    return code;
}

int bm_across(struct bm_state *state, enum bm_collective collective, enum bm_algorithm algorithm,
              const struct bm_task *task)
{
    if (collective == BM_BARRIER)
        return barrier(state);
    if (collective == BM_ALLGATHER)
        return allgather(state, task);
    size_t piece = BM_LEADER_BUFFER - (task->reducer ? BM_LEADER_BUFFER % task->reducer->unit : 0);
    int code = MPI_SUCCESS;
    for (size_t at = 0; at < task->bytes; at += piece) {
        struct bm_task part = *task;
        part.bytes = bm_min(piece, task->bytes - at);
        part.in = task->in ? task->in + at : NULL;
        part.out = task->out ? task->out + at : NULL;
        code = first_error(code, collective == BM_BCAST    ? bcast(state, algorithm, part)
                                 : collective == BM_REDUCE ? reduce(state, algorithm, part)
                                                           : allreduce(state, algorithm, part));
    }
    return code;
}
