/* The groups of ranks that share a hardware object or a kind of CPU. A group is identified by its
 * lowest rank. */
#ifndef BM_CREATE_GROUPS_H
#define BM_CREATE_GROUPS_H

#include "map/map.h"

/* The group of the ranks in the same object of level as rank. Returns -1 if rank spans several
 * objects of the level, or is in none. */
int bm_group_at(const bindmap_t *map, int rank, bindmap_level_t level);

/* The group of the ranks on rank's node that have the same kind of CPU. Returns -1 if rank has CPUs
 * of several kinds. */
int bm_group_of_kind(const bindmap_t *map, int rank);

/* The outermost level that has a group which does not hold all ranks, or BINDMAP_NO_LEVEL. */
bindmap_level_t bm_dividing_level(const bindmap_t *map);

#endif
