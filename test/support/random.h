/* Seeded random numbers that are the same everywhere. */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stdint.h>

/* A number from 0 to below limit. */
static inline int random_below(uint64_t *state, int limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int) ((*state >> 33) % (uint64_t) limit);
}

static inline void random_shuffle(uint64_t *state, int *values, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int other = random_below(state, i + 1);
        int kept = values[i];
        values[i] = values[other];
        values[other] = kept;
    }
}

#endif
