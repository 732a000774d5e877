/* The entry points that begin a call and run its algorithm, on one node or on several. */
#ifndef BM_COLL_NETWORK_RUN_H
#define BM_COLL_NETWORK_RUN_H

#include "coll/network/transport.h"

/* The low 32 bits of a fingerprint hold the call's collective, then its algorithm, and then its
 * root. */
#define BM_FINGERPRINT_ALGORITHM_SHIFT 5
#define BM_FINGERPRINT_ROOT_SHIFT 9

/* In place of a collective in a fingerprint: the ranks are setting up a new communicator. */
#define BM_FINGERPRINT_NEW_COMM BM_COLLECTIVES

/* In place of an algorithm in a fingerprint: */
enum {
    BM_FINGERPRINT_EMPTY = BM_ALGORITHMS, /* the call moves nothing */
    BM_FINGERPRINT_AGREEMENT,             /* the ranks are agreeing on how to run the call */
    BM_FINGERPRINT_FIXED_ORDER            /* the call runs in bm_reduce_in_fixed_order */
};

/* The largest call whose posts may overflow into messages. For a larger one, the MPI libraries also
 * make a sender wait for its receiver. */
#define BM_MAX_OVERFLOW_BYTES ((size_t) 64 << 10)

/* Begin a call on the queues. All ranks must pass the same collective, algorithm, root and terms.
 * terms stands for whatever else they must agree on, such as the sizes. */
static inline void bm_enter_call(struct bm_queues *queues, enum bm_collective collective,
                                 unsigned algorithm, int root, uint64_t terms, size_t bytes)
{
    queues->may_overflow =
        bm_is_one_way(bm_collectives[collective].flow) && bytes <= BM_MAX_OVERFLOW_BYTES;
    bm_queues_enter(
        queues,
        collective | algorithm << BM_FINGERPRINT_ALGORITHM_SHIFT |
            (bm_has_root(collective) ? (unsigned) root << BM_FINGERPRINT_ROOT_SHIFT : 0),
        terms, bytes);
}

/* Run a call that has been entered. algorithm is the one that was selected for the size bytes. It
 * is replaced if it would need too much memory, and completed by a built-in choice if it covers
 * only the stages inside the nodes or only those between them. */
void bm_run(struct bm_transport *transport, struct bm_task *task, enum bm_algorithm algorithm,
            size_t bytes);

/* Up to this many ranks, the rank order of the flat algorithms is the same as the fixed order. */
#define BM_MAX_FLAT_IN_FIXED_ORDER 3

/* Run a reduction or a scan that has been entered, in the fixed order of BINDMAP_REPRODUCIBLE.
 * bytes is the size of the whole input vector. may_cut says that the reducer has the same unit on
 * all ranks, so that the vector may be divided among them. */
void bm_reduce_in_fixed_order(struct bm_transport *transport, const struct bm_task *task,
                              size_t bytes, bool may_cut);

/* Replace each value with its maximum over all ranks. The caller has entered a call for this, and
 * this function leaves it. Returns false if the queues have failed, and the values are then
 * undefined. */
bool bm_allreduce_max(struct bm_transport *transport, int64_t *values, size_t count);

#endif
