/* The tree allgather, for short blocks.
 *
 * The blocks are first collected up the tree: each rank appends its children's bundles to its own
 * block, and sends the result to its parent. Then each parent posts the complete bundle once for
 * all of its children. A child skips the range that it sent up itself, so a block crosses each
 * boundary of the machine only once. */
#include "coll/node/algorithms.h"
#include "coll/node/bundle.h"
#include "coll/node/streams.h"

/* The offset at which the entries that came from a child start in its parent's bundle. */
struct origin {
    uint64_t rank, at;
};

void bm_tree_collect_blocks(struct bm_node *node, const struct bm_task *task)
{
    size_t bytes = bm_rank_block_of(task, node->outs, task->out, bm_own_comm_rank(node)).bytes;
    node->held.size = 0;
    bm_bundle_add(node, 0, bytes | BM_METADATA_HAS_DATA, task->in);
    bm_bundle_up(node, 0);
}

/* Append to the held bundle all entries of the parent's bundle that did not come from this rank. */
static void receive_other_blocks(struct bm_node *node, int parent)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = queues->step + 1, total;
    const struct origin *origin =
        (const struct origin *) bm_queue_read_with_metadata(queues, parent, step, 0, &total);
    size_t own = node->held.size;
    char *next = bm_bundle_grow(node, &node->held, total - own);
    if (!next)
        return;
    while (origin->rank != (uint64_t) queues->rank)
        origin++;
    size_t own_start = origin->at, own_end = own_start + own;
    bm_queue_finish(queues, step++);
    for (size_t at = 0; at < total; at += BM_CHUNK, step++) {
        size_t size = bm_min(BM_CHUNK, total - at);
        size_t before = bm_bytes_within(own_start, at, size),
               after = bm_bytes_within(own_end, at, size);
        const char *data = bm_queue_read(queues, parent, step, size);
        bm_copy(node, next, data, before);
        bm_copy(node, next + before, data + after, size - after);
        next += before + size - after;
        bm_queue_finish(queues, step);
    }
}

/* Post the held bundle for this rank's children. The first post has the origins as its data and the
 * bundle's size as its metadata. The chunks of the bundle follow. */
static void post_all_blocks(struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    size_t total = node->held.size, size = (size_t) queues->neighbour_count * sizeof(struct origin);
    uint64_t step = queues->step + 1;
    struct origin *origins = (struct origin *) bm_queue_claim(queues, step, size, BM_TO_NEIGHBOURS);
    for (int i = 0; i < queues->neighbour_count; i++)
        origins[i] = (struct origin){(uint64_t) queues->neighbours[i],
                                     node->streams[queues->neighbours[i]].at};
    bm_queue_publish(queues, step++, (char *) origins, size, total);
    for (size_t at = 0; at < total; at += BM_CHUNK)
        bm_post(node, step++, node->held.data + at, bm_min(BM_CHUNK, total - at), BM_TO_NEIGHBOURS);
}

void bm_tree_spread_blocks(struct bm_node *node, const struct bm_task *task)
{
    struct bm_queues *queues = &node->queues;
    if (queues->rank != 0)
        receive_other_blocks(node, node->routing->next_hop[0]);
    if (bm_has_children(queues, 0))
        post_all_blocks(node);
    bm_queues_next_phase(queues);
    size_t at = 0;
    for (const struct bm_bundle_entry *entry; (entry = bm_bundle_next(node, &at));)
        bm_copy(node, bm_rank_block_of(task, node->outs, task->out, entry->from).data,
                (const char *) (entry + 1), entry->metadata & BM_METADATA_SIZE);
}

void bm_tree_allgather(struct bm_node *node, const struct bm_task *task)
{
    bm_tree_collect_blocks(node, task);
    bm_tree_spread_blocks(node, task);
}
