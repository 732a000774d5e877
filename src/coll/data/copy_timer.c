#include "coll/data/copy_timer.h"

#include <stdatomic.h>
#include <time.h>

enum {
    PERIOD = 256, /* copies, of which the last few are timed */
    FIRST = 32,   /* copies in the first period, and in one that confirms a result */
    SAMPLES = 2   /* of each way; the lower counts, since an interruption can only add time */
};

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}

/* Streaming must win clearly and twice running, as it also costs the reader a trip to memory. */
static void decide(struct bm_courier *courier)
{
    bool wins = 3 * courier->cost[true] < 2 * courier->cost[false];
    courier->streams = wins && courier->has_won;
    courier->has_won = wins;
    if (wins && !courier->streams)
        courier->copies = 0;
}

void bm_courier_copy(struct bm_courier *courier, const struct bm_kernels *kernels, char *out,
                     const char *in, size_t size)
{
    unsigned left = (FIRST - 1 - courier->copies++) % PERIOD;
    bool streams = courier->streams != (left < SAMPLES);
    bm_copy_fn *copy = streams ? kernels->stream : kernels->copy;
    if (left >= 2 * SAMPLES) {
        copy(out, in, size);
        return;
    }
    uint64_t start = nanoseconds();
    copy(out, in, size);
    /* Plain stores are still on their way when the copy returns. */
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t cost = (nanoseconds() - start) * 1024 / size;
    if (left % SAMPLES == SAMPLES - 1 || cost < courier->cost[streams])
        courier->cost[streams] = cost;
    if (left == 0)
        decide(courier);
}
