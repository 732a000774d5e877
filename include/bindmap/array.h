/* Shared arrays keep one copy of a table for each node, package, NUMA node or cache, instead of one
 * for each rank. This header is part of <bindmap_mpi.h>, and the rules at the top of that file hold
 * here. */
#ifndef BINDMAP_ARRAY_H
#define BINDMAP_ARRAY_H

#include "../bindmap_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One rank's handle on a copy of a shared array. The ranks that use the same copy are called its
 * sharers. An array can outlive its map. The collective calls on an array need the map's
 * communicator, but its data stays usable without it. */
typedef struct bindmap_array bindmap_array_t;

/* Create a shared array of size zeroed bytes, with one copy for the ranks in each object of level.
 *
 * The pages of a copy are placed in the object's NUMA node, or are interleaved if the object has
 * several. A rank that spans several objects of level, or is in none, moves outwards to the next
 * level at which it has an index. There it shares a copy with the other ranks that moved to that
 * object. Unbound ranks therefore get one copy for their node.
 *
 * Collective; all ranks pass the same level and size. flags must be 0. The caller frees *array with
 * bindmap_array_free. Fails with BINDMAP_ERR_MEMORY if a node has too little memory or too little
 * space in /dev/shm. All pages are allocated by this call, so no later access raises SIGBUS. */
bindmap_status_t bindmap_array_create(const bindmap_t *map, bindmap_level_t level, size_t size,
                                      unsigned flags, bindmap_array_t **array);

/* Free the caller's handle and set *array to NULL. Does nothing if array or *array is NULL. The
 * memory of a copy is released when its last sharer frees it. Not collective, and allowed after
 * MPI_Finalize. */
void bindmap_array_free(bindmap_array_t **array);

/* Return the address of the caller's copy, or NULL if array is NULL. The address is aligned to a
 * page, and differs between the sharers. */
void *bindmap_array_data(const bindmap_array_t *array);

/* Return the caller's position, from 0 and in rank order, among the sharers of its copy. Returns
 * BINDMAP_INVALID if array is NULL. */
int bindmap_array_sharer(const bindmap_array_t *array);

/* Return the number of ranks that share the caller's copy, or BINDMAP_INVALID if array is NULL. */
int bindmap_array_sharers(const bindmap_array_t *array);

/* Wait until all sharers of the caller's copy have made this call. Whatever a sharer wrote to the
 * copy before the call, all sharers can read after it.
 *
 * Collective over the sharers only. Fails only with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_array_sync(const bindmap_array_t *array);

/* Overwrite all other copies of the array with the copy of rank root. The sharers are synchronised
 * before and after, as by bindmap_array_sync. Each node receives the data once, and forwards it at
 * most once.
 *
 * Collective over the map's communicator. */
bindmap_status_t bindmap_array_bcast(const bindmap_array_t *array, int root);

#ifdef __cplusplus
}
#endif

#endif
