/* A device is a PCI function. hwloc's OS devices only add to what is known of one, so a GPU that
 * CUDA, NVML and OpenCL all list, under it or elsewhere, still counts once. */
#include "topo/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topo/machine.h"
#include "util/error.h"

struct found {
    hwloc_obj_t pci;
    enum bm_device_type type;
    int grade; /* ranks are given only the devices of the lowest grade in their type */
};

enum {
    NOT_WANTED = -1,
    NIC_FABRIC = 0,
    NIC_ETHERNET = 1,
    NIC_DOWN = 2
};

const char *bm_vendor_name(uint32_t vendor)
{
    switch (vendor) {
    case BM_VENDOR_NVIDIA:
        return "NVIDIA";
    case BM_VENDOR_AMD:
        return "AMD";
    case BM_VENDOR_INTEL:
        return "Intel";
    default:
        return NULL;
    }
}

static hwloc_obj_t os_device(hwloc_obj_t pci, hwloc_obj_osdev_type_t type)
{
    for (hwloc_obj_t child = pci->io_first_child; child; child = child->next_sibling)
        if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == type && child->name)
            return child;
    return NULL;
}

static const char *os_device_info(hwloc_obj_t pci, const char *key)
{
    const char *value = NULL;
    for (hwloc_obj_t child = pci->io_first_child; child && !value; child = child->next_sibling)
        value = hwloc_obj_get_info_by_name(child, key);
    return value;
}

static int gpu_grade(const struct hwloc_pcidev_attr_s *id)
{
    bool is_display = id->class_id >> 8 == 0x03;
    if (id->vendor_id == BM_VENDOR_NVIDIA && is_display)
        return 0;
    /* The ES1000 and the Rage XL are servers' console chips; the MI300 is an "accelerator". */
    if (id->vendor_id == BM_VENDOR_AMD && id->device_id != 0x515e && id->device_id != 0x4752 &&
        (is_display || id->class_id == 0x1200))
        return 1;
    /* Intel's integrated graphics sit on the root bus. */
    if (id->vendor_id == BM_VENDOR_INTEL && is_display)
        return id->bus == 0 && id->dev == 2 ? 3 : 2;
    return NOT_WANTED;
}

static bool is_down(hwloc_obj_t pci)
{
    const char *first = os_device_info(pci, "Port1State");
    const char *second = os_device_info(pci, "Port2State");
    const char *active = "4";
    return first && strcmp(first, active) != 0 && !(second && strcmp(second, active) == 0);
}

static int nic_grade(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;
    bool is_fabric = id->class_id == 0x0207 || id->class_id == 0x0208 || id->class_id == 0x0c06;
    /* Slingshot and EFA call themselves Ethernet. */
    bool is_slingshot = (id->vendor_id == 0x17db && id->device_id == 0x0501) ||
                        (id->vendor_id == 0x1590 && id->device_id == 0x0371);
    bool is_efa = id->vendor_id == 0x1d0f && id->device_id >> 4 == 0xefa;
    if (is_fabric || is_slingshot || is_efa)
        return is_down(pci) ? NIC_DOWN : NIC_FABRIC;
    if (os_device(pci, HWLOC_OBJ_OSDEV_OPENFABRICS))
        return is_down(pci) ? NIC_DOWN : NIC_ETHERNET;
    return NOT_WANTED;
}

static uint64_t slot_of(const struct found *found)
{
    const struct hwloc_pcidev_attr_s *id = &found->pci->attr->pcidev;
    return (uint64_t) found->type << 48 | (uint64_t) id->domain << 16 | (uint64_t) id->bus << 8 |
           id->dev;
}

/* By type and slot; within a slot the best function comes first. */
static int compare_found(const void *left, const void *right)
{
    const struct found *a = left, *b = right;
    if (slot_of(a) != slot_of(b))
        return slot_of(a) < slot_of(b) ? -1 : 1;
    if (a->grade != b->grade)
        return a->grade - b->grade;
    return a->pci->attr->pcidev.func - b->pci->attr->pcidev.func;
}

static int collect(hwloc_topology_t topology, struct found *found)
{
    int count = 0, kept = 0;
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));) {
        struct found one = {pci, BM_DEVICE_GPU, gpu_grade(&pci->attr->pcidev)};
        if (one.grade == NOT_WANTED)
            one = (struct found){pci, BM_DEVICE_NIC, nic_grade(pci)};
        if (one.grade != NOT_WANTED)
            found[count++] = one;
    }
    qsort(found, (size_t) count, sizeof *found, compare_found);
    /* The ports of a NIC are functions of one slot. */
    for (int i = 0; i < count; i++)
        if (kept == 0 || found[i].type == BM_DEVICE_GPU ||
            slot_of(&found[i]) != slot_of(&found[kept - 1]))
            found[kept++] = found[i];
    return kept;
}

