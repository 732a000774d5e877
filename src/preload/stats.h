/* BINDMAP_STATS: which calls were served, and why the others were not. */
#ifndef BM_PRELOAD_STATS_H
#define BM_PRELOAD_STATS_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "lend/lender.h"

extern atomic_bool bm_stats_are_on;

/* Count calls from now on. */
void bm_stats_start(void);

/* Sum the counts over comm, and print them on its rank 0. job names the job in the title.
 * Collective. */
void bm_stats_print_sums(MPI_Comm comm, const char *job);

/* Sum what the ranks of MPI_COMM_WORLD have lent, and print it on rank 0. Collective. */
void bm_stats_print_lending(struct bm_lend_totals own);

/* Print this process's own counts, where there is no communicator to add them up on. */
void bm_stats_print_own(void);

#endif
