/* Queues through which the ranks of a node post data to each other.
 *
 * A call has one or more phases, which all ranks count alike, and a phase has steps. In a step, a
 * rank may post once, in its own queue, and read the posts that are meant for it; then it finishes
 * the step. Ranks need not take the same number of steps in a phase, so sizes that differ never put
 * them out of line. Every word on this path has one writer, and the flags are step numbers, so
 * nothing is reset and there is no read-modify-write.
 *
 * A slot has the fingerprint of its writer's call, which also hashes all calls before it. A reader
 * that finds another fingerprint than its own fails; see fault.h.
 *
 * A writer looks at how far its readers have come only when it needs the room again, so it can run
 * ahead of them. If they stay away, it spills its posts into the host's messages.
 *
 * test/shm/queue.pml is a model of this protocol.
 */
#ifndef BM_SHM_QUEUE_H
#define BM_SHM_QUEUE_H

#include "shm/fault.h"
#include "shm/wait.h"

/* The largest post that is fetched while its reader waits. With more, the writer would lose more by
 * having lines taken from under it than the reader gains. */
#define BM_MAX_PREFETCH 1024

/* bench/counts defines these, to follow the algorithms. */
#ifndef BM_TRACE_POST
#define BM_TRACE_POST(queues, step) ((void) 0)
#define BM_TRACE_READ(queues, rank, step) ((void) 0)
#define BM_TRACE_DATA(address, size) ((void) 0)
#endif

/* Make a view for up to capacity ranks. False if out of memory; free the view in any case. */
bool bm_queues_init(struct bm_queues *queues, int capacity);
void bm_queues_free(struct bm_queues *queues);

/* For a view that is by messages: a queue to put in peer for every rank. It only keeps this rank's
 * log, and says that each post has been spilled. The caller frees it. NULL if out of memory. */
struct bm_queue *bm_queue_new_private(void);

/* Start on the queues that the caller has put in peer, as rank, size, names, neighbours, waiter and
 * overflow say. All ranks give the same phase, which is above any that one of these queues has
 * seen.
 */
void bm_queues_open(struct bm_queues *queues, size_t queue_size, uint64_t phase);

/* This rank will not touch the queues again. */
void bm_queues_close(struct bm_queues *queues);

/* Whether all ranks have closed them without a fault, so that this rank's can be opened again. */
bool bm_queues_are_free(const struct bm_queues *queues);

/* The slow paths of what follows. */
bool bm_queue_await_readers(struct bm_queues *queues, const struct bm_post *post);
bool bm_queue_allocate(struct bm_queues *queues, size_t size, struct bm_post *post, char **data);
char *bm_queue_claim_overflow(struct bm_queues *queues, int readers);
void bm_queue_publish_overflow(struct bm_queues *queues, uint64_t step, size_t size,
                               uint64_t metadata);
const struct bm_slot *bm_queue_await_post(struct bm_queues *queues, int rank, uint64_t step);
void bm_queues_progress(struct bm_queues *queues);

/* Successive calls, and the successive steps of one, both go round all slots. */
static inline unsigned bm_slot_of(uint64_t step)
{
    return (unsigned) ((step >> BM_PHASE_BITS) + 17 * step) % BM_SLOTS;
}

static inline size_t bm_queue_room(size_t size)
{
    return (size + BM_LINE - 1) / BM_LINE * BM_LINE;
}

static inline uint64_t bm_queue_begin(struct bm_queues *queues)
{
    return ++queues->step;
}

/* The release store keeps the caller's reads of posts up to step before their overwriting. */
static inline void bm_queue_finish(struct bm_queues *queues, uint64_t step)
{
    atomic_store_explicit(&queues->own->finished, step, memory_order_release);
}

static inline void bm_queues_next_phase(struct bm_queues *queues)
{
    bm_queue_finish(queues, queues->step | BM_PHASE_END);
    queues->step = (queues->step | BM_PHASE_END) + 1;
}

/* Begin a call. All ranks must give the same kind and terms; bytes is only for error messages. */
static inline void bm_queues_enter(struct bm_queues *queues, uint32_t kind, uint64_t terms,
                                   uint64_t bytes)
{
    uint64_t fingerprint = (queues->fingerprint + terms) * 0x9e3779b97f4a7c15U >> 32 << 32 | kind;
    uint64_t call = ++queues->call;
    struct bm_log_entry *entry = &queues->own->log[call % BM_LOG_ENTRIES];
    queues->fingerprint = fingerprint;
    atomic_store_explicit(&entry->call, 0, memory_order_relaxed);
    atomic_store_explicit(&entry->fingerprint, fingerprint, memory_order_release);
    atomic_store_explicit(&entry->bytes, bytes, memory_order_release);
    atomic_store_explicit(&entry->call, call, memory_order_release);
}

/* A rank that is always the last to arrive never waits, yet its peers may be polling for a message
 * of its own, so it too drives progress now and then. */
static inline void bm_queues_leave(struct bm_queues *queues)
{
    bm_queues_next_phase(queues);
    if (queues->call % BM_SLOTS == 0)
        bm_queues_progress(queues);
}

