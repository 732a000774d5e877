/* Copying long data into a post with plain or with streaming stores, whichever is faster just now.
 *
 * Where writer and reader share a cache, plain stores are fastest. Where they do not, streaming
 * stores through memory can be two or three times as fast, since no line has to be taken back from
 * the reader's cache. The bind map cannot settle this: it depends on the CPU, and a hypervisor
 * moves cores between caches unseen. So the writer times both. Readers need not know what it
 * chose. */
#ifndef BM_COLL_COPY_TIMER_H
#define BM_COLL_COPY_TIMER_H

#include <stdint.h>

#include "coll/data/kernel.h"

/* Shorter data is not worth a fence, nor long enough to time. */
#define BM_COPY_TIMER_FROM 2048

/* A zeroed struct is ready for use. */
struct bm_copy_timer {
    bool streams, has_won; /* streaming is in use; it won the latest comparison */
    unsigned copies;
    uint64_t cost[2]; /* nanoseconds for a KiB, without and with streaming */
};

void bm_timed_copy(struct bm_copy_timer *timer, const struct bm_kernels *kernels, char *out,
                   const char *in, size_t size);

#endif
