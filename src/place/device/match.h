/* Match ranks to GPUs: as evenly as possible first, and at the least total distance second. */
#ifndef BM_PLACE_DEVICE_MATCH_H
#define BM_PLACE_DEVICE_MATCH_H

#include "bindmap.h"

#define BM_UNREACHABLE (-1)

/* Ranks at the same distances form a cohort, which keeps the problem small. */
struct bm_match {
    int cohort_count;
    int gpu_count;
    const int *distance; /* [cohort][gpu], or BM_UNREACHABLE */
    const int *size;     /* the ranks of each cohort */
    int *recipients;     /* result, zeroed by the caller: those of each cohort that get a GPU */
    int *shares;         /* likewise, [cohort][gpu]: how many of the cohort get the GPU */
};

/* Give a GPU to as many ranks as possible, up to max_ranks. With ranks_per_gpu 0, GPUs left over
 * are shared out too; otherwise a GPU takes that many ranks at most. */
bindmap_status_t bm_match_solve(const struct bm_match *match, int ranks_per_gpu, int max_ranks);

#endif
