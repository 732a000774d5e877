/* Reductions up the tree of the bind map. */
#include "coll/algorithms.h"

static void reduce_piece(struct bm_node *node, const struct bm_task *task, size_t at, size_t size)
{
    struct bm_ring *ring = &node->ring;
    uint64_t step = bm_ring_begin(ring);
    int target = node->toward[task->root];
    bool is_root = target == ring->rank;
    char *out = is_root ? task->out + at : bm_ring_claim(ring, step, size, target);
    struct bm_fold fold = {task->reducer, size, ring->neighbour_count - !is_root, NULL};
    for (int i = 0; i < ring->neighbour_count; i++) {
        int rank = node->circle[i];
        if (rank == ring->rank)
            bm_fold_in(node, &fold, task->in + at, out);
        else if (rank != target)
            bm_fold_in(node, &fold, bm_ring_read(ring, rank, step, size), out);
    }
    if (!bm_has_followers(ring, task->root))
        bm_fill(node, out, task->in + at, size);
    if (!is_root)
        bm_ring_publish(ring, step, out, size);
    bm_ring_finish(ring, step);
}

void bm_tree_reduce(struct bm_node *node, const struct bm_task *task)
{
    if (!task->reducer->commutes) {
        bm_flat_reduce(node, task);
        return;
    }
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece)
        reduce_piece(node, task, at, bm_min(piece, task->bytes - at));
}

void bm_tree_allreduce(struct bm_node *node, const struct bm_task *task)
{
    struct bm_task rooted = *task;
    rooted.root = 0;
    bm_tree_reduce(node, &rooted);
    bm_tree_bcast(node, &rooted);
}
