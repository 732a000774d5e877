#include "coll/node/algorithms.h"

bm_algorithm_fn *const bm_algorithms[BM_COLLECTIVES][BM_ALGORITHMS] = {
    [BM_BARRIER] = {NULL, bm_flat_barrier, bm_tree_barrier},
    [BM_BCAST] = {NULL, bm_flat_bcast, bm_tree_bcast},
    [BM_REDUCE] = {NULL, bm_flat_reduce, bm_tree_reduce, bm_slices_reduce},
    [BM_ALLREDUCE] = {NULL, bm_flat_allreduce, bm_tree_allreduce, bm_slices_allreduce},
    [BM_GATHER] = {NULL, bm_flat_gather},
    [BM_SCATTER] = {NULL, bm_flat_scatter},
    [BM_ALLGATHER] = {NULL, bm_flat_allgather},
    [BM_ALLTOALL] = {NULL, bm_flat_alltoall},
    [BM_REDUCE_SCATTER_BLOCK] = {NULL, bm_flat_reduce_scatter, NULL, bm_slices_reduce_scatter},
};
