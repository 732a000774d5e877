#include "shm/ring.h"

#include <stdlib.h>

static size_t capacity(const struct bm_ring *ring)
{
    return ring->box_size - sizeof(struct bm_box);
}

bool bm_ring_init(struct bm_ring *ring, int rank, int size, struct bm_waiter waiter)
{
    uint64_t *finished = calloc((size_t) (size - BM_TO_NEIGHBOURS), sizeof *finished);
    *ring = (struct bm_ring){.rank = rank,
                             .size = size,
                             .finished = finished ? finished - BM_TO_NEIGHBOURS : NULL,
                             .expected = calloc((size_t) size, sizeof *ring->expected),
                             .waiter = waiter};
    return ring->finished && ring->expected;
}

void bm_ring_attach(struct bm_ring *ring, void *boxes, size_t box_size)
{
    ring->boxes = boxes;
    ring->box_size = box_size;
    ring->own = bm_ring_box(ring, ring->rank);
    ring->room = capacity(ring);
}

void bm_ring_free(struct bm_ring *ring)
{
    if (ring->finished)
        free(ring->finished + BM_TO_NEIGHBOURS);
    free(ring->expected);
    ring->finished = ring->expected = NULL;
}

static uint64_t await_rank(struct bm_ring *ring, int rank, uint64_t step)
{
    if (ring->finished[rank] < step)
        ring->finished[rank] =
            bm_wait(&ring->waiter, &bm_ring_box(ring, rank)->finished, step, NULL, 0);
    return ring->finished[rank];
}

void bm_ring_await(struct bm_ring *ring, const struct bm_post *post)
{
    if (post->readers >= 0) {
        await_rank(ring, post->readers, post->step);
        return;
    }
    bool all = post->readers == BM_TO_ALL;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < (all ? ring->size : ring->neighbour_count); i++) {
        int rank = all ? i : ring->neighbours[i];
        uint64_t finished = rank == ring->rank ? least : await_rank(ring, rank, post->step);
        if (finished < least)
            least = finished;
    }
    ring->finished[post->readers] = least;
}

char *bm_ring_take(struct bm_ring *ring, size_t size, struct bm_post *post)
{
    size_t room = bm_ring_room(size);
    size_t start = ring->head, end = start + room;
    if (end > capacity(ring)) {
        end = room;
        room += capacity(ring) - start;
        start = 0;
    }
    while (ring->room < room)
        bm_ring_retire(ring);
    ring->room -= room;
    ring->head = end;
    post->room = (uint32_t) room;
    return ring->own->data + start;
}
