/* The maps of an intercommunicator's two groups, and the queries that relate them. */
#ifndef BM_CREATE_INTER_MAP_H
#define BM_CREATE_INTER_MAP_H

#include "map/map.h"

struct bm_inter_map {
    bindmap_t *local;
    bindmap_t *remote;
    /* From a node of the remote map to its number in the local numbering. */
    struct bm_rankmap nodes;
    bool is_low; /* the local group's rank 0 has the lower upid */
};

/* Find the nodes that both groups are on, and set nodes and is_low. The caller has set local and
 * remote. */
bindmap_status_t bm_inter_map_match(struct bm_inter_map *inter);

/* Free both maps and the matching. */
void bm_inter_map_free(struct bm_inter_map *inter);

/* These implement bindmap_inter_node, bindmap_inter_locality, bindmap_inter_nearest and
 * bindmap_inter_pair. They do not check their arguments. */
int bm_inter_map_node(const struct bm_inter_map *inter, int remote_rank);
bindmap_level_t bm_inter_map_locality(const struct bm_inter_map *inter, int rank, int remote_rank);
int bm_inter_map_nearest(const struct bm_inter_map *inter, int rank);
bindmap_status_t bm_inter_map_pair(const struct bm_inter_map *inter, int *local_partners,
                                   int *remote_partners);

#endif
