#include "coll/budget.h"

#include <sys/statvfs.h>

#include "shm/ring.h"
#include "util/error.h"
#include "util/settings.h"

#define MIB ((size_t) 1 << 20)
#define FULL_BOX (MIB / 2)
#define PROCESS_MIB 16
#define SEGMENT_BYTES (32 * MIB) /* beyond which boxes shrink, as far as they can */
#define SPARE_BYTES (256 * MIB)
#define CONTEXTS 32

static _Atomic size_t bytes_taken;
static atomic_int contexts_taken;

size_t bm_budget_take_box(void)
{
    size_t budget = (size_t) bm_setting_int("BINDMAP_SHM_BUDGET", PROCESS_MIB) * MIB;
    size_t taken = bytes_taken, box;
    do {
        /* The second half of the budget goes further. */
        box = taken + FULL_BOX <= budget / 2 ? FULL_BOX : BM_MIN_BOX;
        if (taken + box > budget)
            return 0;
    } while (!atomic_compare_exchange_weak(&bytes_taken, &taken, taken + box));
    return box;
}

void bm_budget_return_bytes(size_t bytes)
{
    bytes_taken -= bytes;
}

bool bm_budget_take_context(void)
{
    if (contexts_taken++ < CONTEXTS)
        return true;
    contexts_taken--;
    return false;
}

void bm_budget_return_context(void)
{
    contexts_taken--;
}

/* Segment after segment must not use up a small file system: the host MPI does not reserve its own
 * pages there, and would die of SIGBUS. */
static bindmap_status_t check_spare(const struct bm_segment *segment)
{
    struct statvfs space;
    if (fstatvfs(segment->fd, &space) < 0 || space.f_blocks == 0)
        return BINDMAP_OK;
    uint64_t half = (uint64_t) space.f_blocks * space.f_frsize / 2;
    uint64_t spare = half < SPARE_BYTES ? half : SPARE_BYTES;
    if ((uint64_t) space.f_bavail * space.f_frsize >= spare + segment->size)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_SYSTEM,
                   "a segment of %zu bytes would leave the host MPI too little shared memory; "
                   "set BINDMAP_SHM_DIR to a larger tmpfs",
                   segment->size);
}

bindmap_status_t bm_budget_create_segment(int ranks, size_t *box_size, struct bm_segment *segment)
{
    while (*box_size > BM_MIN_BOX && *box_size * (size_t) ranks > SEGMENT_BYTES)
        *box_size /= 2;
    for (;; *box_size /= 2) {
        bindmap_status_t status = bm_segment_create(*box_size * (size_t) ranks, 0, segment);
        if (!status)
            status = check_spare(segment);
        if (status)
            bm_segment_free(segment);
        if (!status || *box_size == BM_MIN_BOX)
            return status;
    }
}
