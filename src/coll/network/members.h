/* All that follows from which processes a communicator has, in which order. It never changes, so
 * communicators with the same members share it. */
#ifndef BM_COLL_NETWORK_MEMBERS_H
#define BM_COLL_NETWORK_MEMBERS_H

#include "coll/node/node.h"
#include "coll/select/select.h"

#define BM_MAX_SIZE_RANGES 48

/* A flat post has a note for each rank of the node. */
#define BM_MAX_SERVED_NODE_RANKS 2048

/* The chunks of a long call take turns among this many lanes, which each node deals out to its
 * leaders. */
#define BM_LANES 24

/* The selection table for one communicator and collective: spans of sizes, ascending. */
struct bm_size_range {
    uint64_t last;
    enum bm_algorithm algorithm;
    enum bm_outcome outcome; /* why that is the MPI's own, or BM_SERVED */
};

struct bm_members {
    atomic_long references;
    struct bm_rankmap ranks; /* to those of the scope */
    bindmap_t *map;
    struct bm_comm_traits traits;
    struct bm_routing routing;
    bool in_blocks; /* each node's ranks are consecutive */
    size_t stream_from;
    enum bm_algorithm agreement_algorithm; /* for our own short allreduces */
    _Atomic uint16_t (*leaders)[BM_LANES]; /* by node: local ranks plus 1, found on demand */
    struct bm_size_range plan[BM_COLLECTIVES][BM_MAX_SIZE_RANGES];
};

/* The processes that ranks picks from the map of their scope, among which the caller has rank. */
bindmap_status_t bm_members_new(const bindmap_t *scope, const struct bm_rules *rules,
                                const struct bm_rankmap *ranks, int rank,
                                struct bm_members **members);

/* Thread-safe, and fine on NULL. */
struct bm_members *bm_members_hold(struct bm_members *members);
void bm_members_release(struct bm_members *members);

/* The local rank that leads a lane on node. A node has a leader beside each of its NICs, if the map
 * knows several, and else in each package. Lane 0 has local rank 0. */
int bm_members_leader(const struct bm_members *members, int node, int lane);

#endif
