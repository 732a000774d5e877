/* The queues of a node, in one file. Each rank has the same numbered queues, and a communicator
 * uses those of one number. They are mapped and take memory from their first use on, and a large
 * queue takes most of its memory only once it has been filled.
 *
 * The numbers go on past the last queue. A communicator with such a number sends its posts as
 * messages, so that its sums do not depend on how much shared memory there is. */
#ifndef BM_COLL_SETUP_POOL_H
#define BM_COLL_SETUP_POOL_H

#include <pthread.h>
#include <sys/types.h>

#include "coll/setup/state.h"
#include "shm/segment.h"

#define BM_MAX_QUEUES 512

/* What a node's leader tells its ranks. The large queues come first. */
struct bm_pool_layout {
    struct bm_id name;
    uint64_t large_size;
    int32_t large_count, count; /* a count of 0 if there are no queues */
};

/* What this process may still take of its budget: in all, and for large queues. */
struct bm_budget_left {
    int64_t bytes, large_bytes;
};

struct bm_queue_pool {
    struct bm_segment segment; /* not mapped as a whole */
    struct bm_pool_layout layout;
    enum bm_outcome shortage; /* why there are no more queues than the form says */
    int rank, size;           /* local ones */
    dev_t device;             /* of the segment's file */
    ino_t inode;
    pthread_mutex_t lock;
    struct bm_coll_state **states; /* by number; NULL until the number has been used */
    int state_count;
};

struct bm_budget_left bm_pool_budget_left(void);

/* Start a pool without queues, for rank among size ranks. Free it whatever follows. */
void bm_pool_init(struct bm_queue_pool *pool, int rank, int size);

/* On the leader: make the segment, for up to most queues a rank. */
bindmap_status_t bm_pool_create(struct bm_queue_pool *pool, struct bm_budget_left budget_left,
                                int max_queues);

/* On the others, given the leader's form. */
bindmap_status_t bm_pool_attach(struct bm_queue_pool *pool);

/* Claim the first free number from first on, with its state. That is blank but for lacks_queues; if
 * that is BM_PASSED_SETUP, there is an error line. Thread-safe, as is the next. */
bindmap_status_t bm_pool_claim(struct bm_queue_pool *pool, int first, struct bm_coll_state **state);

/* The number is free again once all that opened its queues have closed them. */
void bm_pool_release(struct bm_queue_pool *pool, struct bm_coll_state *state);

/* The queue of a rank of the node. Without shared queues, this rank's private one stands for all.
 */
struct bm_queue *bm_pool_queue(const struct bm_coll_state *state, int rank);

void bm_pool_free(struct bm_queue_pool *pool);

#endif
