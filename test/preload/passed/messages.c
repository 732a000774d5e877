/* Every send, receive and probe, and every way to complete a request. */
#include "preload/passed/passed.h"

#define TAG 5
#define MESSAGE round->send, round->count, round->send_type, round->to, TAG
#define RECEIVE round->buffer, round->count, round->type
#define ENVELOPE round->from, TAG, round->comm

static MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;

static void log_received(void)
{
    log_statuses(1);
    log_output();
}

/* Wait for both requests, and log only the receive's status, since that of a send is undefined. */
static void finish(void)
{
    LOG(Wait, &sending, MPI_STATUS_IGNORE);
    LOG(Wait, &receiving, statuses);
    log_received();
}

/* Post the receive. The barrier ensures that it is posted before the send, as MPI_Rsend
 * requires. */
static void post_receive(const struct round *round)
{
    SIZED(Irecv, RECEIVE, ENVELOPE, &receiving);
    MPI_Barrier(round->comm);
}

static void start(bool is_made)
{
    if (is_made)
        LOG(Start, &sending);
    finish();
    if (is_made)
        LOG(Request_free, &sending);
}

#define ALL_FORMS(NAME, NONBLOCKING)                                                               \
    (post_receive(round), SIZED(NAME, MESSAGE, round->comm), finish(), post_receive(round),        \
     SIZED(NONBLOCKING, MESSAGE, round->comm, &sending), finish(), post_receive(round),            \
     start(SIZED(NAME##_init, MESSAGE, round->comm, &sending)))

static void call_sends(const struct round *round)
{
    static char space[8 * (MPI_BSEND_OVERHEAD + sizeof input)];
    MPI_Buffer_attach(space, sizeof space);
    ALL_FORMS(Send, Isend);
    ALL_FORMS(Ssend, Issend);
    ALL_FORMS(Rsend, Irsend);
    ALL_FORMS(Bsend, Ibsend);
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});

    SIZED(Sendrecv, MESSAGE, output, round->count, MPI_INT, ENVELOPE, statuses);
    log_received();
    SIZED(Sendrecv_replace, RECEIVE, round->to, TAG, ENVELOPE, statuses);
    log_received();
#if HAS_MPI_4_CALLS
    /* MPICH 4.0 fails in these with MPI_BOTTOM or MPI_PROC_NULL, and sets no status. */
    if (round->type != MPI_INT || round->to == MPI_PROC_NULL)
        return;
    SIZED(Isendrecv, MESSAGE, RECEIVE, ENVELOPE, &sending);
    finish();
    SIZED(Isendrecv_replace, RECEIVE, round->to, TAG, ENVELOPE, &sending);
    finish();
#endif
}

static void call_receives(const struct round *round)
{
    MPI_Message message;
    int flag = -1;
    for (int method = 0; method < 4 && SIZED(Isend, MESSAGE, round->comm, &sending); method++) {
        if (method == 0)
            LOG(Probe, ENVELOPE, statuses);
        else if (method == 1)
            UNTIL(flag, Iprobe, ENVELOPE, &flag, statuses);
        else if (method == 2)
            LOG(Mprobe, ENVELOPE, &message, statuses);
        else
            UNTIL(flag, Improbe, ENVELOPE, &flag, &message, statuses);
        log_statuses(1);
        if (method < 2)
            SIZED(Recv, RECEIVE, ENVELOPE, statuses);
        else if (method == 2)
            SIZED(Mrecv, RECEIVE, &message, statuses);
        else
            SIZED(Imrecv, RECEIVE, &message, &receiving);
        log_statuses(1);
        finish();
    }
    LOG(Iprobe, round->from, TAG + 1, round->comm, &flag, statuses);
    log_number(flag);
    log_statuses(1);
    LOG(Improbe, RANKS, TAG, round->comm, &flag, &message, statuses);
    SIZED(Recv, RECEIVE, RANKS, TAG, round->comm, statuses);
    log_received();
}

void call_messages(const struct round *round)
{
    call_sends(round);
    call_receives(round);
}

/* ---- Requests ---- */

enum {
    METHODS = 9
};

/* Complete a list in which at most the last request is active. */
static void complete(int method, MPI_Request *requests)
{
    int flag = -1, count = -1, indices[3] = {-1, -1, -1};
    /* clang-format off */
    switch (method) {
    case 0: LOG(Wait, &requests[2], statuses); break;
    case 1: LOG(Waitall, 3, requests, statuses); break;
    case 2: LOG(Waitany, 3, requests, indices, statuses); break;
    case 3: LOG(Waitsome, 3, requests, &count, indices, statuses); break;
    case 4: UNTIL(flag, Test, &requests[2], &flag, statuses); break;
    case 5: UNTIL(flag, Testall, 3, requests, &flag, statuses); break;
    case 6: UNTIL(flag, Testany, 3, requests, indices, &flag, statuses); break;
    case 7: UNTIL(count, Testsome, 3, requests, &count, indices, statuses); break;
    default: UNTIL(flag, Request_get_status, requests[2], &flag, statuses);
    }
    /* clang-format on */
    log_number(flag);
    log_number(count);
    log_number(indices[0]);
    for (int i = 0; i < 3; i++)
        log_number(requests[i] == MPI_REQUEST_NULL);
    log_statuses(3);
    log_output();
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
}

static void complete_partitioned(const struct round *round, int method, MPI_Request *requests)
{
#if HAS_MPI_4_CALLS
    LOG(Psend_init, input, 2, 3, MPI_INT, round->to, TAG, round->comm, MPI_INFO_NULL, &sending);
    MPI_Precv_init(output, 2, 3, MPI_INT, ENVELOPE, MPI_INFO_NULL, &requests[2]);
    LOG(Start, &requests[2]);
    LOG(Start, &sending);
    MPI_Pready_range(0, 1, sending);
    complete(method, requests);
    LOG(Wait, &sending, MPI_STATUS_IGNORE);
    LOG(Request_free, &sending);
    LOG(Request_free, &requests[2]);
#else
    (void) round, (void) method, (void) requests;
#endif
}

static int describe_own_request(void *state, MPI_Status *status)
{
    status->MPI_SOURCE = status->MPI_TAG = *(int *) state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 3);
}

