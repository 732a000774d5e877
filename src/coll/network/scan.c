/* Scan and exclusive scan between nodes, by recursive doubling.
 *
 * The ranks form groups of consecutive ranks. The groups are the nodes if each node's ranks are
 * consecutive, and otherwise every rank is a group of its own. For each chunk:
 *
 *   1. Each group scans its own inputs, so that its last rank has the group's total.
 *   2. The last ranks scan those totals, so that each has the prefix: the total of all lower
 * groups.
 *   3. Each last rank broadcasts the prefix in its group, and every rank puts it in front of its
 *      own result. */
#include "coll/network/algorithms.h"

/* The uses of the transport's buffers. */
enum {
    OWN,    /* this rank's result within its group */
    TOTAL,  /* the total of this group */
    PREFIX, /* the total of the lower groups */
    THEIRS  /* a partial prefix from another group */
};

struct groups {
    struct bm_transport *transport;
    const struct bm_task *task;
    bool are_nodes;
    int count, own; /* the number of groups, and this rank's group */
};

/* The rank in the communicator that is the last of group. */
static int last_of(const struct groups *groups, int group)
{
    const struct bm_layout *layout = groups->transport->node->routing->layout;
    return groups->are_nodes ? bm_layout_rank(layout, group, bm_layout_node_size(layout, group) - 1)
                             : group;
}

/* Send the buffer from to the group at distance above, and receive the buffer into from the group
 * at distance below. Groups under lowest take no part. Returns whether data was received. */
static bool shift(const struct groups *groups, int from, int into, size_t size, int distance,
                  int lowest)
{
    struct bm_transport *transport = groups->transport;
    int below = groups->own - distance, above = groups->own + distance;
    if (below >= lowest)
        bm_transport_receive(transport, 0, last_of(groups, below), 0,
                             bm_transport_buffer(transport, into) - BM_HEADER_ROOM,
                             BM_HEADER_ROOM + BM_TRANSPORT_CHUNK, MPI_BYTE);
    if (groups->own >= lowest && above < groups->count)
        bm_transport_send(
            transport, 1, last_of(groups, above), 0,
            bm_transport_write_header(transport, bm_transport_buffer(transport, from), size),
            (MPI_Count) (BM_HEADER_ROOM + size), MPI_BYTE, false);
    bm_transport_wait(transport);
    return below >= lowest && bm_transport_check_header(transport, last_of(groups, below),
                                                        bm_transport_buffer(transport, into));
}

/* Compute PREFIX on the last rank of each group. The totals first move up by one group, and the
 * groups from 1 on then run an inclusive scan of them. */
static void find_prefix(const struct groups *groups, size_t size)
{
    struct bm_transport *transport = groups->transport;
    char *prefix = bm_transport_buffer(transport, PREFIX);
    shift(groups, TOTAL, PREFIX, size, 1, 0);
    for (int distance = 1; distance < groups->count - 1; distance *= 2)
        if (shift(groups, PREFIX, THEIRS, size, distance, 1))
            bm_combine(groups->task->reducer, prefix, bm_transport_buffer(transport, THEIRS),
                       prefix, size);
}

static void scan_chunk(const struct groups *groups, size_t at, size_t size)
{
    const struct bm_task *task = groups->task;
    struct bm_transport *transport = groups->transport;
    struct bm_node *node = transport->node;
    int rank = groups->are_nodes ? node->queues.rank : 0;
    int last = groups->are_nodes ? node->queues.size - 1 : 0;
    bool is_inclusive = task->flow == BM_FLOW_UPWARD, has_own = is_inclusive || rank > 0;
    const char *in = task->in + at;
    char *own = bm_transport_buffer(transport, OWN), *total = bm_transport_buffer(transport, TOTAL);
    char *prefix = bm_transport_buffer(transport, PREFIX);

    if (groups->are_nodes)
        bm_run_node_stage(transport, task, task->collective,
                          (struct bm_task){in, own, size, .reducer = task->reducer});
    else
        bm_copy(node, own, in, size);
    if (rank == last) {
        if (is_inclusive || !has_own)
            bm_copy(node, total, is_inclusive ? own : in, size);
        else
            bm_combine(task->reducer, total, own, in, size);
        find_prefix(groups, size);
    }
    if (groups->own > 0 && groups->are_nodes)
        bm_run_node_stage(transport, task, BM_BCAST,
                          (struct bm_task){prefix, prefix, size, size, .root = last});
    if (bm_queues_have_failed(&node->queues))
        return;
    if (groups->own > 0 && has_own)
        bm_combine(task->reducer, task->out + at, prefix, own, size);
    else if (groups->own > 0 || has_own)
        bm_copy(node, task->out + at, has_own ? own : prefix, size);
}

void bm_doubling_scan(struct bm_transport *transport, const struct bm_task *task)
{
    const struct bm_node *node = transport->node;
    const struct bm_layout *layout = node->routing->layout;
    struct groups groups =
        transport->members->in_blocks
            ? (struct groups){transport, task, true, layout->node_count, node->routing->node}
            : (struct groups){transport, task, false, layout->size, bm_own_comm_rank(node)};
    size_t bytes = task->bytes, chunk = bm_transport_chunk_size(task);
    for (size_t at = 0; at < bytes && bm_transport_buffer(transport, OWN); at += chunk)
        scan_chunk(&groups, at, bm_min(chunk, bytes - at));
}
