/* The communicator behind a map, and agreement between its ranks. */
#ifndef BM_COMM_CONTEXT_H
#define BM_COMM_CONTEXT_H

#include "bindmap_mpi.h"
#include "map/map.h"

/* A counted handle on a communicator, which notices when its owner frees it. */
struct bm_context {
    struct bm_attachment attachment;
    atomic_long references;
    _Atomic(MPI_Comm) comm; /* MPI_COMM_NULL once freed */
    bool ends_at_finalize;
    void (*on_free)(void *value); /* or NULL; for state that must end at the same moment */
    void *value;
};

/* A reference to the context of comm. Local and thread-safe. */
bindmap_status_t bm_context_get(MPI_Comm comm, struct bm_context **context);
void bm_context_put(struct bm_context *context);

/* The communicator. Fails with BINDMAP_ERR_ARGUMENT if it has been freed. */
bindmap_status_t bm_context_comm(const struct bm_context *context, MPI_Comm *comm);

/* Whether we are between MPI_Init and MPI_Finalize. Sessions can be open either way. */
bool bm_world_is_running(void);

/* Have the host call on_free with value when comm is freed. For MPI_COMM_SELF, that is at the start
 * of MPI_Finalize, the latest watcher first. Returns an MPI error code. */
int bm_comm_watch(MPI_Comm comm, MPI_Comm_delete_attr_function *on_free, void *value);

/* Fail with BINDMAP_ERR_ARGUMENT unless MPI is running and comm is an intercommunicator exactly
 * if is_inter. */
bindmap_status_t bm_comm_check(MPI_Comm comm, bool is_inter);

/* The map's communicator. Fails with BINDMAP_ERR_ARGUMENT if the map is null, has none, or has
 * outlived it. */
bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm);

/* Collective. Give all ranks the status and the error line of the lowest rank that failed. */
bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status);

/* BINDMAP_OK for MPI_SUCCESS; else BINDMAP_ERR_MPI, with a line that names call. */
bindmap_status_t bm_mpi_status(int code, const char *call);

#endif
