/* The rings of a node, in one segment that is mapped once. Each rank has the same numbered rings,
 * and a communicator uses those of one number. A ring takes memory from its first use on,
 * and a large one most of it only once it has been filled. */
#ifndef BM_COLL_SETUP_POOL_H
#define BM_COLL_SETUP_POOL_H

#include <pthread.h>
#include <sys/types.h>

#include "coll/state.h"
#include "shm/segment.h"

#define BM_MOST_RINGS 512

/* What a node's leader tells its ranks. The large rings come first. */
struct bm_pool_form {
    struct bm_id name;
    uint64_t large_size;
    int32_t large_count, count; /* a count of 0 if there is no pool */
};

/* What this process may still take of its budget: in all, and for large rings. */
struct bm_allowance {
    int64_t bytes, large_bytes;
};

struct bm_ring_pool {
    struct bm_segment segment;
    struct bm_pool_form form;
    int rank, size; /* local ones */
    dev_t device;   /* of the segment's file */
    ino_t inode;
    pthread_mutex_t lock;
    struct {
        struct bm_state *state; /* NULL until the ring has been reserved */
        bool is_claimed;
    } rings[BM_MOST_RINGS];
};

struct bm_allowance bm_pool_allowance(void);

/* Start a pool for rank among size ranks. Free it whatever follows. */
void bm_pool_init(struct bm_ring_pool *pool, int rank, int size);

/* On the leader: make the segment, for up to most rings a rank. */
bindmap_status_t bm_pool_create(struct bm_ring_pool *pool, struct bm_allowance allowance, int most);

/* On the others, given the leader's form. */
bindmap_status_t bm_pool_attach(struct bm_ring_pool *pool);

/* Claim the first free ring from number first on, with its state, which is blank. Fails with
 * BINDMAP_ERR_NO_FIT past the budget. Thread-safe, as is the next. */
bindmap_status_t bm_pool_claim(struct bm_ring_pool *pool, int first, struct bm_state **state);

/* The ring is free again once all that opened it have closed it. */
void bm_pool_release(struct bm_ring_pool *pool, const struct bm_state *state);

struct bm_ring *bm_pool_ring(const struct bm_ring_pool *pool, int rank, int ring);

void bm_pool_free(struct bm_ring_pool *pool);

#endif
