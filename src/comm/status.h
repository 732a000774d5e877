/* The state of MPI and its errors, as statuses. */
#ifndef BM_COMM_STATUS_H
#define BM_COMM_STATUS_H

#include <stdbool.h>

#include "bindmap_mpi.h"

/* BINDMAP_OK for MPI_SUCCESS; else BINDMAP_ERR_MPI, with a line that names call. */
bindmap_status_t bm_mpi_status(int code, const char *call);

/* Whether we are between MPI_Init and MPI_Finalize. Sessions can be open either way. */
bool bm_world_is_running(void);

/* Fail with BINDMAP_ERR_ARGUMENT unless MPI is running and comm is an intercommunicator exactly
 * if is_inter. */
bindmap_status_t bm_comm_check(MPI_Comm comm, bool is_inter);

#endif
