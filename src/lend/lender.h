/* One rank's side of lending: when its main thread has waited in MPI for a while, it lends the
 * rank's cores and sleeps between polls. Only that thread may make these calls. */
#ifndef BM_LEND_LENDER_H
#define BM_LEND_LENDER_H

#include "lend/board.h"
#include "lend/choose.h"
#include "watch/clock.h"

/* Seconds of one core. */
struct bm_lend_totals {
    double lent, used; /* used is the part in which the borrowers' threads ran on the cores */
    double loans;      /* a count */
};

/* If the current call cannot return until that local rank has been in MPI since the call's start,
 * return the start, in ticks. Otherwise return 0. */
typedef uint64_t bm_depends_on(int local_rank);

struct bm_lender {
    struct bm_board board;
    struct bm_board_entry *own;
    int rank;
    bm_depends_on *depends_on;
    struct bm_lend_rank *ranks; /* scratch space for the choice */
    bool *is_refused;           /* by local rank: its threads cannot be moved to our cores */

    /* Times are in nanoseconds. */
    uint64_t patience; /* how long the MPI must be idle before a loan */

    /* The current call. */
    uint64_t polled_at; /* the latest idle poll, or 0 before the first */
    uint64_t moved_at;  /* when the MPI last moved data during a loan */
    uint64_t awake_until, woke_others_at;
    int polls_to_go;
    bool has_lent;
    bool has_busy_threads; /* the rank's other threads work while it waits, so it lends nothing */

    /* The current loan. */
    int borrower; /* a local rank, or -1 */
    uint64_t lent_at, borrower_free_at, checked_at;
    uint64_t dependent_since; /* what depends_on has said of the borrower */
    double other_threads_seconds, borrower_seconds;

    bool counts_use; /* totals.used is wanted, which costs two system calls for each loan */
    struct bm_lend_totals totals;
};

/* Fill in the entry of rank on a zeroed board. The rank has that many cores. No rank may go on to
 * the calls below before all have done this. Returns false if memory ran out. */
bool bm_lender_start(struct bm_lender *lender, struct bm_board board, int rank, int cores,
                     bm_depends_on *depends_on);

/* The MPI has found nothing to do. Returns whether the thread has slept. */
bool bm_lender_idle(struct bm_lender *lender);

/* For the two functions below. */
void bm_lender_wake_others(struct bm_lender *lender);
void bm_lender_end_wait(struct bm_lender *lender);

/* An MPI call begins. It may be the one that this rank's lenders wait for, so they are woken. */
static inline void bm_lender_enter(struct bm_lender *lender)
{
    lender->own->outside_since = 0;
    if (lender->own->sleepers)
        bm_lender_wake_others(lender);
}

/* Another thread of the rank begins an MPI call. Unlike the others, any thread can call this. */
static inline void bm_lender_enter_elsewhere(const struct bm_lender *lender)
{
    if (!lender->own->has_other_callers)
        lender->own->has_other_callers = true;
}

/* The call has returned, so the rank takes its cores back. Returns whether it has lent them. */
static inline bool bm_lender_leave(struct bm_lender *lender)
{
    bool has_lent = lender->has_lent;
    if (has_lent)
        bm_lender_end_wait(lender);
    lender->polled_at = 0;
    atomic_store_explicit(&lender->own->outside_since, bm_ticks(), memory_order_relaxed);
    return has_lent;
}

#endif
