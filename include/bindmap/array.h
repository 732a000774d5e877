/* Shared arrays: one copy of a table for each node, package, NUMA node or cache, in place of one
 * for each rank. Part of <bindmap_mpi.h>, whose rules hold here. */
#ifndef BINDMAP_ARRAY_H
#define BINDMAP_ARRAY_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One rank's hold on a copy of a shared array. The ranks that hold the same copy are its sharers.
 * It can outlive its map. Its collective calls need the map's communicator; its bytes do not. */
typedef struct bindmap_array bindmap_array_t;

/* Give the ranks in each object of level one copy of size zeroed bytes.
 *
 * Its pages lie in the object's NUMA node, or are interleaved if it has several. A rank that spans
 * several such objects, or has none, shares at the next level outwards at which it has an index,
 * with the other such ranks. So unbound ranks get one copy for their node.
 *
 * Collective; all ranks pass the same level and size. flags must be 0. The caller frees *array.
 * Fails with BINDMAP_ERR_MEMORY if a node's memory or /dev/shm is short. After success every page
 * exists, so no access raises SIGBUS. */
bindmap_status_t bindmap_array_create(const bindmap_t *map, bindmap_level_t level, size_t size,
                                      unsigned flags, bindmap_array_t **array);

/* Give up the caller's hold and set *array to NULL; null is fine. A copy goes with its last sharer.
 * Not collective, and allowed after MPI_Finalize. */
void bindmap_array_free(bindmap_array_t **array);

/* The caller's copy, aligned to a page. Its address differs between sharers. NULL for null. */
void *bindmap_array_data(const bindmap_array_t *array);

/* The caller's position among its sharers, from 0 in rank order, or BINDMAP_INVALID. */
int bindmap_array_sharer(const bindmap_array_t *array);

/* How many ranks share the caller's copy, or BINDMAP_INVALID. */
int bindmap_array_sharers(const bindmap_array_t *array);

/* Wait for the caller's sharers. What each wrote before the call, all can read after it.
 *
 * Collective over the sharers alone. Fails only with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_array_sync(const bindmap_array_t *array);

/* Fill every other copy from that of the rank root, with a bindmap_array_sync before and after.
 * Each node receives the bytes once, and sends them on at most once.
 *
 * Collective over the map's communicator. */
bindmap_status_t bindmap_array_bcast(const bindmap_array_t *array, int root);

#ifdef __cplusplus
}
#endif

#endif
