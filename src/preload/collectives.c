/* The C entry points of the collectives. */
#include "coll/coll.h"
#include "preload/entries.h"
#include "preload/stats.h"

#define serve_MPI_Barrier bm_coll_barrier
#define serve_MPI_Bcast bm_coll_bcast
#define serve_MPI_Reduce bm_coll_reduce
#define serve_MPI_Allreduce bm_coll_allreduce
#define serve_MPI_Reduce_scatter_block bm_coll_reduce_scatter_block
#define serve_MPI_Gather bm_coll_gather
#define serve_MPI_Scatter bm_coll_scatter
#define serve_MPI_Allgather bm_coll_allgather
#define serve_MPI_Alltoall bm_coll_alltoall

#define SERVE_AS(NAME, SERVER, PARAMETERS, ARGUMENTS)                                              \
    int NAME PARAMETERS                                                                            \
    {                                                                                              \
        int code = SERVER ARGUMENTS;                                                               \
        return code == BM_COLL_PASS ? P##NAME ARGUMENTS : code;                                    \
    }
#define SERVE(NAME, PARAMETERS, ARGUMENTS) SERVE_AS(NAME, serve_##NAME, PARAMETERS, ARGUMENTS)
#define SERVE_LARGE(NAME, PARAMETERS, ARGUMENTS)                                                   \
    SERVE_AS(NAME##_c, serve_##NAME, PARAMETERS, ARGUMENTS)

SERVE(MPI_Barrier, (MPI_Comm comm), (comm))
SERVED_ENTRIES(SERVE, int)
LARGE_COUNT_ENTRIES(SERVE_LARGE)

#define COUNT(NAME, PARAMETERS, ARGUMENTS)                                                         \
    int NAME PARAMETERS                                                                            \
    {                                                                                              \
        bm_stats_count(BM_OTHER_##NAME);                                                           \
        return P##NAME ARGUMENTS;                                                                  \
    }

COUNTED_ENTRIES(COUNT)

int MPI_Comm_free(MPI_Comm *comm)
{
    return bm_coll_free_comm(comm, PMPI_Comm_free);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return bm_coll_free_comm(comm, PMPI_Comm_disconnect);
}
