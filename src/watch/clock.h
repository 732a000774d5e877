/* The clock that times MPI calls, whose ticks have no fixed length. Each message waits for two
 * readings, and clock_gettime would make a short message a quarter slower. */
#ifndef BM_WATCH_CLOCK_H
#define BM_WATCH_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "shm/wait.h"

static inline uint64_t bm_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return bm_nanoseconds();
#endif
}

/* A thread that moves to another CPU can find its counter a little behind. */
static inline uint64_t bm_ticks_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

/* A reading of both clocks. Two of these give the length of a tick. */
struct bm_moment {
    uint64_t ticks, nanoseconds;
};

static inline struct bm_moment bm_moment_now(void)
{
    return (struct bm_moment){bm_ticks(), bm_nanoseconds()};
}

/* Read any of the system's clocks. Returns 0 if that fails. */
static inline double bm_clock_seconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

#endif
