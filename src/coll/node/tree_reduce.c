/* Algorithms along the tree of the bind map. A rank deals only with its neighbours there. Another
 * root only turns edges round, so each boundary is still crossed once. */
#include "coll/node/algorithms.h"

void bm_tree_arrive(struct bm_team *team)
{
    struct bm_ring *ring = &team->ring;
    uint64_t step = bm_ring_begin(ring);
    for (int i = 0; i < ring->neighbour_count; i++)
        if (team->circle[i] > ring->rank)
            bm_ring_read(ring, team->circle[i], step, 0);
    if (ring->rank != 0)
        bm_signal(team, step, team->toward[0]);
    bm_ring_finish(ring, step);
}

/* Whether the caller has neighbours further from root than itself. */
static bool has_followers(const struct bm_ring *ring, int root)
{
    return ring->rank == root || ring->neighbour_count > 2;
}

void bm_tree_release(struct bm_team *team)
{
    struct bm_ring *ring = &team->ring;
    uint64_t step = bm_ring_begin(ring);
    if (ring->rank != 0)
        bm_ring_read(ring, team->toward[0], step, 0);
    if (has_followers(ring, 0))
        bm_signal(team, step, BM_TO_NEIGHBOURS);
    bm_ring_finish(ring, step);
}

void bm_tree_barrier(struct bm_team *team, const struct bm_task *task)
{
    (void) task;
    bm_tree_arrive(team);
    bm_tree_release(team);
}

void bm_tree_bcast(struct bm_team *team, const struct bm_task *task)
{
    struct bm_ring *ring = &team->ring;
    int source = team->toward[task->root];
    size_t piece = bm_pipeline_piece(task->bytes, 1);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(ring);
        const char *data =
            source == ring->rank ? task->out + at : bm_ring_read(ring, source, step, size);
        if (has_followers(ring, task->root))
            bm_post(team, step, data, size, BM_TO_NEIGHBOURS);
        bm_deliver(team, task->out + at, data, size, task->bytes);
        bm_ring_finish(ring, step);
    }
}

static void reduce_piece(struct bm_team *team, const struct bm_task *task, size_t at, size_t size)
{
    struct bm_ring *ring = &team->ring;
    uint64_t step = bm_ring_begin(ring);
    int target = team->toward[task->root];
    bool is_root = target == ring->rank;
    char *out = is_root ? task->out + at : bm_ring_claim(ring, step, size, target);
    struct bm_fold fold = {task->reducer, size, ring->neighbour_count - !is_root, NULL};
    for (int i = 0; i < ring->neighbour_count; i++) {
        int rank = team->circle[i];
        if (rank == ring->rank)
            bm_fold_in(team, &fold, task->in + at, out);
        else if (rank != target)
            bm_fold_in(team, &fold, bm_ring_read(ring, rank, step, size), out);
    }
    if (!has_followers(ring, task->root))
        bm_fill(team, out, task->in + at, size);
    if (!is_root)
        bm_ring_publish(ring, step, out, size);
    bm_ring_finish(ring, step);
}

void bm_tree_reduce(struct bm_team *team, const struct bm_task *task)
{
    if (!task->reducer->commutes) {
        bm_flat_reduce(team, task);
        return;
    }
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece)
        reduce_piece(team, task, at, bm_min(piece, task->bytes - at));
}

void bm_tree_allreduce(struct bm_team *team, const struct bm_task *task)
{
    struct bm_task rooted = *task;
    rooted.root = 0;
    bm_tree_reduce(team, &rooted);
    bm_tree_bcast(team, &rooted);
}
