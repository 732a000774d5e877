/* The algorithms inside a node. Each takes at least two ranks. */
#ifndef BM_COLL_NODE_ALGORITHMS_H
#define BM_COLL_NODE_ALGORITHMS_H

#include "coll/node/node.h"

typedef void bm_algorithm_fn(struct bm_node *node, const struct bm_task *task);

/* The ranks follow the root's size, and leave it in node->sent. The root has its data in in. */
bm_algorithm_fn bm_flat_bcast, bm_tree_bcast;

/* These reduce in rank order. */
bm_algorithm_fn bm_flat_reduce, bm_flat_allreduce, bm_flat_reduce_scatter, bm_flat_scan,
    bm_tree_scan;

/* These reduce in an order that the ranks and the size fix. An operation that does not commute is
 * given to a flat algorithm. */
bm_algorithm_fn bm_tree_reduce, bm_tree_allreduce, bm_tree_reduce_scatter;
bm_algorithm_fn bm_slices_reduce, bm_slices_allreduce, bm_slices_reduce_scatter;

bm_algorithm_fn bm_flat_barrier, bm_tree_barrier, bm_flat_allgather, bm_tree_allgather;

/* In these, each block has the size that its sender gives it. The tree's need listed blocks, and
 * the flat ones list them if they leave any to messages. */
bm_algorithm_fn bm_flat_gather, bm_flat_scatter, bm_flat_alltoall;
bm_algorithm_fn bm_tree_gather, bm_tree_scatter, bm_tree_alltoall;

/* NULL where a collective has no such algorithm. */
#define FLAT(NAME) [BM_ALGORITHM_FLAT] = bm_flat_##NAME,
#define TREE(NAME) [BM_ALGORITHM_TREE] = bm_tree_##NAME,
#define SLICES(NAME) [BM_ALGORITHM_SLICES] = bm_slices_##NAME,
static bm_algorithm_fn *const bm_node_algorithms[BM_COLLECTIVES][BM_ALGORITHMS] = {
#define COLLECTIVE(ID, NAME, FUNCTION, FORM, FLOW, SEND, RECEIVE, REDUCES, INSIDE, BETWEEN)        \
    {INSIDE},
#include "coll/collectives.def"
};
#undef FLAT
#undef TREE
#undef SLICES

/* ---- Stages, for the algorithms between nodes. They also take a single rank. ---- */

/* Copy from in on rank source to out on the task's root. All ranks call it. */
void bm_flat_forward(struct bm_node *node, const struct bm_task *task, int source);

/* The halves of a barrier: rank 0 learns that all have come, and all learn that it has. */
void bm_tree_arrive(struct bm_node *node);
void bm_tree_release(struct bm_node *node);

/* The halves of an allgather: rank 0 comes to hold the node's blocks, and all get what it holds. */
void bm_tree_collect_blocks(struct bm_node *node, const struct bm_task *task);
void bm_tree_spread_blocks(struct bm_node *node, const struct bm_task *task);

/* A reduce-scatter as an allreduce of the whole vector, which goes into the node's outbox: that
 * task, unless it gives false; and the taking of this rank's block from its result. */
bool bm_whole_vector(struct bm_node *node, const struct bm_task *task, struct bm_task *whole);
void bm_take_own_block(struct bm_node *node, const struct bm_task *task);

#endif
