#include "shm/wait.h"

#include <sched.h>

enum {
    SPINS = 256,      /* several microseconds: longer than a peer takes to fill a piece */
    LATER_SPINS = 16, /* between yields, once the wait has turned out long */
    YIELDS = 8        /* between calls for progress when crowded, as a call may yield too */
};

static inline void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

uint64_t bm_wait(const struct bm_waiter *waiter, const _Atomic uint64_t *flag, uint64_t value,
                 const char *data, size_t size)
{
    int spins = waiter->crowded ? 0 : SPINS;
    unsigned yields = 0;
    for (;;) {
        for (size_t at = 0; at < size; at += 64)
            __builtin_prefetch(data + at);
        uint64_t seen = atomic_load_explicit(flag, memory_order_acquire);
        if (seen >= value)
            return seen;
        if (spins > 0) {
            spins--;
            relax();
            continue;
        }
        if (waiter->progress && (!waiter->crowded || ++yields % YIELDS == 0))
            waiter->progress(waiter->context);
        /* Also when not crowded: threads and other jobs are not counted. */
        sched_yield();
        spins = waiter->crowded ? 0 : LATER_SPINS;
    }
}
