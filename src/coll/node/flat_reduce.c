/* Flat algorithms on whole vectors: each reader takes the data straight from the rank that has it.
 * They have the fewest steps, and so suit few ranks. */
#include "coll/node/algorithms.h"

void bm_flat_barrier(struct bm_team *team, const struct bm_task *task)
{
    (void) task;
    struct bm_ring *ring = &team->ring;
    uint64_t step = bm_ring_begin(ring);
    bm_signal(team, step, BM_TO_ALL);
    for (int rank = 0; rank < ring->size; rank++)
        if (rank != ring->rank)
            bm_ring_read(ring, rank, step, 0);
    bm_ring_finish(ring, step);
}

static inline void transfer(struct bm_team *team, const struct bm_task *task, const char *in,
                            int source, int readers)
{
    struct bm_ring *ring = &team->ring;
    size_t bytes = task->bytes, piece = bm_pipeline_piece(bytes, 1);
    for (size_t at = 0; at < bytes; at += piece) {
        size_t size = bm_min(piece, bytes - at);
        uint64_t step = bm_ring_begin(ring);
        if (ring->rank == source)
            bm_post(team, step, in + at, size, readers);
        else if (readers == BM_TO_ALL || readers == ring->rank)
            bm_deliver(team, task->out + at, bm_ring_read(ring, source, step, size), size, bytes);
        bm_ring_finish(ring, step);
    }
}

static inline void bcast(struct bm_team *team, const struct bm_task *task)
{
    transfer(team, task, task->out, task->root, BM_TO_ALL);
}
BM_ALGORITHM(bm_flat_bcast, bcast)

void bm_flat_hand_over(struct bm_team *team, const struct bm_task *task, int source)
{
    transfer(team, task, task->in, source, task->root);
}

static inline void fold_posts(struct bm_team *team, const struct bm_task *task, uint64_t step,
                              size_t at, size_t size)
{
    struct bm_ring *ring = &team->ring;
    struct bm_fold fold = {task->reducer, size, ring->size, NULL};
    bool streams = size > BM_SHORT && task->bytes >= team->stream_from && task->in != task->out;
    for (int rank = 0; rank < ring->size; rank++)
        bm_fold_in(team, &fold,
                   rank == ring->rank ? task->in + at : bm_ring_read(ring, rank, step, size),
                   streams ? team->scratch : task->out + at);
    if (streams)
        team->kernels->stream(task->out + at, team->scratch, size);
}

static inline void reduce(struct bm_team *team, const struct bm_task *task)
{
    struct bm_ring *ring = &team->ring;
    size_t piece = bm_pipeline_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(ring);
        if (ring->rank == task->root)
            fold_posts(team, task, step, at, size);
        else
            bm_post(team, step, task->in + at, size, task->root);
        bm_ring_finish(ring, step);
    }
}
BM_ALGORITHM(bm_flat_reduce, reduce)

static inline void allreduce(struct bm_team *team, const struct bm_task *task)
{
    size_t piece = bm_piece(task->bytes, task->reducer->unit);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(&team->ring);
        bm_post(team, step, task->in + at, size, BM_TO_ALL);
        fold_posts(team, task, step, at, size);
        bm_ring_finish(&team->ring, step);
    }
}
BM_ALGORITHM(bm_flat_allreduce, allreduce)

/* In place, a result overwrites block 0, which has been used by then. */
void bm_flat_reduce_scatter(struct bm_team *team, const struct bm_task *task)
{
    struct bm_task part = *task;
    for (part.root = 0; part.root < team->ring.size; part.root++, part.in += task->bytes)
        bm_flat_reduce(team, &part);
}
