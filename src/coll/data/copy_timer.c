/* Times plain and streaming copies now and then, and uses the faster kind. */
#include "coll/data/copy_timer.h"

#include <stdatomic.h>

#include "shm/wait.h"

enum {
    PERIOD = 256, /* copies between two decisions; the last few are timed */
    FIRST = 32,   /* copies in the first period, and in one that confirms a result */
    SAMPLES = 2   /* timings of each kind; the lower counts, as an interruption only adds time */
};

/* Streaming is chosen only if it wins clearly, and twice in a row, since it also makes the reader
 * fetch the data from memory. After a first win, a short period checks the result. */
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
    /* The copies left in this period. The last SAMPLES copies time the kind that is not in use, and
     * the SAMPLES before them the kind that is. */
    unsigned left = (FIRST - 1 - timer->copies++) % PERIOD;
    bool streams = timer->streams != (left < SAMPLES);
    bm_copy_fn *copy = streams ? kernels->stream : kernels->copy;
    if (left >= 2 * SAMPLES) {
        copy(out, in, size);
        return;
    }
    uint64_t start = bm_nanoseconds();
    copy(out, in, size);
    /* Plain stores are still in flight when the copy returns, so wait for them. */
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t cost = (bm_nanoseconds() - start) * 1024 / size;
    if (left % SAMPLES == SAMPLES - 1 || cost < timer->cost[streams])
        timer->cost[streams] = cost;
    if (left == 0)
        decide(timer);
}
