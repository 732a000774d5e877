/* Telling GPU memory from the CPU's, through a driver that the program has loaded. None is ever
 * loaded or started here. Thread-safe. */
#ifndef BM_COLL_GPU_H
#define BM_COLL_GPU_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the process has a GPU driver by now. */
bool bm_gpu_driver_is_loaded(void);

/* Whether address may be in GPU memory. */
bool bm_gpu_may_hold(const void *address);

/* A cache of the page numbers of two buffers that were in use while no GPU driver was loaded, and
 * so are the CPU's. Only one thread may use it at a time. */
struct bm_cpu_pages {
    uintptr_t page[2];
};

/* The slow path of bm_gpu_is_ruled_out, which also updates the cache. */
bool bm_gpu_check_pages(struct bm_cpu_pages *known, const void *a, const void *b);

/* Whether two buffers, which can be NULL, are certainly in the CPU's memory. Looking for a newly
 * loaded driver takes a fifth of a short call, so it is skipped while the buffers stay in the same
 * pages. */
static inline bool bm_gpu_is_ruled_out(struct bm_cpu_pages *known, const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) (a ? a : b) >> 12, second = (uintptr_t) (b ? b : a) >> 12;
    return ((first == known->page[0] || first == known->page[1]) &&
            (second == known->page[0] || second == known->page[1])) ||
           bm_gpu_check_pages(known, a ? a : b, b ? b : a);
}

#endif
