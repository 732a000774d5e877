/* What hangs on each communicator that has seen a collective. */
#ifndef BM_COLL_STATE_H
#define BM_COLL_STATE_H

#include "coll/data/types.h"
#include "coll/state.h"
#include "comm/record.h"

struct bm_state {
    _Atomic(MPI_Comm) comm; /* MPI_COMM_NULL once freed */
    enum bm_outcome closed; /* why every call is passed, or BM_SERVED */
    int rank, size;
    size_t age;               /* the work that was passed before set-up */
    struct bm_engine *engine; /* NULL until then */
    struct bm_state *next;    /* in its chain, or among the spare ones */
};

/* Chains of states by the hash of their handles, the latest used first. States are reused but never
 * freed, so a thread can look at the first without a lock, even if another is freeing it. */
#define BM_STATE_BITS 10
extern struct bm_state *_Atomic bm_states[1 << BM_STATE_BITS] __attribute__((visibility("hidden")));

struct bm_state *bm_state_fetch(MPI_Comm comm);

/* NULL unless it is the first of its chain. */
static inline struct bm_state *bm_state_cached(MPI_Comm comm)
{
    struct bm_state *state =
        atomic_load_explicit(&bm_states[BM_HANDLE_HASH(comm, BM_STATE_BITS)], memory_order_acquire);
    bool is_hit = state && atomic_load_explicit(&state->comm, memory_order_acquire) == comm &&
                  comm != MPI_COMM_NULL;
    return is_hit ? state : NULL;
}

/* Never NULL. A state that is closed may be shared, and has no rank or size. */
static inline struct bm_state *bm_state_of(MPI_Comm comm)
{
    struct bm_state *state = bm_state_cached(comm);
    return state ? state : bm_state_fetch(comm);
}

/* Count a valid call of bytes on a state with no engine, and set it up if that is due, which is
 * collective. BM_SERVED if it now has one; else the reason to pass the call. */
enum bm_outcome bm_state_age(struct bm_state *state, size_t bytes, bool is_urgent);

/* For a call that all ranks are known to make: set a live communicator up, unless that has been
 * tried. */
void bm_state_open(struct bm_context *context);

extern atomic_bool bm_counting __attribute__((visibility("hidden")));
extern _Atomic uint64_t bm_counts[BM_COLLECTIVES][BM_OUTCOMES]
    __attribute__((visibility("hidden")));

static inline void bm_count(enum bm_collective collective, enum bm_outcome outcome)
{
    if (atomic_load_explicit(&bm_counting, memory_order_relaxed))
        atomic_fetch_add_explicit(&bm_counts[collective][outcome], 1, memory_order_relaxed);
}

#endif
