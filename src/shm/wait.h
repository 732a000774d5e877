/* Waiting for a flag that another process raises. */
#ifndef BM_SHM_WAIT_H
#define BM_SHM_WAIT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Look up to spins times more for flag, which only grows, to reach value, and return what it was
 * last. What its writer stored before raising it is visible afterwards. Meanwhile size bytes at
 * data are kept in cache. */
uint64_t bm_spin(const _Atomic uint64_t *flag, uint64_t value, int spins, const char *data,
                 size_t size);

/* Several microseconds: longer than a peer takes to fill a chunk. */
#define BM_SPINS 256

/* Let other ranks have this CPU, since the caller has nothing to do. Every wait that gives up the
 * CPU does so here: our own, and under the preload those of the MPI. */
void bm_idle(void);

/* Likewise, but leave the CPU for some tens of microseconds, even if nobody else is ready to run.
 */
void bm_sleep(void);

/* Sleep until flag reaches value and its writer calls bm_wake on the same word, but no longer than
 * a millisecond. */
void bm_sleep_until(atomic_uint *is_awaited, const _Atomic uint64_t *flag, uint64_t value);
void bm_wake(atomic_uint *is_awaited);

struct bm_waiter {
    bool crowded; /* the writer may need this very CPU, so spinning only delays it */
    /* Called again and again during a long wait, since the writer may be waiting for a message of
     * ours. Can be NULL. */
    void (*progress)(void *context);
    void *context;
    bool has_work; /* progress moves data of this call */
};

/* One turn of a long wait, counted from 1, which ends as bm_spin does. The CPU is given up only if
 * a rank may need it: any other thread would keep it for a whole time slice. */
uint64_t bm_wait_turn(const struct bm_waiter *waiter, unsigned turn, bool shares_cpu,
                      const _Atomic uint64_t *flag, uint64_t value);

/* Wait for as long as it takes. */
void bm_wait(const struct bm_waiter *waiter, const _Atomic uint64_t *flag, uint64_t value);

uint64_t bm_nanoseconds(void);

#endif
