/* The watcher is the process that rank 0 of each node starts for --profile and --hang-timeout. It
 * samples the node's ranks, saves their part of the profile, and ends a job that hangs. */
#ifndef BM_CLI_WATCHER_WATCHER_H
#define BM_CLI_WATCHER_WATCHER_H

#include <pthread.h>

#include "watch/sample.h"

/* A thread for work that can block without end, as on a file system that has stalled. The main
 * thread goes on sampling meanwhile, and can still end the job or exit. */
struct cli_task {
    pthread_t thread;
    bool is_running;
};

/* Wait up to that many seconds for the task to end. Returns whether it has, or never started. */
static inline bool cli_task_wait(struct cli_task *task, double seconds)
{
    double end = bm_clock_seconds(CLOCK_REALTIME) + seconds;
    struct timespec limit = {(time_t) end, (long) ((end - (double) (time_t) end) * 1e9)};
    task->is_running = task->is_running && pthread_timedjoin_np(task->thread, NULL, &limit) != 0;
    return !task->is_running;
}

/* The task must not be running. */
static inline void cli_task_start(struct cli_task *task, void *(*work)(void *), void *context)
{
    task->is_running = pthread_create(&task->thread, NULL, work, context) == 0;
}

struct cli_watcher {
    const struct bm_watched_job *job; /* NULL until the first rank has connected */
    int node, rank_count;
    struct bm_watched_rank *ranks; /* those that have connected */
};

#endif
