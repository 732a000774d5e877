/* The outcome of each collective call: bindmap served it, or passed it to the MPI for a reason. */
#ifndef BM_COLL_OUTCOME_H
#define BM_COLL_OUTCOME_H

#include <stdatomic.h>
#include <stdint.h>

#include "coll/table.h"

enum bm_outcome {
    BM_SERVED,
    BM_PASSED_OFF,        /* BINDMAP_COLLECTIVES=0 on some rank, or not started */
    BM_PASSED_NOT_SET_UP, /* a communicator that is not set up yet, as its creation was not seen */
    BM_PASSED_RULE,       /* a selection rule chose the MPI */
    BM_PASSED_FABRIC,     /* the ranks span nodes that have a fabric such as InfiniBand */
    BM_PASSED_ALONE,      /* a communicator of one rank */
    BM_PASSED_INTER,      /* an intercommunicator */
    BM_PASSED_FOREIGN,    /* some ranks are not known to run bindmap */
    BM_PASSED_BUDGET,     /* the budget of shared memory is used up */
    BM_PASSED_SETUP,      /* set-up failed; see bm_coll_setup_error */
    BM_PASSED_ARGUMENT,   /* an invalid argument, for the MPI to report */
    BM_PASSED_OPERATION,  /* a reduction that is not served for this type or layout of ranks */
    BM_PASSED_BUFFER,     /* a large buffer with gaps, or in GPU memory, on some rank */
    BM_OUTCOMES
};

/* Returns a static phrase for the outcome, such as "intercommunicator". */
const char *bm_outcome_name(enum bm_outcome outcome);

/* Count calls from now on, which costs one atomic addition for each call. */
void bm_coll_count_calls(void);

/* Returns how many of this process's calls have had that outcome. Works after MPI_Finalize. */
uint64_t bm_coll_calls(enum bm_collective collective, enum bm_outcome outcome);

extern atomic_bool bm_counting __attribute__((visibility("hidden")));
extern _Atomic uint64_t bm_counts[BM_COLLECTIVES][BM_OUTCOMES]
    __attribute__((visibility("hidden")));

static inline void bm_count(enum bm_collective collective, enum bm_outcome outcome)
{
    if (atomic_load_explicit(&bm_counting, memory_order_relaxed))
        atomic_fetch_add_explicit(&bm_counts[collective][outcome], 1, memory_order_relaxed);
}

#endif
