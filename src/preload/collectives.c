/* The C entry points of the collectives. */
#include "coll/life.h"
#include "preload/entries.h"
#include "preload/stats.h"

/* Whether the call is already known to be the host's, in which case it is counted. This saves such
 * a call the checks of the arguments; where it says no, those decide. count and type give the size
 * that they would find. It calls nothing, so that an entry point needs no frame. */
static inline __attribute__((always_inline)) bool is_the_hosts(enum bm_collective collective,
                                                               const struct bm_state *state,
                                                               MPI_Count count, MPI_Datatype type)
{
    if (!state)
        return false;
    if (!state->closed) {
        const struct bm_span *plan = state->engine ? state->engine->plan[collective] : NULL;
        if (!plan || (plan->algorithm != BM_ALGORITHM_HOST && plan->last == UINT64_MAX))
            return false;
        size_t bytes = (size_t) count * bm_type_entry(type)->size;
        if ((!bytes && collective != BM_BARRIER) ||
            bm_engine_choose(state->engine, collective, bytes) != BM_ALGORITHM_HOST)
            return false;
    }
    bm_count(collective, state->closed ? state->closed : BM_PASSED_RULE);
    return true;
}

/* For each function: who serves it, and its shortcut, in the names of its parameters. */
#define SHORTCUT(COLLECTIVE, COUNT, TYPE) is_the_hosts(COLLECTIVE, state, COUNT, TYPE)
#define EITHER_SIDE(COLLECTIVE, USES_SEND)                                                         \
    SHORTCUT(COLLECTIVE, USES_SEND ? send_count : recv_count, USES_SEND ? send_type : recv_type)

/* clang-format off */
#define serve_MPI_Barrier                 bm_coll_barrier
#define serve_MPI_Bcast                   bm_coll_bcast
#define serve_MPI_Reduce                  bm_coll_reduce
#define serve_MPI_Allreduce               bm_coll_allreduce
#define serve_MPI_Reduce_scatter_block    bm_coll_reduce_scatter_block
#define serve_MPI_Gather                  bm_coll_gather
#define serve_MPI_Scatter                 bm_coll_scatter
#define serve_MPI_Allgather               bm_coll_allgather
#define serve_MPI_Alltoall                bm_coll_alltoall

/* A reduction in place may have to work round a fault of the host. */
#define shortcut_MPI_Barrier              SHORTCUT(BM_BARRIER, 0, MPI_BYTE)
#define shortcut_MPI_Bcast                SHORTCUT(BM_BCAST, count, type)
#define shortcut_MPI_Reduce               (!(send == MPI_IN_PLACE && root) && SHORTCUT(BM_REDUCE, count, type))
#define shortcut_MPI_Allreduce            SHORTCUT(BM_ALLREDUCE, count, type)
#define shortcut_MPI_Reduce_scatter_block SHORTCUT(BM_REDUCE_SCATTER_BLOCK, count, type)
#define shortcut_MPI_Gather               EITHER_SIDE(BM_GATHER, send != MPI_IN_PLACE)
#define shortcut_MPI_Scatter              (state && EITHER_SIDE(BM_SCATTER, state->rank == root))
#define shortcut_MPI_Allgather            SHORTCUT(BM_ALLGATHER, recv_count, recv_type)
#define shortcut_MPI_Alltoall             SHORTCUT(BM_ALLTOALL, recv_count, recv_type)
/* clang-format on */

#define SERVE_AS(NAME, BASE, PARAMETERS, ARGUMENTS)                                                \
    __attribute__((noinline)) static int try_##NAME PARAMETERS                                     \
    {                                                                                              \
        int code = serve_##BASE ARGUMENTS;                                                         \
        return code == BM_COLL_PASS ? P##NAME ARGUMENTS : code;                                    \
    }                                                                                              \
                                                                                                   \
    int NAME PARAMETERS                                                                            \
    {                                                                                              \
        const struct bm_state *state = bm_state_cached(comm);                                      \
        return shortcut_##BASE ? P##NAME ARGUMENTS : try_##NAME ARGUMENTS;                         \
    }
#define SERVE(NAME, PARAMETERS, ARGUMENTS) SERVE_AS(NAME, NAME, PARAMETERS, ARGUMENTS)
#define SERVE_LARGE(NAME, PARAMETERS, ARGUMENTS) SERVE_AS(NAME##_c, NAME, PARAMETERS, ARGUMENTS)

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
