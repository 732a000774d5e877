/* Finding out that ranks disagree, and failing together.
 *
 * Each rank logs its latest calls in its queue, where a peer that waits in vain can look. A fault
 * is final: from its call on, every call on the communicator fails, and its queues are never used
 * again. A rank that has failed posts nothing and waits for nothing, and what it reads is zeros, so
 * an algorithm simply runs to its end. */
#ifndef BM_SHM_FAULT_H
#define BM_SHM_FAULT_H

#include "shm/queue_layout.h"

static inline bool bm_queues_have_failed(const struct bm_queues *queues)
{
    return queues->call_flags & BM_FAILED;
}

/* Whether any rank of the node has found a fault, in any call. */
static inline bool bm_queues_may_fail(const struct bm_queues *queues)
{
    return queues->call_flags ||
           atomic_load_explicit(&queues->shared_status->failed_from, memory_order_relaxed);
}

/* Fail if this call is at or past a fault that another rank has found. Gives whether it has. */
bool bm_queues_check(struct bm_queues *queues);

/* Fail for a reason of this rank's own. code is not 0. */
void bm_queues_fail(struct bm_queues *queues, int code);

/* Take note of a fault from another node. */
void bm_queues_import_fault(struct bm_queues *queues, const struct bm_fault *fault);

/* The call that this rank is in. */
struct bm_call_id bm_queues_call_id(const struct bm_queues *queues);

/* Fail if this rank has made a call otherwise than theirs, which is of a rank of the communicator.
 * Gives whether it has failed, as does the next. */
bool bm_queues_compare(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs);

/* Likewise for the calls in a peer's log. With is_certain, fail even if those show no reason. */
bool bm_queues_compare_logs(struct bm_queues *queues, int rank, bool is_certain);

/* Fail because a rank of the communicator has sent what belongs to another call. */
void bm_queues_disagree(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs);

#endif
