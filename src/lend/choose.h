/* Chooses the rank that borrows a waiting rank's cores. It computes on plain data. */
#ifndef BM_LEND_CHOOSE_H
#define BM_LEND_CHOOSE_H

#include "map/bind_map.h"

/* One of the ranks of a node. */
struct bm_lend_rank {
    const struct bm_row *row;
    int cores, borrowed_cores;
    int threads; /* that have been busy lately; 0 for a rank that cannot borrow now */
};

/* How far apart two ranks are. Cores are never lent to another NUMA node, where the borrower's
 * threads would be far from their memory. */
enum bm_lend_distance {
    BM_LEND_SAME_L3,
    BM_LEND_SAME_NUMA,
    BM_LEND_TOO_FAR
};

enum bm_lend_distance bm_lend_distance(const struct bm_row *a, const struct bm_row *b);

/* Return the local rank that borrows the cores of lender, or -1 for none. It is the nearest one
 * that has more threads than cores, and of those the one with the most threads for each core. */
int bm_lend_choose(const struct bm_lend_rank *ranks, int count, int lender);

#endif
