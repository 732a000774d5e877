/* A scope is the processes that share what is costly to make: a map, the rules, a pool of queues on
 * each node, and one private communicator. A job has one. A communicator that reaches beyond its
 * job gets another, as does one of the library's, and one of a session if no earlier scope has all
 * of its processes. */
#ifndef BM_COLL_SETUP_SCOPE_H
#define BM_COLL_SETUP_SCOPE_H

#include "coll/outcome.h"
#include "coll/setup/pool.h"

#define BM_RECENT_MEMBERS 8

struct bm_scope {
    atomic_long references;
    int64_t id; /* random, and above 0 */
    MPI_Comm comm;
    MPI_Comm self;             /* of this process alone; on both, errors return */
    pthread_mutex_t self_lock; /* for a collective on that */
    int tag_sets;              /* how many communicators the MPI has tags for */
    int type_key;              /* of the attribute that says whether a datatype has gaps */
    bool is_reproducible;
    bindmap_t *map;
    struct bm_rules rules;
    struct bm_queue_pool pool;
    pthread_mutex_t lock; /* of recent */
    struct bm_members *recent[BM_RECENT_MEMBERS];
    unsigned recent_added;
};

/* Make a scope of the processes of comm, for up to queues communicators at once. map is of comm, or
 * NULL. Collective; the outcome is the same on all ranks, and comes with an error line unless it is
 * BM_SERVED. */
enum bm_outcome bm_scope_create(MPI_Comm comm, const bindmap_t *map, int queues,
                                struct bm_scope **scope);

/* Whether the scope has every process of comm. Local. */
bool bm_scope_contains(const struct bm_scope *scope, MPI_Comm comm);

/* Neither communicates. Thread-safe, and fine on NULL. */
struct bm_scope *bm_scope_hold(struct bm_scope *scope);
void bm_scope_release(struct bm_scope *scope);

/* Give the MPI one turn of its progress loop. */
void bm_scope_progress(const struct bm_scope *scope);

/* Take in the messages that nobody came for, of which a host may warn as it ends. Collective. */
void bm_scope_drain(const struct bm_scope *scope);

/* As bm_members_new, but evenly spaced ones are found again. Thread-safe. */
bindmap_status_t bm_scope_members(struct bm_scope *scope, const struct bm_rankmap *ranks, int rank,
                                  struct bm_members **members);

/* A reference to recent members of that size among which the caller has that rank, or NULL. */
struct bm_members *bm_scope_recent_members(struct bm_scope *scope, int size, int rank);

/* Replace each value with its maximum over comm. Ranks that do not learn the same cannot go on
 * together, so an error of the MPI ends the job. */
void bm_mpi_allreduce_max(MPI_Comm comm, int64_t *values, int count);
void bm_abort_on_error(MPI_Comm comm, int code);

#endif
