#include "comm/context.h"

#include <pthread.h>
#include <stdlib.h>

#include "comm/exchange.h"
#include "util/error.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int keyval = MPI_KEYVAL_INVALID;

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

bindmap_status_t bm_comm_check(MPI_Comm comm, bool is_inter)
{
    int is_started = 0;
    int is_over = 0;
    PMPI_Initialized(&is_started);
    PMPI_Finalized(&is_over);
    /* Any other communicator can belong to a session, of which those two calls know nothing. */
    if ((!is_started || is_over) && (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF))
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

void bm_context_put(struct bm_context *context)
{
    if (context && atomic_fetch_sub_explicit(&context->references, 1, memory_order_acq_rel) == 1)
        free(context);
}

static void release_attachment(struct bm_attachment *attachment)
{
    bm_context_put((struct bm_context *) attachment);
}

static int on_comm_free(MPI_Comm comm, int key, void *value, void *state)
{
    (void) comm, (void) key, (void) state;
    struct bm_context *context = value;
    context->comm = MPI_COMM_NULL;
    bm_context_put(context);
    return MPI_SUCCESS;
}

/* The communicator's own reference is an attribute, which its duplicates do not inherit. */
static bindmap_status_t find_or_add(MPI_Comm comm, struct bm_context **context)
{
    int found = 0;
    int code = keyval != MPI_KEYVAL_INVALID
                   ? MPI_SUCCESS
                   : PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &keyval, NULL);
    if (!code)
        code = PMPI_Comm_get_attr(comm, keyval, context, &found);
    if (code || found)
        return bm_mpi_status(code, "MPI_Comm_get_attr");

    struct bm_context *made = malloc(sizeof *made);
    if (!made)
        return bm_fail_memory();
    made->attachment.release = release_attachment;
    atomic_init(&made->references, 1);
    atomic_init(&made->comm, comm);
    code = PMPI_Comm_set_attr(comm, keyval, made);
    if (code)
        free(made);
    else
        *context = made;
    return bm_mpi_status(code, "MPI_Comm_set_attr");
}

bindmap_status_t bm_context_get(MPI_Comm comm, struct bm_context **context)
{
    pthread_mutex_lock(&lock);
    bindmap_status_t status = find_or_add(comm, context);
    pthread_mutex_unlock(&lock);
    if (!status)
        atomic_fetch_add_explicit(&(*context)->references, 1, memory_order_relaxed);
    return status;
}

bindmap_status_t bm_context_comm(const struct bm_context *context, MPI_Comm *comm)
{
    MPI_Comm found = context->comm;
    if (found == MPI_COMM_NULL)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the communicator behind this map has been freed");
    *comm = found;
    return BINDMAP_OK;
}

bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm)
{
    if (!map || !map->attachment)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "this call needs a map from bindmap_create, "
                                             "bindmap_derive or bindmap_inter_merge");
    return bm_context_comm((const struct bm_context *) map->attachment, comm);
}

bindmap_status_t bm_comm_agree(MPI_Comm comm, bindmap_status_t status)
{
    struct bm_mpi_exchange exchange = bm_mpi_exchange(comm);
    return bm_exchange_agree(&exchange.x, status);
}
