/* Helpers of the public calls that answer for the calling rank, such as bindmap_gpus. */
#ifndef BM_PLACE_DEVICE_QUERY_H
#define BM_PLACE_DEVICE_QUERY_H

#include "place/device/assign.h"

/* Set *node to the caller's node. Fails with BINDMAP_ERR_ARGUMENT if it has no rank in map. */
bindmap_status_t bm_own_node(const bindmap_t *map, int *node);

/* Fail with BINDMAP_ERR_ARGUMENT unless these can be the outputs of bindmap_gpus. */
bindmap_status_t bm_gpu_outputs_check(const bindmap_device_t *gpus, int capacity, const int *count);

/* Do the work of bindmap_gpus with the views in request. The caller has checked map with
 * bm_own_node, and the outputs with bm_gpu_outputs_check. */
bindmap_status_t bm_own_gpus(const bindmap_t *map, const struct bm_gpu_request *request,
                             bindmap_device_t *gpus, int capacity, int *count);

#endif
