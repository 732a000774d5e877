/* Lays out a node's file of queues, and hands out queue numbers within the process's budget. */
#include "coll/setup/pool.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#include "shm/memory.h"
#include "util/error.h"
#include "util/settings.h"

#define MIB ((size_t) 1 << 20)
#define LARGE_QUEUE (MIB / 2)
#define DEFAULT_BUDGET_MIB 16
#define NODE_BYTES (32 * MIB)   /* large queues shrink until those of one number fit in this */
#define SPARE_BYTES (256 * MIB) /* left free in the file system */

/* How much of its budget this process has taken, in all pools. A queue counts at its full size. */
static _Atomic int64_t bytes_taken;

static int64_t budget(void)
{
    return (int64_t) bm_setting_int("BINDMAP_SHM_BUDGET", DEFAULT_BUDGET_MIB) * (int64_t) MIB;
}

/* Only the first half of the budget is spent on large queues, so that the second half serves more
 * communicators. */
struct bm_budget_left bm_pool_budget_left(void)
{
    int64_t taken = bytes_taken, all = budget();
    return (struct bm_budget_left){all - taken, all / 2 - taken};
}

static size_t full_size(const struct bm_queue_pool *pool, int queue)
{
    return queue < pool->layout.large_count ? pool->layout.large_size : BM_MIN_QUEUE;
}

/* Returns the size of one rank's queues below that number. Times the number of ranks, it is the
 * offset in the file of the queues with that number. */
static size_t offset_of(const struct bm_pool_layout *layout, int queue)
{
    size_t large = bm_min((size_t) queue, (size_t) layout->large_count);
    return large * layout->large_size + ((size_t) queue - large) * BM_MIN_QUEUE;
}

struct bm_queue *bm_pool_queue(const struct bm_coll_state *state, int rank)
{
    size_t size = state->node.queues.is_by_messages ? 0 : full_size(state->pool, state->queue);
    return (struct bm_queue *) (state->queues + (size_t) rank * size);
}

