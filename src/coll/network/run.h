/* Running one call's algorithm, on one node or on several. */
#ifndef BM_COLL_NETWORK_RUN_H
#define BM_COLL_NETWORK_RUN_H

#include "coll/network/transport.h"

/* A fingerprint has a call's collective in its lowest bits, then its algorithm, and then its root.
 */
#define BM_FINGERPRINT_ALGORITHM_SHIFT 5
#define BM_FINGERPRINT_ROOT_SHIFT 9

/* In place of a collective: a communicator is being made. */
#define BM_FINGERPRINT_MAKING BM_COLLECTIVES

/* In place of an algorithm: */
enum {
    BM_FINGERPRINT_EMPTY = BM_ALGORITHMS, /* the call moves nothing */
    BM_FINGERPRINT_VOTE,
    BM_FINGERPRINT_FIXED_ORDER
};

/* Above this, the MPIs make a writer wait for its reader too. */
#define BM_MAX_OVERFLOW_BYTES ((size_t) 64 << 10)

/* Begin a call, in which all ranks must have the same terms too. */
static inline void bm_enter_call(struct bm_queues *queues, enum bm_collective collective,
                                 unsigned algorithm, int root, uint64_t terms, size_t bytes)
{
    queues->may_spill =
        bm_is_one_way(bm_collectives[collective].flow) && bytes <= BM_MAX_OVERFLOW_BYTES;
    bm_queues_enter(
        queues,
        collective | algorithm << BM_FINGERPRINT_ALGORITHM_SHIFT |
            (bm_has_root(collective) ? (unsigned) root << BM_FINGERPRINT_ROOT_SHIFT : 0),
        terms, bytes);
}

/* In a call that has been entered, run the algorithm that was selected for bytes. */
void bm_run(struct bm_transport *transport, struct bm_task *task, enum bm_algorithm algorithm,
            size_t bytes);

/* Up to this many ranks, the flat algorithms reduce in the fixed order too. */
#define BM_MOST_FLAT_IN_FIXED_ORDER 3

/* Likewise for a reduction of a vector of bytes, in the order of BINDMAP_REPRODUCIBLE. may_cut says
 * that all ranks have the same unit. */
void bm_reduce_in_fixed_order(struct bm_transport *transport, const struct bm_task *task,
                              size_t bytes, bool may_cut);

/* As the whole of a call that has been entered, replace each value with its maximum over the ranks.
 * False if the queues have failed, and the values are then of no use. */
bool bm_allreduce_max(struct bm_transport *transport, int64_t *values, size_t count);

#endif
