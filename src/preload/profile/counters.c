/* Starts and pauses the counting, and gives each thread an entry in the slot. */
#include "preload/profile/counters.h"

#include <pthread.h>

struct bm_rank_slot *bm_own_slot;
bool bm_is_multithreaded;

static atomic_bool is_incomplete;

/* A thread holds an entry of the slot from its first call until it ends. */
static atomic_bool is_taken[BM_SLOT_THREADS];
static pthread_key_t entry_key;
static bool has_entry_key;

static void give_back_entry(void *entry)
{
    struct bm_thread_call *own = entry;
    own->start = 0; /* the thread may have been cancelled in a call */
    is_taken[own - bm_own_slot->threads] = false;
}

struct bm_thread_call *bm_counters_thread_entry(void)
{
    /* Threads that find no free entry all write to this one, which nobody reads. */
    static struct bm_thread_call unseen;
    struct bm_thread_call *own = has_entry_key ? pthread_getspecific(entry_key) : &unseen;
    for (int i = 0; !own && i < BM_SLOT_THREADS; i++) {
        if (is_taken[i] || atomic_exchange(&is_taken[i], true))
            continue;
        own = &bm_own_slot->threads[i];
        pthread_setspecific(entry_key, own);
        for (int count = bm_own_slot->thread_count; count <= i;)
            atomic_compare_exchange_weak(&bm_own_slot->thread_count, &count, i + 1);
    }
    return own ? own : &unseen;
}

void bm_counters_start_clock(void)
{
    bm_own_slot->start_cpu_seconds = bm_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    bm_own_slot->start = bm_moment_now();
}

void bm_counters_start(struct bm_rank_slot *slot)
{
    bm_own_slot = slot;
    bm_is_multithreaded = slot->is_multithreaded;
    has_entry_key = bm_is_multithreaded && pthread_key_create(&entry_key, give_back_entry) == 0;
    slot->thread_count = 1;
    bm_own_call(); /* so that the main thread has the first entry */
    bm_counters_start_clock();
}

void bm_counters_pause(bool is_paused)
{
    struct bm_rank_slot *slot = bm_own_slot;
    if (is_paused == bm_counters_are_paused())
        return;
    double cpu_seconds = bm_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    if (is_paused) {
        slot->paused_cpu_since = cpu_seconds;
        slot->paused_since = bm_ticks();
        return;
    }
    uint64_t since = atomic_exchange(&slot->paused_since, 0);
    if (!since) /* another thread has just resumed */
        return;
    slot->paused_ticks += bm_ticks_between(since, bm_ticks());
    slot->paused_cpu_seconds = slot->paused_cpu_seconds + cpu_seconds - slot->paused_cpu_since;
}

void bm_counters_mark_incomplete(void)
{
    is_incomplete = true;
}

bool bm_counters_are_complete(void)
{
    return !is_incomplete;
}
