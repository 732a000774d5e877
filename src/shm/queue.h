/* The queues in shared memory through which the ranks of a node pass data to each other.
 *
 * Every rank has one queue, which it alone writes and the others read. Time is counted in steps. In
 * one step a rank may write one post, which is up to BM_CHUNK bytes for a given set of readers, and
 * may read the posts that other ranks make for it in the same step:
 *
 *   step = bm_queue_begin(queues);
 *   data = bm_queue_claim(queues, step, size, readers);    then fill in data
 *   bm_queue_publish(queues, step, data, size, metadata);
 *   theirs = bm_queue_read(queues, peer, step, size);      then use theirs
 *   bm_queue_finish(queues, step);
 *
 * The step number selects a slot in the writer's queue. The writer publishes a post by storing the
 * step number in that slot, and a reader polls for it. A reader says that it is done by storing the
 * step number in its own queue. Step numbers only grow and each of these words has one writer, so
 * nothing is ever reset, and no atomic read-modify-write is needed.
 *
 * Steps are grouped into phases. A call has one or more phases, and all ranks agree on how many.
 * They need not take the same number of steps within a phase, since each phase starts at a fixed
 * step number. So ranks whose sizes differ are in step again at the next phase.
 *
 * A slot also has the fingerprint of its writer's call, which is a hash of that call and of all
 * calls before it. A reader whose own fingerprint differs fails; see fault.h.
 *
 * A writer checks how far its readers have come only when it needs a slot or the room again, so it
 * can run ahead of them. If they keep it waiting in a call in which the MPI would not have blocked,
 * its posts overflow: they are sent as MPI messages.
 *
 * test/shm/queue.pml is a model of this protocol. */
#ifndef BM_SHM_QUEUE_H
#define BM_SHM_QUEUE_H

#include "shm/fault.h"
#include "shm/wait.h"

/* The largest post that a reader prefetches while it waits. Prefetching takes cache lines away from
 * the writer, which for a longer post loses more than the reader gains. */
#define BM_MAX_PREFETCH 1024

/* Hooks that bench/counts.h defines, to count what the algorithms do. */
#ifndef BM_TRACE_POST
#define BM_TRACE_POST(queues, step) ((void) 0)
#define BM_TRACE_READ(queues, rank, step) ((void) 0)
#define BM_TRACE_DATA(address, size) ((void) 0)
#endif

/* Initialize a view of the queues of up to capacity ranks. Returns false if out of memory. The
 * caller calls bm_queues_free in either case. */
bool bm_queues_init(struct bm_queues *queues, int capacity);
void bm_queues_free(struct bm_queues *queues);

/* Make a stand-in queue for a view with is_by_messages, to be put in peer[] for every rank. It
 * keeps this rank's log of calls, and tells readers that every post has overflowed. The caller
 * frees it. Returns NULL if out of memory. */
struct bm_queue *bm_queue_new_private(void);

/* Start to use the queues for a communicator. The caller has set each peer's queue, and rank, size,
 * comm_ranks, neighbours, waiter and overflow. All ranks pass the same phase, which must be higher
 * than any phase that one of these queues has been used in. */
void bm_queues_open(struct bm_queues *queues, size_t queue_size, uint64_t phase);

/* Tell the other ranks that this rank will not touch the queues again. */
void bm_queues_close(struct bm_queues *queues);

/* Whether all ranks have closed the queues without a fault, so that this rank's queue can be opened
 * for another communicator. */
bool bm_queues_are_free(const struct bm_queues *queues);

/* The slow paths of the inline functions below. queue.c describes them. */
bool bm_queue_await_readers(struct bm_queues *queues, const struct bm_post *post);
bool bm_queue_allocate(struct bm_queues *queues, size_t size, struct bm_post *post, char **data);
char *bm_queue_claim_overflow(struct bm_queues *queues, int readers);
void bm_queue_publish_overflow(struct bm_queues *queues, uint64_t step, size_t size,
                               uint64_t metadata);
const struct bm_slot *bm_queue_await_post(struct bm_queues *queues, int rank, uint64_t step);
void bm_queues_progress(struct bm_queues *queues);

