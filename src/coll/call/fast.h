/* The fast path of a collective call, which is inlined into each wrapper and so compiled for that
 * one collective. A short call lasts a few dozen nanoseconds, of which the general path would be
 * half.
 *
 * It takes calls on one node with predefined types that have no gaps, in the CPU's memory: short
 * blocks of one size, and the blocks of Gatherv, Scatterv and Alltoallv. It either serves the whole
 * call or changes nothing. It writes the same posts as the general path, so the ranks need not
 * agree on which path they take. */
#ifndef BM_COLL_CALL_FAST_H
#define BM_COLL_CALL_FAST_H

#include "coll/call/call.h"
#include "coll/data/types.h"
#include "coll/network/run.h"
#include "coll/node/algorithms.h"
#include "coll/setup/state.h"

#define BM_INLINE static inline __attribute__((always_inline))

/* Returns the size of one block, or 0 if the buffer does not qualify for the fast path. */
BM_INLINE size_t bm_fast_bytes(const struct bm_buffer_args *side)
{
    const struct bm_type *type = bm_type_entry(side->type);
    bool fits = type->size == type->extent && !((uint64_t) side->count >> 32) && side->address &&
                side->address != MPI_IN_PLACE;
    return fits ? (size_t) side->count * type->size : 0;
}

/* Fill in the task's buffers and size. Returns false if the call does not qualify for the fast
 * path, as when it is too long or its buffers overlap. */
BM_INLINE bool bm_fast_describe(const struct bm_comm_record *record, const struct bm_args *args,
                                struct bm_task *task)
{
    const struct bm_collective_row *row = &bm_collectives[task->collective];
    size_t size = (size_t) record->size;
    bool is_root = record->rank == args->root;
    bool sends = row->flow != BM_FLOW_ROOT_TO_ALL || is_root;
    bool receives =
        task->collective == BM_BCAST ? !is_root : row->flow != BM_FLOW_ALL_TO_ROOT || is_root;
    size_t bytes = task->bytes = task->room =
        bm_fast_bytes(receives ? &args->receive : &args->send);
    const char *in = task->in = sends ? args->send.address : NULL;
    char *out = task->out = receives ? (char *) args->receive.address : NULL;
    if (bytes == 0 || bytes >= record->state->fast_below[task->collective])
        return false;
    if (!sends || !receives)
        return true;
    if (in == MPI_IN_PLACE && !row->send && !bm_is_pairwise(task->collective)) {
        task->in = row->receive ? out + (size_t) record->rank * bytes : out;
        return true;
    }
    return bm_fast_bytes(&args->send) == bytes && (in >= out + (row->receive ? size : 1) * bytes ||
                                                   out >= in + (row->send ? size : 1) * bytes);
}

/* Fill in list with the address and the size of each peer's block in one buffer. Returns false if
 * the buffer does not qualify for the fast path. */
BM_INLINE bool bm_fast_list(const struct bm_buffer_args *side, enum bm_blocks blocks,
                            struct bm_rank_range peers, struct bm_rank_block *list)
{
    const struct bm_type *type = bm_type_entry(side->type);
    const int *counts = side->counts, *offsets = side->offsets;
    if (!type->size || type->size != type->extent || !side->address ||
        side->address == MPI_IN_PLACE || (blocks && !(counts && offsets)))
        return false;
    for (int rank = peers.first; rank < peers.end; rank++) {
        MPI_Count count = blocks ? counts[rank] : side->count, offset = blocks ? offsets[rank] : 0;
        if (count < 0)
            return false;
        list[rank] = (struct bm_rank_block){.data = (char *) side->address + offset * type->size,
                                            .bytes = (size_t) count * type->size};
    }
    return true;
}

