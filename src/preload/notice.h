/* What the user of `bindmap run` is told when bindmap cannot do what was asked. A program that only
 * has the library in LD_PRELOAD prints none of it. Both preload libraries link this, so it must
 * need no library but libc. */
#ifndef BM_PRELOAD_NOTICE_H
#define BM_PRELOAD_NOTICE_H

#include <stdbool.h>

/* Say that the job runs without bindmap, for that reason, and which options so have no effect.
 * Every rank calls this, and the one with is_printing_rank prints. */
void bm_notice_step_aside(bool is_printing_rank, const char *reason);

/* Call this once MPI has started. A singleton that a rank starts, as with system(), inherits the
 * variables of `bindmap run` but is not part of its job. In such a process this unsets them, so
 * that it goes on as if it only had the library in LD_PRELOAD. */
void bm_notice_detach_singleton(int world_size);

/* Every rank calls this once MPI has started. On rank 0, it returns whether this process has
 * inherited its value of variable from a rank of another job, which is still running. */
bool bm_notice_is_child_of_rank(const char *variable, bool is_rank_0);

/* Under another MPI's mpiexec, each rank would run the whole program alone. In that case, say so,
 * call finalize and end the process. Under a launcher that serves any MPI, such as srun, the user
 * may want independent single tasks, so this only warns. */
void bm_notice_check_launcher(int world_size, const char *mpi, int (*finalize)(void));

#define BM_LOOKOUT_PURPOSE "files"

/* `bindmap run` leaves a lookout process behind (cli/lookout.c), which explains a missing file of
 * --report or --profile when the program ends. Tell it, if there is one, that it is not needed:
 * each file has been written, or the user has been told why not. */
void bm_dismiss_lookout(void);

#endif
