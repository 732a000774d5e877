/* Two groups of processes side by side: which nodes they share, and who is near whom. */
#ifndef BM_CREATE_COUPLING_H
#define BM_CREATE_COUPLING_H

#include "map/map.h"

struct bm_coupling {
    bindmap_t *local;
    bindmap_t *remote;
    struct bm_rankmap nodes; /* the remote map's nodes in the local numbering */
    bool is_low;             /* the local group's rank 0 has the lower upid */
};

/* Match the nodes of the two maps, which the caller has put in coupling. */
bindmap_status_t bm_coupling_match(struct bm_coupling *coupling);

/* Free both maps and the matching. */
void bm_coupling_free(struct bm_coupling *coupling);

/* These take valid ranks, and answer as their bindmap_inter_ namesakes do. */
int bm_coupling_node(const struct bm_coupling *coupling, int remote_rank);
bindmap_level_t bm_coupling_locality(const struct bm_coupling *coupling, int rank, int remote_rank);
int bm_coupling_nearest(const struct bm_coupling *coupling, int rank);
bindmap_status_t bm_coupling_pair(const struct bm_coupling *coupling, int *local_partners,
                                  int *remote_partners);

#endif
