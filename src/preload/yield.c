#include "preload/yield.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

#include "coll/data/types.h"
#include "preload/kin.h"
#include "preload/peers.h"
#include "util/settings.h"

struct bm_yielding bm_yielding;

/* ---- The MPI's own switch. Each tells whether there is one; a user's setting of it stands. ----
 */

/* Its parameter is read in MPI_Init, before anybody knows the other ranks' CPUs. */
static bool switch_open_mpi(bool turns_on)
{
    bool (*set)(bool) = (bool (*)(bool)) dlsym(RTLD_DEFAULT, "opal_progress_set_yield_when_idle");
    if (set && turns_on && !bm_setting("OMPI_MCA_mpi_yield_when_idle"))
        set(true);
    return set != NULL;
}

static void turn_on(const char *variable)
{
    int index, count, on = 1;
    MPI_T_cvar_handle handle;
    if (bm_setting(variable) || PMPI_T_cvar_get_index(variable, &index) != MPI_SUCCESS ||
        PMPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return;
    PMPI_T_cvar_write(handle, &on);
    PMPI_T_cvar_handle_free(&handle);
}

/* The tool interface stays open: MVAPICH crashes in a later collective once it has been closed. */
static bool switch_mpich(bool turns_on)
{
    static const char *const variables[] = {"MPIR_CVAR_CH4_PROGRESS_THROTTLE",
                                            "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT",
                                            "MPIR_CVAR_POLLS_BEFORE_YIELD"};
    int level, index;
    PMPI_Query_thread(&level);
    if (PMPI_T_init_thread(level, &level) != MPI_SUCCESS)
        return false;
    bool exists = PMPI_T_cvar_get_index(variables[1], &index) == MPI_SUCCESS;
    for (size_t i = 0; exists && turns_on && i < sizeof variables / sizeof *variables; i++)
        turn_on(variables[i]);
    return exists;
}

void bm_yield_start(struct bm_yielding crowded)
{
    if (crowded.anywhere && !switch_open_mpi(crowded.here) && !switch_mpich(crowded.here))
        bm_yielding = crowded;
}

/* ---- Collectives ---- */

/* The nonblocking form may reduce in another order, which only integers never show. */
static bool is_exact(MPI_Op op, MPI_Datatype type)
{
    unsigned integral = 1U << BM_OP_BAND | 1U << BM_OP_LAND;
    return !op || (bm_op_of(op) != BM_OPS && bm_type_entry(type)->ops & integral);
}

/* MPICH 3.4 checks a root only in the blocking form. */
static bool is_root(MPI_Comm comm, int root)
{
    int is_inter = 0;
    if (root == MPI_ROOT || root == MPI_PROC_NULL)
        PMPI_Comm_test_inter(comm, &is_inter);
    return is_inter || (root >= 0 && root < bm_peer_count(comm));
}

/* Neither form matches the other, and only this job is known to have chosen as we have. */
bool bm_yield_suits(const struct bm_args *args)
{
    /* MPICH 4.0's MPI_Ialltoallw gives wrong data in place, which all ranks are if one is. */
    bool is_faulty = args->receive.types && args->send.address == MPI_IN_PLACE;
    return args->comm && args->comm != MPI_COMM_NULL && !is_faulty &&
           is_exact(args->op, args->send.type) && bm_kin_is_job(args->comm) &&
           is_root(args->comm, args->root);
}

static int wait_for(MPI_Request *request, MPI_Status *status)
{
    int code, done;
    if (!bm_yielding.here)
        return PMPI_Wait(request, status);
    BM_YIELD_UNTIL(code = PMPI_Test(request, &done, status), done);
    return code;
}

/* MPICH tells MPI_COMM_WORLD's handler of a request that fails, not that of its communicator. */
int bm_yield_finish(int code, MPI_Request *request, MPI_Comm comm)
{
    if (code != MPI_SUCCESS)
        return code;
    code = wait_for(request, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS && comm != MPI_COMM_WORLD)
        PMPI_Comm_call_errhandler(comm, code);
    return code;
}

/* ---- Receives ----
 *
 * A request's error goes to the wrong handler, as above, and one without a source has the wrong
 * status. So a receive waits by probing, and becomes a request only if its message fits. A call
 * without peers checks the other arguments first, so that bad ones neither wait nor send. */

static int receive(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                   MPI_Status *status)
{
    int code, is_there;
    MPI_Status probed;
    BM_YIELD_UNTIL(code = PMPI_Iprobe(source, tag, comm, &is_there, &probed), is_there);
    if (code != MPI_SUCCESS || is_there == BM_UNSET)
        return code;
    MPI_Count bytes, size;
    PMPI_Get_elements_x(&probed, MPI_BYTE, &bytes);
    PMPI_Type_size_x(type, &size);
    if (source == MPI_PROC_NULL || bytes > count * size)
        return PMPI_Recv(buffer, count, type, source, tag, comm, status);
    MPI_Request request = MPI_REQUEST_NULL;
    code = PMPI_Irecv(buffer, count, type, source, tag, comm, &request);
    return code == MPI_SUCCESS ? wait_for(&request, status) : code;
}

static bool accepts(void *buffer, MPI_Count count, MPI_Datatype type, int tag, MPI_Comm comm,
                    int *code)
{
    MPI_Status status = {.MPI_TAG = 0};
    *code = PMPI_Recv(buffer, (int) count, type, MPI_PROC_NULL, tag, comm, &status);
    return *code == MPI_SUCCESS && status.MPI_TAG == MPI_ANY_TAG;
}

static bool fits_int(MPI_Count count)
{
    return count >= 0 && count <= INT_MAX;
}

int bm_yield_recv(void *buffer, MPI_Count count, MPI_Datatype type, int source, int tag,
                  MPI_Comm comm, MPI_Status *status)
{
    if (!fits_int(count) || !status)
        return BM_YIELD_PASS;
    int code;
    return accepts(buffer, count, type, tag, comm, &code)
               ? receive(buffer, (int) count, type, source, tag, comm, status)
               : code;
}

int bm_yield_mrecv(void *buffer, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                   MPI_Status *status)
{
    if (!fits_int(count) || !status || !message || *message == MPI_MESSAGE_NO_PROC)
        return BM_YIELD_PASS;
    MPI_Request request = MPI_REQUEST_NULL;
    int code = PMPI_Imrecv(buffer, (int) count, type, message, &request);
    return code ? code : wait_for(&request, status);
}

int bm_yield_sendrecv(const void *send, MPI_Count send_count, MPI_Datatype send_type, int peer,
                      int send_tag, void *buffer, MPI_Count count, MPI_Datatype type, int source,
                      int tag, MPI_Comm comm, MPI_Status *status)
{
    if (!fits_int(send_count) || !fits_int(count) || !status)
        return BM_YIELD_PASS;
    int code, is_there = BM_UNSET;
    MPI_Request request = MPI_REQUEST_NULL;
    if (accepts(buffer, count, type, tag, comm, &code))
        code = PMPI_Iprobe(source, tag, comm, &is_there, MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS && is_there != BM_UNSET)
        code = PMPI_Isend(send, (int) send_count, send_type, peer, send_tag, comm, &request);
    if (code != MPI_SUCCESS || request == MPI_REQUEST_NULL)
        return code;
    code = receive(buffer, (int) count, type, source, tag, comm, status);
    int sent = bm_yield_finish(MPI_SUCCESS, &request, comm);
    return code ? code : sent;
}

int bm_yield_replace(void *buffer, MPI_Count count, MPI_Datatype type, int peer, int send_tag,
                     int source, int receive_tag, MPI_Comm comm, MPI_Status *status)
{
    if (!fits_int(count) || !status)
        return BM_YIELD_PASS;
    int code;
    if (!accepts(buffer, count, type, 0, comm, &code))
        return code;
    MPI_Count size;
    PMPI_Type_size_x(type, &size);
    int room, used = 0;
    if (!fits_int(count * size) || PMPI_Pack_size((int) count, type, comm, &room) != MPI_SUCCESS)
        return BM_YIELD_PASS;
    void *packed = malloc((size_t) room + 1);
    if (!packed)
        return BM_YIELD_PASS;
    code = PMPI_Pack(buffer, (int) count, type, packed, room, &used, comm);
    if (code == MPI_SUCCESS)
        code = bm_yield_sendrecv(packed, used, MPI_PACKED, peer, send_tag, buffer, count, type,
                                 source, receive_tag, comm, status);
    free(packed);
    return code;
}

int bm_yield_waitsome(int count, MPI_Request *requests, int *done_count, int *indices,
                      MPI_Status *statuses)
{
    int code = BM_YIELD_PASS;
    if (done_count)
        BM_YIELD_UNTIL(code = PMPI_Testsome(count, requests, done_count, indices, statuses),
                       *done_count);
    return code;
}
