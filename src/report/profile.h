/* What a profile adds to a report: the run, each rank's time, traffic and threads, and the job's
 * MPI calls. docs/profile.md has the meaning of each field in the file. */
#ifndef BM_REPORT_PROFILE_H
#define BM_REPORT_PROFILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "bindmap.h"

/* The most ranks that a rank lists, as its peers or as those that it waits for. */
#define BM_PROFILE_PEERS 256

#define BM_CALL_NAME_SIZE 48

struct bm_profile_peer {
    int to; /* a rank in MPI_COMM_WORLD */
    uint64_t bytes, messages;
};

/* Whose threads had the CPUs while a rank's busy threads were ready to run. */
enum bm_rival {
    BM_RIVAL_OWN_THREADS,
    BM_RIVAL_OTHER_RANKS,
    BM_RIVAL_OTHER_PROCESSES, /* a CPU quota looks the same */
    BM_RIVALS
};

/* What the node's watcher saw of a rank's threads, except while the profile was paused. */
struct bm_profile_usage {
    double cpu_seconds;    /* on a CPU, added up over the threads */
    double useful_seconds; /* the part of cpu_seconds that was spent outside MPI */
    double queued_seconds; /* ready to run and without a CPU, added up over the threads */
    /* The time for which the average busy thread was queued, by its cause. Their sum is at most the
     * rank's seconds. */
    double queued_behind[BM_RIVALS];
    double lent_seconds, lent_used_seconds; /* of one core; see struct bm_lend_totals */
    uint64_t peak_bytes;
    bool has_openmp; /* the program had loaded an OpenMP runtime when MPI started */
    int threads;     /* the most that were busy at once; 0 if none was seen busy */
};

enum bm_rank_state {
    BM_RANK_FINISHED, /* the job has finalized */
    BM_RANK_RUNNING,
    BM_RANK_SUSPENDED, /* stopped by a signal or a debugger */
    BM_RANK_ENDED,     /* its process has gone, and the job never finalized */
    BM_RANK_STATES
};

/* A rank of an unfinished job, as the watcher last saw it. */
struct bm_profile_now {
    enum bm_rank_state state;
    bool has_ended_early;         /* while other ranks went on, as after a crash */
    char call[BM_CALL_NAME_SIZE]; /* the MPI call that it is in; empty outside MPI */
    double cpu_use;               /* the CPUs that it kept busy in the latest sample */
    uint64_t bytes;               /* its resident memory */
    double quiet_seconds;         /* since it last entered or left an MPI call */
    bool is_busy;                 /* it had a busy thread in the latest sample */
};

/* On a crowded node, a rank that computes can get as little CPU time as one that sleeps. */
static inline bool bm_rank_is_asleep(const struct bm_profile_now *now)
{
    return now->cpu_use < 0.05 && !now->is_busy;
}

/* The call in which a rank has been for a second or more. */
struct bm_profile_wait {
    double seconds; /* 0 if the rank is not waiting */
    char call[BM_CALL_NAME_SIZE];
    char *at; /* where the program made the call, such as "solver.c:88"; or NULL */
    /* The ranks that it waits for, ascending, and how many more there are than the list holds.
     * ranks is NULL for a wildcard, and where they are not known. */
    int *ranks;
    int rank_count, unlisted_count;
    bool is_wildcard;
    bool is_deadlocked; /* neither this call nor any that it waits for can ever return */
};

struct bm_profile_rank {
    bool is_missing;    /* its node's part could not be read, so all below is zero */
    bool is_sampled;    /* usage is filled in, which takes a watcher */
    double seconds;     /* from MPI_Init to MPI_Finalize or to the latest sample, without pauses */
    double mpi_seconds; /* in MPI calls, added up over the rank's threads */
    double longest_call_seconds; /* of the calls that have returned */
    int mpi_threads;             /* the most threads that were in MPI calls at once; at least 1 */
    int peer_count;
    struct bm_profile_peer *peers; /* sorted by rank */
    struct {
        uint64_t peers, bytes, messages;
    } others; /* totals for the lighter peers, which did not fit in the list */
    struct bm_profile_usage usage;
    char *seen_cpus; /* a list of the CPUs that its busy threads were allowed, or NULL */
    struct bm_profile_now now;
    struct bm_profile_wait waiting;
    const char *host; /* the name of its node, or NULL; the profile does not own it */
};

/* The totals of one MPI function over all ranks. */
struct bm_profile_call {
    char name[BM_CALL_NAME_SIZE];
    uint64_t count, bytes;
    double seconds;
};

/* The traffic of the collectives on communicators that have these ranks, and fewer than the world.
 * It counts as spread evenly over all ordered pairs of the ranks. */
