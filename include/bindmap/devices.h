/* GPUs and NICs for the calling rank. Part of <bindmap.h>, whose rules hold here.
 *
 * No GPU toolkit is needed and no GPU is opened. Where a node has GPUs of several vendors, ranks
 * get those of the first of NVIDIA, AMD and Intel. A compute partition or a tile that the runtime
 * numbers apart counts as a GPU. So does a MIG instance, which has a uuid but an empty pci.
 */
#ifndef BINDMAP_DEVICES_H
#define BINDMAP_DEVICES_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One rank's hold on a device. */
typedef struct {
    char pci[24];  /* its address, such as "0000:d1:00.0" */
    char name[48]; /* a GPU's model or vendor; a NIC's interface, such as "mlx5_0", if known */
    char uuid[64]; /* empty if unknown */
    int vendor;    /* PCI vendor id: 0x10de is NVIDIA, 0x1002 AMD, 0x8086 Intel */
    /* What to give cudaSetDevice or hipSetDevice in this process, or the Level Zero index.
     * BINDMAP_ABSENT for a NIC, and for unlike NVIDIA GPUs unless CUDA_DEVICE_ORDER is PCI_BUS_ID
     * or CUDA_VISIBLE_DEVICES has UUIDs: then use cudaDeviceGetByPCIBusId. */
    int number;
    int is_near; /* 1 if it is attached beside a CPU of the rank, else 0 */
    int sharer;  /* the rank's position among the ranks that have this device, from 0 */
    int sharers; /* how many they are */
    int reserved[9];
} bindmap_device_t;

/* Count the caller's GPUs in *count, and write the first capacity of them to gpus, nearest first.
 *
 * With ranks_per_gpu 0, the node's GPUs are all used, as evenly as possible: shared if the ranks
 * are more, several each if they are fewer. Otherwise a rank gets one GPU, which up to that many
 * share. If max_ranks is not 0, only that many ranks of each node get any; for the others, as on a
 * node without GPUs, *count is 0.
 *
 * Only GPUs that this process's runtime shows are given, and the node's other ranks are taken to
 * see the same ones, in any order. Where each rank is shown its own, as with Slurm's
 * --gpus-per-task, use bindmap_gpus_collective. Reads the environment, and allocates. Fails with
 * BINDMAP_ERR_NO_FIT if ranks_per_gpu needs more GPUs than there are. */
bindmap_status_t bindmap_gpus(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                              bindmap_device_t *gpus, int capacity, int *count);

/* The caller's fabric NIC: one on its GPU's PCIe switch or else beside its CPUs, with the fewest
 * ranks. Allocates. Fails with BINDMAP_ERR_NO_FIT if the node has none. */
bindmap_status_t bindmap_nic(const bindmap_t *map, bindmap_device_t *nic);

/* The rank's slice of any units of a shared device, such as bytes or compute units. The sharers'
 * slices follow one another, and differ by one unit at most. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_device_slice(const bindmap_device_t *device, int64_t units,
                                      int64_t *offset, int64_t *count);

#ifdef __cplusplus
}
#endif

#endif