/* Give up the oldest post. False if its readers cannot be waited for. */
static inline bool bm_queue_retire(struct bm_queues *queues)
{
    const struct bm_post *post = &queues->post[queues->oldest % BM_SLOTS];
    if (queues->peer[post->readers].finished < post->step && !bm_queue_await_readers(queues, post))
        return false;
    queues->oldest++;
    queues->room += post->room;
    queues->busy &= ~((uint64_t) 1 << bm_slot_of(post->step));
    return true;
}

/* Room for this step's post, of at most BM_CHUNK bytes, aligned to 16. */
static inline char *bm_queue_claim(struct bm_queues *queues, uint64_t step, size_t size,
                                   int readers)
{
    unsigned index = bm_slot_of(step);
    while (queues->busy >> index & 1)
        if (queues->is_by_messages || !bm_queue_retire(queues))
            return bm_queue_claim_overflow(queues, readers);
    struct bm_post *post = &queues->post[queues->newest % BM_SLOTS];
    *post = (struct bm_post){.step = step, .readers = readers};
    char *data = queues->own->slot[index].data;
    if (size > BM_SHORT_POST) {
        char *taken;
        if (!bm_queue_allocate(queues, size, post, &taken))
            return bm_queue_claim_overflow(queues, readers);
        data = taken;
    }
    queues->newest++;
    queues->busy |= (uint64_t) 1 << index;
    return data;
}

/* The release store publishes the post: a reader that sees the step sees the rest. The other words
 * are stored only now, because readers are polling their cache line.
 *
 * Touching the next call's slot takes its line back from the readers while this rank waits for
 * them, which saves that call a trip between caches. Posts of more than one line only lose by it.
 */
static inline void bm_queue_publish(struct bm_queues *queues, uint64_t step, const char *data,
                                    size_t size, uint64_t metadata)
{
    if (__builtin_expect(queues->is_overflowing, 0)) {
        bm_queue_publish_overflow(queues, step, size, metadata);
        return;
    }
    BM_TRACE_POST(queues, step);
    unsigned index = bm_slot_of(step);
    struct bm_slot *slots = queues->own->slot, *slot = &slots[index];
    atomic_store_explicit(&slot->fingerprint, queues->fingerprint, memory_order_relaxed);
    slot->metadata = metadata;
    slot->offset = (uint32_t) (data - (char *) slot);
    atomic_store_explicit(&slot->step, step, memory_order_release);
    if (size <= BM_LINE / 2 - offsetof(struct bm_slot, data))
        slots[(index + 1) % BM_SLOTS].touch = 0;
    if (queues->may_sleep)
        bm_wake(&queues->own->is_awaited);
}

/* Spin for a few microseconds on a post that probably has size bytes. Gives its slot if it has
 * come. Short data is fetched meanwhile, so that it arrives with its flag and not after it; a wrong
 * guess costs only time. */
static inline const struct bm_slot *bm_queue_poll(const struct bm_queues *queues, int rank,
                                                  uint64_t step, size_t size)
{
    const struct bm_peer *peer = &queues->peer[rank];
    const struct bm_slot *slot = &peer->queue->slot[bm_slot_of(step)];
    uint64_t seen = atomic_load_explicit(&slot->step, memory_order_acquire);
    if (seen < step && size <= BM_SHORT_POST)
        seen = bm_spin(&slot->step, step, queues->spins, slot->data + size - 1, 1);
    else if (seen < step)
        seen = bm_spin(&slot->step, step, queues->spins, peer->expected,
                       size <= BM_MAX_PREFETCH ? size : 0);
    return seen == step ? slot : NULL;
}

/* Between calls: whether the first post of rank's next call comes soon, with size as its note. It
 * changes nothing. */
static inline bool bm_queue_peek(const struct bm_queues *queues, int rank, size_t size)
{
    const struct bm_slot *slot = bm_queue_poll(queues, rank, queues->step + 1, size);
    return slot && slot->metadata == size;
}

/* Wait for a post that the caller is a reader of, and that probably has size bytes. It lasts until
 * the caller finishes the step, or has read two more. */
static inline const char *bm_queue_read_with_metadata(struct bm_queues *queues, int rank,
                                                      uint64_t step, size_t size,
                                                      uint64_t *metadata)
{
    const struct bm_slot *slot = bm_queue_poll(queues, rank, step, size);
    if (!slot ||
        atomic_load_explicit(&slot->fingerprint, memory_order_relaxed) != queues->fingerprint)
        slot = bm_queue_await_post(queues, rank, step);
    BM_TRACE_READ(queues, rank, step);
    const char *data = (const char *) slot + slot->offset;
    if (size > BM_SHORT_POST)
        queues->peer[rank].expected = data + bm_queue_room(size);
    *metadata = slot->metadata;
    return data;
}

/* The same where the fingerprint vouches for the size. */
static inline const char *bm_queue_read(struct bm_queues *queues, int rank, uint64_t step,
                                        size_t size)
{
    uint64_t metadata;
    return bm_queue_read_with_metadata(queues, rank, step, size, &metadata);
}

#endif
