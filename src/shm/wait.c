/* Spinning, yielding and sleeping while a rank waits for a flag. */
#include "shm/wait.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The polls between two calls for progress, once a wait has turned out long. */
    LATER_SPINS = 16,
    /* On a crowded node, progress is driven only once in this many turns, since it may yield
     * too. */
    TURNS_PER_PROGRESS = 8
};

static inline void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

uint64_t bm_spin(const _Atomic uint64_t *flag, uint64_t value, int spins, const char *data,
                 size_t size)
{
    for (;; relax()) {
        for (size_t at = 0; at < size; at += 64)
            __builtin_prefetch(data + at);
        uint64_t seen = atomic_load_explicit(flag, memory_order_acquire);
        if (seen >= value || spins-- == 0)
            return seen;
    }
}

bool (*bm_before_yield)(void);

void bm_idle(void)
{
    if (!bm_before_yield || !bm_before_yield())
        sched_yield();
}

void bm_idle_alone(void)
{
    if (bm_before_yield)
        bm_before_yield();
}

void bm_sleep(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

/* The sleeper and the writer both use an atomic exchange on is_awaited. So either the sleeper sees
 * the raised flag, or the writer sees that there is a sleeper to wake. */
void bm_sleep_until(atomic_uint *is_awaited, const _Atomic uint64_t *flag, uint64_t value)
{
    atomic_exchange(is_awaited, true);
    if (*flag < value)
        syscall(SYS_futex, is_awaited, FUTEX_WAIT, true, &(struct timespec){.tv_nsec = 1000000});
}

void bm_wake(atomic_uint *is_awaited)
{
    if (atomic_exchange(is_awaited, false))
        syscall(SYS_futex, is_awaited, FUTEX_WAKE, INT_MAX);
}

uint64_t bm_wait_turn(const struct bm_waiter *waiter, unsigned turn, bool shares_cpu,
                      const _Atomic uint64_t *flag, uint64_t value)
{
    if (waiter->progress && (!waiter->crowded || turn % TURNS_PER_PROGRESS == 0))
        waiter->progress(waiter->context);
    if (waiter->crowded || shares_cpu)
        bm_idle();
    else
        bm_idle_alone();
    return bm_spin(flag, value, waiter->crowded ? 0 : LATER_SPINS, NULL, 0);
}

void bm_wait(const struct bm_waiter *waiter, const _Atomic uint64_t *flag, uint64_t value)
{
    uint64_t seen = bm_spin(flag, value, waiter->crowded ? 0 : BM_SPINS, NULL, 0);
    for (unsigned turn = 1; seen < value; turn++)
        seen = bm_wait_turn(waiter, turn, false, flag, value);
}

uint64_t bm_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}