/* As bm_fast_describe, for the collectives whose blocks differ in size. */
BM_INLINE bool bm_fast_describe_listed(const struct bm_comm_record *record,
                                       const struct bm_args *args, struct bm_task *task)
{
    const struct bm_collective_row *row = &bm_collectives[task->collective];
    struct bm_node *node = &record->state->node;
    int rank = record->rank, size = record->size;
    if (!bm_is_pairwise(task->collective) || row->send == BM_BLOCKS_TYPED || args->is_large)
        return false;
    struct bm_rank_range targets = bm_targets(row->flow, args->root, rank, size);
    struct bm_rank_range sources = bm_sources(row->flow, args->root, rank, size);
    task->is_listed = true;
    task->in = targets.end ? args->send.address : NULL;
    task->out = sources.end ? (char *) args->receive.address : NULL;
    return (!targets.end || bm_fast_list(&args->send, row->send, targets, node->ins)) &&
           (!sources.end || bm_fast_list(&args->receive, row->receive, sources, node->outs)) &&
           (!targets.end || !sources.end || node->ins[rank].data != node->outs[rank].data);
}

/* Returns false if the call is left to the general path. Otherwise the call has been served; *code
 * is set if it ended in an error. */
BM_INLINE bool bm_fast_call(enum bm_collective collective, struct bm_comm_record *record,
                            const struct bm_args *args, int *code)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    struct bm_coll_state *state = record->state;
    struct bm_node *node = &state->node;
    enum bm_algorithm algorithm = state->plan[collective]->algorithm;
    struct bm_task task = {.root = args->root, .flow = row->flow, .collective = collective};
    if (!state->fast_below[collective] ||
        (bm_has_root(collective) && (unsigned) args->root >= (unsigned) record->size))
        return false;
    if (collective != BM_BARRIER &&
        (!(bm_blocks_vary(collective) ? bm_fast_describe_listed(record, args, &task)
                                      : bm_fast_describe(record, args, &task)) ||
         !bm_gpu_is_ruled_out(&state->cpu_pages, task.in, task.out)))
        return false;
    struct bm_reducer reducer = {.commutes = true};
    if (row->reduces) {
        const struct bm_type *type = bm_type_entry(args->send.type);
        enum bm_op op = bm_op_of(args->op);
        if (!(type->ops >> op & 1) || !(reducer.kernel = node->kernels->reduce[type->element][op]))
            return false;
        reducer.unit = type->size;
        task.reducer = &reducer;
    }
    /* The root of a broadcast may have passed another size, and so use another algorithm. A
     * receiver therefore stays on this path only if the first post arrives soon, with the size that
     * it expects. */
    if (bm_queues_may_fail(&node->queues) ||
        (collective == BM_BCAST && task.out &&
         !bm_queue_peek(&node->queues,
                        algorithm == BM_ALGORITHM_FLAT ? task.root
                                                       : node->routing->next_hop[task.root],
                        task.bytes)))
        return false;

    bool hashes_sizes = collective != BM_BCAST && !bm_is_pairwise(collective);
    task.room = task.out ? task.room : SIZE_MAX;
    bm_enter_call(&node->queues, collective, algorithm, task.root, hashes_sizes ? task.bytes : 0,
                  task.bytes);
    bm_node_algorithms[collective][algorithm](node, &task);
    if (node->queues.call_flags)
        *code = bm_coll_end_fast_call(collective, record, *args);
    else
        bm_queues_leave(&node->queues);
    return true;
}

/* As bm_coll_call_any, for a collective that is a constant. */
BM_INLINE int bm_coll_call(enum bm_collective collective, const struct bm_args *args)
{
    struct bm_comm_record *record = bm_record_cached(args->comm);
    int code = MPI_SUCCESS;
    if (record && record->state && bm_fast_call(collective, record, args, &code)) {
        bm_count(collective, BM_SERVED);
        return code;
    }
    if (record && record->closed) {
        bm_count(collective, (enum bm_outcome) record->closed);
        return BM_COLL_PASS;
    }
    /* Only the copy's address escapes, so args can stay in registers. */
    struct bm_args copy = *args;
    return bm_coll_call_any(collective, &copy);
}

#endif
