/* Seeded numbers for the tests of the collectives. */
#ifndef TEST_COLL_RANDOM_H
#define TEST_COLL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* A number that depends on every bit of x. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

static inline size_t below(uint64_t *seed, size_t limit)
{
    return scramble(++*seed) % limit;
}

/* From 1 to limit, with every order of magnitude as likely, and often beside a power of two. */
static inline size_t any_size(uint64_t *seed, size_t limit)
{
    size_t power = (size_t) 1 << below(seed, (size_t) (64 - __builtin_clzl(limit)));
    size_t size = below(seed, 3) ? power + below(seed, power) : power + below(seed, 3) - 1;
    return size < 1 ? 1 : size > limit ? limit : size;
}

/* Maps x -> a * x + b, with a in the high half: composing them does not commute. */
static inline uint64_t compose(uint64_t left, uint64_t right)
{
    uint32_t a = (uint32_t) (left >> 32) | 1, c = (uint32_t) (right >> 32) | 1;
    return (uint64_t) (a * c) << 32 | (uint32_t) (c * (uint32_t) left + (uint32_t) right);
}

#endif
