/* A rank's slot is the shared memory in which it keeps its counters and the call that it is in, and
 * from which its node's watcher reads them. Only the rank writes to it, except for the field seen.
 * Neither side ever waits for the other.
 *
 * Each slot is a memfd, so it has no name, does not depend on the room in /dev/shm, and takes
 * memory only for the pages that are used. All ranks in it are ranks of MPI_COMM_WORLD. */
#ifndef BM_WATCH_SLOT_H
#define BM_WATCH_SLOT_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "map/job_table.h"
#include "report/profile.h"
#include "topo/mask.h"
#include "watch/clock.h"
#include "watch/groups.h"

enum {
    BM_SLOT_CALLS = 256,       /* MPI functions */
    BM_SLOT_THREADS = 256,     /* threads whose current call the watcher sees */
    BM_SLOT_AWAITED = 256,     /* requests of one call */
    BM_SLOT_GROUPS = 1024,     /* distinct groups of communicators */
    BM_SLOT_SPARE_RUNS = 4096, /* runs of all groups, beyond one for each rank of the job */
    BM_SLOT_COMM_BITS = 7      /* of the index into the table of collectives entered */
};

/* What the ranks tell their watchers about the job. */
struct bm_watched_job {
    uint64_t parts_id;
    int rank_count, node_count;
    int hang_timeout;    /* in seconds, or 0 */
    bool keeps_profile;  /* parts are saved all the time, and stay unless the job finishes */
    bool is_silent;      /* the watchers have no standard error */
    mode_t mode;         /* the permissions of the parts */
    char path[PATH_MAX]; /* the parts' folder is beside it */
};

struct bm_call_totals {
    _Atomic uint64_t count, bytes, ticks;
    char name[40];
};

struct bm_tally {
    _Atomic uint64_t bytes, messages;
};

/* One thing that a call waits for. */
struct bm_awaited {
    enum bm_awaited_kind {
        BM_AWAITS_NOTHING, /* MPI_PROC_NULL or MPI_REQUEST_NULL */
        BM_AWAITS_UNKNOWN,
        BM_AWAITS_RANK,
        BM_AWAITS_ANY_SOURCE, /* any rank of the group */
        BM_AWAITS_COLLECTIVE  /* those ranks of the group that have not entered it */
    } kind;
    int rank;
    int group;             /* a position in the slot's groups */
    int call;              /* of a collective */
    uint64_t comm, number; /* a collective's communicator, and its number there, from 1 */
};

/* Bytes that a call may have to move before it returns. A side that the call lacks has 0, and any
 * other at least 1. */
struct bm_transfer {
    uint64_t sending, receiving;
};

/* The MPI call that a thread is in. The thread fills in the other fields, and then sets start. So a
 * copy is valid if start is not 0, and is the same afterwards. */
struct bm_thread_call {
    _Alignas(64) _Atomic uint64_t start; /* in ticks; 0 outside MPI */
    _Atomic uint64_t end;                /* of its latest call that has returned */
    uintptr_t caller;                    /* the address in the program that the call returns to */
    int call, awaited_count;
    struct bm_transfer transfer;
    struct bm_awaited awaited[BM_SLOT_AWAITED];
};

/* MPI_Finalize counts as the collective with this number on a communicator of its own. Being a
 * rank's last collective, it is always among those that the rank lists. */
#define BM_FINALIZE_NUMBER 0

/* The latest collective that the rank has entered on a communicator, which has the number 0 until
 * there is one. Another communicator can take the entry over. */
struct bm_entered {
    _Atomic uint64_t comm, number, order; /* order counts the rank's collectives on all of them */
};

struct bm_slot_group {
    uint64_t id;
    int first_run, run_count;
    struct bm_tally sent; /* by this rank, in collectives */
};

