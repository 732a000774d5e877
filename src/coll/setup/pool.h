/* The pool of a node's queues, which all lie in one shared file. Every rank has the same set of
 * numbered queues, and a communicator uses the queues of one number. Those are mapped and take
 * memory only from their first use on, and a large queue takes most of its memory only once it has
 * filled up.
 *
 * The numbers continue past the last queue. A communicator with such a number sends its posts as
 * messages, so that the results of its reductions do not depend on how much shared memory there
 * is. */
#ifndef BM_COLL_SETUP_POOL_H
#define BM_COLL_SETUP_POOL_H

#include <pthread.h>
#include <sys/stat.h>

#include "coll/setup/state.h"
#include "shm/segment.h"

#define BM_MAX_QUEUES 512

/* The layout of the file, which a node's leader chooses and sends to its ranks. The first
 * large_count numbers have queues of large_size bytes, and the others queues of BM_MIN_QUEUE. */
struct bm_pool_layout {
    struct bm_id name; /* of the segment */
    uint64_t large_size;
    int32_t large_count, count; /* a count of 0 if there are no queues */
};

/* What is left of this process's BINDMAP_SHM_BUDGET: in all, and for large queues. */
struct bm_budget_left {
    int64_t bytes, large_bytes;
};

struct bm_queue_pool {
    struct bm_segment segment; /* not mapped as a whole */
    struct bm_pool_layout layout;
    enum bm_outcome shortage; /* the outcome for a number past the last queue */
    int rank, size;           /* this process's local rank, and the ranks on the node */
    struct stat file;         /* the segment's file as it was at first */
    pthread_mutex_t lock;
    struct bm_coll_state *states; /* a list of those whose numbers have been used, ascending */
};

struct bm_budget_left bm_pool_budget_left(void);

/* Initialise a pool without queues, for a local rank among size. Call bm_pool_free in any case. */
void bm_pool_init(struct bm_queue_pool *pool, int rank, int size);

/* On the leader: choose the layout, with up to max_queues queues a rank, and create the segment. */
bindmap_status_t bm_pool_create(struct bm_queue_pool *pool, struct bm_budget_left budget_left,
                                int max_queues);

/* On every rank, once pool->layout has been set to the leader's: start to use the segment. */
bindmap_status_t bm_pool_attach(struct bm_queue_pool *pool);

/* Claim the lowest free number from first on, and set *state to its state, which the caller must
 * set up. Its lacks_queues is set; if that is BM_PASSED_SETUP, bindmap_last_error() says why.
 * Thread-safe.
 *
 * The caller gives the number up by clearing is_claimed, as its last access to the state. The
 * number can be claimed again once all ranks that opened its queues have closed them. */
bindmap_status_t bm_pool_claim(struct bm_queue_pool *pool, int first, struct bm_coll_state **state);

/* Returns the queue of a local rank. For a number without shared queues, it returns this rank's
 * private queue, whatever the rank. */
struct bm_queue *bm_pool_queue(const struct bm_coll_state *state, int rank);

void bm_pool_free(struct bm_queue_pool *pool);

#endif
