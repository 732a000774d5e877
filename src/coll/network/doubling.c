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

/* Carry out one round. value is for the function's own use. */
typedef void swap_fn(struct bm_transport *transport, const struct bm_task *task, struct swap swap,
                     void *value);

/* Run all rounds on a leader. Doubling needs a power of two of nodes, so the surplus is removed by
 * pairing up the first nodes. The even node of a pair hands its data to the odd one, which acts for
 * both and sends the result back at the end. */
static void swap_with_all(struct bm_transport *transport, const struct bm_task *task, swap_fn *swap,
                          void *value)
{
    const struct bm_routing *routing = transport->node->routing;
    int nodes = routing->layout->node_count, self = routing->node;
    if (nodes <= MAX_NODES_IN_ONE_ROUND) {
        swap(transport, task, (struct swap){0, nodes, true, true, false}, value);
        return;
    }
    int acting = 1 << (31 - __builtin_clz((unsigned) nodes)), pairs = nodes - acting;
    bool is_paired = self < 2 * pairs;
    if (is_paired && self % 2 == 0) {
        swap(transport, task, (struct swap){self + 1, self + 2, true, true, true}, value);
        return;
    }
    if (is_paired)
        swap(transport, task, (struct swap){self - 1, self, .receives = true}, value);
    for (int bit = 1, place = is_paired ? self / 2 : self - pairs; bit < acting; bit *= 2) {
        int other = place ^ bit, node = other < pairs ? 2 * other + 1 : other + pairs;
        swap(transport, task, (struct swap){node, node + 1, true, true, false}, value);
    }
    if (is_paired)
        swap(transport, task, (struct swap){self - 1, self, .sends = true}, value);
}

/* ---- Vectors. A leader keeps its partial result in buffer 0 of the transport. ---- */

/* A round of a reduction. value points to the size of the vector, which is 0 in a barrier. */
static void swap_vectors(struct bm_transport *transport, const struct bm_task *task,
                         struct swap swap, void *value)
{
    size_t size = *(size_t *) value;
    int self = transport->node->routing->node, count = swap.end - swap.first;
    char *own = bm_transport_buffer(transport, 0);
    if (!own)
        return;
    for (int i = 0; i < count; i++) {
        int rank = bm_leader_of(transport, swap.first + i);
        if (swap.first + i != self && swap.receives)
            bm_transport_receive(transport, 2 * i, rank, 0,
                                 bm_transport_buffer(transport, 1 + i) - BM_HEADER_ROOM,
                                 BM_HEADER_ROOM + BM_TRANSPORT_CHUNK, MPI_BYTE);
        if (swap.first + i != self && swap.sends)
            bm_transport_send(transport, 2 * i + 1, rank, 0,
                              bm_transport_write_header(transport, own, size),
                              (MPI_Count) (BM_HEADER_ROOM + size), MPI_BYTE, false);
    }
    bm_transport_wait(transport);
    for (int i = 0; swap.receives && i < count; i++)
        if (swap.first + i != self)
            bm_transport_check_header(transport, bm_leader_of(transport, swap.first + i),
                                      bm_transport_buffer(transport, 1 + i));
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
    struct bm_node *node = transport->node;
    bm_tree_arrive(node);
    if (node->queues.rank == 0)
        swap_with_all(transport, task, swap_vectors, &(size_t){0});
    bm_tree_release(node);
}

void bm_doubling_allreduce(struct bm_transport *transport, const struct bm_task *task)
{
    bool leads = transport->node->queues.rank == 0;
    char *value = leads ? bm_transport_buffer(transport, 0) : NULL;
    size_t chunk = bm_transport_chunk_size(task);
    for (size_t at = 0; at < task->bytes && (value || !leads); at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        bm_run_node_stage(transport, task, BM_REDUCE,
                          (struct bm_task){task->in + at, value, size, .reducer = task->reducer});
        if (leads)
            swap_with_all(transport, task, swap_vectors, &size);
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
                         struct swap swap, void *value)
{
    (void) task, (void) value;
    struct bm_node *node = transport->node;
    size_t size = node->held.size;
    node->outbox.size = 0;
    char *copy = swap.sends ? bm_bundle_grow(node, &node->outbox, size) : NULL;
    if (copy)
        bm_copy(node, copy, node->held.data, size);
    for (int other = swap.first; copy && other < swap.end; other++)
        if (other != node->routing->node)
            bm_transport_send_bundle(transport, other - swap.first, bm_leader_of(transport, other),
                                     copy, size);
    for (int other = swap.first; swap.receives && other < swap.end; other++)
        if (other != node->routing->node)
            bm_transport_receive_bundle(transport, node, bm_leader_of(transport, other));
    bm_transport_wait(transport);
}

void bm_doubling_allgather(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    bm_tree_collect_blocks(node, task);
    if (node->queues.rank == 0)
        swap_with_all(transport, task, swap_bundles, NULL);
    bm_tree_spread_blocks(node, task);
}
