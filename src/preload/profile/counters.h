/* Keeps this rank's slot (watch/slot.h) up to date: the call that each thread is in, and what has
 * been called and sent so far. It knows nothing of MPI. Any thread can use it, and none takes a
 * lock. */
#ifndef BM_PRELOAD_PROFILE_COUNTERS_H
#define BM_PRELOAD_PROFILE_COUNTERS_H

#include "watch/slot.h"

#pragma GCC visibility push(hidden)

/* Set by bm_counters_start. The slot is never freed. */
extern struct bm_rank_slot *bm_own_slot;
extern bool bm_is_multithreaded;

/* Start counting in slot, from the thread that has started MPI. */
void bm_counters_start(struct bm_rank_slot *slot);

/* Start the rank's time again, so that it leaves out the start of the watchers. */
void bm_counters_start_clock(void);

/* Pause the counting, or resume it. The calls that threads are in are still published. */
void bm_counters_pause(bool is_paused);

/* Record that something could not be counted for lack of memory, and ask whether that happened. */
void bm_counters_mark_incomplete(void);
bool bm_counters_are_complete(void);

/* Returns the calling thread's entry in the slot, under MPI_THREAD_MULTIPLE. */
struct bm_thread_call *bm_counters_thread_entry(void);

#pragma GCC visibility pop

/* Add to a counter, and return its earlier value. An atomic addition costs as much as the rest of
 * the counting, and is needed only if threads can be in MPI at once. */
static inline __attribute__((always_inline)) uint64_t bm_count(_Atomic uint64_t *counter,
                                                               uint64_t amount)
{
    if (bm_is_multithreaded)
        return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
    uint64_t before = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, before + amount, memory_order_relaxed);
    return before;
}

/* Raise a maximum. Of two threads that do so at once, the lower can win, which does no harm. */
static inline void bm_raise(_Atomic uint64_t *maximum, uint64_t value)
{
    if (value > atomic_load_explicit(maximum, memory_order_relaxed))
        atomic_store_explicit(maximum, value, memory_order_relaxed);
}

static inline bool bm_counters_are_paused(void)
{
    return atomic_load_explicit(&bm_own_slot->paused_since, memory_order_relaxed);
}

/* Where the calling thread describes its next call. Below MPI_THREAD_MULTIPLE one thread at a time
 * is in MPI, so all share the first entry. */
static inline struct bm_thread_call *bm_own_call(void)
{
    return bm_is_multithreaded ? bm_counters_thread_entry() : bm_own_slot->threads;
}

/* Publish the call that own describes. Returns its start. */
static inline uint64_t bm_call_enter(struct bm_thread_call *own)
{
    uint64_t start = bm_ticks();
    atomic_store_explicit(&own->start, start, memory_order_release);
    return start;
}

/* Returns the ticks that the call took. If a callback of the program's has made another call from
 * inside this one, the watcher sees the rest of the outer call as time outside MPI. */
static inline uint64_t bm_call_leave(struct bm_thread_call *own, uint64_t start)
{
    uint64_t end = bm_ticks();
    atomic_store_explicit(&own->end, end, memory_order_relaxed);
    atomic_store_explicit(&own->start, 0, memory_order_release);
    /* A watcher that sees any field of the next call must also see that this one has ended. */
    atomic_thread_fence(memory_order_release);
    return bm_ticks_between(start, end);
}

/* Publish that the rank has entered the collective with that number on a communicator. The watcher
 * reads order first, so the release store of it publishes a new entry's other fields. */
static inline void bm_counters_enter_collective(uint64_t comm, uint64_t number)
{
    struct bm_entered *entered = &bm_own_slot->entered[comm >> (62 - BM_SLOT_COMM_BITS)];
    atomic_store_explicit(&entered->comm, comm, memory_order_relaxed);
    atomic_store_explicit(&entered->number, number, memory_order_relaxed);
    atomic_store_explicit(&entered->order, bm_count(&bm_own_slot->collective_count, 1) + 1,
                          memory_order_release);
}

static inline __attribute__((always_inline)) void bm_counters_add_call(int call, uint64_t bytes,
                                                                       uint64_t ticks)
{
    struct bm_call_totals *totals = &bm_own_slot->calls[call];
    bm_raise(&bm_own_slot->longest_call, ticks);
    if (bm_counters_are_paused())
        return;
    bm_count(&totals->count, 1);
    bm_count(&totals->ticks, ticks);
    if (bytes)
        bm_count(&totals->bytes, bytes);
}

/* Count one message to a rank of MPI_COMM_WORLD. A negative rank is ignored. */
static inline void bm_counters_add_send(int to, uint64_t bytes)
{
    struct bm_rank_slot *slot = bm_own_slot;
    bm_raise(&slot->largest_send, bytes);
    if (to < 0 || bm_counters_are_paused())
        return;
    bm_count(&slot->sent[to].bytes, bytes);
    if (bm_count(&slot->sent[to].messages, 1) == 0)
        bm_slot_peers(slot)[slot->peer_count++] = to + 1;
}

/* Count blocks that a collective moves among the ranks of a group of the slot. */
static inline void bm_counters_add_to_group(int group, uint64_t blocks, uint64_t bytes)
{
    if (bm_counters_are_paused())
        return;
    bm_count(&bm_own_slot->groups[group].sent.messages, blocks);
    bm_count(&bm_own_slot->groups[group].sent.bytes, bytes);
}

#endif
