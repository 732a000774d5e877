/* Move ranks to CPUs near their GPUs, after a first plan that chose the CPUs first.
 *
 * A rank is far from its GPU if none of its CPUs is local to that GPU. If any rank is far, the CPUs
 * are planned again, with each rank's first GPU as its target. The new masks are kept if they leave
 * fewer ranks far, and do not cost too many cores. If a user or a scheduler chose the GPUs, ranks
 * that are still far then try to swap masks with other ranks. */
#include "place/near_gpus.h"

#include <stdlib.h>

#include "util/error.h"

static bool is_far(const bindmap_machine_t *machine, int gpu, hwloc_const_bitmap_t mask)
{
    if (gpu < 0)
        return false;
    const struct bm_device *device = &bm_machine_devices(machine)[gpu];
    for (int i = device->first_cpu; bm_device_is_local_to(device, i); i++)
        if (hwloc_bitmap_isset(mask, (unsigned) machine->cpu[i].os))
            return false;
    return true;
}

static int count_far(const struct bm_groups_request *request, const struct bm_masks *masks)
{
    int count = 0;
    for (int rank = 0; rank < masks->count; rank++)
        count += is_far(request->requests->machine, request->gpu_of[rank], masks->mask[rank]);
    return count;
}

/* Order GPUs by their first local CPU, with -1 (no GPU) last. */
static int compare_gpus(const void *left, const void *right, void *machine)
{
    int a = *(const int *) left, b = *(const int *) right;
    const struct bm_device *devices = bm_machine_devices(machine);
    return a < 0 || b < 0 ? b - a : devices[a].first_cpu - devices[b].first_cpu;
}

/* Hand the same GPUs to the ranks again, in the order of the machine's CPUs, so that consecutive
 * ranks stay neighbours after the move. sorted is scratch space with an entry for each rank. */
static void sort_gpus(const struct bm_groups_request *request, int *gpu_of, int *sorted)
{
    int count = request->requests->count;
    for (int rank = 0; rank < count; rank++)
        sorted[rank] = gpu_of[rank];
    qsort_r(sorted, (size_t) count, sizeof *sorted, compare_gpus, request->requests->machine);
    for (int i = 0; i < count; i++)
        gpu_of[request->order[i]] = sorted[i];
}

/* The sizes of the masks of the ranks that have no thread count, in cores. */
struct widths {
    int least, most, total;
};

static struct widths measure(const struct bm_groups_request *request, const struct bm_masks *masks)
{
    struct widths widths = {.least = BM_MAX_CPUS};
    for (int rank = 0; rank < masks->count; rank++) {
        if (bm_groups_threads(request, rank))
            continue;
        int cores = bm_machine_count_cores(request->requests->machine, masks->mask[rank]);
        widths.least = cores < widths.least ? cores : widths.least;
        widths.most = cores > widths.most ? cores : widths.most;
        widths.total += cores;
    }
    return widths;
}

/* If bindmap chose the GPUs, the program may not use one at all. A move must then cost no cores, in
 * total or at the narrowest rank, and must not make the plan uneven. If the GPUs were chosen for
 * the ranks, it is refused only if it starves a rank: the plan gets uneven, and its narrowest rank
 * loses more than half of its cores. */
static bool is_worth_cores(const struct bm_groups_request *request, bool are_gpus_chosen,
                           const struct bm_masks *before, const struct bm_masks *after)
{
    struct widths old = measure(request, before), new = measure(request, after);
    bool is_even = new.most <= 2 * new.least || new.most <= old.most;
    if (are_gpus_chosen)
        return new.most <= 2 * new.least || old.least <= 2 * new.least;
    return is_even && new.total >= old.total &&new.least >= old.least;
}

/* Let each far rank swap masks with an alike rank whose mask is near its GPU, unless the swap makes
 * that other rank far. This helps ranks that need more CPUs than are local to their GPU, and that
 * bm_groups_plan therefore cannot move. Returns whether any ranks swapped. */
static bool swap_far_ranks(const struct bm_groups_request *request, const struct bm_masks *masks)
{
    const bindmap_machine_t *machine = request->requests->machine;
    const int *gpu_of = request->gpu_of;
    hwloc_bitmap_t *mask = masks->mask;
    bool has_swapped = false;
    for (int rank = 0; rank < masks->count; rank++) {
        bool needs_swap = is_far(machine, gpu_of[rank], mask[rank]);
        for (int other = 0; needs_swap && other < masks->count; other++) {
            if (!bm_groups_are_alike(request, rank, other) ||
                is_far(machine, gpu_of[rank], mask[other]) ||
                is_far(machine, gpu_of[other], mask[rank]) >
                    is_far(machine, gpu_of[other], mask[other]))
                continue;
            hwloc_bitmap_t own = mask[rank];
            mask[rank] = mask[other];
            mask[other] = own;
            needs_swap = false;
            has_swapped = true;
        }
    }
    return has_swapped;
}

bindmap_status_t bm_move_near_gpus(struct bm_groups_request request,
                                   const struct bm_rank_devices *devices, bool are_gpus_chosen,
                                   struct bm_masks *masks, bool *has_moved)
{
    int *gpu_of = calloc(2 * (size_t) masks->count, sizeof *gpu_of);
    if (!gpu_of)
        return bm_fail_memory();
    for (int rank = 0; rank < masks->count; rank++)
        gpu_of[rank] = devices[rank].gpu_count ? devices[rank].gpus[0].device : -1;
    request.gpu_of = gpu_of;
    int far = count_far(&request, masks);
    if (far && !are_gpus_chosen)
        sort_gpus(&request, gpu_of, gpu_of + masks->count);

    struct bm_masks moved = {0};
    bindmap_status_t status = far ? bm_groups_plan(&request, &moved) : BINDMAP_ERR_NO_FIT;
    *has_moved = status == BINDMAP_OK && count_far(&request, &moved) < far &&
                 is_worth_cores(&request, are_gpus_chosen, masks, &moved);
    if (*has_moved) {
        struct bm_masks old = *masks;
        *masks = moved;
        moved = old;
    }
    if (far && are_gpus_chosen)
        *has_moved |= swap_far_ranks(&request, masks);
    bm_masks_free(&moved);
    free(gpu_of);
    return status == BINDMAP_ERR_NO_FIT ? BINDMAP_OK : status;
}
