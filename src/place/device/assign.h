/* Assign GPUs and a NIC to every rank of a node. The result depends only on the arguments, so every
 * rank works out the same one. A device is identified by its position in bm_machine_devices. */
#ifndef BM_PLACE_DEVICE_ASSIGN_H
#define BM_PLACE_DEVICE_ASSIGN_H

#include "map/map.h"
#include "place/device/view.h"

/* A request of all zeros shares out every GPU, as evenly as possible. */
struct bm_gpu_request {
    int ranks_per_gpu;               /* each rank gets one GPU, and at most this many share it */
    int max_ranks;                   /* no more ranks than this get a GPU */
    const struct bm_gpu_view *views; /* by local rank; NULL if every rank sees every GPU */
    bool is_view_common;             /* views[0] stands for every rank */
};

/* One rank's use of one device, which other ranks may have too. */
struct bm_device_share {
    int device;  /* -1 for no NIC */
    int sharer;  /* the rank's position among those that have the device, in rank order */
    int sharers; /* how many ranks have the device */
};

struct bm_rank_devices {
    int gpu_count;
    struct bm_device_share *gpus; /* nearest first */
    struct bm_device_share nic;
};

/* Set *ranks to an array by local rank, which the caller frees with one free(). request can be
 * NULL. A node without GPUs is fine unless ranks_per_gpu is set; with too few GPUs for that, the
 * call fails with BINDMAP_ERR_NO_FIT. Nodes with the same bind map get the same answer. */
bindmap_status_t bm_devices_assign(const bindmap_t *map, int node,
                                   const struct bm_gpu_request *request,
                                   struct bm_rank_devices **ranks);

/* Whether any CPU of mask is near device. */
bool bm_device_is_near(const bindmap_machine_t *machine, int device, const uint64_t *mask);

#endif
