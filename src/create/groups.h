/* Groups of ranks that the bind map gives. A group is named by its lowest rank. */
#ifndef BM_CREATE_GROUPS_H
#define BM_CREATE_GROUPS_H

#include "map/map.h"

/* The group of rank at level, or -1 if it spans the level or lacks it. */
int bm_group_at(const bindmap_t *map, int rank, bindmap_level_t level);

/* The group of the ranks on rank's node with its kind of CPU, or -1 if it has several. */
int bm_group_of_kind(const bindmap_t *map, int rank);

/* The outermost level at which some group does not hold all ranks, or BINDMAP_NO_LEVEL. */
bindmap_level_t bm_dividing_level(const bindmap_t *map);

#endif
