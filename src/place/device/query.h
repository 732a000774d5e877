/* The calling rank's part of an assignment, in its public form. */
#ifndef BM_PLACE_DEVICE_QUERY_H
#define BM_PLACE_DEVICE_QUERY_H

#include "place/device/assign.h"

/* Fail with BINDMAP_ERR_ARGUMENT unless the caller has a rank in map; else set *node to its node.
 */
bindmap_status_t bm_own_node(const bindmap_t *map, int *node);

/* Fail with BINDMAP_ERR_ARGUMENT unless these can be the outputs of bindmap_gpus. */
bindmap_status_t bm_gpu_outputs_check(const bindmap_device_t *gpus, int capacity, const int *count);

/* bindmap_gpus, with the views in request and outputs that have been checked. */
bindmap_status_t bm_own_gpus(const bindmap_t *map, const struct bm_gpu_request *request,
                             bindmap_device_t *gpus, int capacity, int *count);

#endif
