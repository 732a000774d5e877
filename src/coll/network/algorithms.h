/* The algorithms between nodes. Each also runs its stages inside the nodes.
 *
 * A leader is a rank that sends and receives messages on behalf of its node. It is local rank 0
 * unless the algorithm says otherwise. */
#ifndef BM_COLL_NETWORK_ALGORITHMS_H
#define BM_COLL_NETWORK_ALGORITHMS_H

#include "coll/network/transport.h"

/* All ranks of the communicator call the algorithm. The task's root is a rank in the
 * communicator. */
typedef void bm_network_fn(struct bm_transport *transport, const struct bm_task *task);

bm_network_fn bm_doubling_barrier, bm_doubling_allreduce, bm_doubling_reduce_scatter;
bm_network_fn bm_doubling_allgather, bm_doubling_scan, bm_pipeline, bm_direct;
bm_network_fn bm_bundles_gather, bm_bundles_scatter, bm_bundles_alltoall;

/* Run the collective stage among the ranks of this node, which may be only one, as a part of the
 * call whole. task has the stage's arguments, and its root is a local rank. */
void bm_run_node_stage(struct bm_transport *transport, const struct bm_task *whole,
                       enum bm_collective stage, struct bm_task task);

/* The size of a chunk between nodes, in whole units of the task's reduction. */
static inline size_t bm_transport_chunk_size(const struct bm_task *task)
{
    return BM_TRANSPORT_CHUNK - (task->reducer ? BM_TRANSPORT_CHUNK % task->reducer->unit : 0);
}

#endif
