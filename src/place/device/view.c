/* Read and write the variables that list a process's GPUs, such as CUDA_VISIBLE_DEVICES. bindmap
 * loads no GPU runtime, so this file reproduces each runtime's rules for numbering GPUs. */
#include "place/device/view.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "place/variables.h"
#include "util/error.h"
#include "util/settings.h"

/* The variables of each runtime that list GPUs. The first is the one that bindmap writes. */
static const char *const cuda_lists[] = {"CUDA_VISIBLE_DEVICES", NULL};
static const char *const rocm_lists[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                         "CUDA_VISIBLE_DEVICES", NULL};
static const char *const level_zero_lists[] = {"ZE_AFFINITY_MASK", NULL};

/* Return the vendor of the GPUs that ranks can get, or 0 if the machine has none. */
static uint32_t vendor_of(const bindmap_machine_t *machine)
{
    const struct bm_device *devices = bm_machine_devices(machine);
    for (int i = 0; i < machine->device_count; i++)
        if (bm_device_is_usable(&devices[i], BM_DEVICE_GPU))
            return devices[i].vendor;
    return 0;
}

const char *const *bm_gpu_lists(const bindmap_machine_t *machine)
{
    uint32_t vendor = vendor_of(machine);
    if (vendor == BM_VENDOR_NVIDIA)
        return cuda_lists;
    return vendor == BM_VENDOR_AMD ? rocm_lists : level_zero_lists;
}