/* Under an object with no CPU, such as a package whose cores are offline, look further up. */
static void locate(hwloc_topology_t topology, hwloc_obj_t pci, struct bm_device *device)
{
    for (hwloc_obj_t near = hwloc_get_non_io_ancestor_obj(topology, pci); near;
         near = near->parent) {
        hwloc_obj_t first =
            hwloc_get_obj_inside_cpuset_by_type(topology, near->cpuset, HWLOC_OBJ_PU, 0);
        if (first) {
            device->first_cpu = (int32_t) first->logical_index;
            device->cpu_count = hwloc_bitmap_weight(near->cpuset);
            return;
        }
    }
}

/* The number in a name such as "cuda3" or "rsmi3". */
static int16_t recorded_order(hwloc_obj_t pci)
{
    for (hwloc_obj_t child = pci->io_first_child; child; child = child->next_sibling)
        if (child->name &&
            (strncmp(child->name, "cuda", 4) == 0 || strncmp(child->name, "rsmi", 4) == 0))
            return (int16_t) (strtoul(child->name + 4, NULL, 10) % BM_MAX_DEVICES);
    return -1;
}

static const char *name_of(const struct found *found)
{
    if (found->type == BM_DEVICE_GPU) {
        const char *model = os_device_info(found->pci, "GPUModel");
        return model ? model : bm_vendor_name(found->pci->attr->pcidev.vendor_id);
    }
    hwloc_obj_t interface = os_device(found->pci, HWLOC_OBJ_OSDEV_OPENFABRICS);
    if (!interface)
        interface = os_device(found->pci, HWLOC_OBJ_OSDEV_NETWORK);
    return interface ? interface->name : "";
}

static void describe(const struct found *found, struct bm_device *device,
                     struct bm_device_label *label)
{
    const struct hwloc_pcidev_attr_s *id = &found->pci->attr->pcidev;
    device->type = (int32_t) found->type;
    device->vendor = id->vendor_id;
    device->product = id->device_id;
    device->order = recorded_order(found->pci);
    snprintf(device->pci, sizeof device->pci, "%04x:%02x:%02x.%x", id->domain, id->bus, id->dev,
             id->func);
    snprintf(device->name, sizeof device->name, "%s", name_of(found));

    const char *uuid;
    if ((uuid = os_device_info(found->pci, "AMDUUID")))
        snprintf(label->uuid, sizeof label->uuid, "GPU-%s", uuid);
    else if ((uuid = os_device_info(found->pci, "NVIDIAUUID")) ||
             (uuid = os_device_info(found->pci, "LevelZeroUUID")))
        snprintf(label->uuid, sizeof label->uuid, "%s", uuid);
}

static void mark_spares(const struct found *found, struct bm_device *devices, int count)
{
    for (int i = 0; i < count; i++)
        for (int other = 0; other < count; other++)
            if (found[other].type == found[i].type && found[other].grade < found[i].grade)
                devices[i].is_spare = 1;
}

bindmap_status_t bm_devices_find(hwloc_topology_t topology, bool is_real,
                                 struct bm_device **devices, struct bm_device_label **labels,
                                 int *count)
{
    size_t functions = hwloc_get_nbobjs_by_depth(topology, HWLOC_TYPE_DEPTH_PCI_DEVICE);
    struct found *found = calloc(functions + 1, sizeof *found);
    int total = found ? collect(topology, found) : 0;
    if (total > BM_MAX_DEVICES) {
        free(found);
        return bm_fail(BINDMAP_ERR_INPUT, "the machine has %d GPUs and NICs; the limit is %d",
                       total, BM_MAX_DEVICES);
    }
    struct bm_device *list = calloc((size_t) total + 1, sizeof *list);
    struct bm_device_label *tags = calloc((size_t) total + 1, sizeof *tags);
    if (!found || !list || !tags) {
        free(found);
        free(list);
        free(tags);
        return bm_fail_memory();
    }
    for (int i = 0; i < total; i++) {
        describe(&found[i], &list[i], &tags[i]);
        locate(topology, found[i].pci, &list[i]);
    }
    mark_spares(found, list, total);
    free(found);
    if (is_real)
        bm_devices_ask_drivers("", list, tags, total);
    *devices = list;
    *labels = tags;
    *count = total;
    return BINDMAP_OK;
}

bool bm_device_is_sound(const struct bm_device *device, int cpu_count)
{
    return (device->type == BM_DEVICE_GPU || device->type == BM_DEVICE_NIC) &&
           device->first_cpu >= 0 && device->first_cpu < cpu_count && device->cpu_count > 0 &&
           device->cpu_count <= cpu_count - device->first_cpu &&
           memchr(device->pci, 0, sizeof device->pci) &&
           memchr(device->name, 0, sizeof device->name);
}
