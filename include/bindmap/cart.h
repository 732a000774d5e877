/* Ranks in a Cartesian grid. Part of <bindmap.h>. */
#ifndef BINDMAP_CART_H
#define BINDMAP_CART_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The number that rank should have in a grid, so that each node holds a compact tile, and within it
 * each package, NUMA node and L3.
 *
 * ndims, dims and periods are those of MPI_Cart_create; periods can be NULL for an open grid. flags
 * must be 0. A grid of N cells takes the first N ranks of the map, and the others get
 * BINDMAP_ABSENT. Ranks keep their numbers unless that puts more neighbours apart. Use *cart_rank
 * as the key of MPI_Comm_split, and make the grid from the result with reorder false.
 *
 * Every rank works out the same order, with no message. It takes time linear in N, and memory for
 * the ranks of one node. Fails with BINDMAP_ERR_ARGUMENT, also for more cells than ranks. */
bindmap_status_t bindmap_cart_rank(const bindmap_t *map, int rank, int ndims, const int *dims,
                                   const int *periods, unsigned flags, int *cart_rank);

#ifdef __cplusplus
}
#endif

#endif
