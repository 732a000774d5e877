/* The algorithms inside a node, and the table that finds them by collective. There are three kinds:
 *
 *   flat     each reader takes the data straight from the rank that has it
 *   tree     data passes through other ranks, mostly along the tree of the machine's levels
 *   slices   every rank reduces one slice of the vector
 *
 * All ranks of the node call the same algorithm. There must be at least two of them, except in the
 * broadcasts, the flat reduce and the flat scan. */
#ifndef BM_COLL_NODE_ALGORITHMS_H
#define BM_COLL_NODE_ALGORITHMS_H

#include "coll/node/node.h"

typedef void bm_algorithm_fn(struct bm_node *node, const struct bm_task *task);

/* The root has its data in task->in. The root's size holds for all ranks, whatever sizes they gave,
 * and is left in node->sent. */
bm_algorithm_fn bm_flat_bcast, bm_tree_bcast;

/* These reduce in rank order. */
bm_algorithm_fn bm_flat_reduce, bm_flat_allreduce, bm_flat_reduce_scatter, bm_flat_scan,
    bm_tree_scan;

/* These reduce in an order that depends only on the ranks and the size. They leave an operation
 * that does not commute to a flat algorithm. */
bm_algorithm_fn bm_tree_reduce, bm_tree_allreduce, bm_tree_reduce_scatter;
bm_algorithm_fn bm_slices_reduce; /* also an allreduce, if the task's flow says so */
bm_algorithm_fn bm_slices_reduce_scatter;

bm_algorithm_fn bm_flat_barrier, bm_tree_barrier, bm_flat_allgather, bm_tree_allgather;

/* In these, each block has the size that its sender gives it. The tree algorithms need listed
 * blocks. The flat ones also take unlisted blocks, and list them if they leave any to MPI
 * messages. */
bm_algorithm_fn bm_flat_gather, bm_flat_scatter, bm_flat_alltoall;
bm_algorithm_fn bm_tree_gather_or_scatter, bm_tree_alltoall;

/* The table of algorithms, made from collectives.def. An entry is NULL where a collective has no
 * algorithm of that kind. */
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

/* ---- Stages of the algorithms between nodes. These also work on a node with one rank. ---- */

/* The first half of a barrier, in which rank 0 waits until all ranks have arrived. */
void bm_tree_arrive(struct bm_node *node);

/* The two halves of an allgather. The first collects the node's blocks in the held bundle of rank
 * 0. The second copies all blocks that rank 0 then holds into every rank's result. */
void bm_tree_collect_blocks(struct bm_node *node, const struct bm_task *task);
void bm_tree_spread_blocks(struct bm_node *node, const struct bm_task *task);

/* For a reduce-scatter that runs as an allreduce of the whole vector. bm_whole_vector makes the
 * task of that allreduce, whose result goes to the node's outbox, and returns false if the queues
 * have failed. Afterwards, bm_take_own_block copies this rank's block from the outbox to its
 * result. */
bool bm_whole_vector(struct bm_node *node, const struct bm_task *task, struct bm_task *whole);
void bm_take_own_block(struct bm_node *node, const struct bm_task *task);

#endif
