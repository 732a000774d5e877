/* Connects lending (lend/lender.h) to the program's MPI calls, for `run --place --lend`. */
#ifndef BM_PRELOAD_IDLE_LENDING_H
#define BM_PRELOAD_IDLE_LENDING_H

#include "lend/lender.h"

#pragma GCC visibility push(hidden)

/* Whether this rank lends. */
extern bool bm_is_lending;

/* Once this rank has made a window, others may wait for it to serve one-sided calls at any time. */
extern atomic_bool bm_has_made_window;

/* Set lending up, if this rank has --lend; a rank without it neither lends nor borrows. Collective
 * over MPI_COMM_WORLD. counts_use is as in struct bm_lender. Returns whether this rank lends. */
bool bm_lending_start(bool counts_use);

/* Wait for all ranks, as the end of a call that bm_lending_enter has begun, and then stop lending.
 * Collective over MPI_COMM_WORLD. */
void bm_lending_finish(void);

/* What this rank has lent so far. */
struct bm_lend_totals bm_lending_totals(void);

/* For the two functions below, in a rank that lends. */
void bm_lending_enter_call(void);
void bm_lending_leave_call(void);

#pragma GCC visibility pop

/* The recorders call these around each MPI call. */
static inline void bm_lending_enter(void)
{
    if (__builtin_expect(bm_is_lending, 0))
        bm_lending_enter_call();
}

static inline void bm_lending_leave(void)
{
    if (__builtin_expect(bm_is_lending, 0))
        bm_lending_leave_call();
}

#endif
