/* The broadcasts inside a node.
 *
 * In each step a rank takes one chunk from its source, posts it again if other ranks read from this
 * one, and copies it into its result. The metadata of a post is the root's total size, from which
 * the readers learn how many chunks follow.
 *
 * In the flat broadcast, the root is the source of all ranks. In the tree broadcast, a rank's
 * source is its neighbour on the side of the root, and its readers are its other neighbours. All
 * roots use the same tree, and only the direction of some edges changes. */
#include "coll/node/algorithms.h"

/* Handle the size bytes at data, which are the chunk at offset at: post them for readers, copy what
 * fits into the result, and finish the step. */
static inline void pass_chunk(struct bm_node *node, const struct bm_task *task, const char *data,
                              size_t at, size_t size, int readers)
{
    uint64_t step = node->queues.step;
    if (readers != BM_TO_NOBODY)
        bm_post_with_metadata(node, step, data, size, readers, node->sent);
    if (task->out)
        bm_copy_to_result(node, task->out + at, data, bm_bytes_within(task->room, at, size),
                          task->room);
    bm_queue_finish(&node->queues, step);
}

/* Handle all chunks of a broadcast that does not fit in a slot. data is the first chunk, whose step
 * has begun. */
static __attribute__((noinline)) void pass_chunks(struct bm_node *node, const struct bm_task *task,
                                                  int source, const char *data, int readers)
{
    struct bm_queues *queues = &node->queues;
    size_t bytes = node->sent & BM_ANNOUNCED ? 0 : node->sent;
    size_t chunk = bm_one_way_chunk_size(bytes, 1);
    pass_chunk(node, task, data, 0, chunk, readers);
    for (size_t at = chunk; at < bytes; at += chunk) {
        size_t size = bm_min(chunk, bytes - at);
        uint64_t step = bm_queue_begin(queues);
        data = source == queues->rank ? task->in + at : bm_queue_read(queues, source, step, size);
        pass_chunk(node, task, data, at, size, readers);
    }
}

/* Take the root's data from source, which on the root is the root itself, and pass it on to
 * readers. Keep as much of it as task->room allows. */
static inline void broadcast(struct bm_node *node, const struct bm_task *task, int source,
                             int readers)
{
    struct bm_queues *queues = &node->queues;
    uint64_t step = bm_queue_begin(queues), sent = task->bytes;
    const char *data = task->in;
    if (source != queues->rank)
        data = bm_queue_read_with_metadata(queues, source, step,
                                           bm_one_way_chunk_size(task->bytes, 1), &sent);
    node->sent = sent;
    if (sent > task->room)
        queues->call_flags |= BM_TRUNCATED;
    if (sent <= BM_SHORT_POST)
        pass_chunk(node, task, data, 0, sent, readers);
    else
        pass_chunks(node, task, source, data, readers);
}

__attribute__((flatten)) void bm_flat_bcast(struct bm_node *node, const struct bm_task *task)
{
    bool posts = node->queues.rank == task->root && node->queues.size > 1;
    broadcast(node, task, task->root, posts ? BM_TO_ALL : BM_TO_NOBODY);
}

static bool is_upstream(const struct bm_queues *queues, int rank)
{
    return rank == ((const struct bm_node *) queues)->upstream;
}

__attribute__((flatten)) void bm_tree_bcast(struct bm_node *node, const struct bm_task *task)
{
    bool posts = bm_has_children(&node->queues, task->root);
    node->upstream = node->routing->next_hop[task->root];
    node->queues.skips_reader = is_upstream;
    broadcast(node, task, node->upstream, posts ? BM_TO_NEIGHBOURS : BM_TO_NOBODY);
    node->queues.skips_reader = NULL;
}
