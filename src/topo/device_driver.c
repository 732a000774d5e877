/* Reads what the GPU and NIC drivers publish in /proc and /sys. This wakes no GPU and needs no
 * toolkit. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "topo/machine.h"

#define TEXT_SIZE 4096

/* Read the start of a file into text. A newline is put first, so that a search for "\nKEY" also
 * finds a key on the first line. */
static bool read_text(const char *path, char text[TEXT_SIZE])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    text[0] = '\n';
    text[1 + fread(text + 1, 1, TEXT_SIZE - 2, file)] = '\0';
    fclose(file);
    return true;
}

static const char *value_of(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? line + strlen(key) + strspn(line + strlen(key), " \t") : "";
}

static unsigned long long number_of(const char *text, const char *key)
{
    return strtoull(value_of(text, key), NULL, 10);
}

static void ask_nvidia(const char *root, struct bm_device *gpu, struct bm_device_label *label)
{
    char path[PATH_MAX], text[TEXT_SIZE];
    /* Discard any CUDA number from hwloc: it depends on the environment of the process that
     * discovered the machine. */
    gpu->order = -1;
    snprintf(path, sizeof path, "%s/proc/driver/nvidia/gpus", root);
    if (access(path, F_OK) != 0)
        return;
    snprintf(path, sizeof path, "%s/proc/driver/nvidia/gpus/%s/information", root, gpu->pci);
    if (!read_text(path, text)) {
        /* Another driver owns this GPU, or a container hides it. Record a device file that does not
         * exist, so that the GPU counts as inaccessible. */
        snprintf(label->file, sizeof label->file, "%s/proc/driver/nvidia/gpus/%s", root, gpu->pci);
        return;
    }
    /* The UUID reads "GPU-????????-..." until the GPU has been initialised once. */
    const char *uuid = value_of(text, "\nGPU UUID:");
    int length = (int) strcspn(uuid, " ?\n");
    if (length > (int) strlen("GPU-"))
        snprintf(label->uuid, sizeof label->uuid, "%.*s", length, uuid);
    const char *model = value_of(text, "\nModel:");
    if (*model) {
        memset(gpu->name, 0, sizeof gpu->name);
        snprintf(gpu->name, sizeof gpu->name, "%.*s", (int) strcspn(model, "\n"), model);
    }
    if (*value_of(text, "\nDevice Minor:"))
        snprintf(label->file, sizeof label->file, "%s/dev/nvidia%llu", root,
                 number_of(text, "\nDevice Minor:"));
}

/* The number at the end of the name of a file in the device's sysfs folder, such as 128 for the
 * prefix "drm/renderD". Returns -1 if there is no such file. */
static long numbered_file(const char *root, const struct bm_device *device, const char *prefix)
{
    char pattern[PATH_MAX];
    glob_t files;
    int length = snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/devices/%s/%s[0-9]*", root,
                          device->pci, prefix);
    long number = glob(pattern, 0, NULL, &files) == 0
                      ? strtol(files.gl_pathv[0] + length - strlen("[0-9]*"), NULL, 10)
                      : -1;
    globfree(&files);
    return number;
}

static void name_render_node(const char *root, long minor, struct bm_device_label *label)
{
    if (minor > 0)
        snprintf(label->file, sizeof label->file, "%s/dev/dri/renderD%ld", root, minor);
}

struct list {
    struct bm_device *devices;
    struct bm_device_label *labels;
    int count;
};

/* The position in list of the first entry with a PCI address, or -1. location holds the bus, device
 * and function, packed as the AMD driver reports them. */
static int find_function(const struct list *list, unsigned domain, unsigned location)
{
    char pci[sizeof list->devices->pci];
    snprintf(pci, sizeof pci, "%04x:%02x:%02x.%x", domain, location >> 8 & 0xff,
             location >> 3 & 0x1f, location & 7);
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->devices[i].pci, pci) == 0)
            return i;
    return -1;
}

/* Return the position of the first part of a GPU whose order is not set yet. If all parts have an
 * order, insert a new part. first is the position of the GPU's first part. Returns -1 if a new part
 * would exceed a limit. */
