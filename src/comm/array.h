/* One rank's hold on a copy of a shared array. */
#ifndef BM_COMM_ARRAY_H
#define BM_COMM_ARRAY_H

#include "bindmap_mpi.h"
#include "shm/copies.h"
#include "shm/segment.h"

struct bindmap_array {
    bindmap_t *map; /* its own, which no refresh changes */
    struct bm_copies *copies;
    struct bm_segment segment; /* a page that counts the sharers' syncs, then the data */
    char *data;
    size_t size;
};

/* The array's communicator. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bm_array_comm(const bindmap_array_t *array, MPI_Comm *comm);

#endif
