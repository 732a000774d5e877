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

/* What alike nodes have in common. It is hashed and sent, so it has fixed-width fields, no hidden
 * padding, and a size that is a multiple of 8. */
struct bm_device {
    int32_t type;      /* enum bm_device_type */
    uint32_t vendor;   /* PCI vendor id */
    int32_t first_cpu; /* it is near this run of the machine's CPUs, in logical order */
    int32_t cpu_count;
    char pci[24]; /* "0000:d1:00.0" */
    char name[24];
};

/* What differs between alike nodes. It never leaves its node. */
struct bm_device_label {
    char uuid[64]; /* empty if unknown */
};

/* List the devices of topology, GPUs first, each type in PCI order. With is_real, files of this
 * machine can be read too. The caller frees both arrays. */
bindmap_status_t bm_devices_find(hwloc_topology_t topology, bool is_real,
                                 struct bm_device **devices, struct bm_device_label **labels,
                                 int *count);

/* Whether device, from an untrusted source, is usable on a machine of cpu_count CPUs. */
bool bm_device_is_sound(const struct bm_device *device, int cpu_count);

#endif
