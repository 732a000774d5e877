/* Barrier, allreduce, reduce-scatter and allgather of short data, by recursive doubling between the
 * nodes.
 *
 * Each node first reduces or collects its data on its leader. In each round a leader then swaps all
 * that it has with the leader 1, 2, 4... nodes away, so that after a logarithmic number of rounds
 * every leader has the result. Finally, each leader broadcasts that inside its node. With up to
 * four nodes there is a single round, in which every leader sends to every other.
 *
 * Operands are always combined in the order of their nodes, so all nodes get the same bits. */
#include "coll/network/algorithms.h"
#include "coll/node/algorithms.h"

#define MAX_NODES_IN_ONE_ROUND 4

/* One round, in which this leader exchanges data with those of the nodes from first to end - 1.
 * That range may include its own node, which is skipped. */
struct swap {
    int first, end;
    bool sends, receives;
    bool receives_result; /* what arrives is the final result, and replaces this node's data */
};

/* Carry out one round. */
typedef void swap_fn(struct bm_transport *transport, const struct bm_task *task, struct swap swap);

/* Run all rounds, if this rank is a leader. Doubling needs a power of two of nodes, so the surplus
 * is removed by pairing up the first nodes. The even node of a pair hands its data to the odd one,
 * which acts for both and sends the result back at the end. */
static void swap_with_all(struct bm_transport *transport, const struct bm_task *task, swap_fn *swap)
{
    const struct bm_routing *routing = transport->node->routing;
    int nodes = routing->layout->node_count, self = routing->node;
    if (routing->rank != 0)
        return;
    if (nodes <= MAX_NODES_IN_ONE_ROUND) {
        swap(transport, task, (struct swap){0, nodes, true, true, false});
        return;
    }
    int acting = 1 << (31 - __builtin_clz((unsigned) nodes)), pairs = nodes - acting;
    bool is_paired = self < 2 * pairs;
    if (is_paired && self % 2 == 0) {
        swap(transport, task, (struct swap){self + 1, self + 2, true, true, true});
        return;
    }
    if (is_paired)
        swap(transport, task, (struct swap){self - 1, self, .receives = true});
    for (int bit = 1, place = is_paired ? self / 2 : self - pairs; bit < acting; bit *= 2) {
        int other = place ^ bit, node = other < pairs ? 2 * other + 1 : other + pairs;
        swap(transport, task, (struct swap){node, node + 1, true, true, false});
    }
    if (is_paired)
        swap(transport, task, (struct swap){self - 1, self, .sends = true});
}

/* The leader of node as a rank in the communicator, or -1 for this node, which a round skips. */
static int other_leader(const struct bm_transport *transport, int node)
{
    const struct bm_routing *routing = transport->node->routing;
    return node == routing->node ? -1 : bm_layout_rank(routing->layout, node, 0);
}

/* ---- Vectors. A leader keeps its partial result in buffer 0 of the transport. ---- */

/* A round of a reduction of task->bytes bytes, which are 0 in a barrier. */
static void swap_vectors(struct bm_transport *transport, const struct bm_task *task,
                         struct swap swap)
{
    size_t size = task->bytes;
    int self = transport->node->routing->node, count = swap.end - swap.first;
    char *own = bm_transport_buffer(transport, 0);
    for (int i = 0; i < count; i++) {
        int rank = other_leader(transport, swap.first + i);
        if (swap.receives)
            bm_transport_receive_chunk(transport, 2 * i, rank, 0,
                                       bm_transport_buffer(transport, 1 + i));
        if (swap.sends)
            bm_transport_send_with_header(transport, 2 * i + 1, rank, 0, own, size, false);
    }
    bm_transport_wait(transport);
    if (!swap.receives || size == 0 || bm_queues_have_failed(transport->queues))
        return;

    /* All nodes of a round must combine in the same order: from the lowest node, whose data so_far
     * starts as, upwards. If this node is above the whole range, its own data comes last. */
    const struct bm_reducer *reducer = task->reducer;
    char *so_far =
        self <= swap.first && !swap.receives_result ? own : bm_transport_buffer(transport, 1);
    for (int i = self < swap.first && !swap.receives_result ? 0 : 1; i < count; i++)
        bm_combine(reducer, so_far, so_far,
                   swap.first + i == self ? own : bm_transport_buffer(transport, 1 + i), size);
    if (self >= swap.end)
        bm_combine(reducer, own, so_far, own, size);
    else
        bm_copy_to_result(transport->node, own, so_far, size, 0);
}

void bm_doubling_barrier(struct bm_transport *transport, const struct bm_task *task)
{
    bm_tree_arrive(transport->node);
    swap_with_all(transport, task, swap_vectors);
    bm_tree_bcast(transport->node, &(struct bm_task){0});
}

void bm_doubling_allreduce(struct bm_transport *transport, const struct bm_task *task)
{
    bool leads = transport->node->queues.rank == 0;
    char *value = leads ? bm_transport_buffer(transport, 0) : NULL;
    size_t chunk = bm_transport_chunk_size(task);
    for (size_t at = 0; at < task->bytes && (value || !leads); at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        struct bm_task part = {task->in + at, value, size, .reducer = task->reducer};
        bm_run_node_stage(transport, task, BM_REDUCE, part);
        swap_with_all(transport, &part, swap_vectors);
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){value, task->out + at, size, .room = size});
    }
}

void bm_doubling_reduce_scatter(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_task whole;
    if (!bm_whole_vector(transport->node, task, &whole))
        return;
    whole.inside = task->inside;
    bm_doubling_allreduce(transport, &whole);
    bm_take_own_block(transport->node, task);
}

/* ---- Blocks, which a leader keeps in its held bundle ---- */

/* A round of an allgather. The held bundle is sent from a copy, since receiving can move it. The
 * even node of a pair gets its own blocks back with the result, which does no harm. */
static void swap_bundles(struct bm_transport *transport, const struct bm_task *task,
                         struct swap swap)
{
    (void) task;
    struct bm_node *node = transport->node;
    size_t size = node->held.size;
    const char *copy = swap.sends ? bm_fill_outbox(node, node->held.data, size) : NULL;
    for (int other = swap.first; swap.sends && other < swap.end; other++)
        bm_transport_send_with_header(transport, other - swap.first, other_leader(transport, other),
                                      BM_TAG_BUNDLE, copy, size, false);
    for (int other = swap.first; swap.receives && other < swap.end; other++)
        if (other != node->routing->node)
            bm_transport_receive_bundle(transport, other_leader(transport, other));
    bm_transport_wait(transport);
}

void bm_doubling_allgather(struct bm_transport *transport, const struct bm_task *task)
{
    bm_tree_collect_blocks(transport->node, task);
    swap_with_all(transport, task, swap_bundles);
    bm_tree_spread_blocks(transport->node, task);
}