static bool setting_is(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

/* Whether Level Zero numbers whole cards instead of their tiles. ZE_FLAT_DEVICE_HIERARCHY decides.
 * Without it, Intel's runtime numbers tiles on the Data Center GPU Max, of which some models have
 * just one, and cards on all other GPUs. */
static bool numbers_cards(const bindmap_machine_t *machine)
{
    const char *mode = "ZE_FLAT_DEVICE_HIERARCHY";
    if (vendor_of(machine) != BM_VENDOR_INTEL || setting_is(mode, "FLAT") ||
        setting_is(mode, "COMBINED"))
        return false;
    const struct bm_device *gpu = bm_machine_devices(machine);
    while (!bm_device_is_usable(gpu, BM_DEVICE_GPU))
        gpu++;
    bool is_max = gpu->part_count || gpu->product >> 4 == 0xbd || gpu->product == 0xb6e;
    return setting_is(mode, "COMPOSITE") || !is_max;
}

static const char *next_entry(const char *entry)
{
    entry += strcspn(entry, ",");
    return entry + (*entry == ',') + strspn(entry + (*entry == ','), " \t");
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

/* Set view to what the runtime shows if no variable lists GPUs. A runtime skips the GPUs whose
 * device files it may not open. */
static void read_default_view(const bindmap_machine_t *machine,
                              const struct bm_device_label *labels, bool wants_pci_order,
                              struct bm_gpu_view *view)
{
    const struct bm_device *devices = bm_machine_devices(machine);
    bool is_recorded = true, are_alike = true, skips_tiles = numbers_cards(machine);
    *view = (struct bm_gpu_view){0};
    for (int16_t i = 0; i < machine->device_count && view->count < BM_MAX_GPUS; i++) {
        if (!bm_device_is_usable(&devices[i], BM_DEVICE_GPU) || (skips_tiles && devices[i].part))
            continue;
        if (labels && labels[i].file[0] && access(labels[i].file, R_OK | W_OK) != 0)
            continue;
        view->gpu[view->count++] = i;
        is_recorded &= devices[i].order >= 0;
        are_alike &= devices[i].product == devices[view->gpu[0]].product;
    }
    bool is_cuda = vendor_of(machine) == BM_VENDOR_NVIDIA;
    view->is_ordered = !is_cuda || wants_pci_order || is_recorded || are_alike;
    if (is_recorded && !(is_cuda && wants_pci_order))
        sort_by_order(devices, view);
    for (; view->openable < view->count; view->openable++)
        view->number[view->openable] = view->openable;
}

/* Return the GPU whose UUID starts with the length bytes at entry, or -1 if none or several do. */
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

static void append(struct bm_gpu_view *view, int gpu)
{
    view->gpu[view->count] = (int16_t) gpu;
    view->number[view->count] = (int16_t) view->count;
    view->count++;
}

/* Narrow and reorder view by a CUDA or ROCm list. The list ends at its first entry that names no
 * GPU. If it names a GPU twice, CUDA shows no GPU at all, and ROCm ends the list there. */
static void apply_list(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                       const char *list, struct bm_gpu_view *view)
{
    struct bm_gpu_view listed = {.is_ordered = true, .openable = view->openable};
    for (list += strspn(list, " \t"); *list; list = next_entry(list)) {
        int gpu = -1;
        if (isdigit((unsigned char) *list)) {
            long number = strtol(list, NULL, 10);
            gpu = number < view->count ? view->gpu[number] : -1;
            /* Only CUDA knows which GPU this number names, so every GPU stays in the view. */
            if (gpu >= 0 && !view->is_ordered)
                return;
        } else if (strncmp(list, "GPU-", 4) == 0) {
            gpu = find_uuid(view, labels, list, strcspn(list, ", \t"));
        }
        bool is_repeated = gpu >= 0 && bm_gpu_view_find(&listed, gpu) >= 0;
        if (is_repeated && vendor_of(machine) == BM_VENDOR_NVIDIA)
            listed.count = 0;
        if (gpu < 0 || is_repeated)
            break;
        append(&listed, gpu);
    }
    *view = listed;
}

/* Search a ZE_AFFINITY_MASK from entry on. Return the first entry that names the device number or
 * one of its tiles, or NULL. */
static const char *find_entry(const char *entry, int number)
{
    for (entry += strspn(entry, " \t"); *entry; entry = next_entry(entry))
        if (isdigit((unsigned char) *entry) && strtol(entry, NULL, 10) == number)
            return entry;
    return NULL;
}

/* Return the first tile of gpu, which has this device number, that a ZE_AFFINITY_MASK names, or -1.
 * Entries like "1.0" (card 1, tile 0) count only if the runtime numbers cards. */
static int find_tile(const bindmap_machine_t *machine, const char *mask, int number, int gpu)
{
    int tiles = bm_machine_devices(machine)[gpu].part_count, first = -1;
    for (; (mask = find_entry(mask, number)); mask = next_entry(mask)) {
        const char *dot = mask + strspn(mask, "0123456789");
        long tile = *dot == '.' ? strtol(dot + 1, NULL, 10) : 0;
        bool exists = tile == 0 || (tile > 0 && tile < tiles && gpu + tile < machine->device_count);
        if (exists && (*dot != '.' || numbers_cards(machine)) && (first < 0 || tile < first))
            first = (int) tile;
    }
    return first;
}

/* Narrow view by ZE_AFFINITY_MASK. Level Zero keeps its own order, whatever that of the mask, and
 * skips entries that name no device. */
static void apply_mask(const bindmap_machine_t *machine, const char *mask, struct bm_gpu_view *view)
{
    struct bm_gpu_view listed = {.is_ordered = true, .openable = view->openable};
    for (int number = 0; number < view->count; number++) {
        int tile = find_tile(machine, mask, number, view->gpu[number]);
        if (tile >= 0)
            append(&listed, view->gpu[number] + tile);
    }
    *view = listed;
}

bool bm_mig_choose(int position, int count, char uuid[64])
{
    const char *list = bm_setting(*cuda_lists), *entries[BM_MAX_GPUS];
    int total = 0;
    for (list = list ? list + strspn(list, " \t") : ""; *list; list = next_entry(list))
        if (strncmp(list, "MIG-", 4) == 0 && total < BM_MAX_GPUS)
            entries[total++] = list;
    if (total == 0)
        return false;
    const char *entry = entries[count > total ? position * total / count : position];
    snprintf(uuid, 64, "%.*s", (int) strcspn(entry, ", \t\r"), entry);
    return true;
}

void bm_gpu_view_read(const bindmap_machine_t *machine, const struct bm_device_label *labels,
                      struct bm_gpu_view *view)
{
    uint32_t vendor = vendor_of(machine);
    const char *const *names = bm_gpu_lists(machine);
    read_default_view(machine, labels, setting_is("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), view);
    const char *list = getenv(*names);
    /* A process that can see a MIG instance uses the first, and nothing else. */
    if ((vendor == BM_VENDOR_NVIDIA || !vendor) && bm_mig_choose(0, 1, view->mig))
        view->count = 0;
    else if (list && *list && vendor == BM_VENDOR_INTEL)
        apply_mask(machine, list, view);
    else if (list && vendor && vendor != BM_VENDOR_INTEL)
        apply_list(machine, labels, list, view);
    /* HIP filters what ROCR_VISIBLE_DEVICES left, by the first of its own lists that is set. */
    for (names++; *names; names++) {
        if ((list = getenv(*names))) {
            apply_list(machine, labels, list, view);
            break;
        }
    }
}

/* Whether list looks like one that Slurm or Flux set: exactly granted numbers, in ascending
 * order. */
static bool is_schedulers_list(const char *list, int granted)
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
    for (const char *const *name = bm_gpu_lists(machine); *name; name++) {
        const char *list = getenv(*name);
        if (list && bm_variable_is_users(*name) && !is_schedulers_list(list, granted))
            return true;
    }
    return false;
}

bool bm_gpu_list_is_unordered(const bindmap_machine_t *machine)
{
    return vendor_of(machine) == BM_VENDOR_INTEL;
}

/* Write a comma and the runtime's name for gpu: its number in all, which is the default view, or
 * else its UUID. If Level Zero numbers cards and has a mask, copy that mask's entries for the card,
 * so that it keeps the same tiles. Returns false if neither a number nor a UUID is known. */
static bool put_list_entry(FILE *out, const bindmap_machine_t *machine,
                           const struct bm_gpu_view *all, const char *uuid, int gpu)
{
    const char *mask = bm_setting(*level_zero_lists);
    bool is_card = numbers_cards(machine);
    int number = bm_gpu_view_find(all, is_card ? gpu - bm_machine_devices(machine)[gpu].part : gpu);
    if (is_card && mask)
        for (; (mask = find_entry(mask, number)); mask = next_entry(mask))
            fprintf(out, ",%.*s", (int) strspn(mask, "0123456789."), mask);
    else if (all->is_ordered)
        fprintf(out, ",%d", number);
    else
        fprintf(out, ",%s", uuid);
    return all->is_ordered || *uuid;
}

bindmap_status_t bm_gpu_view_keep(const struct bm_gpu_view *view)
{
    /* A view of unknown order is in PCI order. A list's numbers would change their meaning. */
    if (view->is_ordered || getenv(*cuda_lists))
        return BINDMAP_OK;
    return setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 0) == 0 ? BINDMAP_OK : bm_fail_memory();
}

bindmap_status_t bm_gpu_view_write(const bindmap_machine_t *machine,
                                   const struct bm_device_label *labels, const int *gpus, int count)
{
    uint32_t vendor = vendor_of(machine);
    const char *const *names = bm_gpu_lists(machine);
    /* In PCI order the number of every GPU is known. A user's own CUDA_DEVICE_ORDER stays, and the
     * list then needs UUIDs, unless that order is known too. */
    if (vendor == BM_VENDOR_NVIDIA && setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 0) != 0)
        return bm_fail_memory();
    struct bm_gpu_view all;
    read_default_view(machine, labels, setting_is("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), &all);

    char *list = NULL;
    size_t size;
    FILE *out = open_memstream(&list, &size);
    if (!out)
        return bm_fail_memory();
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < count; i++)
        if (!put_list_entry(out, machine, &all, labels ? labels[gpus[i]].uuid : "", gpus[i]))
            status = bm_fail(BINDMAP_ERR_INPUT,
                             "GPU %s has no known number or UUID; unset CUDA_DEVICE_ORDER",
                             bm_machine_devices(machine)[gpus[i]].pci);
    if (fclose(out) != 0 || (status == BINDMAP_OK && !bm_variable_set(*names, list + (size > 0))))
        status = bm_fail_memory();
    free(list);
    /* Unset the runtime's other lists, and OpenCL's: each would filter the new list again. */
    for (names++; *names; names++)
        unsetenv(*names);
    if (vendor == BM_VENDOR_AMD)
        unsetenv("GPU_DEVICE_ORDINAL");
    return status;
}
