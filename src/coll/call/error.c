/* Turns the failure of a served call into a message and an MPI error code. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "coll/call/steps.h"
#include "coll/network/run.h"

/* Open MPI's error strings hold no more than this. */
#define LINE_SIZE 255

/* Write what a rank called, such as "MPI_Bcast of 8 bytes with root 0", from the call's
 * fingerprint. */
static void describe_call(char *text, size_t size, struct bm_call_id made)
{
    uint32_t kind = (uint32_t) made.fingerprint;
    enum bm_collective collective = kind % (1U << BM_FINGERPRINT_ALGORITHM_SHIFT);
    if (!made.call || collective >= BM_COLLECTIVES) {
        snprintf(text, size, "%s",
                 made.call ? "a function that makes a communicator"
                           : "another collective, and has gone on");
        return;
    }
    char bytes[40] = "", root[32] = "";
    if (bm_has_size(collective))
        snprintf(bytes, sizeof bytes, " of %" PRIu64 " bytes", made.bytes);
    if (bm_has_root(collective))
        snprintf(root, sizeof root, " with root %" PRIu32, kind >> BM_FINGERPRINT_ROOT_SHIFT);
    snprintf(text, size, "%s%s%s", bm_collectives[collective].function, bytes, root);
}

static void format_fault(const struct bm_fault *fault, char line[LINE_SIZE])
{
    char made[2][80];
    int low = fault->rank[1] < fault->rank[0];
    for (int i = 0; i < 2; i++)
        describe_call(made[i], sizeof made[i], fault->made[i]);
    bool is_same_call = fault->made[0].call == fault->made[1].call || !fault->made[1].call;
    const char *other_cause = is_same_call ? "" : "; or they disagreed in an earlier call";
    if (strcmp(made[0], made[1]) != 0)
        snprintf(line, LINE_SIZE,
                 "bindmap: ranks disagree: rank %d called %s, but rank %d called %s%s",
                 fault->rank[low], made[low], fault->rank[!low], made[!low], other_cause);
    else
        snprintf(line, LINE_SIZE,
                 "bindmap: ranks disagree: ranks %d and %d gave different counts to %s, or made "
                 "different calls before it",
                 fault->rank[low], fault->rank[!low], made[0]);
}

/* Returns an error code whose string is line. MPI has no error class for ranks that disagree, so
 * one is added, once. Its string is that of the latest error. */
static int error_code_for(const char *line)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int class;
    pthread_mutex_lock(&lock);
    if (!class && PMPI_Add_error_class(&class))
        class = 0;
    int code = class && !PMPI_Add_error_string(class, line) ? class : MPI_ERR_OTHER;
    pthread_mutex_unlock(&lock);
    return code;
}

int bm_raise_error(struct bm_transport *transport, MPI_Comm comm)
{
    struct bm_queues *queues = transport->queues;
    bool is_truncated = queues->call_flags & BM_TRUNCATED;
    queues->call_flags &= BM_FAILED;
    if (!queues->call_flags) {
        if (is_truncated)
            PMPI_Comm_call_errhandler(comm, MPI_ERR_TRUNCATE);
        return is_truncated ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
    }
    /* Mark every step as finished, so that no rank waits for this one again. */
    bm_queue_finish(queues, UINT64_MAX);
    bool found_fault = queues->found_fault;
    queues->found_fault = false;
    int code = queues->fault.code == BM_NO_MEMORY ? MPI_ERR_NO_MEM : queues->fault.code;
    if (!code) {
        char line[LINE_SIZE];
        format_fault(&queues->fault, line);
        if (found_fault)
            fprintf(stderr, "%s\n", line);
        code = error_code_for(line);
    }
    /* Tell the other ranks first, since an error handler need not return. */
    if (found_fault)
        bm_transport_publish_fault(transport);
    PMPI_Comm_call_errhandler(comm, code);
    return code;
}