static int free_own_request(void *state)
{
    (void) state;
    return MPI_SUCCESS;
}

static int cancel_own_request(void *state, int is_complete)
{
    (void) state, (void) is_complete;
    return MPI_SUCCESS;
}

/* Each list starts with a null request and an inactive one. */
void call_requests(const struct round *round)
{
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    SIZED(Recv_init, RECEIVE, ENVELOPE, &requests[1]);
    for (int method = 0; method < METHODS; method++) {
        complete(method, requests);

        SIZED(Irecv, RECEIVE, MPI_ANY_SOURCE, MPI_ANY_TAG, round->comm, &requests[2]);
        SIZED(Send, MESSAGE, round->comm);
        complete(method, requests);

        SIZED(Irecv, output, 1, MPI_INT, ENVELOPE, &requests[2]); /* which is too short */
        MPI_Barrier(round->comm); /* MPICH 3 fails in MPI_Irecv itself if the message is there */
        SIZED(Send, MESSAGE, round->comm);
        complete(method, requests);

        MPI_Recv_init(RECEIVE, ENVELOPE, &requests[2]);
        complete(method, requests);
        LOG(Startall, 1, &requests[2]);
        SIZED(Send, MESSAGE, round->comm);
        complete(method, requests);
        LOG(Request_free, &requests[2]);

        /* MPICH 4.0 completes partitioned requests only in MPI_Wait and MPI_Test. */
        if (method == 0 || method == 4)
            complete_partitioned(round, method, requests);
    }
    LOG(Grequest_start, describe_own_request, free_own_request, cancel_own_request, &rank,
        &requests[2]);
    MPI_Grequest_complete(requests[2]);
    complete(0, requests);
    LOG(Request_free, &requests[1]);
    LOG(Request_free, &requests[0]);
}
