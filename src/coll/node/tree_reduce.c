/* The tree reductions.
 *
 * In a reduce, each rank combines its own chunk with those of its children, and posts the result
 * for its parent. Chunks follow each other up the tree as in a pipeline. An allreduce is a reduce
 * to rank 0 followed by a broadcast. A reduce-scatter is an allreduce of the whole vector, of which
 * each rank keeps its own block. */
#include "coll/node/algorithms.h"

/* Each chunk's result is computed straight into the post for the parent, or on the root into
 * task->out. */
void bm_tree_reduce(struct bm_node *node, const struct bm_task *task)
{
    if (!task->reducer->commutes) {
        bm_flat_reduce(node, task);
        return;
    }
    struct bm_queues *queues = &node->queues;
    int parent = node->routing->next_hop[task->root];
    bool is_root = parent == queues->rank;
    size_t chunk = bm_one_way_chunk_size(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += chunk) {
        size_t size = bm_min(chunk, task->bytes - at);
        uint64_t step = bm_queue_begin(queues);
        char *out = is_root ? task->out + at : bm_queue_claim(queues, step, size, parent);
        struct bm_running_reduction reduction = {task->reducer, size,
                                                 queues->neighbour_count - !is_root, NULL};
        for (int i = 0; i < queues->neighbour_count; i++) {
            int rank = queues->neighbours[i];
            if (rank == queues->rank)
                bm_reduce_operand(node, &reduction, task->in + at, out);
            else if (rank != parent)
                bm_reduce_operand(node, &reduction, bm_queue_read(queues, rank, step, size), out);
        }
        /* A leaf has a single operand, so nothing has been written to out yet. */
        if (!bm_has_children(queues, task->root))
            bm_copy_to_post(node, out, task->in + at, size);
        if (!is_root)
            bm_queue_publish(queues, step, out, size, size);
        bm_queue_finish(queues, step);
    }
}

void bm_tree_allreduce(struct bm_node *node, const struct bm_task *task)
{
    bm_tree_reduce(node,
                   &(struct bm_task){task->in, task->out, task->bytes, .reducer = task->reducer});
    bm_tree_bcast(node, &(struct bm_task){task->out, task->out, task->bytes, .room = task->bytes});
}

bool bm_whole_vector(struct bm_node *node, const struct bm_task *task, struct bm_task *whole)
{
    struct bm_rank_block last =
        bm_rank_block_of(task, node->ins, task->in, node->routing->layout->size - 1);
    size_t total = (size_t) (last.data - task->in) + last.bytes;
    *whole = (struct bm_task){task->in, bm_fill_outbox(node, NULL, total), total,
                              .reducer = task->reducer};
    return whole->out != NULL;
}

void bm_take_own_block(struct bm_node *node, const struct bm_task *task)
{
    struct bm_rank_block own = bm_rank_block_of(task, node->ins, task->in, bm_own_comm_rank(node));
    bm_copy(node, task->out, node->outbox.data + (own.data - task->in), own.bytes);
}

void bm_tree_reduce_scatter(struct bm_node *node, const struct bm_task *task)
{
    struct bm_task whole;
    if (!bm_whole_vector(node, task, &whole))
        return;
    bm_tree_allreduce(node, &whole);
    bm_take_own_block(node, task);
}
