/* Creating the map of running processes. MPI and PMIx both use this one implementation. */
#ifndef BM_CREATE_CREATE_H
#define BM_CREATE_CREATE_H

#include "create/exchange.h"
#include "create/process.h"
#include "map/map.h"

/* Create the map of the ranks of x. Collective over x. status is the caller's status so far, and
 * process is used only if that is BINDMAP_OK. All ranks return the same status. */
bindmap_status_t bm_create(struct bm_exchange *x, bindmap_status_t status,
                           const struct bm_process *process, bindmap_t **map);

#endif
