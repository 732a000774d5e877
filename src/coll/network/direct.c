/* A gather or a scatter in which each rank deals with the root alone: through the queues on its
 * node, and else by a message. It is for the v-variants, which the hosts run so. There no rank but
 * the root waits for another, and programs come to rely on that. */
#include "coll/network/algorithms.h"
#include "coll/node/bundle.h"
#include "coll/node/streams.h"

static size_t limit_of(struct bm_link *link, const struct bm_task *task)
{
    return bm_bundle_limit(link->node->ways->layout, task->flow, link->members->traits.ranks);
}

/* Send the block for a rank of another node. */
static void send_block(struct bm_link *link, const struct bm_task *task, int to)
{
    struct bm_node *node = link->node;
    struct bm_part *part = &node->ins[to];
    node->held.size = 0;
    bm_bundle_add(node, to, bm_note_part(node, part, limit_of(link, task), false), part->data);
    bm_link_send_bundle(link, 0, to, node->held.data, node->held.size);
    bm_link_wait(link);
}

static int own_stop(const void *context, int to)
{
    return bm_local_rank(context, to);
}

void bm_direct(struct bm_link *link, const struct bm_task *task)
{
    struct bm_node *node = link->node;
    const struct bm_ways *ways = node->ways;
    int self = bm_own_name(node), size = ways->layout->size;
    struct bm_peers targets = bm_targets(task->flow, task->root, self, size);
    struct bm_peers sources = bm_sources(task->flow, task->root, self, size);
    for (int to = targets.first; to < targets.end; to++)
        if (node->ins[to].bytes > 0 && bm_local_rank(ways, to) < 0)
            send_block(link, task, to);

    node->held.size = 0;
    for (int rank = 0; rank < ways->size; rank++) {
        int name = ways->names[rank];
        struct bm_part *part = &node->ins[name];
        struct bm_stream *stream = &node->streams[rank];
        stream->is_sending = name != self && bm_is_among(targets, name) && part->bytes > 0;
        stream->is_getting =
            name != self && bm_is_among(sources, name) && node->outs[name].bytes > 0;
        if (stream->is_sending)
            bm_bundle_add(node, name, bm_note_part(node, part, limit_of(link, task), true),
                          part->data);
    }
    bm_bundle_swap(node, own_stop, ways, true);
    bm_queues_next_phase(&node->queues);

    for (int from = sources.first; from < sources.end; from++)
        if (node->outs[from].bytes > 0 && bm_local_rank(ways, from) < 0)
            bm_link_receive_bundle(link, node, from);
    bm_note_own_part(node, task);
    bm_bundle_unpack(node, task);
}
