/* GPUs and fabric NICs: one entry for each physical device. */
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

/* What alike nodes have in common. It is hashed and sent, so it has fixed-width fields, no hidden
 * padding, and a size that is a multiple of 8. */
struct bm_device {
    int32_t type;      /* enum bm_device_type */
    uint32_t vendor;   /* PCI vendor id */
    int32_t first_cpu; /* it is near this run of the machine's CPUs, in logical order */
    int32_t cpu_count;
    uint16_t product; /* PCI device id */
    int16_t order;    /* a GPU's position in its runtime's default order, or -1 if not recorded */
    /* Listed but given to no rank, since the node has better: integrated graphics beside another
     * vendor's GPUs, or a NIC that is down or only Ethernet beside a working fabric. */
    uint32_t is_spare;
    char pci[24];  /* "0000:d1:00.0" */
    char name[48]; /* a GPU's model or vendor; a NIC's interface, such as "mlx5_0" */
};

/* What differs between alike nodes. It never leaves its node. */
struct bm_device_label {
    char uuid[64];  /* empty if unknown */
    char file[128]; /* the device file that a process needs access to; empty if unknown */
};

/* List the devices of topology, GPUs first, each type in PCI order. With is_real, files of this
 * machine can be read too. The caller frees both arrays. */
bindmap_status_t bm_devices_find(hwloc_topology_t topology, bool is_real,
                                 struct bm_device **devices, struct bm_device_label **labels,
                                 int *count);

/* Add what the GPU drivers say in the files under root, which is "" for this machine's. */
void bm_devices_ask_drivers(const char *root, struct bm_device *devices,
                            struct bm_device_label *labels, int count);

/* "NVIDIA", "AMD", "Intel", or NULL for any other. */
const char *bm_vendor_name(uint32_t vendor);

/* Whether device, from an untrusted source, is usable on a machine of cpu_count CPUs. */
bool bm_device_is_sound(const struct bm_device *device, int cpu_count);

#endif
