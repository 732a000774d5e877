/* The algorithms between nodes. Each also runs the stages inside them. */
#ifndef BM_COLL_NETWORK_ALGORITHMS_H
#define BM_COLL_NETWORK_ALGORITHMS_H

#include "coll/network/transport.h"

/* The root of the task is a rank of the communicator. */
typedef void bm_network_fn(struct bm_transport *transport, const struct bm_task *task);

bm_network_fn bm_doubling_barrier, bm_doubling_allreduce, bm_doubling_reduce_scatter;
bm_network_fn bm_doubling_allgather, bm_doubling_scan, bm_pipeline, bm_direct;
bm_network_fn bm_bundles_gather, bm_bundles_scatter, bm_bundles_alltoall;

/* One stage inside the caller's node, which may have no other rank. */
void bm_run_node_stage(struct bm_transport *transport, const struct bm_task *whole,
                       enum bm_collective stage, struct bm_task task);

/* The most of a vector that goes between nodes at once, in whole units. */
static inline size_t bm_transport_chunk_size(const struct bm_task *task)
{
    return BM_TRANSPORT_CHUNK - (task->reducer ? BM_TRANSPORT_CHUNK % task->reducer->unit : 0);
}

static inline int bm_leader_of(const struct bm_transport *transport, int node)
{
    return bm_layout_rank(transport->node->routing->layout, node, 0);
}

#endif