static int next_part(struct list *list, int first)
{
    struct bm_device *gpu = &list->devices[first];
    int parts = gpu->part_count ? gpu->part_count : 1, end = first + parts;
    for (int part = 0; part < parts; part++)
        if (gpu[part].order < 0)
            return first + part;
    if (parts == BM_MAX_GPU_PARTS || list->count == BM_MAX_DEVICES)
        return -1;
    size_t later = (size_t) (list->count++ - end);
    memmove(&list->devices[end], &list->devices[end - 1], (later + 1) * sizeof *list->devices);
    memmove(&list->labels[end], &list->labels[end - 1], (later + 1) * sizeof *list->labels);
    gpu[parts].part = (uint8_t) parts;
    for (int part = 0; part <= parts; part++)
        gpu[part].part_count = (uint8_t) (parts + 1);
    return end;
}

/* Read the order, partitions and labels of AMD GPUs. ROCm numbers GPUs in the order of the kernel's
 * KFD topology nodes, which is often not PCI order. Each partition is one such node. The kernel
 * puts the partition's number into location_id, either added to the PCI function or in the top
 * bits. */
static void ask_amd(const char *root, struct list *list)
{
    char path[PATH_MAX], text[TEXT_SIZE];
    for (int16_t node = 0; node < INT16_MAX; node++) {
        int end = snprintf(path, sizeof path, "%s/sys/class/kfd/kfd/topology/nodes/%d", root, node);
        if (access(path, F_OK) != 0)
            return;
        for (int i = 0; node == 0 && i < list->count; i++)
            if (list->devices[i].vendor == BM_VENDOR_AMD)
                list->devices[i].order = -1;
        snprintf(path + end, sizeof path - (size_t) end, "/properties");
        if (!read_text(path, text) || number_of(text, "\nsimd_count ") == 0)
            continue;
        unsigned domain = (unsigned) number_of(text, "\ndomain ");
        unsigned location = (unsigned) number_of(text, "\nlocation_id ");
        int gpu = find_function(list, domain, location);
        if (gpu < 0)
            gpu = find_function(list, domain, location & ~7U);
        if (gpu < 0 || (gpu = next_part(list, gpu)) < 0)
            continue;
        struct bm_device_label *label = &list->labels[gpu];
        list->devices[gpu].order = node;
        name_render_node(root, (long) number_of(text, "\ndrm_render_minor "), label);
        if (number_of(text, "\nunique_id ") != 0)
            snprintf(label->uuid, sizeof label->uuid, "GPU-%016llx",
                     number_of(text, "\nunique_id "));
    }
}

int bm_devices_ask_drivers(const char *root, struct bm_device *devices,
                           struct bm_device_label *labels, int count)
{
    bool has_amd = false;
    for (int i = 0; i < count; i++) {
        struct bm_device *device = &devices[i];
        if (device->fabric == BM_FABRIC_SLINGSHOT) {
            long number = numbered_file(root, device, "cxi/cxi");
            device->fabric = number < 0 ? BM_FABRIC_NONE : BM_FABRIC_SLINGSHOT;
            device->port = (uint8_t) (number < 0 ? 0 : number);
        }
        if (device->type != BM_DEVICE_GPU)
            continue;
        if (device->vendor == BM_VENDOR_NVIDIA)
            ask_nvidia(root, device, &labels[i]);
        else
            name_render_node(root, numbered_file(root, device, "drm/renderD"), &labels[i]);
        has_amd |= device->vendor == BM_VENDOR_AMD;
    }
    struct list list = {devices, labels, count};
    if (has_amd)
        ask_amd(root, &list);
    return list.count;
}

/* All RDMA devices except Slingshot's are in the sysfs class infiniband. */
bool bm_devices_have_fabric(void)
{
    glob_t found;
    bool has_fabric = glob("/sys/class/cxi/cxi[0-9]*", 0, NULL, &found) == 0;
    globfree(&found);
    if (has_fabric || glob("/sys/class/infiniband/*/ports/*/state", 0, NULL, &found) != 0)
        return has_fabric;
    char text[TEXT_SIZE];
    for (size_t i = 0; i < found.gl_pathc && !has_fabric; i++)
        has_fabric = read_text(found.gl_pathv[i], text) && strstr(text, "ACTIVE");
    globfree(&found);
    return has_fabric;
}
