/* Finds the GPUs and fabric NICs in an hwloc topology.
 *
 * Devices are found as PCI functions, and hwloc's OS devices only add details to those. A GPU that
 * CUDA, NVML and OpenCL all list therefore counts once, wherever in the topology they list it. */
#include "topo/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topo/hwloc_compat.h"
#include "topo/machine.h"
#include "util/error.h"

/* A PCI function that is a GPU or a NIC. */
struct candidate {
    hwloc_obj_t pci;
    enum bm_device_type type;
    int grade; /* lower is better; ranks get only the devices with the best grade of their type */
};

/* Grades: NOT_WANTED for a device that is not listed, and then those of NICs. */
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

static hwloc_obj_t os_device(hwloc_obj_t pci, bool (*is_wanted)(const struct hwloc_obj *))
{
    for (hwloc_obj_t child = pci->io_first_child; child; child = child->next_sibling)
        if (is_wanted(child) && child->name)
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

/* The grade of a GPU: NVIDIA's are preferred, then AMD's, then Intel's discrete and integrated
 * ones. Returns NOT_WANTED for any other device. */
static int gpu_grade(const struct hwloc_pcidev_attr_s *id)
{
    bool is_display = id->class_id >> 8 == 0x03;
    if (id->vendor_id == BM_VENDOR_NVIDIA && is_display)
        return 0;
    /* The ES1000 and the Rage XL only drive the consoles of servers. The MI300 has the PCI class of
     * an accelerator, not of a display. */
    if (id->vendor_id == BM_VENDOR_AMD && id->device_id != 0x515e && id->device_id != 0x4752 &&
        (is_display || id->class_id == 0x1200))
        return 1;
    /* Intel's integrated graphics sit on the root bus. */
    if (id->vendor_id == BM_VENDOR_INTEL && is_display)
        return id->bus == 0 && id->dev == 2 ? 3 : 2;
    return NOT_WANTED;
}

/* The number of the NIC's first active port. Returns 1 if the state of the ports is unknown, and 0
 * if the NIC is down. */
static int working_port(hwloc_obj_t pci)
{
    const char *first = os_device_info(pci, "Port1State");
    const char *second = os_device_info(pci, "Port2State");
    const char *active = "4";
    if (!first || strcmp(first, active) == 0)
        return 1;
    return second && strcmp(second, active) == 0 ? 2 : 0;
}

static enum bm_fabric fabric_of(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;
    if ((id->vendor_id == 0x17db && id->device_id == 0x0501) ||
        (id->vendor_id == 0x1590 && id->device_id == 0x0371))
        return BM_FABRIC_SLINGSHOT;
    if (id->vendor_id == 0x1d0f && id->device_id >> 4 == 0xefa)
        return BM_FABRIC_EFA;
    return os_device(pci, bm_hwloc_is_verbs) ? BM_FABRIC_VERBS : BM_FABRIC_NONE;
}

static int nic_grade(hwloc_obj_t pci)
{
    unsigned class = pci->attr->pcidev.class_id;
    enum bm_fabric fabric = fabric_of(pci);
    /* These are the PCI classes of InfiniBand and of other fabrics. Slingshot and EFA NICs report
     * the class of Ethernet. */
    bool is_fabric = class == 0x0207 || class == 0x0208 || class == 0x0c06 ||
                     fabric == BM_FABRIC_SLINGSHOT || fabric == BM_FABRIC_EFA;
    if (!is_fabric && fabric == BM_FABRIC_NONE)
        return NOT_WANTED;
    return !working_port(pci) ? NIC_DOWN : is_fabric ? NIC_FABRIC : NIC_ETHERNET;
}

/* A sort key that is equal for the functions of one PCI slot that have the same device type. */
static uint64_t pci_slot_key(const struct candidate *found)
{
    const struct hwloc_pcidev_attr_s *id = &found->pci->attr->pcidev;
    return (uint64_t) found->type << 48 | (uint64_t) id->domain << 16 | (uint64_t) id->bus << 8 |
           id->dev;
}

/* Order by device type and PCI slot. Within a slot, the function with the best grade comes
 * first. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (pci_slot_key(a) != pci_slot_key(b))
        return pci_slot_key(a) < pci_slot_key(b) ? -1 : 1;
    if (a->grade != b->grade)
        return a->grade - b->grade;
    return a->pci->attr->pcidev.func - b->pci->attr->pcidev.func;
}

/* Fill found with the GPUs and NICs in sorted order, and return their number. */
static int list_candidates(hwloc_topology_t topology, struct candidate *found)
{
    int count = 0, kept = 0;
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));) {
        struct candidate one = {pci, BM_DEVICE_GPU, gpu_grade(&pci->attr->pcidev)};
        if (one.grade == NOT_WANTED)
            one = (struct candidate){pci, BM_DEVICE_NIC, nic_grade(pci)};
        if (one.grade != NOT_WANTED)
            found[count++] = one;
    }
    qsort(found, (size_t) count, sizeof *found, compare_candidates);
    /* The ports of a NIC are functions of one slot, so keep only the first function of each NIC. */
    for (int i = 0; i < count; i++)
        if (kept == 0 || found[i].type == BM_DEVICE_GPU ||
            pci_slot_key(&found[i]) != pci_slot_key(&found[kept - 1]))
            found[kept++] = found[i];
    return kept;
}

