/* Rings through which the ranks of a node post data to each other.
 *
 * A call has one or more phases, which all ranks count alike, and a phase has steps. In a step, a
 * rank may post once, in its own ring, and read the posts that are meant for it; then it finishes
 * the step. Ranks need not take the same number of steps in a phase, so sizes that differ never put
 * them out of line. Every word on this path has one writer, and the flags are step numbers, so
 * nothing is reset and there is no read-modify-write.
 *
 * A slot has the label of its writer's call, which also hashes all calls before it. A reader that
 * finds another label than its own fails; see fault.h.
 *
 * A writer looks at how far its readers have come only when it needs the room again, so it can run
 * ahead of them. If they stay away, it spills its posts into the host's messages.
 *
 * test/shm/ring.pml is a model of this protocol.
 */
#ifndef BM_SHM_RING_H
#define BM_SHM_RING_H

#include "shm/fault.h"
#include "shm/wait.h"

/* The largest post that is fetched while its reader waits. With more, the writer would lose more by
 * having lines taken from under it than the reader gains. */
#define BM_PREFETCH 1024

/* bench/counts defines these, to follow the algorithms. */
#ifndef BM_TRACE_POST
#define BM_TRACE_POST(rings, step) ((void) 0)
#define BM_TRACE_READ(rings, rank, step) ((void) 0)
#define BM_TRACE_DATA(address, size) ((void) 0)
#endif

/* Make a view for up to capacity ranks. False if out of memory; free the view in any case. */
bool bm_rings_init(struct bm_rings *rings, int capacity);
void bm_rings_free(struct bm_rings *rings);

/* For a view that is by messages: a ring to put in peer for every rank. It only keeps this rank's
 * log, and says that each post has been spilled. The caller frees it. NULL if out of memory. */
struct bm_ring *bm_ring_new_private(void);

/* Start on the rings that the caller has put in peer, as rank, size, names, neighbours, waiter and
 * overflow say. All ranks give the same phase, which is above any that one of these rings has seen.
 */
void bm_rings_open(struct bm_rings *rings, size_t ring_size, uint64_t phase);

/* This rank will not touch the rings again. */
void bm_rings_close(struct bm_rings *rings);

/* Whether all ranks have closed them without a fault, so that this rank's can be opened again. */
bool bm_rings_are_free(const struct bm_rings *rings);

/* The slow paths of what follows. */
bool bm_ring_await_readers(struct bm_rings *rings, const struct bm_post *post);
bool bm_ring_take(struct bm_rings *rings, size_t size, struct bm_post *post, char **data);
char *bm_ring_divert(struct bm_rings *rings, int readers);
void bm_ring_spill(struct bm_rings *rings, uint64_t step, size_t size, uint64_t note);
const struct bm_slot *bm_ring_await_post(struct bm_rings *rings, int rank, uint64_t step);
void bm_rings_tick(struct bm_rings *rings);

/* Successive calls, and the successive steps of one, both go round all slots. */
static inline unsigned bm_slot_of(uint64_t step)
{
    return (unsigned) ((step >> BM_PHASE_BITS) + 17 * step) % BM_SLOTS;
}

static inline size_t bm_ring_room(size_t size)
{
    return (size + BM_LINE - 1) / BM_LINE * BM_LINE;
}

static inline uint64_t bm_ring_begin(struct bm_rings *rings)
{
    return ++rings->step;
}

/* The release store keeps the caller's reads of posts up to step before their overwriting. */
static inline void bm_ring_finish(struct bm_rings *rings, uint64_t step)
{
    atomic_store_explicit(&rings->own->finished, step, memory_order_release);
}

static inline void bm_rings_next_phase(struct bm_rings *rings)
{
    bm_ring_finish(rings, rings->step | BM_PHASE_END);
    rings->step = (rings->step | BM_PHASE_END) + 1;
}

/* Begin a call. All ranks must give the same kind and terms; bytes is only for error messages. */
static inline void bm_rings_enter(struct bm_rings *rings, uint32_t kind, uint64_t terms,
                                  uint64_t bytes)
{
    uint64_t label = (rings->label + terms) * 0x9e3779b97f4a7c15U >> 32 << 32 | kind;
    uint64_t call = ++rings->call;
    struct bm_log_entry *entry = &rings->own->log[call % BM_LOG];
    rings->label = label;
    atomic_store_explicit(&entry->call, 0, memory_order_relaxed);
    atomic_store_explicit(&entry->label, label, memory_order_release);
    atomic_store_explicit(&entry->bytes, bytes, memory_order_release);
    atomic_store_explicit(&entry->call, call, memory_order_release);
}

/* A rank that is always the last to arrive never waits, yet its peers may be polling for a message
 * of its own, so it too drives progress now and then. */
static inline void bm_rings_leave(struct bm_rings *rings)
{
    bm_rings_next_phase(rings);
    if (rings->call % BM_SLOTS == 0)
        bm_rings_tick(rings);
}

