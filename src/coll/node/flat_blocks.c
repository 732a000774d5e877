/* Flat algorithms that move a block for each rank. A rank copies its own block after it has posted
 * and before it reads, while the posts are on their way. */
#include "coll/algorithms.h"
#include "coll/node/pairing.h"

static inline void collect(struct bm_node *node, const struct bm_task *task, uint64_t step,
                           size_t at, size_t size)
{
    struct bm_ring *ring = &node->ring;
    size_t total = task->bytes * (size_t) ring->size;
    /* Each starts at itself, so that the ranks do not all pull at one box. */
    for (int i = 0, rank = ring->rank; i < ring->size; i++) {
        const char *data = i == 0 ? task->in + at : bm_ring_read(ring, rank, step, size);
        bm_deliver(node, task->out + (size_t) rank * task->stride + at, data, size, total);
        rank = rank + 1 < ring->size ? rank + 1 : 0;
    }
}

static inline void gather(struct bm_node *node, const struct bm_task *task)
{
    struct bm_ring *ring = &node->ring;
    size_t piece = bm_pipeline_piece(task->bytes, 1);
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        uint64_t step = bm_ring_begin(ring);
        if (ring->rank == task->root)
            collect(node, task, step, at, size);
        else
            bm_post(node, step, task->in + at, size, task->root);
        bm_ring_finish(ring, step);
    }
}
BM_ALGORITHM(bm_flat_gather, gather)

static inline void allgather(struct bm_node *node, const struct bm_task *task)
{
    for (size_t at = 0; at < task->bytes; at += BM_PIECE) {
        size_t size = bm_min(BM_PIECE, task->bytes - at);
        uint64_t step = bm_ring_begin(&node->ring);
        bm_post(node, step, task->in + at, size, BM_TO_ALL);
        collect(node, task, step, at, size);
        bm_ring_finish(&node->ring, step);
    }
}
BM_ALGORITHM(bm_flat_allgather, allgather)

/* One post holds the pieces of count ranks, from the first-th of those other than the root. */
static void scatter_step(struct bm_node *node, const struct bm_task *task, size_t at, size_t size,
                         int first, int count)
{
    struct bm_ring *ring = &node->ring;
    uint64_t step = bm_ring_begin(ring);
    int root = task->root, position = ring->rank - (ring->rank > root) - first;
    if (ring->rank == root) {
        int readers = count == 1 ? first + (first >= root) : BM_TO_ALL;
        char *data = bm_ring_claim(ring, step, (size_t) count * size, readers);
        for (int i = 0; i < count; i++) {
            int rank = first + i + (first + i >= root);
            bm_fill(node, data + (size_t) i * size, task->in + (size_t) rank * task->bytes + at,
                    size);
        }
        bm_ring_publish(ring, step, data, (size_t) count * size);
    } else if (position >= 0 && position < count) {
        const char *data = bm_ring_read(ring, root, step, (size_t) count * size);
        bm_deliver(node, task->out + at, data + (size_t) position * size, size, task->bytes);
    }
    bm_ring_finish(ring, step);
}

static inline void scatter(struct bm_node *node, const struct bm_task *task)
{
    size_t piece = bm_pipeline_piece(task->bytes, 1);
    size_t others = (size_t) node->ring.size - 1;
    size_t group = piece * others <= BM_PIECE ? others : BM_PIECE / piece;
    for (size_t at = 0; at < task->bytes; at += piece) {
        size_t size = bm_min(piece, task->bytes - at);
        for (size_t first = 0; first < others; first += group)
            scatter_step(node, task, at, size, (int) first, (int) bm_min(group, others - first));
        if (node->ring.rank == task->root)
            bm_deliver(node, task->out + at, task->in + (size_t) task->root * task->bytes + at,
                       size, task->bytes);
    }
}
BM_ALGORITHM(bm_flat_scatter, scatter)

void bm_flat_alltoall(struct bm_node *node, const struct bm_task *task)
{
    struct bm_ring *ring = &node->ring;
    size_t bytes = task->bytes, total = bytes * (size_t) ring->size;
    size_t own = (size_t) ring->rank * bytes;
    for (size_t at = 0; at < bytes; at += BM_PIECE) {
        struct bm_parts parts = {task->in + at, bytes, bm_min(BM_PIECE, bytes - at), SIZE_MAX};
        struct bm_rounds rounds = {0};
        while (rounds.last < ring->size) {
            bm_rounds_next(node, &rounds, &parts);
            if (rounds.first == 0)
                bm_deliver(node, task->out + own + at, parts.in + own, parts.size, total);
            for (int round = rounds.first; round < rounds.last; round++) {
                int partner = bm_partner(ring, round);
                if (partner != ring->rank)
                    bm_deliver(node, task->out + (size_t) partner * bytes + at,
                               bm_rounds_read(ring, &rounds, &parts, round), parts.size, total);
            }
            bm_ring_finish(ring, rounds.step);
        }
    }
}
