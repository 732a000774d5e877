/* The GPUs and fabric NICs of a machine. There is one entry for each physical device. A GPU with
 * compute partitions or tiles, which its runtime can number separately, has one entry for each of
 * those parts. */
#ifndef BM_TOPO_DEVICE_H
#define BM_TOPO_DEVICE_H

#include <hwloc.h>
#include <stdbool.h>

#include "bindmap.h"

enum bm_device_type {
    BM_DEVICE_GPU,
    BM_DEVICE_NIC
};

enum {
    BM_VENDOR_NVIDIA = 0x10de,
    BM_VENDOR_AMD = 0x1002,
    BM_VENDOR_INTEL = 0x8086
};

/* How the network libraries reach a NIC. */
enum bm_fabric {
    BM_FABRIC_NONE,
    BM_FABRIC_VERBS,
    BM_FABRIC_EFA,
    BM_FABRIC_SLINGSHOT
};

#define BM_MAX_GPU_PARTS 64
#define BM_MAX_BRIDGES 6

/* The facts about a device that are the same on all nodes with the same hardware. The struct is
 * hashed and sent, so it has fixed-width fields, no hidden padding, and a size that is a multiple
 * of 8. */
struct bm_device {
    int32_t type;    /* enum bm_device_type */
    uint32_t vendor; /* PCI vendor id */
    /* With cpu_count, the range of CPUs (in logical order) that it is local to. */
    int32_t first_cpu;
    int32_t cpu_count;
    uint16_t product; /* PCI device id */
    int16_t order;    /* a GPU's position in its runtime's default order, or -1 if not recorded */
    /* Nonzero if no rank gets this device because the node has a better one. Examples are
     * integrated graphics beside another vendor's GPUs, and a NIC that is down or only does
     * Ethernet beside a working fabric NIC. */
    uint32_t is_spare;
    /* Which compute partition or tile this is, and how many the GPU has. The parts of a GPU are
     * consecutive entries. Both fields are 0 for an undivided GPU. */
    uint8_t part, part_count;
    uint8_t fabric; /* enum bm_fabric */
    uint8_t port;   /* a verbs device's working port; the N of Slingshot's cxiN */
    uint16_t
        bridges[BM_MAX_BRIDGES]; /* the PCI bridges above it, from the root port down; then 0 */
    char pci[24];                /* "0000:d1:00.0" */
    char name[48];               /* a GPU's model or vendor; a NIC's interface, such as "mlx5_0" */
};

/* A label holds the facts about a device that differ even between nodes with the same hardware.
 * Labels are never sent to another node. */
struct bm_device_label {
    char uuid[64];      /* empty if unknown */
    char file[128];     /* the device file that a process needs access to; empty if unknown */
    char interface[23]; /* a NIC's network interface, such as "ib0"; empty if unknown */
    bool is_prefix;     /* a NIC's name is the start of another verbs device's name */
};

static inline bool bm_device_is_usable(const struct bm_device *device, enum bm_device_type type)
{
    return device->type == (int32_t) type && !device->is_spare;
}

/* Whether device is local to a CPU, which is given by its position in logical order. */
static inline bool bm_device_is_local_to(const struct bm_device *device, int cpu)
{
    return cpu >= device->first_cpu && cpu < device->first_cpu + device->cpu_count;
}

/* How many PCI bridges two devices have in common: more than 0 if they are on one switch. */
static inline int bm_device_common_bridges(const struct bm_device *a, const struct bm_device *b)
{
    int count = 0;
    while (count < BM_MAX_BRIDGES && a->bridges[count] && a->bridges[count] == b->bridges[count])
        count++;
    return count;
}

/* List the devices of topology: first the GPUs and then the NICs, each in PCI order. If is_real,
 * the topology is this machine's, and its drivers' files are read too. The caller frees both
 * arrays. */
bindmap_status_t bm_devices_find(hwloc_topology_t topology, bool is_real,
                                 struct bm_device **devices, struct bm_device_label **labels,
                                 int *count);

/* Add what the drivers report in /proc and /sys. Those are looked for under root, which is ""
 * except in tests. Both arrays must have room for BM_MAX_DEVICES entries. Returns the new count,
 * which is larger than count if GPU partitions were found. */
int bm_devices_ask_drivers(const char *root, struct bm_device *devices,
                           struct bm_device_label *labels, int count);

/* Whether this machine's drivers list a fabric NIC: a Slingshot NIC, or an RDMA device with an
 * active port. This works without a discovery of the devices. */
bool bm_devices_have_fabric(void);

/* "NVIDIA", "AMD", "Intel", or NULL for any other. */
const char *bm_vendor_name(uint32_t vendor);

/* Whether device, which comes from an untrusted source, is valid on a machine with cpu_count
 * CPUs. */
bool bm_device_is_valid(const struct bm_device *device, int cpu_count);

#endif
