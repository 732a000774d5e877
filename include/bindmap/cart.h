/* Ordering the ranks of a Cartesian grid so that neighbours are close. This header is part of
 * <bindmap.h>. */
#ifndef BINDMAP_CART_H
#define BINDMAP_CART_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Set *cart_rank to the rank that the process rank should have in a Cartesian grid. The order gives
 * each node a compact tile of the grid, and within that tile each package, NUMA node and L3 cache.
 * Pass *cart_rank as the key of MPI_Comm_split, and then call MPI_Cart_create on the new
 * communicator with reorder set to false.
 *
 * ndims, dims and periods are as in MPI_Cart_create; periods can be NULL if no dimension is
 * periodic. flags must be 0. A grid of N cells uses the first N ranks of the map, and for the other
 * ranks *cart_rank is BINDMAP_ABSENT. The ranks keep their present numbers unless those separate
 * more neighbours than the new order would.
 *
 * Every rank computes the same order without communication. The call takes time linear in N, and
 * allocates memory for the ranks of one node. Fails with BINDMAP_ERR_ARGUMENT for a bad argument,
 * which includes a grid with more cells than the map has ranks. */
bindmap_status_t bindmap_cart_rank(const bindmap_t *map, int rank, int ndims, const int *dims,
                                   const int *periods, unsigned flags, int *cart_rank);

#ifdef __cplusplus
}
#endif

#endif
