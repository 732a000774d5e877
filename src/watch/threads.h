/* What /proc says about a process and its threads. Reading it needs no privilege, and does not
 * interrupt the process. Files stay open between readings, which makes them several times
 * cheaper. */
#ifndef BM_WATCH_THREADS_H
#define BM_WATCH_THREADS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct bm_thread {
    pid_t id;
    int schedstat;                    /* the open file, or -1 */
    uint64_t run_total, queued_total; /* in nanoseconds, since the thread started */
    double run, queued;               /* in seconds, since the reading before */
};

struct bm_threads {
    pid_t process;
    int folder, stat; /* /proc/PID and its file "stat" */
    char state;       /* of the main thread: R runs, T is stopped, Z has ended, and so on */
    bool has_memory;  /* false while the process ends */
    uint64_t bytes, peak_bytes, page_faults;
    double cpu_seconds; /* of all threads, those that have ended included */
    int count;
    struct bm_thread *all;
};

/* Start to follow a process. If it is not visible, every reading fails. */
void bm_threads_open(struct bm_threads *threads, pid_t process);
void bm_threads_close(struct bm_threads *threads);

/* Take a reading. Returns false, and keeps the earlier figures, if the process has ended. */
bool bm_threads_read(struct bm_threads *threads);

/* The sum of the threads' queued_total, in seconds. */
double bm_threads_queued(const struct bm_threads *threads);

/* Find the file that the process has mapped at address. Sets *base to the address of the file's
 * first byte, and returns its path, which the caller frees. Returns NULL if there is no code at
 * that address. */
char *bm_threads_find_code(const struct bm_threads *threads, uintptr_t address, uintptr_t *base);

#endif
