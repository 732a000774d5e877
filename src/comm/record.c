#include "comm/record.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "comm/exchange.h"
#include "util/error.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *live; /* a tree of the contexts whose communicators exist, by handle */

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

void bm_context_put(struct bm_context *context)
{
    if (context && atomic_fetch_sub_explicit(&context->references, 1, memory_order_acq_rel) == 1)
        free(context);
}

static void release_attachment(struct bm_attachment *attachment)
{
    bm_context_put((struct bm_context *) attachment);
}

static int compare_handles(const void *a, const void *b)
{
    MPI_Comm handles[] = {((const struct bm_context *) a)->comm,
                          ((const struct bm_context *) b)->comm};
    return memcmp(&handles[0], &handles[1], sizeof(MPI_Comm));
}

static int on_comm_free(MPI_Comm comm, int key, void *value, void *state)
{
    (void) comm, (void) key, (void) state;
    struct bm_context *context = value;
    pthread_mutex_lock(&lock);
    tdelete(context, &live, compare_handles);
    context->comm = MPI_COMM_NULL;
    pthread_mutex_unlock(&lock);
    if (context->on_free)
        context->on_free(context->value);
    bm_context_put(context);
    return MPI_SUCCESS;
}

/* The key is not kept, since a key dies unnoticed with the session that it was made in, and its
 * number then goes to somebody else. */
int bm_comm_watch(MPI_Comm comm, MPI_Comm_delete_attr_function *on_free, void *value)
{
    int key;
    int code = PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, NULL);
    if (!code) {
        code = PMPI_Comm_set_attr(comm, key, value);
        PMPI_Comm_free_keyval(&key);
    }
    return code;
}

bindmap_status_t bm_context_get(MPI_Comm comm, struct bm_context **context)
{
    struct bm_context *made = calloc(1, sizeof *made);
    if (!made)
        return bm_fail_memory();
    made->attachment.release = release_attachment;
    made->ends_at_finalize = bm_world_is_running();
    atomic_init(&made->references, 1); /* the communicator's own */
    atomic_init(&made->comm, comm);

    /* MPI can hold a lock of its own when it calls on_comm_free, so we call no MPI under ours. */
    pthread_mutex_lock(&lock);
    struct bm_context **entry = tsearch(made, &live, compare_handles);
    struct bm_context *found = entry ? *entry : NULL;
    if (found)
        atomic_fetch_add_explicit(&found->references, 1, memory_order_relaxed);
    pthread_mutex_unlock(&lock);

    bool is_new = found == made;
    if (!is_new)
        free(made);
    if (!found)
        return bm_fail_memory();
    int code = is_new ? bm_comm_watch(comm, on_comm_free, found) : MPI_SUCCESS;
    if (code) {
        on_comm_free(comm, 0, found, NULL);
        bm_context_put(found);
        return bm_mpi_status(code, "MPI_Comm_set_attr");
    }
    *context = found;
    return BINDMAP_OK;
}

bindmap_status_t bm_context_comm(const struct bm_context *context, MPI_Comm *comm)
{
    MPI_Comm found = context->comm;
    int is_over = 0;
    if (context->ends_at_finalize)
        PMPI_Finalized(&is_over);
    if (found == MPI_COMM_NULL || is_over)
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
