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

/* Under another MPI's mpiexec, each rank would run the whole program alone. In that case, say so,
 * call finalize and end the process. Under a launcher that serves any MPI, such as srun, the user
 * may want independent single tasks, so this only warns. */
void bm_notice_check_launcher(int world_size, const char *mpi, int (*finalize)(void));

/* The state of the files of --report and --profile. `bindmap run` leaves a watcher process behind
 * (cli/watcher.c), which explains a missing file when the program ends, unless it has been sent
 * BM_FILES_SETTLED. */
enum bm_output_state {
    BM_FILES_UNSEEN,  /* MPI has not been started through the preload */
    BM_FILES_STARTED, /* only the profile remains, which MPI_Finalize writes */
    BM_FILES_SETTLED  /* each is written, or the user has been told why not */
};

#define BM_WATCHER_PURPOSE "files"

/* Send state to the watcher, if there is one. */
void bm_notify_watcher(enum bm_output_state state);

#endif