/* What the watcher has found out about the rank. */
struct bm_slot_seen {
    bool is_sampled;
    struct bm_profile_usage usage; /* without cpu_seconds and useful_seconds */
    /* usage.queued_seconds, less the kernel's totals for the threads that were alive. With this,
     * the rank can add the time since the latest sample. */
    double queued_offset;
    int most_in_calls; /* threads that were in MPI calls at once */
    long samples_in_mpi, samples_asleep_in_mpi;
    int mask_words;
    uint64_t cpus[BM_MAX_CPUS / 64];
};

struct bm_rank_slot {
    /* These are constant once the watcher has the slot. */
    struct bm_watched_job job;
    int rank, node, node_size;
    char host[BM_NAME_SIZE];
    bool is_multithreaded; /* MPI_THREAD_MULTIPLE */
    bool has_openmp;
    int helper_threads; /* those that the MPI started in MPI_Init */

    struct bm_moment start; /* the end of MPI_Init */
    double start_cpu_seconds;

    /* MPI_Pcontrol. The fields that end in "since" describe a pause that is going on. */
    _Atomic uint64_t paused_since, paused_ticks;
    _Atomic double paused_cpu_since, paused_cpu_seconds;

    _Atomic double lent_seconds, lent_used_seconds; /* with --lend, in loans that have ended */

    _Atomic uint64_t longest_call;                  /* in ticks */
    _Atomic uint64_t largest_send, largest_receive; /* of the nonblocking receives */
    _Atomic uint64_t collective_count;
    atomic_int thread_count, peer_count, group_count; /* how many of each have been used */
    struct bm_call_totals calls[BM_SLOT_CALLS];
    struct bm_entered entered[1 << BM_SLOT_COMM_BITS];
    struct bm_thread_call threads[BM_SLOT_THREADS];
    struct bm_slot_seen seen;
    struct bm_slot_group groups[BM_SLOT_GROUPS];
    /* By the receiver's rank. The arrays of bm_slot_peers and bm_slot_runs follow it. */
    struct bm_tally sent[];
};

/* The receivers, each plus 1, in the order of their first messages. Reading only their entries of
 * sent keeps the other pages from being allocated. */
static inline atomic_int *bm_slot_peers(const struct bm_rank_slot *slot)
{
    return (atomic_int *) (slot->sent + slot->job.rank_count);
}

/* Room for job.rank_count + BM_SLOT_SPARE_RUNS runs. */
static inline struct bm_run *bm_slot_runs(const struct bm_rank_slot *slot)
{
    return (struct bm_run *) (bm_slot_peers(slot) + slot->job.rank_count);
}

/* Create a zeroed slot for a rank of job. *file gets its memfd, or -1 if there can be none, in
 * which case the slot is private memory. Returns NULL if memory ran out. */
struct bm_rank_slot *bm_slot_create(const struct bm_watched_job *job, int *file);

/* Map a rank's slot in the watcher. Returns NULL if that fails, or file does not hold a slot. */
struct bm_rank_slot *bm_slot_map(int file);

/* The length of a tick in seconds, measured from the slot's start until now. */
double bm_slot_tick_seconds(const struct bm_rank_slot *slot, struct bm_moment now);

/* The ticks up to now for which the profile was not paused. */
uint64_t bm_slot_active_ticks(const struct bm_rank_slot *slot, uint64_t now);

/* Fill in the times, usage and traffic of rank, up to now. cpu_seconds is the reading of the
 * process's CPU clock. The times of the calls, in seconds, are added to those in calls, which has
 * BM_SLOT_CALLS entries. Release rank also after a failure. */
bindmap_status_t bm_slot_read(const struct bm_rank_slot *slot, struct bm_moment now,
                              double cpu_seconds, struct bm_profile_rank *rank,
                              struct bm_profile_call *calls);

/* The group at a position of the slot, with the rank's traffic in it. Its runs are in the slot. */
struct bm_group bm_slot_group(const struct bm_rank_slot *slot, int position);

#endif
