/* What the user of `bindmap run` is told when bindmap cannot do what was asked. A plain preload
 * says none of it. Both preload libraries link this, so it needs libc alone. */
#ifndef BM_PRELOAD_NOTICE_H
#define BM_PRELOAD_NOTICE_H

#include <stdbool.h>

/* Say why the job runs without bindmap, and what it so lacks. One rank of the job is the speaker.
 */
void bm_notice_step_aside(bool is_printing_rank, const char *reason);

/* Call this once MPI has started. A singleton that a rank starts, as with system(), inherits the
 * variables of `bindmap run` but is not its job: it goes on as under a plain preload. */
void bm_notice_detach_singleton(int world_size);

/* Under another MPI's mpiexec, each rank would run the whole program alone. Say so, call finalize
 * and end the process. Under a launcher that serves any MPI, such as srun, a farm of single tasks
 * can be meant, so it only warns. */
void bm_notice_check_launcher(int world_size, const char *mpi, int (*finalize)(void));

/* How far the files of --report and --profile have come. `bindmap run` leaves a process behind that
 * explains a missing file when the program ends, unless it has heard BM_FILES_SETTLED. */
enum bm_output_state {
    BM_FILES_UNSEEN,  /* MPI has not been started through the preload */
    BM_FILES_STARTED, /* only the profile remains, which MPI_Finalize writes */
    BM_FILES_SETTLED  /* each is written, or the user has been told why not */
};

#define BM_WATCHER_PURPOSE "files"

void bm_notice_files(enum bm_output_state state);

#endif
