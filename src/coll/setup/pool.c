#include "coll/setup/pool.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "util/error.h"
#include "util/settings.h"

#define MIB ((size_t) 1 << 20)
#define LARGE_RING (MIB / 2)
#define PROCESS_MIB 16
#define NODE_BYTES (32 * MIB) /* of one number, beyond which rings shrink as far as they can */
#define SPARE_BYTES (256 * MIB)

static _Atomic int64_t bytes_taken;

static int64_t budget(void)
{
    return (int64_t) bm_setting_int("BINDMAP_SHM_BUDGET", PROCESS_MIB) * (int64_t) MIB;
}

/* The second half of the budget goes further. */
struct bm_allowance bm_pool_allowance(void)
{
    int64_t taken = bytes_taken, all = budget();
    return (struct bm_allowance){all - taken, all / 2 - taken};
}

static size_t full_size(const struct bm_ring_pool *pool, int ring)
{
    return ring < pool->form.large_count ? pool->form.large_size : BM_MIN_RING;
}

static size_t offset_of(const struct bm_pool_form *form, int ring)
{
    size_t large = bm_min((size_t) ring, (size_t) form->large_count);
    return large * form->large_size + ((size_t) ring - large) * BM_MIN_RING;
}

static size_t place_of(const struct bm_ring_pool *pool, int rank, int ring)
{
    return (size_t) rank * offset_of(&pool->form, pool->form.count) + offset_of(&pool->form, ring);
}

struct bm_ring *bm_pool_ring(const struct bm_ring_pool *pool, int rank, int ring)
{
    return (struct bm_ring *) ((char *) pool->segment.base + place_of(pool, rank, ring));
}

