/* The algorithms inside a node. Each takes a node of at least two ranks. */
#ifndef BM_COLL_ALGORITHMS_H
#define BM_COLL_ALGORITHMS_H

#include "coll/node/node.h"
#include "coll/table.h"

typedef void bm_algorithm_fn(struct bm_node *node, const struct bm_task *task);

/* NULL where a collective has no such algorithm, and for the host. */
extern bm_algorithm_fn *const bm_algorithms[BM_COLLECTIVES][BM_ALGORITHMS];

/* These reduce in rank order. */
bm_algorithm_fn bm_flat_barrier, bm_flat_bcast, bm_flat_reduce, bm_flat_allreduce,
    bm_flat_reduce_scatter;

bm_algorithm_fn bm_flat_gather, bm_flat_scatter, bm_flat_allgather, bm_flat_alltoall;

/* Copy from in on rank source to out on the task's root. All ranks call it. */
void bm_flat_hand_over(struct bm_node *node, const struct bm_task *task, int source);

/* These reduce in an order that the node and the size fix. An operation that does not commute is
 * given to a flat algorithm. */
bm_algorithm_fn bm_tree_barrier, bm_tree_bcast, bm_tree_reduce, bm_tree_allreduce;
bm_algorithm_fn bm_slices_reduce, bm_slices_allreduce, bm_slices_reduce_scatter;

/* The halves of a barrier: rank 0 learns that all have come, and all learn that it has. */
void bm_tree_arrive(struct bm_node *node);
void bm_tree_release(struct bm_node *node);

#endif
