/* The loop that the flat broadcast and the tree broadcast share.
 *
 * In each step a rank takes one chunk from its source, posts it again if other ranks read from this
 * one, and copies it into its result. The metadata of a post is the root's total size, from which
 * the readers learn how many chunks follow. */
#ifndef BM_COLL_NODE_BROADCAST_H
#define BM_COLL_NODE_BROADCAST_H

#include "coll/node/node.h"

/* Handle the size bytes at data, which are the chunk at offset at: post them unless readers is
 * NULL, copy what fits into the result, and finish the step. */
static inline void bm_pass_chunk(struct bm_node *node, const struct bm_task *task, uint64_t step,
                                 const char *data, size_t at, size_t size, const int *readers)
{
    if (readers)
        bm_post_with_metadata(node, step, data, size, *readers, node->sent);
    if (task->out)
        bm_copy_to_result(node, task->out + at, data, bm_bytes_within(task->room, at, size),
                          task->room);
    bm_queue_finish(&node->queues, step);
}

/* Handle all chunks of a broadcast that does not fit in a slot. data is the first chunk, whose step
 * has begun. */
static __attribute__((noinline, unused)) void bm_pass_chunks(struct bm_node *node,
                                                             struct bm_task task, int source,
                                                             const char *data, bool posts,
                                                             int readers)
{
    struct bm_queues *queues = &node->queues;
    size_t bytes = node->sent & BM_ANNOUNCED ? 0 : node->sent,
           chunk = bm_one_way_chunk_size(bytes, 1);
    for (size_t at = 0;;) {
        bm_pass_chunk(node, &task, queues->step, data, at, bm_min(chunk, bytes - at),
                      posts ? &readers : NULL);
        if ((at += chunk) >= bytes)
            return;
        uint64_t step = bm_queue_begin(queues);
        data = source == queues->rank
                   ? task.in + at
                   : bm_queue_read(queues, source, step, bm_min(chunk, bytes - at));
    }
}

/* Take the root's data from source, which on the root is the root itself. If posts is set, pass the
 * data on to readers. Keep as much of it as task->room allows. */
static inline void bm_broadcast(struct bm_node *node, const struct bm_task *task, int source,
                                bool posts, int readers)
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
        bm_pass_chunk(node, task, step, data, 0, sent, posts ? &readers : NULL);
    else
        bm_pass_chunks(node, *task, source, data, posts, readers);
}

#endif
