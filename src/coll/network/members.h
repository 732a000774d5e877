/* Everything that depends only on which processes a communicator has, and in which order: its map,
 * its routing, its leaders and its choices of algorithms. That never changes, so communicators with
 * the same members share one copy. */
#ifndef BM_COLL_NETWORK_MEMBERS_H
#define BM_COLL_NETWORK_MEMBERS_H

#include "coll/node/node.h"
#include "coll/select/select.h"

#define BM_MAX_SIZE_RANGES 48

/* The most ranks on one node. A post of node/flat_blocks.c must hold a word for each. */
#define BM_MAX_SERVED_NODE_RANKS 2048

/* Lanes share a node's network traffic among its leaders. The chunks of a long call take the lanes
 * in turn, and each node assigns the lanes to its leaders round-robin. So nodes with different
 * numbers of leaders still know who handles a chunk on any other node. */
#define BM_LANES 24

/* A range of sizes that use one algorithm. It starts after the previous range of its list. */
struct bm_size_range {
    uint64_t last; /* the largest size in the range */
    enum bm_algorithm algorithm;
    enum bm_outcome outcome; /* BM_SERVED, or the reason why such calls go to the MPI */
};

struct bm_members {
    atomic_long references;
    struct bm_rankmap ranks; /* from ranks in the communicator to ranks in the scope */
    bindmap_t *map;
    struct bm_comm_traits traits;
    struct bm_routing routing;
    bool in_blocks;                        /* each node's ranks are consecutive */
    size_t stream_from;                    /* for bm_node.stream_from */
    enum bm_algorithm agreement_algorithm; /* for bm_allreduce_max */
    _Atomic uint16_t (*leaders)[BM_LANES]; /* by node: local ranks plus 1, found on demand */
    struct bm_size_range plan[BM_COLLECTIVES][BM_MAX_SIZE_RANGES]; /* by collective, ascending */
};

/* Make the members of a communicator, with one reference. ranks picks its processes from the map of
 * their scope, and rank is the caller's rank in the communicator. */
bindmap_status_t bm_members_new(const bindmap_t *scope, const struct bm_rules *rules,
                                const struct bm_rankmap *ranks, int rank,
                                struct bm_members **members);

/* Take or drop a reference. Both are thread-safe and accept NULL. */
struct bm_members *bm_members_hold(struct bm_members *members);
void bm_members_release(struct bm_members *members);

/* Return the local rank that leads lane on node. If the map knows several NICs on the node, there
 * is a leader near each. Otherwise there is one in each package. Local rank 0 leads lane 0. */
int bm_members_leader(const struct bm_members *members, int node, int lane);

#endif
