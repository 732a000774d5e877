/* How ranks find out that they have made different calls, and how they then all fail.
 *
 * Each rank logs its latest calls in its queue. A peer that waits for a long time compares that log
 * with its own. The rank that finds a fault stores it in the node's shared status, where the others
 * see it. Other nodes are told by a message; see coll/network/transport.c.
 *
 * A fault is final: from the faulty call on, every call on the communicator fails, and its queues
 * are never used again. A rank that has failed posts nothing, waits for nothing, and reads zeros.
 * So an algorithm needs no error paths, and simply runs to its end. */
#ifndef BM_SHM_FAULT_H
#define BM_SHM_FAULT_H

#include "shm/queue_layout.h"

static inline bool bm_queues_have_failed(const struct bm_queues *queues)
{
    return queues->call_flags & BM_FAILED;
}

/* Whether this rank has a call flag set, or any rank of the node has found a fault in any call. */
static inline bool bm_queues_may_fail(const struct bm_queues *queues)
{
    return queues->call_flags ||
           atomic_load_explicit(&queues->shared_status->failed_from, memory_order_relaxed);
}

/* Fail if the current call is at or after a fault that another rank has found. Returns whether the
 * queues have failed. */
bool bm_queues_check(struct bm_queues *queues);

/* Fail because of an error on this rank. code is the error to report, and is not 0. */
void bm_queues_fail(struct bm_queues *queues, int code);

/* Record a fault, such as one from another node, and show it to the other ranks of this node. This
 * rank fails when bm_queues_check finds that it has reached the faulty call. */
void bm_queues_import_fault(struct bm_queues *queues, const struct bm_fault *fault);

/* Return the call that this rank is in. */
struct bm_call_id bm_queues_call_id(const struct bm_queues *queues);

/* Compare theirs, a call made by comm_rank, with the call of the same number in this rank's log,
 * and fail if they differ. Returns whether the queues have failed. */
bool bm_queues_compare(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs);

/* Compare the log of a local rank with this rank's log, and fail at the first difference. With
 * is_certain, the caller knows that the ranks disagree, and this fails even if the logs do not show
 * where. Returns whether the queues have failed. */
bool bm_queues_compare_logs(struct bm_queues *queues, int rank, bool is_certain);

/* Fail because comm_rank has sent data that belongs to theirs, which is another call. */
void bm_queues_disagree(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs);

#endif
