/* The threads that a program has pinned itself, and that lending leaves where they are. Their masks
 * cannot show that, since a thread that is pinned to a rank's only core has the rank's mask. */
#ifndef BM_LEND_PINS_H
#define BM_LEND_PINS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#define BM_MAX_PINS 256

struct bm_pins {
    atomic_bool covers_all; /* it is not known which threads are pinned */
    atomic_bool covers_new; /* the same, but only of threads that no scan has found yet */
    atomic_int movers;      /* the lenders that are changing masks of this rank's threads now */
    atomic_int count;
    _Atomic pid_t threads[BM_MAX_PINS];
};

static inline bool bm_pins_have(const struct bm_pins *pins, pid_t thread)
{
    for (int i = 0, count = pins->count; i < count && i < BM_MAX_PINS; i++)
        if (pins->threads[i] == thread)
            return true;
    return pins->covers_all;
}

#endif