void bm_pool_init(struct bm_queue_pool *pool, int rank, int size)
{
    *pool = (struct bm_queue_pool){.segment = BM_SEGMENT_NONE,
                                   .shortage = BM_PASSED_BUDGET,
                                   .rank = rank,
                                   .size = size,
                                   .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Returns how much of the file system's free space the queues may take. They must not fill a small
 * one: the MPI does not reserve its own pages there, and would die of SIGBUS. */
static size_t usable_bytes(void)
{
    struct statvfs space;
    if (statvfs(bm_segment_directory(), &space) < 0 || space.f_blocks == 0)
        return SIZE_MAX;
    size_t spare = bm_min(space.f_blocks * space.f_frsize / 2, SPARE_BYTES);
    return bm_bytes_within(space.f_bavail * space.f_frsize, spare, SIZE_MAX);
}

static bindmap_status_t fail_for_space(size_t bytes)
{
    return bm_fail(BINDMAP_ERR_SYSTEM,
                   "queues of %zu bytes would leave the MPI too little shared memory; "
                   "set BINDMAP_SHM_DIR to a larger tmpfs",
                   bytes);
}

bindmap_status_t bm_pool_create(struct bm_queue_pool *pool, struct bm_budget_left budget_left,
                                int max_queues)
{
    size_t ranks = (size_t) pool->size, share = usable_bytes() / ranks, large = LARGE_QUEUE;
    if (share < BM_MIN_QUEUE)
        return fail_for_space(BM_MIN_QUEUE * ranks);
    while (large > BM_MIN_QUEUE && large * ranks > NODE_BYTES)
        large /= 2;
    size_t for_large = budget_left.large_bytes > 0 ? (size_t) budget_left.large_bytes : 0;
    size_t large_count = bm_min(bm_min(for_large, share / 2) / large, (size_t) max_queues);
    size_t count = large_count + ((size_t) budget_left.bytes - large_count * large) / BM_MIN_QUEUE;
    struct bm_pool_layout layout = {.large_size = large,
                                    .large_count = (int32_t) large_count,
                                    .count = (int32_t) bm_min(count, (size_t) max_queues)};
    bindmap_status_t status =
        bm_segment_create_file(offset_of(&layout, layout.count) * ranks, &pool->segment);
    layout.name = pool->segment.name;
    if (!status)
        pool->layout = layout;
    return status;
}

bindmap_status_t bm_pool_attach(struct bm_queue_pool *pool)
{
    bindmap_status_t status =
        pool->rank == 0 ? BINDMAP_OK : bm_segment_open(pool->layout.name, &pool->segment);
    /* If this fails, owns_descriptor will not recognise the file, and it is never used. */
    if (!status)
        fstat(pool->segment.fd, &pool->file);
    return status;
}

/* Whether the pool's descriptor still refers to its file. A program can close descriptors that are
 * not its own, and the next file that it opens then gets the same number. */
static bool owns_descriptor(const struct bm_queue_pool *pool)
{
    struct stat file;
    return fstat(pool->segment.fd, &file) == 0 && file.st_dev == pool->file.st_dev &&
           file.st_ino == pool->file.st_ino;
}

static void free_state(struct bm_coll_state *state)
{
    if (state->node.queues.is_by_messages)
        free(state->queues);
    else if (state->queues)
        munmap(state->queues, full_size(state->pool, state->queue) * (size_t) state->pool->size);
    bm_node_free(&state->node);
    free(state->transport.chunks);
    free(state);
}

/* Map the queues of the state's number, if they are not mapped yet, and allocate the pages of this
 * rank's queue between the offsets from and to. Each rank allocates its own, so that the pages are
 * in the NUMA node of their writer. */
static bindmap_status_t populate_queue(struct bm_coll_state *state, size_t from, size_t to)
{
    const struct bm_queue_pool *pool = state->pool;
    size_t ranks = (size_t) pool->size, size = full_size(pool, state->queue);
    size_t start = offset_of(&pool->layout, state->queue) * ranks, own = (size_t) pool->rank * size;
    if ((from > 0 || state->queue > 0) && usable_bytes() < (to - from) * ranks)
        return fail_for_space((to - from) * ranks);
    if (!owns_descriptor(pool))
        return bm_fail(BINDMAP_ERR_SYSTEM, "the program has closed the file of bindmap's queues");
    if (!state->queues && !(state->queues = bm_segment_map(&pool->segment, start, size * ranks)))
        return BINDMAP_ERR_SYSTEM;
    if (from == 0)
        bm_memory_keep_local(state->queues, size * ranks);
    bindmap_status_t status = bm_segment_populate(&pool->segment, state->queues + own + from,
                                                  start + own + from, to - from);
    state->queue_size = status ? state->queue_size : to;
    return status;
}

/* Grow this rank's queue to its full size, and return the bytes added. Only the writer knows the
 * size of its queue, so a failure to grow does no harm. */
static size_t grow(struct bm_queues *queues)
{
    struct bm_coll_state *state =
        (struct bm_coll_state *) ((char *) queues - offsetof(struct bm_coll_state, node));
    populate_queue(state, BM_MIN_QUEUE, full_size(state->pool, state->queue));
    return state->queue_size - BM_MIN_QUEUE;
}

/* Charge the queue's full size to the budget, and allocate its first BM_MIN_QUEUE bytes. Fails with
 * BINDMAP_ERR_NO_FIT if the budget is used up. */
static bindmap_status_t reserve_queue(struct bm_coll_state *state)
{
    int64_t size = (int64_t) full_size(state->pool, state->queue);
    bindmap_status_t status = atomic_fetch_add(&bytes_taken, size) + size > budget()
                                  ? BINDMAP_ERR_NO_FIT
                                  : populate_queue(state, 0, BM_MIN_QUEUE);
    bytes_taken -= status ? size : 0;
    state->node.queues.grow = size > (int64_t) BM_MIN_QUEUE ? grow : NULL;
    return status;
}

/* Make the state of a queue number, and insert it at link in the pool's list. */
static bindmap_status_t make_state(struct bm_queue_pool *pool, int queue,
                                   struct bm_coll_state **link)
{
    struct bm_coll_state *state = calloc(1, sizeof *state);
    if (!state)
        return bm_fail_memory();
    bindmap_status_t status =
        bm_node_init(&state->node, pool->size) ? BINDMAP_OK : bm_fail_memory();
    bm_transport_init(&state->transport, &state->node);
    state->pool = pool;
    state->queue = queue;
    state->next_in_pool = *link;
    state->node.queues.is_by_messages = queue >= pool->layout.count;
    if (!status && queue < pool->layout.count)
        status = reserve_queue(state);
    else if (!status && !(state->queues = (char *) bm_queue_new_private()))
        status = bm_fail_memory();
    if (status)
        free_state(state);
    else
        *link = state;
    return status;
}

bindmap_status_t bm_pool_claim(struct bm_queue_pool *pool, int first, struct bm_coll_state **result)
{
    enum bm_outcome shortage = pool->shortage;
    bindmap_status_t status;
    pthread_mutex_lock(&pool->lock);
    struct bm_coll_state **link = &pool->states;
    for (int queue = first;; queue++) {
        while (*link && (*link)->queue < queue)
            link = &(*link)->next_in_pool;
        status = *link && (*link)->queue == queue ? BINDMAP_OK : make_state(pool, queue, link);
        struct bm_coll_state *state = *link;
        if (status && queue >= pool->layout.count)
            break;
        if (status) {
            /* No more shared queues can be had, so skip to the numbers that use messages. */
            shortage = status == BINDMAP_ERR_NO_FIT ? BM_PASSED_BUDGET : BM_PASSED_SETUP;
            queue = pool->layout.count - 1;
        } else if (!state->is_claimed && bm_queues_are_free(&state->node.queues)) {
            state->is_claimed = true;
            state->lacks_queues = queue < pool->layout.count ? BM_SERVED : shortage;
            *result = state;
            break;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void bm_pool_free(struct bm_queue_pool *pool)
{
    /* After a fault, the MPI may still be reading the buffers of sends that were abandoned, so such
     * a state is never freed. This list keeps it reachable. */
    static struct bm_coll_state *_Atomic leaked;
    for (struct bm_coll_state *state; (state = pool->states);) {
        pool->states = state->next_in_pool;
        if (state->queue < pool->layout.count)
            bytes_taken -= (int64_t) full_size(pool, state->queue);
        if (bm_queues_have_failed(&state->node.queues))
            state->next = atomic_exchange(&leaked, state);
        else
            free_state(state);
    }
    if (!owns_descriptor(pool))
        pool->segment.fd = -1;
    bm_segment_free(&pool->segment);
}
