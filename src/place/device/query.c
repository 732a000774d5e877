/* The public calls bindmap_gpus, bindmap_nic and bindmap_device_slice. The first two work out the
 * assignment of the whole node, and return the calling rank's part of it. */
#include "place/device/query.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

bindmap_status_t bm_own_node(const bindmap_t *map, int *node)
{
    if (!map || map->rank < 0)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the map is null, or the caller is not in it");
    *node = bindmap_node(map, map->rank);
    return BINDMAP_OK;
}

static bindmap_device_t to_public_device(const bindmap_t *map, int node,
                                         const struct bm_device_share *share)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    const struct bm_device *device = &bm_machine_devices(machine)[share->device];
    int words;
    bindmap_device_t public = {
        .vendor = (int) device->vendor,
        .number = BINDMAP_ABSENT,
        .is_near = bm_device_is_near(machine, share->device, bm_map_mask(map, map->rank, &words)),
        .sharer = share->sharer,
        .sharers = share->sharers};
    memcpy(public.pci, device->pci, sizeof public.pci);
    memcpy(public.name, device->name, sizeof public.name);
    if (bm_map_labels(map))
        memcpy(public.uuid, bm_map_labels(map)[share->device].uuid, sizeof public.uuid);
    return public;
}

/* Describe the calling rank's MIG instance. It has no PCI address and is never reported as near,
 * since only NVIDIA's libraries know which GPU holds an instance. */
static bindmap_device_t mig_to_public_device(const struct bm_gpu_request *request,
                                             const struct bm_gpu_view *own, int local, int ranks)
{
    bindmap_device_t public = {.name = "MIG", .vendor = BM_VENDOR_NVIDIA};
    memcpy(public.uuid, own->mig, sizeof public.uuid);
    for (int other = 0; other < ranks; other++) {
        bool shares = request->is_view_common || strcmp(request->views[other].mig, own->mig) == 0;
        public.sharer += shares && other < local;
        public.sharers += shares;
    }
    return public;
}

bindmap_status_t bm_gpu_outputs_check(const bindmap_device_t *gpus, int capacity, const int *count)
{
    if (capacity < 0 || (capacity > 0 && !gpus) || !count)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "capacity is negative, or an output is null");
    return BINDMAP_OK;
}

bindmap_status_t bm_own_gpus(const bindmap_t *map, const struct bm_gpu_request *request,
                             bindmap_device_t *gpus, int capacity, int *count)
{
    if (request->ranks_per_gpu < 0 || request->max_ranks < 0)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "ranks_per_gpu or max_ranks is negative");
    int node = bindmap_node(map, map->rank), local = bindmap_local_rank(map, map->rank);
    const struct bm_gpu_view *view = &request->views[request->is_view_common ? 0 : local];
    if (view->mig[0]) {
        if (capacity > 0)
            gpus[0] = mig_to_public_device(request, view, local, bindmap_node_size(map, node));
        *count = 1;
        return BINDMAP_OK;
    }
    struct bm_rank_devices *ranks;
    bindmap_status_t status = bm_devices_assign(map, node, request, &ranks);
    if (status != BINDMAP_OK)
        return status;
    for (int i = 0; i < ranks[local].gpu_count && i < capacity; i++) {
        const struct bm_device_share *share = &ranks[local].gpus[i];
        gpus[i] = to_public_device(map, node, share);
        if (view->is_ordered)
            gpus[i].number = view->number[bm_gpu_view_find(view, share->device)];
    }
    *count = ranks[local].gpu_count;
    free(ranks);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_gpus(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                              bindmap_device_t *gpus, int capacity, int *count)
{
    int node;
    bindmap_status_t status = bm_own_node(map, &node);
    if (status == BINDMAP_OK)
        status = bm_gpu_outputs_check(gpus, capacity, count);
    if (status != BINDMAP_OK)
        return status;
    struct bm_gpu_view view;
    bm_gpu_view_read(bindmap_machine(map, node), bm_map_labels(map), &view);
    struct bm_gpu_request request = {ranks_per_gpu, max_ranks, &view, true};
    return bm_own_gpus(map, &request, gpus, capacity, count);
}

bindmap_status_t bindmap_nic(const bindmap_t *map, bindmap_device_t *nic)
{
    int node;
    struct bm_rank_devices *ranks;
    bindmap_status_t status =
        nic ? bm_own_node(map, &node) : bm_fail(BINDMAP_ERR_ARGUMENT, "nic is null");
    if (status == BINDMAP_OK)
        status = bm_devices_assign(map, node, NULL, &ranks);
    if (status != BINDMAP_OK)
        return status;
    struct bm_gpu_view view;
    bm_gpu_view_read(bindmap_machine(map, node), bm_map_labels(map), &view);
    /* The assignment above assumed that every rank sees every GPU. If the caller cannot see the GPU
     * that it got there, assign again with the caller's view, so that its NIC suits its real
     * GPU. */
    const struct bm_rank_devices *own = &ranks[bindmap_local_rank(map, map->rank)];
    if (own->gpu_count > 0 && bm_gpu_view_find(&view, own->gpus[0].device) < 0) {
        free(ranks);
        status = bm_devices_assign(map, node, &(struct bm_gpu_request){0, 0, &view, true}, &ranks);
        if (status != BINDMAP_OK)
            return status;
    }
    struct bm_device_share share = ranks[bindmap_local_rank(map, map->rank)].nic;
    free(ranks);
    if (share.device < 0)
        return bm_fail(BINDMAP_ERR_NO_FIT, "%s has no fabric NIC", bindmap_node_name(map, node));
    *nic = to_public_device(map, node, &share);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_device_slice(const bindmap_device_t *device, int64_t units,
                                      int64_t *offset, int64_t *count)
{
    if (!device || !offset || !count || units < 0 || device->sharer < 0 ||
        device->sharer >= device->sharers)
        return bm_fail(BINDMAP_ERR_ARGUMENT,
                       "a slice needs a device from bindmap, units from 0 up, and both outputs");
    int64_t each = units / device->sharers, left = units % device->sharers;
    *offset = device->sharer * each + (device->sharer < left ? device->sharer : left);
    *count = each + (device->sharer < left);
    return BINDMAP_OK;
}
