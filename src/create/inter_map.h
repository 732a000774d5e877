/* An intercommunicator's two groups: which nodes they share, and who is near whom. */
#ifndef BM_CREATE_INTER_MAP_H
#define BM_CREATE_INTER_MAP_H

#include "map/map.h"

struct bm_inter_map {
    bindmap_t *local;
    bindmap_t *remote;
    struct bm_rankmap nodes; /* the remote map's nodes in the local numbering */
    bool is_low;             /* the local group's rank 0 has the lower upid */
};

/* Match the nodes of the local and the remote map, which the caller has set. */
bindmap_status_t bm_inter_map_match(struct bm_inter_map *inter);

/* Free both maps and the matching. */
void bm_inter_map_free(struct bm_inter_map *inter);

/* These take valid ranks, and answer as their bindmap_inter_ namesakes do. */
int bm_inter_map_node(const struct bm_inter_map *inter, int remote_rank);
bindmap_level_t bm_inter_map_locality(const struct bm_inter_map *inter, int rank, int remote_rank);
int bm_inter_map_nearest(const struct bm_inter_map *inter, int rank);
bindmap_status_t bm_inter_map_pair(const struct bm_inter_map *inter, int *local_partners,
                                   int *remote_partners);

#endif
