/* The one path by which a map of running processes is made. */
#ifndef BM_CREATE_CREATE_H
#define BM_CREATE_CREATE_H

#include "create/exchange.h"
#include "create/process.h"
#include "map/map.h"

/* Collective over x. status is the caller's so far, and process counts only if that is
 * BINDMAP_OK. The result is the same on all ranks. */
bindmap_status_t bm_create(struct bm_exchange *x, bindmap_status_t status,
                           const struct bm_process *process, bindmap_t **map);

#endif
