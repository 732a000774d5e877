/* Finding out that ranks disagree, and failing together.
 *
 * Each rank logs its latest calls in its ring, where a peer that waits in vain can look. A fault
 * is final: from its call on, every call on the communicator fails, and its rings are never used
 * again. A rank that has failed posts nothing and waits for nothing, and what it reads is zeros, so
 * an algorithm simply runs to its end. */
#ifndef BM_SHM_FAULT_H
#define BM_SHM_FAULT_H

#include "shm/ring_layout.h"

static inline bool bm_rings_have_failed(const struct bm_rings *rings)
{
    return rings->trouble & BM_FAILED;
}

/* Whether any rank of the node has found a fault, in any call. */
static inline bool bm_rings_may_fail(const struct bm_rings *rings)
{
    return rings->trouble ||
           atomic_load_explicit(&rings->commons->broken_from, memory_order_relaxed);
}

/* Fail if this call is at or past a fault that another rank has found. Gives whether it has. */
bool bm_rings_check(struct bm_rings *rings);

/* Fail for a reason of this rank's own. code is not 0. */
void bm_rings_fail(struct bm_rings *rings, int code);

/* Take note of a fault from another node. */
void bm_rings_learn(struct bm_rings *rings, const struct bm_fault *fault);

/* The call that this rank is in. */
struct bm_signature bm_rings_signature(const struct bm_rings *rings);

/* Fail if this rank has made a call otherwise than theirs, which is of a rank of the communicator.
 * Gives whether it has failed, as does the next. */
bool bm_rings_compare(struct bm_rings *rings, int name, struct bm_signature theirs);

/* Likewise for the calls in a peer's log. With is_certain, fail even if those show no reason. */
bool bm_rings_compare_logs(struct bm_rings *rings, int rank, bool is_certain);

/* Fail because a rank of the communicator has sent what belongs to another call. */
void bm_rings_disagree(struct bm_rings *rings, int name, struct bm_signature theirs);

#endif
