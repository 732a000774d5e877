/* Seeded random numbers that are the same on every machine.
 *
 * A seed is a counter, which each draw advances by one. Sequences that must not overlap therefore
 * need seeds that are far apart, such as n << 32 or scramble(n). */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* A hash: the result depends on every bit of x. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

/* Draw a number from 0 to limit - 1. */
static inline size_t below(uint64_t *seed, size_t limit)
{
    return scramble(++*seed) % limit;
}

/* The same as below(), for callers that count in ints. */
static inline int random_below(uint64_t *seed, int limit)
{
    return (int) below(seed, (size_t) limit);
}

/* Draw a size from 1 to limit. Every order of magnitude is equally likely, and a third of the sizes
 * are within one of a power of two, where code tends to change paths. */
static inline size_t any_size(uint64_t *seed, size_t limit)
{
    size_t power = (size_t) 1 << below(seed, (size_t) (64 - __builtin_clzl(limit)));
    size_t size = below(seed, 3) ? power + below(seed, power) : power + below(seed, 3) - 1;
    return size < 1 ? 1 : size > limit ? limit : size;
}

static inline void random_shuffle(uint64_t *seed, int *values, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int other = random_below(seed, i + 1);
        int kept = values[i];
        values[i] = values[other];
        values[other] = kept;
    }
}

/* A reduction for random words that is associative but does not commute, so that a wrong order of
 * the operands shows. A word stands for the function x -> a * x + b, with a in its high half. */
static inline uint64_t compose(uint64_t left, uint64_t right)
{
    uint32_t a = (uint32_t) (left >> 32) | 1, c = (uint32_t) (right >> 32) | 1;
    return (uint64_t) (a * c) << 32 | (uint32_t) (c * (uint32_t) left + (uint32_t) right);
}

#endif
