#include "coll/data/copy_timer.h"

#include <stdatomic.h>

#include "shm/wait.h"

enum {
    PERIOD = 256, /* copies, of which the last few are timed */
    FIRST = 32,   /* copies in the first period, and in one that confirms a result */
    SAMPLES = 2   /* of each way; the lower counts, since an interruption can only add time */
};

/* Streaming must win clearly and twice running, as it also costs the reader a trip to memory. */
static void decide(struct bm_copy_timer *timer)
{
    bool wins = 3 * timer->cost[true] < 2 * timer->cost[false];
    timer->streams = wins && timer->has_won;
    timer->has_won = wins;
    if (wins && !timer->streams)
        timer->copies = 0;
}

void bm_timed_copy(struct bm_copy_timer *timer, const struct bm_kernels *kernels, char *out,
                   const char *in, size_t size)
{
    unsigned left = (FIRST - 1 - timer->copies++) % PERIOD;
    bool streams = timer->streams != (left < SAMPLES);
    bm_copy_fn *copy = streams ? kernels->stream : kernels->copy;
    if (left >= 2 * SAMPLES) {
        copy(out, in, size);
        return;
    }
    uint64_t start = bm_nanoseconds();
    copy(out, in, size);
    /* Plain stores are still on their way when the copy returns. */
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t cost = (bm_nanoseconds() - start) * 1024 / size;
    if (left % SAMPLES == SAMPLES - 1 || cost < timer->cost[streams])
        timer->cost[streams] = cost;
    if (left == 0)
        decide(timer);
}