/* Give up the oldest post. False if its readers cannot be waited for. */
static inline bool bm_ring_retire(struct bm_rings *rings)
{
    const struct bm_post *post = &rings->post[rings->oldest % BM_SLOTS];
    if (rings->peer[post->readers].finished < post->step && !bm_ring_await_readers(rings, post))
        return false;
    rings->oldest++;
    rings->room += post->room;
    rings->busy &= ~((uint64_t) 1 << bm_slot_of(post->step));
    return true;
}

/* Room for this step's post, of at most BM_PIECE bytes, aligned to 16. */
static inline char *bm_ring_claim(struct bm_rings *rings, uint64_t step, size_t size, int readers)
{
    unsigned index = bm_slot_of(step);
    while (rings->busy >> index & 1)
        if (rings->is_by_messages || !bm_ring_retire(rings))
            return bm_ring_divert(rings, readers);
    struct bm_post *post = &rings->post[rings->newest % BM_SLOTS];
    *post = (struct bm_post){.step = step, .readers = readers};
    char *data = rings->own->slot[index].data;
    if (size > BM_SHORT) {
        char *taken;
        if (!bm_ring_take(rings, size, post, &taken))
            return bm_ring_divert(rings, readers);
        data = taken;
    }
    rings->newest++;
    rings->busy |= (uint64_t) 1 << index;
    return data;
}

/* The release store publishes the post: a reader that sees the step sees the rest. The other words
 * are stored only now, because readers are polling their cache line.
 *
 * Touching the next call's slot takes its line back from the readers while this rank waits for
 * them, which saves that call a trip between caches. Posts of more than one line only lose by it.
 */
static inline void bm_ring_publish(struct bm_rings *rings, uint64_t step, const char *data,
                                   size_t size, uint64_t note)
{
    if (__builtin_expect(rings->is_diverted, 0)) {
        bm_ring_spill(rings, step, size, note);
        return;
    }
    BM_TRACE_POST(rings, step);
    unsigned index = bm_slot_of(step);
    struct bm_slot *slots = rings->own->slot, *slot = &slots[index];
    atomic_store_explicit(&slot->label, rings->label, memory_order_relaxed);
    slot->note = note;
    slot->offset = (uint32_t) (data - (char *) slot);
    atomic_store_explicit(&slot->step, step, memory_order_release);
    if (size <= BM_LINE / 2 - offsetof(struct bm_slot, data))
        slots[(index + 1) % BM_SLOTS].touch = 0;
    if (rings->may_sleep)
        bm_wake(&rings->own->is_awaited);
}

/* Spin for a few microseconds on a post that probably has size bytes. Gives its slot if it has
 * come. Short data is fetched meanwhile, so that it arrives with its flag and not after it; a wrong
 * guess costs only time. */
static inline const struct bm_slot *bm_ring_watch(const struct bm_rings *rings, int rank,
                                                  uint64_t step, size_t size)
{
    const struct bm_peer *peer = &rings->peer[rank];
    const struct bm_slot *slot = &peer->ring->slot[bm_slot_of(step)];
    uint64_t seen = atomic_load_explicit(&slot->step, memory_order_acquire);
    if (seen < step && size <= BM_SHORT)
        seen = bm_spin(&slot->step, step, rings->spins, slot->data + size - 1, 1);
    else if (seen < step)
        seen = bm_spin(&slot->step, step, rings->spins, peer->expected,
                       size <= BM_PREFETCH ? size : 0);
    return seen == step ? slot : NULL;
}

/* Between calls: whether the first post of rank's next call comes soon, with size as its note. It
 * changes nothing. */
static inline bool bm_ring_peek(const struct bm_rings *rings, int rank, size_t size)
{
    const struct bm_slot *slot = bm_ring_watch(rings, rank, rings->step + 1, size);
    return slot && slot->note == size;
}

/* Wait for a post that the caller is a reader of, and that probably has size bytes. It lasts until
 * the caller finishes the step, or has read two more. */
static inline const char *bm_ring_read_noted(struct bm_rings *rings, int rank, uint64_t step,
                                             size_t size, uint64_t *note)
{
    const struct bm_slot *slot = bm_ring_watch(rings, rank, step, size);
    if (!slot || atomic_load_explicit(&slot->label, memory_order_relaxed) != rings->label)
        slot = bm_ring_await_post(rings, rank, step);
    BM_TRACE_READ(rings, rank, step);
    const char *data = (const char *) slot + slot->offset;
    if (size > BM_SHORT)
        rings->peer[rank].expected = data + bm_ring_room(size);
    *note = slot->note;
    return data;
}

/* The same where the label vouches for the size. */
static inline const char *bm_ring_read(struct bm_rings *rings, int rank, uint64_t step, size_t size)
{
    uint64_t note;
    return bm_ring_read_noted(rings, rank, step, size, &note);
}

#endif
