/* Waiting for a flag that another process raises. */
#ifndef BM_SHM_WAIT_H
#define BM_SHM_WAIT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bm_waiter {
    bool crowded; /* the writer may need this very CPU, so spinning only delays it */
    /* Called again and again during a long wait, since the writer may be waiting for a message of
     * ours. Can be NULL. */
    void (*progress)(void *context);
    void *context;
};

/* Wait until flag, which only grows, is at least value, and return what it was then. What its
 * writer stored before raising it is visible afterwards. Meanwhile size bytes at data are kept in
 * cache. */
uint64_t bm_wait(const struct bm_waiter *waiter, const _Atomic uint64_t *flag, uint64_t value,
                 const char *data, size_t size);

#endif