/* Set the range of CPUs that the device is local to. If it is attached to an object without CPUs,
 * such as a package whose cores are offline, use the nearest ancestor that has some. */
static void find_local_cpus(hwloc_topology_t topology, hwloc_obj_t pci, struct bm_device *device)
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

static bool is_bridge(const struct hwloc_obj *object)
{
    return object->type == HWLOC_OBJ_BRIDGE &&
           object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI;
}

static void trace_bridges(hwloc_obj_t pci, struct bm_device *device)
{
    int depth = 0;
    for (hwloc_obj_t above = pci->parent; is_bridge(above); above = above->parent)
        depth++;
    for (hwloc_obj_t above = pci->parent; depth-- > 0; above = above->parent)
        if (depth < BM_MAX_BRIDGES)
            device->bridges[depth] = (uint16_t) (above->logical_index + 1);
}

/* Among the children of parent whose names start with prefix, as "rsmi3" starts with "rsmi", return
 * the one at position. Returns NULL if there are too few. */
static hwloc_obj_t named_child(hwloc_obj_t parent, const char *prefix, int position)
{
    for (hwloc_obj_t child = parent->io_first_child; child; child = child->next_sibling)
        if (child->name && strncmp(child->name, prefix, strlen(prefix)) == 0 && position-- == 0)
            return child;
    return NULL;
}

static int number_in(const char *name)
{
    return (int) (strtoul(name + strcspn(name, "0123456789"), NULL, 10) % BM_MAX_DEVICES);
}

/* The number of compute partitions or tiles of a GPU, or 1 for an undivided one. ROCm lists each
 * partition as an OS device. Level Zero reports the number of tiles; without that report, an Intel
 * Max 1350, 1450 or 1550 is known to have two. */
static int count_parts(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;
    const char *tiles = os_device_info(pci, "LevelZeroSubdevices");
    int count = 0;
    while (named_child(pci, "rsmi", count))
        count++;
    if (tiles)
        count = number_in(tiles);
    else if (id->vendor_id == BM_VENDOR_INTEL &&
             ((id->device_id >= 0x0bd4 && id->device_id <= 0x0bd8) || id->device_id == 0x0b69))
        count = 2;
    return count < 1 ? 1 : count < BM_MAX_GPU_PARTS ? count : BM_MAX_GPU_PARTS;
}

static const char *name_of(const struct candidate *found)
{
    if (found->type == BM_DEVICE_GPU) {
        const char *model = os_device_info(found->pci, "GPUModel");
        return model ? model : bm_vendor_name(found->pci->attr->pcidev.vendor_id);
    }
    hwloc_obj_t interface = os_device(found->pci, bm_hwloc_is_verbs);
    if (!interface)
        interface = os_device(found->pci, bm_hwloc_is_interface);
    return interface ? interface->name : "";
}

static void describe_gpu(hwloc_obj_t pci, struct bm_device *gpu, struct bm_device_label *label)
{
    hwloc_obj_t amd = named_child(pci, "rsmi", gpu->part), intel = named_child(pci, "ze", 0);
    hwloc_obj_t numbered = amd ? amd : named_child(pci, "cuda", 0);
    if (numbered)
        gpu->order = (int16_t) number_in(numbered->name);
    if (intel && gpu->part_count)
        intel = named_child(intel, "ze", gpu->part);

    const char *uuid = amd ? hwloc_obj_get_info_by_name(amd, "AMDUUID") : NULL;
    if (uuid && uuid[strspn(uuid, "0")])
        snprintf(label->uuid, sizeof label->uuid, "GPU-%s", uuid);
    else if ((uuid = intel ? hwloc_obj_get_info_by_name(intel, "LevelZeroUUID")
                           : os_device_info(pci, "NVIDIAUUID")))
        snprintf(label->uuid, sizeof label->uuid, "%s", uuid);
}

/* If hwloc lists no cxi device for a Slingshot NIC, the number of its network interface is used
 * until bm_devices_ask_drivers corrects it. */
