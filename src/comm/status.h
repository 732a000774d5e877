/* Checking the state of MPI, and converting its error codes to statuses. */
#ifndef BM_COMM_STATUS_H
#define BM_COMM_STATUS_H

#include <stdbool.h>

#include "bindmap_mpi.h"

/* Return BINDMAP_OK for MPI_SUCCESS. For any other code, set an error message that names call, and
 * return BINDMAP_ERR_MPI. */
bindmap_status_t bm_mpi_status(int code, const char *call);

/* Whether MPI_Init has been called and MPI_Finalize has not. This says nothing about MPI
 * sessions. */
bool bm_world_is_running(void);

/* Fail with BINDMAP_ERR_ARGUMENT unless comm can be used now and is of the required type: an
 * intercommunicator if is_inter, and otherwise an intracommunicator. */
bindmap_status_t bm_comm_check(MPI_Comm comm, bool is_inter);

#endif
