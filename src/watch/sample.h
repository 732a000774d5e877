/* The watcher's view of a node's ranks, and the samples that it takes of them. */
#ifndef BM_WATCH_SAMPLE_H
#define BM_WATCH_SAMPLE_H

#include "watch/slot.h"
#include "watch/threads.h"

/* A rank counts as waiting once it has been in one call for so many seconds. */
#define BM_WAIT_SECONDS 1

struct bm_watched_rank {
    struct bm_rank_slot *slot;
    struct bm_threads threads;
    bool is_visible;  /* in /proc, which a rank in another PID namespace is not */
    bool has_hung_up; /* its connection to the watcher has closed */
    bool has_ended;

    /* The latest sample. For a rank that has ended, it is the one that found that out. */
    struct bm_moment moment;
    double wall_time; /* in seconds since 1970 */
    uint64_t active_ticks;
    double cpu_use;
    int busy_count;
    int in_calls;               /* how many of its threads are in an MPI call */
    struct bm_thread_call call; /* the oldest of those calls */
    double quiet_seconds;       /* since any of its threads entered or left a call */

    /* The wall_time at which it last had a thread besides its main thread and the MPI's. */
    double threaded_time;

    /* When the rank was last found suspended. A wait counts from then, since a job that a scheduler
     * has resumed does not hang. */
    uint64_t suspended_ticks;

    /* The latest caller that was looked up in the rank's mappings, and what was found. */
    uintptr_t caller, code_base;
    char *code_path;
};

/* Start to watch the rank with slot, whose process has that id in our PID namespace, or else 0. */
void bm_watched_rank_start(struct bm_watched_rank *rank, struct bm_rank_slot *slot, pid_t process);

/* Sample the ranks of a node, and add what is found to their slots. was_suspended says that the
 * watcher itself has been held up since the sample before. */
void bm_sample(struct bm_watched_rank *ranks, int count, bool was_suspended);

static inline bool bm_watched_rank_is_suspended(const struct bm_watched_rank *rank)
{
    return rank->threads.state == 'T' || rank->threads.state == 't';
}

/* The seconds for which the rank has been waiting, or 0. */
static inline double bm_watched_rank_waited(const struct bm_watched_rank *rank)
{
    return rank->in_calls && rank->quiet_seconds >= BM_WAIT_SECONDS ? rank->quiet_seconds : 0;
}

#endif
