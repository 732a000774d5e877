/* The definition of bindmap_array_t: one rank's handle on a copy of a shared array. */
#ifndef BM_COMM_ARRAY_H
#define BM_COMM_ARRAY_H

#include "bindmap_mpi.h"
#include "shm/copies.h"
#include "shm/segment.h"

struct bindmap_array {
    bindmap_t *map; /* the array's own map, which bindmap_refresh does not change */
    struct bm_copies *copies;
    struct bm_segment segment; /* a page with the counter of bindmap_array_sync, then the data */
    char *data;
    size_t size;
};

/* Get the communicator of the array's map. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bm_array_comm(const bindmap_array_t *array, MPI_Comm *comm);

#endif
