/* A scan in groups of consecutive ranks: the nodes if their ranks are so, and else single ranks.
 * Each group scans by itself. Its last rank, which then has its total, finds that of all groups
 * below by doubling, and gives it to the others. */
#include "coll/network/algorithms.h"

enum {
    OWN,    /* the scan within the group */
    TOTAL,  /* of the group */
    PREFIX, /* of the groups below */
    THEIRS
};

struct groups {
    struct bm_transport *transport;
    const struct bm_task *task;
    bool are_nodes;
    int count, own;
};

static int last_of(const struct groups *groups, int group)
{
    const struct bm_layout *layout = groups->transport->node->routing->layout;
    return groups->are_nodes ? bm_layout_rank(layout, group, bm_layout_node_size(layout, group) - 1)
                             : group;
}

/* Send a chunk to the group at distance above, and get one from below, among those from lowest on.
 * Gives whether one came. */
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
