/* The environment variables that tell OpenMP and the numerical libraries how many threads to
 * start. `check` reads them, and `run --place` reads and sets them. */
#ifndef BM_PLACE_THREAD_COUNTS_H
#define BM_PLACE_THREAD_COUNTS_H

#include <stdbool.h>

#include "util/settings.h"

#define BM_MAX_THREADS 65536

/* The names of the variables, ended by NULL. The first is OMP_NUM_THREADS. */
extern const char *const bm_thread_variables[];

/* What the environment says. A rank uses one library at a time, so the highest count is its own. */
struct bm_thread_counts {
    int openmp;   /* the value of OMP_NUM_THREADS, or 0 */
    int most;     /* the highest count, or 0 if none says how many threads the rank may have */
    int variable; /* the position in bm_thread_variables of the one with the highest count */
};

/* Read the variables. With only_users, skip those that an outer `run --place` has set. */
struct bm_thread_counts bm_thread_counts_read(bool only_users);

/* Return the highest count in this process's environment, or 0. */
static inline int bm_default_threads(void)
{
    return bm_thread_counts_read(false).most;
}

#define BM_THREAD_VARIABLES_SIZE 256

/* Write to text the names of the libraries' variables that ask for several threads, with spaces
 * between them. Returns text, or NULL if there are none. */
char *bm_thread_variables_list(char text[BM_THREAD_VARIABLES_SIZE]);

/* Give this process count threads. The user's values stay, unless overrules_user is set. Returns
 * false if memory ran out. Not thread-safe. */
bool bm_thread_counts_write(int count, bool overrules_user);

/* Set by --lend, to the number of threads that the rank would have without it. That is the number
 * of its cores. */
#define BM_VARIABLE_LEND BM_VARIABLE_PREFIX "LEND"

/* Give this process twice as many threads as cores, unless the user has set their number, and make
 * the threads sleep when they wait. Returns false if memory ran out. Not thread-safe. */
bool bm_thread_counts_write_for_lending(int cores);

/* Return the name of a variable that makes OpenMP pin its threads, or NULL if none does. */
const char *bm_thread_pinning_variable(void);

#endif
