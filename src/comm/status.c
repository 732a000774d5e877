/* Checks the state of MPI and of communicators, and converts MPI error codes to statuses. */
#include "comm/status.h"

#include "util/error.h"

bindmap_status_t bm_mpi_status(int code, const char *call)
{
    if (code == MPI_SUCCESS)
        return BINDMAP_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    int class = code;
    PMPI_Error_class(code, &class);
    PMPI_Error_string(class, text, &length);
    return bm_fail(BINDMAP_ERR_MPI, "%s: %s", call, text);
}

bool bm_world_is_running(void)
{
    int is_started = 0;
    int is_over = 0;
    PMPI_Initialized(&is_started);
    PMPI_Finalized(&is_over);
    return is_started && !is_over;
}

bindmap_status_t bm_comm_check(MPI_Comm comm, bool is_inter)
{
    /* Any other communicator can belong to a session. */
    if ((comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) && !bm_world_is_running())
        return bm_fail(BINDMAP_ERR_ARGUMENT, "MPI is not running: call this between MPI_Init and "
                                             "MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    int found = 0;
    bindmap_status_t status =
        bm_mpi_status(PMPI_Comm_test_inter(comm, &found), "MPI_Comm_test_inter");
    if (!status && (found != 0) != is_inter)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "this call needs an %s",
                       is_inter ? "intercommunicator"
                                : "intracommunicator; see bindmap_inter_attach");
    return status;
}
