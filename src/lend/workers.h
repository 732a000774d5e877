/* Finds the threads of a rank on the board, and sets their masks from outside. */
#ifndef BM_LEND_WORKERS_H
#define BM_LEND_WORKERS_H

#include "lend/board.h"

/* Bring the list of a rank's workers up to date, if that is due and no other rank is doing it.
 * Returns whether it did. */
bool bm_workers_scan(const struct bm_board *board, int rank, uint64_t now);

/* Give the workers of rank its own CPUs and those of all its lenders. Call this after a loan to it
 * has begun or ended. */
void bm_workers_set_masks(const struct bm_board *board, int rank);

/* Move the workers for which lender has room to its CPUs, which the kernel would do only slowly.
 * borrowed_cores are those that rank had before. Follow this with bm_workers_set_masks. Returns
 * false if the kernel refuses, as when the rank's cgroup lacks those CPUs. */
bool bm_workers_move(const struct bm_board *board, int rank, int lender, int borrowed_cores);

#endif
