/* A cheap clock for timing calls, whose ticks have no fixed length. Each message waits for two
 * readings, and clock_gettime would make a short message a quarter slower. */
#ifndef BM_PRELOAD_PROFILE_CLOCK_H
#define BM_PRELOAD_PROFILE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t bm_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}

static inline uint64_t bm_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return bm_nanoseconds();
#endif
}

/* A thread that moves to another CPU can find its counter a little behind. */
static inline uint64_t bm_ticks_since(uint64_t start)
{
    uint64_t now = bm_ticks();
    return now > start ? now - start : 0;
}

#endif
