#include "place/device/view.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/error.h"
#include "util/settings.h"

/* The variables of each runtime that list GPUs. The first is the one that bindmap writes. */
static const char *const cuda_lists[] = {"CUDA_VISIBLE_DEVICES", NULL};
static const char *const rocm_lists[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                         "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", NULL};
static const char *const level_zero_lists[] = {"ZE_AFFINITY_MASK", NULL};

static uint32_t vendor_of(const bindmap_machine_t *machine)
{
    const struct bm_device *devices = bm_machine_devices(machine);
    for (int i = 0; i < machine->device_count; i++)
        if (devices[i].type == BM_DEVICE_GPU && !devices[i].is_spare)
            return devices[i].vendor;
    return 0;
}

static const char *const *lists_of(uint32_t vendor)
{
    if (vendor == BM_VENDOR_NVIDIA)
        return cuda_lists;
    return vendor == BM_VENDOR_AMD ? rocm_lists : level_zero_lists;
}

static bool setting_is(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

/* Level Zero shows each tile of a two-tile Max GPU as a device, unless told otherwise. */
static int numbers_per_gpu(const struct bm_device *gpu)
{
    bool has_two_tiles =
        gpu->vendor == BM_VENDOR_INTEL && gpu->product >= 0x0bd4 && gpu->product <= 0x0bd7;
    return has_two_tiles && !setting_is("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE") ? 2 : 1;
}

int bm_gpu_view_find(const struct bm_gpu_view *view, int gpu)
{
    for (int i = 0; i < view->count; i++)
        if (view->gpu[i] == gpu)
            return i;
    return -1;
}

static void sort_by_order(const struct bm_device *devices, struct bm_gpu_view *view)
{
    for (int i = 1; i < view->count; i++) {
        int16_t gpu = view->gpu[i];
        int at = i;
        for (; at > 0 && devices[view->gpu[at - 1]].order > devices[gpu].order; at--)
            view->gpu[at] = view->gpu[at - 1];
        view->gpu[at] = gpu;
    }
}

/* The view before any list applies. A runtime skips the GPUs that it may not open. */
static void read_unlisted(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                          bool wants_pci_order, struct bm_gpu_view *view)
{
    const struct bm_device *devices = bm_machine_devices(machine);
    bool is_recorded = true, are_alike = true;
    *view = (struct bm_gpu_view){0};
    for (int16_t i = 0; i < machine->device_count && view->count < BM_MAX_GPUS; i++) {
        if (devices[i].type != BM_DEVICE_GPU || devices[i].is_spare)
            continue;
        if (labels && labels[i].file[0] && access(labels[i].file, R_OK | W_OK) != 0) {
            view->is_chosen = true;
            continue;
        }
        view->gpu[view->count++] = i;
        is_recorded &= devices[i].order >= 0;
        are_alike &= devices[i].product == devices[view->gpu[0]].product;
    }
    bool is_cuda = vendor_of(machine) == BM_VENDOR_NVIDIA;
    view->is_ordered = !is_cuda || wants_pci_order || is_recorded || are_alike;
    if (is_recorded && !(is_cuda && wants_pci_order))
        sort_by_order(devices, view);
    int number = 0;
    for (int i = 0; i < view->count; i++) {
        view->number[i] = (int16_t) number;
        number += numbers_per_gpu(&devices[view->gpu[i]]);
    }
}

/* The GPU whose UUID alone starts with the length bytes at entry, or -1. */
static int find_uuid(const struct bm_gpu_view *view, const struct bm_device_label *labels,
                     const char *entry, size_t length)
{
    int found = -1;
    for (int i = 0; labels && i < view->count; i++) {
        if (strncasecmp(labels[view->gpu[i]].uuid, entry, length) != 0)
            continue;
        if (found >= 0)
            return -1;
        found = view->gpu[i];
    }
    return found;
}

static int find_number(const struct bm_device *devices, const struct bm_gpu_view *view,
                       const char *entry)
{
    long number = strtol(entry, NULL, 10);
    for (int i = 0; i < view->count; i++)
        if (number >= view->number[i] &&
            number < view->number[i] + numbers_per_gpu(&devices[view->gpu[i]]))
            return view->gpu[i];
    return -1;
}

/* A list ends at its first entry that names no GPU. A GPU named twice makes CUDA fail, ends
 * ROCm's list, and is another tile to Level Zero. */
static void apply_list(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                       const char *list, struct bm_gpu_view *view)
{
    const struct bm_device *devices = bm_machine_devices(machine);
    uint32_t vendor = vendor_of(machine);
    struct bm_gpu_view listed = {.is_ordered = true, .is_chosen = true};
    for (int number = 0; *list && number < INT16_MAX; number++) {
        list += strspn(list, " \t");
        int gpu = -1;
        if (isdigit((unsigned char) *list)) {
            gpu = find_number(devices, view, list);
            /* Which GPU a number names is CUDA's secret, so none can be ruled out. */
            if (gpu >= 0 && !view->is_ordered)
                return;
        } else if (strncmp(list, "GPU-", 4) == 0) {
            gpu = find_uuid(view, labels, list, strcspn(list, ", \t"));
        }
        bool is_repeated = gpu >= 0 && bm_gpu_view_find(&listed, gpu) >= 0;
        if (is_repeated && vendor == BM_VENDOR_NVIDIA)
            listed.count = 0;
        if (gpu < 0 || (is_repeated && vendor != BM_VENDOR_INTEL))
            break;
        if (!is_repeated) {
            listed.gpu[listed.count] = (int16_t) gpu;
            listed.number[listed.count++] = (int16_t) number;
        }
        list += strcspn(list, ",");
        list += *list == ',';
    }
    *view = listed;
}

void bm_gpu_view_read(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                      struct bm_gpu_view *view)
{
    uint32_t vendor = vendor_of(machine);
    const char *const *names = lists_of(vendor);
    read_unlisted(machine, labels, setting_is("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), view);
    const char *list = vendor == BM_VENDOR_INTEL ? bm_setting(*names) : getenv(*names);
    if (list && vendor)
        apply_list(machine, labels, list, view);
    /* HIP picks from what ROCm's lower layer shows, by the first of its own lists that is set. */
    for (names++; *names; names++) {
        if ((list = getenv(*names))) {
            apply_list(machine, labels, list, view);
            break;
        }
    }
}

/* Slurm lists the GPUs of a step in ascending order, and says how many they are. */
static bool is_slurms_list(const char *list, int granted)
{
    long previous = -1;
    int count = 0;
    for (char *end; isdigit((unsigned char) *list); list = end + (*end == ',')) {
        long number = strtol(list, &end, 10);
        if (number <= previous)
            return false;
        previous = number;
        count++;
    }
    return !*list && count == granted && count > 0;
}

bool bm_gpu_list_is_users(const bindmap_machine_t *machine, int granted)
{
    for (const char *const *name = lists_of(vendor_of(machine)); *name; name++) {
        const char *list = getenv(*name);
        if (list && !is_slurms_list(list, granted))
            return true;
    }
    return false;
}

bindmap_status_t bm_gpu_view_write(const bindmap_machine_t *machine,
                                   const struct bm_device_label *labels, const int *gpus, int count)
{
    uint32_t vendor = vendor_of(machine);
    const char *const *names = lists_of(vendor);
    /* Numbers in PCI order serve every GPU; a user's own order needs UUIDs, unless it is known. */
    if (vendor == BM_VENDOR_NVIDIA && setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 0) != 0)
        return bm_fail_memory();
    struct bm_gpu_view all;
    read_unlisted(machine, labels, setting_is("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), &all);

    char list[BM_MAX_GPUS * (sizeof labels->uuid + 1)] = "";
    char *end = list;
    for (int i = 0; i < count; i++) {
        const struct bm_device *gpu = &bm_machine_devices(machine)[gpus[i]];
        if (all.is_ordered) {
            int first = all.number[bm_gpu_view_find(&all, gpus[i])];
            for (int tile = 0; tile < numbers_per_gpu(gpu); tile++)
                end += sprintf(end, ",%d", first + tile);
        } else if (labels && labels[gpus[i]].uuid[0]) {
            end += sprintf(end, ",%s", labels[gpus[i]].uuid);
        } else {
            return bm_fail(BINDMAP_ERR_INPUT,
                           "GPU %s has no known number or UUID; unset CUDA_DEVICE_ORDER", gpu->pci);
        }
    }
    if (setenv(*names, list + (count > 0), 1) != 0)
        return bm_fail_memory();
    /* The other lists would pick again from the new one. */
    for (names++; *names; names++)
        unsetenv(*names);
    return BINDMAP_OK;
}
