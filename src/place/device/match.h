/* Match ranks to GPUs: as evenly as possible first, and at the least total distance second. */
#ifndef BM_PLACE_DEVICE_MATCH_H
#define BM_PLACE_DEVICE_MATCH_H

#include "bindmap.h"

/* The distance to a GPU that a cohort cannot use. */
#define BM_UNREACHABLE (-1)

/* Ranks that have the same distance to every GPU form a cohort, which keeps the problem small.
 * recipients and shares are the results; the caller zeroes them. */
struct bm_match {
    int cohort_count;
    int gpu_count;
    const int *distance; /* [cohort][gpu], or BM_UNREACHABLE */
    const int *size;     /* by cohort: its number of ranks */
    int *recipients;     /* by cohort: how many of its ranks get a GPU */
    int *shares;         /* [cohort][gpu]: how many ranks of the cohort get the GPU */
};

/* Give a GPU to as many ranks as possible, up to max_ranks. With ranks_per_gpu 0, GPUs left over
 * are shared out too; otherwise a GPU takes that many ranks at most. */
bindmap_status_t bm_match_solve(const struct bm_match *match, int ranks_per_gpu, int max_ranks);

#endif
