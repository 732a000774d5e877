/* Waiting for a flag in shared memory to reach a value. A flag is a counter that only grows. */
#ifndef BM_SHM_WAIT_H
#define BM_SHM_WAIT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Poll flag until it reaches value, at most spins + 1 times, and return the last value seen. What
 * the writer stored before it raised the flag to that value is then visible. Each poll also
 * prefetches size bytes at data. */
uint64_t bm_spin(const _Atomic uint64_t *flag, uint64_t value, int spins, const char *data,
                 size_t size);

/* The polls before a wait counts as long. They take several microseconds, which is longer than a
 * peer needs to fill a chunk. */
#define BM_SPINS 256

/* Yield this CPU to other ranks, since the caller has nothing to do. Every wait that yields does so
 * here: bindmap's own, and under the preload those of the MPI. */
void bm_idle(void);

/* NULL, or a function that every idle turn calls first, also where the rank would not yield. It
 * returns whether it has slept, which takes the place of the yield. Lending sets it. */
extern bool (*bm_before_yield)(void) __attribute__((visibility("hidden")));

/* An idle turn of a rank that has its CPU to itself, and so does not yield. */
void bm_idle_alone(void);

/* Leave the CPU for some tens of microseconds, even if no other process is ready to run. */
void bm_sleep(void);

/* Unless flag has reached value, sleep for up to a millisecond, or until the flag's writer calls
 * bm_wake on the same futex is_awaited. */
void bm_sleep_until(atomic_uint *is_awaited, const _Atomic uint64_t *flag, uint64_t value);
void bm_wake(atomic_uint *is_awaited);

/* How a rank behaves during a long wait. */
struct bm_waiter {
    bool crowded; /* the writer may need this very CPU, so spinning would only delay it */
    /* NULL, or a function to call repeatedly to drive the MPI's progress, since the writer may
     * itself be waiting for a message from this rank. */
    void (*progress)(void *context);
    void *context;
    bool has_work; /* progress moves data of the current call, so this rank must stay awake */
};

/* Take one turn of a long wait: drive progress, perhaps yield, and poll flag. turn counts from 1.
 * Returns the flag as bm_spin does.
 *
 * The CPU is yielded only if another rank may need it, because the node is crowded or the writer
 * shares_cpu. Any other thread would keep the CPU for a whole time slice. */
uint64_t bm_wait_turn(const struct bm_waiter *waiter, unsigned turn, bool shares_cpu,
                      const _Atomic uint64_t *flag, uint64_t value);

/* Wait until flag reaches value, with no time limit. */
void bm_wait(const struct bm_waiter *waiter, const _Atomic uint64_t *flag, uint64_t value);

/* Read the monotonic clock. */
uint64_t bm_nanoseconds(void);

#endif
