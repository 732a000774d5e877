/* Rings through which the ranks of a node post data to each other.
 *
 * All ranks count the same steps. In each, a rank may post once, in its own box, and read the posts
 * that are meant for it; then it finishes the step. Every word has one writer, and the flags are
 * step numbers, so nothing is reset and there is no read-modify-write. A writer looks at how far
 * its readers have come only when it needs the room again, so it can run far ahead of them.
 *
 * test/coll/ring.pml is a model of this protocol.
 */
#ifndef BM_SHM_RING_H
#define BM_SHM_RING_H

#include <stddef.h>

#include "shm/wait.h"

/* Two cache lines, which some CPUs fetch together. */
#define BM_LINE 128
#define BM_SLOTS 64

/* The largest post that travels beside its flag. */
#define BM_SHORT (BM_LINE - 16)

/* The largest post. */
#define BM_PIECE ((size_t) 32 << 10)

/* A box holds any two posts at once, so that a rank can fill one before it finishes the other's
 * step. */
#define BM_MIN_BOX (4 * BM_PIECE)

/* The largest post that is fetched while its reader waits. With more, the writer would lose more by
 * having lines taken from under it than the reader gains. */
#define BM_PREFETCH 1024

/* The readers of a post are one rank, or one of these. */
enum {
    BM_TO_ALL = -1,
    BM_TO_NEIGHBOURS = -2
};

struct bm_slot {
    _Atomic uint64_t step;
    uint32_t offset;         /* of the data in the box */
    volatile uint32_t touch; /* never read */
    char data[BM_SHORT];
};

struct bm_box {
    _Alignas(BM_LINE) _Atomic uint64_t finished;
    _Alignas(BM_LINE) struct bm_slot slot[BM_SLOTS];
    char data[]; /* for posts that do not fit in their slot */
};

/* A post that may still be being read. */
struct bm_post {
    uint64_t step;
    uint32_t room; /* that it takes of the box's data, with any gap before it */
    int readers;
};

/* One rank's private view. */
struct bm_ring {
    uint64_t step; /* the latest one begun */
    int rank, size;
    char *boxes;
    size_t box_size;
    struct bm_box *own;
    size_t head, room;       /* where the next data goes, and how much is free from there */
    unsigned oldest, newest; /* the live entries of post, modulo BM_SLOTS */
    uint64_t *finished;      /* by readers: a step that they are known to have finished */
    uint64_t *expected;      /* by writer: the offset at which its next data probably starts */
    const int *neighbours;
    int neighbour_count;
    struct bm_waiter waiter;
    struct bm_post post[BM_SLOTS];
};

/* Start a view of size boxes, which are zeroed and can be given later. False if out of memory;
 * free the view in any case. */
bool bm_ring_init(struct bm_ring *ring, int rank, int size, struct bm_waiter waiter);
void bm_ring_attach(struct bm_ring *ring, void *boxes, size_t box_size);
void bm_ring_free(struct bm_ring *ring);

/* Wait until the readers of post have finished its step. */
void bm_ring_await(struct bm_ring *ring, const struct bm_post *post);

/* Take size bytes of the box's data for post, waiting for readers if need be. */
char *bm_ring_take(struct bm_ring *ring, size_t size, struct bm_post *post);

static inline struct bm_box *bm_ring_box(const struct bm_ring *ring, int rank)
{
    return (struct bm_box *) (ring->boxes + (size_t) rank * ring->box_size);
}

static inline size_t bm_ring_room(size_t size)
{
    return (size + BM_LINE - 1) / BM_LINE * BM_LINE;
}

static inline void bm_ring_retire(struct bm_ring *ring)
{
    const struct bm_post *post = &ring->post[ring->oldest++ % BM_SLOTS];
    if (ring->finished[post->readers] < post->step)
        bm_ring_await(ring, post);
    ring->room += post->room;
}

static inline uint64_t bm_ring_begin(struct bm_ring *ring)
{
    return ++ring->step;
}

/* Room for this step's post, of at most BM_PIECE bytes, aligned to 16. */
static inline char *bm_ring_claim(struct bm_ring *ring, uint64_t step, size_t size, int readers)
{
    while (ring->oldest != ring->newest &&
           ring->post[ring->oldest % BM_SLOTS].step + BM_SLOTS <= step)
        bm_ring_retire(ring);
    struct bm_slot *slot = &ring->own->slot[step % BM_SLOTS];
    struct bm_post *post = &ring->post[ring->newest % BM_SLOTS];
    *post = (struct bm_post){.step = step, .readers = readers};
    char *data = size <= BM_SHORT ? slot->data : bm_ring_take(ring, size, post);
    ring->newest++;
    return data;
}

/* The release store publishes the post: a reader that sees the step sees the bytes. The offset is
 * stored only now, because readers are polling its cache line.
 *
 * Touching the next slot takes its line back from the readers while this rank waits for them, which
 * saves the next exchange a trip between caches. Posts of more than one line only lose by it. */
static inline void bm_ring_publish(struct bm_ring *ring, uint64_t step, const char *data,
                                   size_t size)
{
    struct bm_slot *slot = &ring->own->slot[step % BM_SLOTS];
    slot->offset = (uint32_t) (data - (char *) ring->own);
    atomic_store_explicit(&slot->step, step, memory_order_release);
    if (size <= BM_LINE / 2 - offsetof(struct bm_slot, data))
        ring->own->slot[(step + 1) % BM_SLOTS].touch = 0;
}

/* Wait for a post of size bytes that the caller is a reader of. It lasts until the caller finishes
 * the step. Short data is fetched meanwhile, so that it arrives with its flag and not after it; a
 * wrong guess of its place costs only time. */
static inline const char *bm_ring_read(struct bm_ring *ring, int rank, uint64_t step, size_t size)
{
    const char *box = (const char *) bm_ring_box(ring, rank);
    const struct bm_slot *slot = &bm_ring_box(ring, rank)->slot[step % BM_SLOTS];
    bool is_in_slot = size <= BM_SHORT;
    if (atomic_load_explicit(&slot->step, memory_order_acquire) < step) {
        if (is_in_slot)
            bm_wait(&ring->waiter, &slot->step, step, slot->data + size - 1, 1);
        else
            bm_wait(&ring->waiter, &slot->step, step, box + ring->expected[rank],
                    size <= BM_PREFETCH ? size : 0);
    }
    if (!is_in_slot)
        ring->expected[rank] = slot->offset + bm_ring_room(size);
    return box + slot->offset;
}

/* The release store keeps the caller's reads of posts up to step before their overwriting.
 *
 * A rank that is always the last to arrive never waits, yet its peers may be polling for a message
 * of its own, so it too drives progress now and then. */
static inline void bm_ring_finish(struct bm_ring *ring, uint64_t step)
{
    atomic_store_explicit(&ring->own->finished, step, memory_order_release);
    if (step % BM_SLOTS == 0 && ring->waiter.progress)
        ring->waiter.progress(ring->waiter.context);
}

#endif
