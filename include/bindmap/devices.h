/* Choosing GPUs and NICs for the calling rank. This header is part of <bindmap.h>, and the rules at
 * the top of that file hold here.
 *
 * These functions need no GPU toolkit and open no GPU. If a node has GPUs of several vendors, ranks
 * get those of one vendor only: NVIDIA if it is present, else AMD, else Intel. A compute partition
 * or a tile counts as a GPU if the GPU runtime gives it a number of its own. A MIG instance also
 * counts as a GPU; it has a uuid, but its pci is empty. */
#ifndef BINDMAP_DEVICES_H
#define BINDMAP_DEVICES_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A GPU or NIC that was chosen for the calling rank. */
typedef struct {
    char pci[24];  /* the PCI address, such as "0000:d1:00.0" */
    char name[48]; /* a GPU's model or vendor; a NIC's interface, such as "mlx5_0", if known */
    char uuid[64]; /* empty if unknown */
    int vendor;    /* PCI vendor id: 0x10de is NVIDIA, 0x1002 AMD, 0x8086 Intel */
    /* The number to pass to cudaSetDevice or hipSetDevice in this process, or the Level Zero index.
     * It is BINDMAP_ABSENT for a NIC. It is also BINDMAP_ABSENT on a node with NVIDIA GPUs of
     * different models, unless CUDA_DEVICE_ORDER is PCI_BUS_ID or CUDA_VISIBLE_DEVICES lists UUIDs;
     * in that case pass pci to cudaDeviceGetByPCIBusId. */
    int number;
    int is_near; /* 1 if the device is local to one of the rank's CPUs, else 0 */
    int sharer;  /* the rank's position, from 0, among the ranks that use this device */
    int sharers; /* the number of ranks that use this device */
    int reserved[9];
} bindmap_device_t;

/* Choose the caller's GPUs. Sets *count to their number, and writes at most capacity of them to the
 * array gpus, nearest first.
 *
 * If ranks_per_gpu is 0, all GPUs of the node are used, as evenly as possible: ranks share a GPU if
 * there are more ranks than GPUs, and get several each if there are fewer. Otherwise each rank gets
 * one GPU, and at most ranks_per_gpu ranks share it. If max_ranks is not 0, only that many ranks of
 * each node get a GPU. *count is 0 for the other ranks, and on a node without GPUs.
 *
 * The choice is among the GPUs that are visible to this process's GPU runtime. It assumes that the
 * other ranks of the node see the same GPUs, in any order. If each rank sees its own GPUs, as with
 * Slurm's --gpus-per-task, use bindmap_gpus_collective instead. This call reads the environment and
 * allocates memory. Fails with BINDMAP_ERR_NO_FIT if ranks_per_gpu requires more GPUs than the node
 * has. */
bindmap_status_t bindmap_gpus(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                              bindmap_device_t *gpus, int capacity, int *count);

/* Choose the caller's fabric NIC, and write it to *nic. A NIC on the same PCIe switch as the
 * caller's GPU is preferred, and then one that is local to the caller's CPUs. Among several such
 * NICs, the one with the fewest ranks is chosen. This call allocates memory. Fails with
 * BINDMAP_ERR_NO_FIT if the node has no fabric NIC. */
bindmap_status_t bindmap_nic(const bindmap_t *map, bindmap_device_t *nic);

/* Divide a resource of a shared device among the ranks that use it. units is the total amount, for
 * example of bytes or compute units. The caller's slice starts at *offset and has *count units. The
 * slices of the ranks are consecutive, and their sizes differ by at most one unit. Fails with
 * BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_device_slice(const bindmap_device_t *device, int64_t units,
                                      int64_t *offset, int64_t *count);

#ifdef __cplusplus
}
#endif

#endif
