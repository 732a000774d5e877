/* Finds the function that implements a call's algorithm, and runs it. */
#include "coll/network/run.h"

#include "coll/network/algorithms.h"
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"

/* The table of algorithms between nodes, made from collectives.def. */
#define DOUBLING(NAME) [BM_ALGORITHM_DOUBLING] = bm_doubling_##NAME,
#define BUNDLES(NAME) [BM_ALGORITHM_BUNDLES] = bm_bundles_##NAME,
#define DIRECT [BM_ALGORITHM_FLAT] = bm_direct,
#define PIPELINES [BM_ALGORITHM_BINARY] = bm_pipeline, [BM_ALGORITHM_RING] = bm_pipeline,
static bm_network_fn *const network_algorithms[BM_COLLECTIVES][BM_ALGORITHMS] = {
#define COLLECTIVE(ID, NAME, FUNCTION, FORM, FLOW, SEND, RECEIVE, REDUCES, INSIDE, BETWEEN)        \
    {BETWEEN},
#include "coll/collectives.def"
};

/* The tree and doubling forms of allgather and reduce-scatter keep all blocks in a private buffer.
 * If a rule asks for one of them with more than BM_MAX_BUNDLED bytes, return an algorithm that
 * works in chunks instead. */
static enum bm_algorithm limit_memory(const struct bm_transport *transport,
                                      enum bm_collective collective, enum bm_algorithm algorithm,
                                      size_t bytes)
{
    const struct bm_collective_row *row = &bm_collectives[collective];
    if (bm_is_pairwise(collective) || !(row->send || row->receive) ||
        bm_volume(collective, bytes, transport->node->routing->layout->size) <= BM_MAX_BUNDLED)
        return algorithm;
    if (algorithm == BM_ALGORITHM_TREE)
        return row->reduces ? BM_ALGORITHM_SLICES : BM_ALGORITHM_FLAT;
    return algorithm == BM_ALGORITHM_DOUBLING ? BM_ALGORITHM_BINARY : algorithm;
}

void bm_run(struct bm_transport *transport, struct bm_task *task, enum bm_algorithm algorithm,
            size_t bytes)
{
    enum bm_collective collective = task->collective;
    const struct bm_comm_traits *traits = &transport->members->traits;
    if (bm_queues_have_failed(transport->queues))
        return;
    task->inside = task->between = limit_memory(transport, collective, algorithm, bytes);
    if (traits->nodes == 1) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): selection gives only those that exist
        bm_node_algorithms[collective][task->inside](transport->node, task);
        return;
    }
    /* If the rule names an algorithm inside a node, the built-in rules choose the one between
     * nodes. If they would leave the call to the MPI, a pipeline is used. */
    if (!network_algorithms[collective][task->between])
        task->between = limit_memory(transport, collective,
                                     bm_select_built_in(collective, bytes, traits), bytes);
    bm_network_fn *run = network_algorithms[collective][task->between];
    (run ? run : bm_pipeline)(transport, task);
}

bool bm_allreduce_max(struct bm_transport *transport, int64_t *values, size_t count)
{
    char *data = (char *) values;
    size_t bytes = count * sizeof *values;
    struct bm_reducer maximum = {transport->node->kernels->reduce[BM_I64][BM_OP_MAX], NULL, bytes,
                                 true};
    struct bm_task task = {
        data, data, bytes, bytes, .flow = BM_FLOW_ALL_TO_ALL, .reducer = &maximum};
    task.collective = BM_ALLREDUCE;
    transport->queues->may_overflow = false;
    bm_run(transport, &task, transport->members->agreement_algorithm, bytes);
    if (!bm_queues_have_failed(transport->queues))
        bm_queues_leave(transport->queues);
    return !bm_queues_have_failed(transport->queues);
}
