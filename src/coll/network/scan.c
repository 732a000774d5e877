/* Scan and exclusive scan between nodes, by recursive doubling.
 *
 * The ranks form groups of consecutive ranks. The groups are the nodes if each node's ranks are
 * consecutive, and otherwise every rank is a group of its own. For each chunk:
 *
 *   1. Each group scans its own inputs, so that its last rank has the group's total.
 *   2. The last ranks scan those totals. Each then has the prefix, which is the total of all lower
 *      groups.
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

/* The rank in the communicator that is the last of group, or -1 if there is no such group. */
static int last_of(const struct bm_transport *transport, int group)
{
    const struct bm_layout *layout = transport->node->routing->layout;
    bool are_nodes = transport->members->in_blocks;
    if (group < 0 || group >= (are_nodes ? layout->node_count : layout->size))
        return -1;
    return are_nodes ? bm_layout_rank(layout, group, bm_layout_node_size(layout, group) - 1)
                     : group;
}

/* Send the buffer from to the group above, and receive the buffer into from the group below. A
 * group that does not exist is skipped. */
static void shift(struct bm_transport *transport, int below, char *into, const char *from,
                  int above, size_t size)
{
    bm_transport_receive_chunk(transport, 0, last_of(transport, below), 0, into);
    bm_transport_send_with_header(transport, 1, last_of(transport, above), 0, from, size, false);
    bm_transport_wait(transport);
}

/* Compute PREFIX on the last rank of group. The totals first move up by one group, and the groups
 * from 1 on then run an inclusive scan of them. */
static void find_prefix(struct bm_transport *transport, const struct bm_task *task, int group,
                        size_t size)
{
    char *prefix = bm_transport_buffer(transport, PREFIX),
         *theirs = bm_transport_buffer(transport, THEIRS);
    shift(transport, group - 1, prefix, bm_transport_buffer(transport, TOTAL), group + 1, size);
    for (int distance = 1; group > 0 && last_of(transport, 1 + distance) >= 0; distance *= 2) {
        int below = group > distance ? group - distance : -1;
        shift(transport, below, theirs, prefix, group + distance, size);
        if (below > 0 && !bm_queues_have_failed(transport->queues))
            bm_combine(task->reducer, prefix, theirs, prefix, size);
    }
}

void bm_doubling_scan(struct bm_transport *transport, const struct bm_task *task)
{
    struct bm_node *node = transport->node;
    bool are_nodes = transport->members->in_blocks, is_inclusive = task->flow == BM_FLOW_UPWARD;
    int group = are_nodes ? node->routing->node : bm_own_comm_rank(node);
    int rank = are_nodes ? node->queues.rank : 0, last = are_nodes ? node->queues.size - 1 : 0;
    bool has_own = is_inclusive || rank > 0;
    char *own = bm_transport_buffer(transport, OWN), *total = bm_transport_buffer(transport, TOTAL);
    char *prefix = bm_transport_buffer(transport, PREFIX);
    size_t chunk = bm_transport_chunk_size(task);
    for (size_t at = 0; at < task->bytes && !bm_queues_have_failed(&node->queues); at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        const char *in = task->in + at;
        if (are_nodes)
            bm_run_node_stage(transport, task, task->collective,
                              (struct bm_task){in, own, size, .reducer = task->reducer});
        else
            bm_copy(node, own, in, size);
        if (rank == last) {
            if (is_inclusive || !has_own)
                bm_copy(node, total, is_inclusive ? own : in, size);
            else
                bm_combine(task->reducer, total, own, in, size);
            find_prefix(transport, task, group, size);
        }
        if (group > 0 && are_nodes)
            bm_run_node_stage(transport, task, BM_BCAST,
                              (struct bm_task){prefix, prefix, size, size, .root = last});
        if (bm_queues_have_failed(&node->queues))
            return;
        if (group > 0 && has_own)
            bm_combine(task->reducer, task->out + at, prefix, own, size);
        else if (group > 0 || has_own)
            bm_copy(node, task->out + at, has_own ? own : prefix, size);
    }
}