struct bm_profile_group {
    int rank_count; /* at least 2 */
    int *ranks;     /* ascending */
    uint64_t bytes, messages;
};

enum bm_run_state {
    BM_RUN_FINISHED,
    BM_RUN_RUNNING,
    BM_RUN_STOPPED, /* the parts are no longer renewed, and the job never finalized */
    BM_RUN_STATES
};

/* A node whose part is left out of the joined profile, or is out of date. */
struct bm_part_fault {
    int node;
    char why[120]; /* completes "the part of the node ...", as in "is missing" */
};

struct bm_profile_run {
    enum bm_run_state state;
    char **command;  /* rank 0's, ending with NULL; NULL in a profile that has no "run" */
    bool is_mpmd;    /* some rank has another command */
    int64_t started; /* in seconds since 1970 */
    int64_t saved;   /* when the newest part was saved; 0 for a finished job */
    char job[64];    /* the scheduler's id of the job; empty if there is none */
    /* Not 0 if the figures are still in the nodes' parts, each of which has this number. */
    uint64_t parts_id;
    int fault_count;
    struct bm_part_fault *faults;
};

struct bm_profile {
    struct bm_profile_run run;
    int rank_count;
    struct bm_profile_rank *ranks;
    int call_count;
    struct bm_profile_call *calls; /* those with the most seconds first */
    int group_count;
    struct bm_profile_group *groups;
};

/* The names of the enums' values in the file. */
extern const char *const bm_rival_names[BM_RIVALS];
extern const char *const bm_rank_state_names[BM_RANK_STATES];
extern const char *const bm_run_state_names[BM_RUN_STATES];

/* The command that starts every rank of the run, or NULL if none is known. */
static inline char *const *bm_run_common_command(const struct bm_profile_run *run)
{
    return run->is_mpmd ? NULL : run->command;
}

/* Allocate a profile with no calls or groups, whose ranks are all zero. */
bindmap_status_t bm_profile_new(int rank_count, struct bm_profile **profile);

/* Free profile, and all that it points to, which must come from malloc. profile can be NULL. */
void bm_profile_free(struct bm_profile *profile);

/* These free what a rank or a run points to. */
void bm_profile_rank_release(struct bm_profile_rank *rank);
void bm_profile_run_release(struct bm_profile_run *run);

/* Of the count peers in all, give rank those with the most bytes, and add up the rest in
 * rank->others. This reorders all. */
bindmap_status_t bm_profile_set_peers(struct bm_profile_rank *rank, struct bm_profile_peer *all,
                                      size_t count);

/* Add call to the profile's totals of the same name. */
bindmap_status_t bm_profile_add_call(struct bm_profile *profile,
                                     const struct bm_profile_call *call);

/* Append a group, whose list of ranks the profile owns from then on, also after a failure. */
bindmap_status_t bm_profile_add_group(struct bm_profile *profile, struct bm_profile_group group);

/* Sort the calls by falling time, and merge the groups that have the same ranks. */
void bm_profile_sort(struct bm_profile *profile);

/* A rank's time outside MPI. Where several threads call MPI, it is their mean. */
static inline double bm_seconds_outside_mpi(const struct bm_profile_rank *rank)
{
    double in_mpi = rank->mpi_seconds / (rank->mpi_threads > 1 ? rank->mpi_threads : 1);
    return rank->seconds > in_mpi ? rank->seconds - in_mpi : 0;
}

double bm_profile_longest_seconds(const struct bm_profile *profile);

/* The time of which a rank's figures are shares. A rank that finishes early still holds its cores
 * until the last one does, so in a finished job this is the longest time of any rank. The parts of
 * an unfinished job are saved at different moments, so there it is the rank's own. */
static inline double bm_run_seconds(const struct bm_profile_rank *rank, double longest)
{
    return rank->now.state == BM_RANK_FINISHED ? longest : rank->seconds;
}

/* The POP metrics, over the ranks that are not missing. Each is from 0 to 1. */
struct bm_efficiency {
    double parallel, load_balance, communication;
};

/* Returns false if no rank has any time outside MPI. */
bool bm_profile_efficiency(const struct bm_profile *profile, struct bm_efficiency *efficiency);

/* These append fields, each after a comma, to a JSON object that is being written. The first is for
 * a rank's object. The others are for the report's. */
void bm_profile_write_rank(FILE *out, const struct bm_profile_rank *rank);
void bm_profile_write_run(FILE *out, const struct bm_profile *profile);
void bm_profile_write_calls(FILE *out, const struct bm_profile *profile);
void bm_profile_write_groups(FILE *out, const struct bm_profile *profile);

#endif
