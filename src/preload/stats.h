/* BINDMAP_STATS: which calls were served, and why the others were not. */
#ifndef BM_PRELOAD_STATS_H
#define BM_PRELOAD_STATS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "preload/calls.h"

extern atomic_bool bm_stats_are_on;

/* The collectives that bindmap has no algorithm for. */
extern _Atomic uint64_t bm_stats_others[BM_MPI_CALLS];

static inline void bm_stats_count(enum bm_mpi_call collective)
{
    if (atomic_load_explicit(&bm_stats_are_on, memory_order_relaxed))
        atomic_fetch_add_explicit(&bm_stats_others[collective], 1, memory_order_relaxed);
}

/* Count calls from now on. */
void bm_stats_start(void);

/* Print the sums over comm from its rank 0. Collective. */
void bm_stats_print_sums(MPI_Comm comm, const char *job);

/* Print this process's own counts, where there is no communicator to add them up on. */
void bm_stats_print_own(void);

#endif
