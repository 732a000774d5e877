/* A scope is a set of processes that share what is costly to create: a map, the rules, a pool of
 * queues on each node, and a private communicator. The communicators of a job normally share the
 * job's scope. A communicator gets a scope of its own if it reaches beyond its job, if the
 * library's collectives use it with a map, or if it belongs to a session and no earlier scope
 * contains all of its processes. */
#ifndef BM_COLL_SETUP_SCOPE_H
#define BM_COLL_SETUP_SCOPE_H

#include "coll/outcome.h"
#include "coll/setup/pool.h"

#define BM_RECENT_MEMBERS 8

struct bm_scope {
    atomic_long references;
    int64_t id;                /* random, and above 0 */
    MPI_Comm comm;             /* private, of all processes of the scope */
    MPI_Comm self;             /* of this process alone; both use MPI_ERRORS_RETURN */
    pthread_mutex_t self_lock; /* held during a collective on self */
    int tag_sets;              /* how many communicators the MPI has tags for */
    int type_key;              /* of the attribute that caches a datatype's layout */
    bool is_reproducible;
    bindmap_t *map;
    struct bm_rules rules;
    struct bm_queue_pool pool;
    pthread_mutex_t lock;                         /* guards recent and recent_added */
    struct bm_members *recent[BM_RECENT_MEMBERS]; /* a cache of evenly spaced member lists */
    unsigned recent_added; /* how many have been added; each replaces the oldest */
};

/* Create a scope of the processes of comm, with shared queues for up to queues communicators at
 * once. map is a map of comm, or NULL to create one. Collective. The outcome is the same on all
 * ranks; unless it is BM_SERVED, bindmap_last_error() says why. */
enum bm_outcome bm_scope_create(MPI_Comm comm, const bindmap_t *map, int queues,
                                struct bm_scope **scope);

/* Whether the scope has every process of comm. Local. */
bool bm_scope_contains(const struct bm_scope *scope, MPI_Comm comm);

/* Take and drop a reference. Neither communicates. They are thread-safe, and scope can be NULL. */
struct bm_scope *bm_scope_hold(struct bm_scope *scope);
void bm_scope_release(struct bm_scope *scope);

/* Give the MPI one turn of its progress loop. */
void bm_scope_progress(const struct bm_scope *scope);

/* Discard the messages that were never received, of which the MPI may warn at its end.
 * Collective. */
void bm_scope_drain(const struct bm_scope *scope);

/* As bm_members_new, but evenly spaced members are cached in the scope and reused. Thread-safe. */
bindmap_status_t bm_scope_members(struct bm_scope *scope, const struct bm_rankmap *ranks, int rank,
                                  struct bm_members **members);

/* Returns a reference to the newest cached member list that has that size, and in which the caller
 * has that rank; or NULL. */
struct bm_members *bm_scope_recent_members(struct bm_scope *scope, int size, int rank);

/* Replace each value with its maximum over comm, by the MPI's allreduce. An error of the MPI aborts
 * the job, since ranks that have not learnt the same result cannot go on together. */
void bm_mpi_allreduce_max(MPI_Comm comm, int64_t *values, int count);
/* Unless code is MPI_SUCCESS, print a message and abort the job. */
void bm_abort_on_error(MPI_Comm comm, int code);

#endif