static void describe_nic(hwloc_obj_t pci, struct bm_device *nic)
{
    hwloc_obj_t cxi = named_child(pci, "cxi", 0);
    nic->fabric = (uint8_t) fabric_of(pci);
    nic->port =
        (uint8_t) (nic->fabric == BM_FABRIC_SLINGSHOT ? number_in(cxi ? cxi->name : nic->name)
                                                      : working_port(pci));
}

static void label_nic(hwloc_topology_t topology, hwloc_obj_t pci, const struct bm_device *nic,
                      struct bm_device_label *label)
{
    hwloc_obj_t interface = os_device(pci, bm_hwloc_is_interface);
    snprintf(label->interface, sizeof label->interface, "%s", interface ? interface->name : "");
    size_t length = strlen(nic->name);
    for (hwloc_obj_t other = NULL; (other = hwloc_get_next_osdev(topology, other));)
        label->is_prefix |= bm_hwloc_is_verbs(other) && other->name &&
                            strncmp(other->name, nic->name, length) == 0 && other->name[length];
}

/* Whether another device of the same type has a better grade than one. */
static bool is_spare(const struct candidate *found, int count, const struct candidate *one)
{
    for (int other = 0; other < count; other++)
        if (found[other].type == one->type && found[other].grade < one->grade)
            return true;
    return false;
}

/* Fill in devices and labels. Returns the number of entries, or -1 if there are more than
 * BM_MAX_DEVICES. */
static int describe_all(hwloc_topology_t topology, struct candidate *found,
                        struct bm_device *devices, struct bm_device_label *labels)
{
    int functions = list_candidates(topology, found), count = 0;
    for (const struct candidate *one = found; one < found + functions; one++) {
        const struct hwloc_pcidev_attr_s *id = &one->pci->attr->pcidev;
        int parts = one->type == BM_DEVICE_GPU ? count_parts(one->pci) : 1;
        if (count + parts > BM_MAX_DEVICES)
            return -1;
        for (int part = 0; part < parts; part++, count++) {
            struct bm_device *device = &devices[count];
            *device = (struct bm_device){.type = (int32_t) one->type,
                                         .vendor = id->vendor_id,
                                         .product = id->device_id,
                                         .order = -1,
                                         .is_spare = is_spare(found, functions, one),
                                         .part = (uint8_t) part,
                                         .part_count = (uint8_t) (parts > 1 ? parts : 0)};
            snprintf(device->pci, sizeof device->pci, "%04x:%02x:%02x.%x", id->domain, id->bus,
                     id->dev, id->func);
            snprintf(device->name, sizeof device->name, "%s", name_of(one));
            find_local_cpus(topology, one->pci, device);
            trace_bridges(one->pci, device);
            if (one->type == BM_DEVICE_GPU) {
                describe_gpu(one->pci, device, &labels[count]);
            } else {
                describe_nic(one->pci, device);
                label_nic(topology, one->pci, device, &labels[count]);
            }
        }
    }
    return count;
}

bindmap_status_t bm_devices_find(hwloc_topology_t topology, bool is_real,
                                 struct bm_device **devices, struct bm_device_label **labels,
                                 int *count)
{
    size_t functions = hwloc_get_nbobjs_by_depth(topology, HWLOC_TYPE_DEPTH_PCI_DEVICE);
    struct candidate *found = calloc(functions + 1, sizeof *found);
    struct bm_device *list = calloc(functions ? BM_MAX_DEVICES : 1, sizeof *list);
    struct bm_device_label *label_list = calloc(functions ? BM_MAX_DEVICES : 1, sizeof *label_list);
    bool has_memory = found && list && label_list;
    int total = has_memory ? describe_all(topology, found, list, label_list) : -1;
    free(found);
    if (total < 0) {
        free(list);
        free(label_list);
        return has_memory ? bm_fail(BINDMAP_ERR_INPUT,
                                    "the machine has more GPUs and NICs than the limit of %d",
                                    BM_MAX_DEVICES)
                          : bm_fail_memory();
    }
    *count = is_real ? bm_devices_ask_drivers("", list, label_list, total) : total;
    *devices = list;
    *labels = label_list;
    return BINDMAP_OK;
}

bool bm_device_is_valid(const struct bm_device *device, int cpu_count)
{
    return (device->type == BM_DEVICE_GPU || device->type == BM_DEVICE_NIC) &&
           device->first_cpu >= 0 && device->first_cpu < cpu_count && device->cpu_count > 0 &&
           device->cpu_count <= cpu_count - device->first_cpu &&
           (device->part == 0 || device->part < device->part_count) &&
           memchr(device->pci, 0, sizeof device->pci) &&
           memchr(device->name, 0, sizeof device->name);
}
