/* The ranks that a collective on a communicator addresses. An invalid communicator has none. */
#ifndef BM_PRELOAD_PROFILE_PEERS_H
#define BM_PRELOAD_PROFILE_PEERS_H

#include <mpi.h>

/* The size of comm, or of the remote group of an intercommunicator. */
int bm_peer_count(MPI_Comm comm);

struct bm_degrees {
    int in, out;
};

/* The numbers of this rank's neighbours in comm's topology. */
struct bm_degrees bm_neighbour_counts(MPI_Comm comm);

/* Returns the neighbours that this rank sends to, in the order of their blocks, or NULL if memory
 * ran out. The caller frees the array. */
int *bm_neighbours(MPI_Comm comm, struct bm_degrees degrees);

#endif
