#include "place/device/own.h"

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

static bindmap_device_t publish(const bindmap_t *map, int node, const struct bm_grant *grant)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    const struct bm_device *device = &bm_machine_devices(machine)[grant->device];
    int words;
    bindmap_device_t public = {
        .vendor = (int) device->vendor,
        .number = BINDMAP_ABSENT,
        .is_near = bm_device_is_near(machine, grant->device, bm_map_mask(map, map->rank, &words)),
        .sharer = grant->sharer,
        .sharers = grant->sharers};
    memcpy(public.pci, device->pci, sizeof public.pci);
    memcpy(public.name, device->name, sizeof public.name);
    if (bm_map_labels(map))
        memcpy(public.uuid, bm_map_labels(map)[grant->device].uuid, sizeof public.uuid);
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
    struct bm_rank_devices *ranks;
    bindmap_status_t status = bm_devices_assign(map, node, request, &ranks);
    if (status != BINDMAP_OK)
        return status;
    const struct bm_gpu_view *view = &request->views[request->is_view_common ? 0 : local];
    for (int i = 0; i < ranks[local].gpu_count && i < capacity; i++) {
        const struct bm_grant *grant = &ranks[local].gpus[i];
        gpus[i] = publish(map, node, grant);
        if (view->is_ordered)
            gpus[i].number = view->number[bm_gpu_view_find(view, grant->device)];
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
    struct bm_grant grant = ranks[bindmap_local_rank(map, map->rank)].nic;
    free(ranks);
    if (grant.device < 0)
        return bm_fail(BINDMAP_ERR_NO_FIT, "%s has no fabric NIC", bindmap_node_name(map, node));
    *nic = publish(map, node, &grant);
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