void bm_pool_init(struct bm_ring_pool *pool, int rank, int size)
{
    *pool = (struct bm_ring_pool){
        .segment = BM_SEGMENT_NONE, .rank = rank, .size = size, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Ring after ring must not use up a small file system: the host MPI does not reserve its own pages
 * there, and would die of SIGBUS. */
static size_t usable_bytes(void)
{
    struct statvfs space;
    if (statvfs(bm_segment_directory(), &space) < 0 || space.f_blocks == 0)
        return SIZE_MAX;
    size_t spare = bm_min(space.f_blocks * space.f_frsize / 2, SPARE_BYTES);
    return bm_within(space.f_bavail * space.f_frsize, spare, SIZE_MAX);
}

static bindmap_status_t fail_for_space(size_t bytes)
{
    return bm_fail(BINDMAP_ERR_SYSTEM,
                   "rings of %zu bytes would leave the host MPI too little shared memory; "
                   "set BINDMAP_SHM_DIR to a larger tmpfs",
                   bytes);
}

static bindmap_status_t note_file(struct bm_ring_pool *pool, bindmap_status_t status)
{
    struct stat file;
    if (!status && fstat(pool->segment.fd, &file) == 0) {
        pool->device = file.st_dev;
        pool->inode = file.st_ino;
    }
    return status;
}

bindmap_status_t bm_pool_create(struct bm_ring_pool *pool, struct bm_allowance allowance, int most)
{
    size_t ranks = (size_t) pool->size, share = usable_bytes() / ranks, large = LARGE_RING;
    if (share < BM_MIN_RING)
        return fail_for_space(BM_MIN_RING * ranks);
    while (large > BM_MIN_RING && large * ranks > NODE_BYTES)
        large /= 2;
    size_t for_large = allowance.large_bytes > 0 ? (size_t) allowance.large_bytes : 0;
    size_t large_count = bm_min(bm_min(for_large, share / 2) / large, (size_t) most);
    size_t count = large_count + ((size_t) allowance.bytes - large_count * large) / BM_MIN_RING;
    struct bm_pool_form form = {.large_size = large,
                                .large_count = (int32_t) large_count,
                                .count = (int32_t) bm_min(count, (size_t) most)};
    bindmap_status_t status =
        bm_segment_create_sparse(offset_of(&form, form.count) * ranks, &pool->segment);
    form.name = pool->segment.name;
    if (!status)
        pool->form = form;
    return note_file(pool, status);
}

bindmap_status_t bm_pool_attach(struct bm_ring_pool *pool)
{
    return note_file(
        pool, bm_segment_attach(pool->form.name, place_of(pool, pool->size, 0), &pool->segment));
}

/* A program can close descriptors that are not its own, and then get their numbers. */
static bool has_file(const struct bm_ring_pool *pool)
{
    struct stat file;
    return fstat(pool->segment.fd, &file) == 0 && file.st_dev == pool->device &&
           file.st_ino == pool->inode;
}

static void free_state(struct bm_state *state)
{
    if (state) {
        bm_node_free(&state->node);
        free(state->link.pieces);
    }
    free(state);
}

/* Each rank reserves its own ring, so that the pages are near their writer. */
static bindmap_status_t populate(const struct bm_ring_pool *pool, int ring, size_t from, size_t to)
{
    size_t on_node = (to - from) * (size_t) pool->size;
    if ((from > 0 || ring > 0) && usable_bytes() < on_node)
        return fail_for_space(on_node);
    if (!has_file(pool))
        return bm_fail(BINDMAP_ERR_SYSTEM, "the program has closed the file of bindmap's rings");
    return bm_segment_populate(&pool->segment, place_of(pool, pool->rank, ring) + from, to - from);
}

/* Only the writer knows the size of its ring, so one that cannot grow does no harm. */
static size_t grow(struct bm_rings *rings)
{
    struct bm_state *state = (struct bm_state *) ((char *) rings - offsetof(struct bm_state, node));
    size_t size = full_size(state->pool, state->ring);
    if (populate(state->pool, state->ring, BM_MIN_RING, size))
        return 0;
    state->ring_size = size;
    return size - BM_MIN_RING;
}

static bindmap_status_t reserve(struct bm_ring_pool *pool, int ring)
{
    size_t size = full_size(pool, ring);
    struct bm_state *state = calloc(1, sizeof *state);
    bindmap_status_t status = BINDMAP_OK;
    if (atomic_fetch_add(&bytes_taken, (int64_t) size) + (int64_t) size > budget())
        status = BINDMAP_ERR_NO_FIT;
    else if (!state || !bm_node_init(&state->node, pool->size))
        status = bm_fail_memory();
    else
        status = populate(pool, ring, 0, BM_MIN_RING);
    if (status) {
        bytes_taken -= (int64_t) size;
        free_state(state);
        return status;
    }
    bm_link_init(&state->link, &state->node.rings);
    state->pool = pool;
    state->ring = ring;
    state->ring_size = BM_MIN_RING;
    state->node.rings.grow = size > BM_MIN_RING ? grow : NULL;
    pool->rings[ring].state = state;
    return BINDMAP_OK;
}

bindmap_status_t bm_pool_claim(struct bm_ring_pool *pool, int first, struct bm_state **state)
{
    pthread_mutex_lock(&pool->lock);
    int ring = first;
    while (ring < pool->form.count &&
           (pool->rings[ring].is_claimed ||
            (pool->rings[ring].state && !bm_rings_are_free(&pool->rings[ring].state->node.rings))))
        ring++;
    bindmap_status_t status = ring >= pool->form.count  ? BINDMAP_ERR_NO_FIT
                              : pool->rings[ring].state ? BINDMAP_OK
                                                        : reserve(pool, ring);
    if (!status) {
        pool->rings[ring].is_claimed = true;
        *state = pool->rings[ring].state;
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void bm_pool_release(struct bm_ring_pool *pool, const struct bm_state *state)
{
    pthread_mutex_lock(&pool->lock);
    pool->rings[state->ring].is_claimed = false;
    pthread_mutex_unlock(&pool->lock);
}

void bm_pool_free(struct bm_ring_pool *pool)
{
    /* After a fault, the host may still be reading the buffers of sends that were given up. */
    static struct bm_state *_Atomic kept;
    for (int ring = 0; ring < pool->form.count; ring++) {
        struct bm_state *state = pool->rings[ring].state;
        if (state)
            bytes_taken -= (int64_t) full_size(pool, ring);
        if (state && bm_rings_have_failed(&state->node.rings))
            state->next = atomic_exchange(&kept, state);
        else
            free_state(state);
    }
    if (!has_file(pool))
        pool->segment.fd = -1;
    bm_segment_free(&pool->segment);
}