/* The slot for a step. The next phase moves on by one slot and the next step by 17, which has no
 * factor in common with BM_SLOTS. So both short calls and the steps of a long call use all slots in
 * turn. */
static inline unsigned bm_slot_of(uint64_t step)
{
    return (unsigned) ((step >> BM_PHASE_BITS) + 17 * step) % BM_SLOTS;
}

/* Round size up to a multiple of BM_LINE. */
static inline size_t bm_queue_room(size_t size)
{
    return (size + BM_LINE - 1) / BM_LINE * BM_LINE;
}

/* Begin the next step, and return its number. */
static inline uint64_t bm_queue_begin(struct bm_queues *queues)
{
    return ++queues->step;
}

/* Declare that this rank has finished with all posts up to step. The release store orders this
 * rank's reads of those posts before their writers overwrite them. */
static inline void bm_queue_finish(struct bm_queues *queues, uint64_t step)
{
    atomic_store_explicit(&queues->own->finished, step, memory_order_release);
}

/* Finish all steps of the current phase, and move to the start of the next. */
static inline void bm_queues_next_phase(struct bm_queues *queues)
{
    bm_queue_finish(queues, queues->step | BM_PHASE_END);
    queues->step = (queues->step | BM_PHASE_END) + 1;
}

/* Begin a call: compute its fingerprint and log it. All ranks must pass the same kind and terms.
 * kind says which call this is, and stays readable in the low 32 bits of the fingerprint. terms is
 * whatever else must match, such as sizes, and is hashed into the high bits together with the
 * previous fingerprint. bytes is only for error messages. */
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

/* End a call. Every BM_SLOTS calls, this also drives the MPI's progress. A rank that is always the
 * last to arrive never waits and would otherwise never do so, although a peer may be polling for
 * one of its messages. */
static inline void bm_queues_leave(struct bm_queues *queues)
{
    bm_queues_next_phase(queues);
    if (queues->call % BM_SLOTS == 0)
        bm_queues_progress(queues);
}

/* Wait for the readers of the oldest live post, and then free its slot and its room. Returns false
 * if the wait was given up, because the queues have failed or the new post should overflow. */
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

/* Return room for this step's post of size bytes, at most BM_CHUNK, aligned to 16 bytes. This may
 * wait for the readers of older posts. The caller fills the room and calls bm_queue_publish. */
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

/* Publish the post at data, which bm_queue_claim returned. A reader that sees the release store of
 * the step sees all of the post. The slot's other words are stored only now, and not when it was
 * claimed, because readers are polling their cache line.
 *
 * After a post that fits in one cache line, the writer also touches the slot that the next call
 * will use. That takes the slot's line back from the readers' caches while this rank is waiting for
 * them anyway, and saves the next call a cache miss. For longer posts it is a loss. */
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

/* Spin for a few microseconds on the post of rank for step. Returns its slot, or NULL if it has not
 * come. size is the expected size: short data is prefetched meanwhile, so that it arrives together
 * with the flag and not after it. A wrong guess costs only time. */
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

/* Between calls, test whether the first post of rank's next call comes within a few microseconds
 * and has size as its metadata. This changes nothing. */
static inline bool bm_queue_peek(const struct bm_queues *queues, int rank, size_t size)
{
    const struct bm_slot *slot = bm_queue_poll(queues, rank, queues->step + 1, size);
    return slot && slot->metadata == size;
}

/* Wait for the post of rank for step, and return its data and metadata. The caller must be one of
 * its readers. size is the expected size, and only guides prefetching.
 *
 * The data is valid until the caller finishes the step or has read two more posts, since there are
 * two buffers for posts that overflow. If the queues fail, the data and metadata are zeros. */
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

/* Read a post without its metadata. This suits calls whose fingerprint covers the size. */
static inline const char *bm_queue_read(struct bm_queues *queues, int rank, uint64_t step,
                                        size_t size)
{
    uint64_t metadata;
    return bm_queue_read_with_metadata(queues, rank, step, size, &metadata);
}

#endif
