/* What the GPU drivers publish in /proc and /sys. Reading it wakes no GPU and needs no toolkit. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "topo/device.h"

#define TEXT_SIZE 4096

/* The text starts with a newline, so that every key follows one. */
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
    /* CUDA's own numbering, if hwloc has it, follows the variables of the discovering process. */
    gpu->order = -1;
    snprintf(path, sizeof path, "%s/proc/driver/nvidia/gpus", root);
    if (access(path, F_OK) != 0)
        return;
    snprintf(path, sizeof path, "%s/proc/driver/nvidia/gpus/%s/information", root, gpu->pci);
    if (!read_text(path, text)) {
        /* Another driver has it, or a container leaves it out: name a file that is not there. */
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

static void find_render_node(const char *root, const struct bm_device *gpu,
                             struct bm_device_label *label)
{
    char pattern[PATH_MAX];
    glob_t nodes;
    snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/devices/%s/drm/renderD*", root, gpu->pci);
    if (glob(pattern, 0, NULL, &nodes) == 0)
        snprintf(label->file, sizeof label->file, "%s/dev/dri%s", root,
                 strrchr(nodes.gl_pathv[0], '/'));
    globfree(&nodes);
}

/* ROCm numbers GPUs in the order of the kernel's compute nodes, which is often not PCI order. */
static void ask_amd(const char *root, struct bm_device *devices, struct bm_device_label *labels,
                    int count)
{
    char path[PATH_MAX], text[TEXT_SIZE], pci[sizeof devices->pci];
    for (int16_t node = 0; node < INT16_MAX; node++) {
        int end = snprintf(path, sizeof path, "%s/sys/class/kfd/kfd/topology/nodes/%d", root, node);
        if (access(path, F_OK) != 0)
            return;
        snprintf(path + end, sizeof path - (size_t) end, "/properties");
        if (!read_text(path, text) || number_of(text, "\nsimd_count ") == 0)
            continue;
        unsigned location = (unsigned) number_of(text, "\nlocation_id ");
        snprintf(pci, sizeof pci, "%04x:%02x:%02x.%x", (unsigned) number_of(text, "\ndomain "),
                 location >> 8 & 0xff, location >> 3 & 0x1f, location & 7);
        for (int i = 0; i < count; i++) {
            if (strcmp(devices[i].pci, pci) != 0)
                continue;
            devices[i].order = node;
            if (number_of(text, "\nunique_id ") != 0)
                snprintf(labels[i].uuid, sizeof labels[i].uuid, "GPU-%016llx",
                         number_of(text, "\nunique_id "));
        }
    }
}

void bm_devices_ask_drivers(const char *root, struct bm_device *devices,
                            struct bm_device_label *labels, int count)
{
    bool has_amd = false;
    for (int i = 0; i < count && devices[i].type == BM_DEVICE_GPU; i++) {
        if (devices[i].vendor == BM_VENDOR_NVIDIA)
            ask_nvidia(root, &devices[i], &labels[i]);
        else
            find_render_node(root, &devices[i], &labels[i]);
        has_amd |= devices[i].vendor == BM_VENDOR_AMD;
    }
    if (has_amd)
        ask_amd(root, devices, labels, count);
}
