/* Starts and waits for the MPI messages of the collectives, and detects disagreements between
 * nodes.
 *
 * Ranks on different nodes cannot read each other's logs of calls, so they use two other means.
 * Each chunk and bundle has a header that names its call. And ranks send each other notices, which
 * report a fault, or say which call a waiting rank is in. */
#include "coll/network/transport.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include "comm/mpi4.h"

/* The index of the transfer that is waited for alone. */
#define EXTRA BM_TRANSFERS
#define CHUNK_ROOM (BM_LINE + BM_TRANSPORT_CHUNK)

/* Ranks that disagree may send each other nothing at all, so that no header is ever checked. A rank
 * that has waited this long therefore tells the ranks that it waits for which call it is in. It
 * does so again whenever the length of the wait has doubled. */
#define FIRST_CALL_CHECK_NANOSECONDS 1000000000

/* After a fault, a rank waits this long in all for its sends of blocks to finish. */
#define LAST_SENDS_NANOSECONDS 1000000000

#define TESTS_PER_YIELD 16
#define NAP_NANOSECONDS 100000

/* The transfers that bm_transport_wait tests at once: few enough that MPICH polls the network only
 * once. */
#define TESTED_IN_WAIT 7

/* Call an MPI function whose second argument is a count. A count above INT_MAX comes from a
 * program's large-count call, so the MPI then has the large-count form of this function too. */
#define WITH_COUNT(function, data, count, ...)                                                     \
    ((count) <= INT_MAX ? function(data, (int) (count), __VA_ARGS__)                               \
                        : function##_c(data, count, __VA_ARGS__))

_Static_assert(sizeof(struct bm_message_header) == BM_HEADER_ROOM,
               "a bundle has room for its header");

/* A notice is a struct bm_fault. With this code it is no fault but a call check: rank[0] is a rank
 * that is waiting and made[0] is its call, which the receiver compares with its own log. */
#define CALL_CHECK (BM_NO_MEMORY - 1)

/* Translate a rank in the program's communicator to one in the private communicator. */
static int private_rank_of(const struct bm_transport *transport, int rank)
{
    return bm_rankmap_index(&transport->members->ranks, rank);
}

bool bm_transport_check(struct bm_transport *transport, int code)
{
    if (code != MPI_SUCCESS) {
        int class = MPI_ERR_OTHER;
        PMPI_Error_class(code, &class);
        bm_queues_fail(transport->queues, class ? class : MPI_ERR_OTHER);
    }
    return !bm_queues_have_failed(transport->queues);
}

char *bm_transport_buffer(struct bm_transport *transport, int index)
{
    /* Only the pages that calls touch cost memory. */
    if (!transport->chunks &&
        !(transport->chunks = aligned_alloc(BM_LINE, 4 * BM_WINDOW * CHUNK_ROOM))) {
        bm_queues_fail(transport->queues, BM_NO_MEMORY);
        return NULL;
    }
    return transport->chunks + (size_t) index * CHUNK_ROOM + BM_LINE;
}

/* ---- Transfers ---- */

/* Record a transfer that has just been started. code is what the MPI returned. */
static void record_transfer(struct bm_transport *transport, int index, int rank, bool is_receive,
                            int code)
{
    if (code != MPI_SUCCESS)
        transport->request[index] = MPI_REQUEST_NULL;
    bm_transport_check(transport, code);
    transport->peer[index] = rank;
    transport->is_receive[index] = is_receive;
    transport->sends_block[index] = false;
    transport->chunk[index] = NULL;
    if (index != EXTRA && index >= transport->used)
        transport->used = index + 1;
}

void bm_transport_send(struct bm_transport *transport, int index, int rank, int tag,
                       const void *data, MPI_Count count, MPI_Datatype type, bool is_synchronous)
{
    if (bm_queues_have_failed(transport->queues))
        return;
    int peer = private_rank_of(transport, rank);
    MPI_Comm comm = transport->comm;
    MPI_Request *request = &transport->request[index];
    int mpi_tag = transport->first_tag + tag;
    record_transfer(transport, index, rank, false,
                    is_synchronous
                        ? WITH_COUNT(PMPI_Issend, data, count, type, peer, mpi_tag, comm, request)
                        : WITH_COUNT(PMPI_Isend, data, count, type, peer, mpi_tag, comm, request));
    transport->sends_block[index] = tag == BM_TAG_BLOCK;
}

void bm_transport_receive(struct bm_transport *transport, int index, int rank, int tag, void *data,
                          MPI_Count count, MPI_Datatype type)
{
    if (!bm_queues_have_failed(transport->queues))
        record_transfer(transport, index, rank, true,
                        WITH_COUNT(PMPI_Irecv, data, count, type, private_rank_of(transport, rank),
                                   transport->first_tag + tag, transport->comm,
                                   &transport->request[index]));
}

void bm_transport_swap(struct bm_transport *transport, int rank, void *data, MPI_Count count,
                       MPI_Datatype type)
{
    int private_rank = private_rank_of(transport, rank), tag = transport->first_tag + BM_TAG_BLOCK;
    if (!bm_queues_check(transport->queues))
        bm_transport_check(transport,
                           WITH_COUNT(PMPI_Sendrecv_replace, data, count, type, private_rank, tag,
                                      private_rank, tag, transport->comm, MPI_STATUS_IGNORE));
}

void bm_transport_check_header(struct bm_transport *transport, int rank, const char *data)
{
    struct bm_queues *queues = transport->queues;
    struct bm_call_id made;
    memcpy(&made, data - BM_HEADER_ROOM, sizeof made);
    if (!bm_queues_have_failed(queues) &&
        (made.call != queues->call || made.fingerprint != queues->fingerprint))
        bm_queues_disagree(queues, rank, made);
}

void bm_transport_test(struct bm_transport *transport, const int *indices, int count)
{
    MPI_Request requests[BM_MAX_TESTED];
    MPI_Status statuses[BM_MAX_TESTED];
    int done = 0, which[BM_MAX_TESTED];
    for (int i = 0; i < count; i++)
        requests[i] = transport->request[indices[i]];
    int code = count > 0 ? PMPI_Testsome(count, requests, &done, which, statuses) : MPI_SUCCESS;
    for (int i = 0; code == MPI_ERR_IN_STATUS && i < done; i++)
        code = statuses[i].MPI_ERROR ? statuses[i].MPI_ERROR : code;
    bm_transport_check(transport, code);
    for (int i = 0; i < count; i++)
        transport->request[indices[i]] = requests[i];
    for (int i = 0; !code && i < done; i++) {
        int index = indices[which[i]];
        if (transport->chunk[index])
            bm_transport_check_header(transport, transport->peer[index], transport->chunk[index]);
    }
    while (transport->used > 0 && bm_transport_is_done(transport, transport->used - 1))
        transport->used--;
}

int bm_transport_sends_to(const struct bm_transport *transport, int rank)
{
    int count = 0;
    for (int index = 0; index < transport->used; index++)
        count += transport->peer[index] == rank && !transport->is_receive[index] &&
                 !bm_transport_is_done(transport, index);
    return count;
}

/* A block can lie in a buffer that the program frees as soon as the call returns, so its send must
 * finish if the peer has begun to receive it. The sender cannot tell that from a peer that will
 * never receive, so the wait has a limit. */
static void finish_block(struct bm_transport *transport, MPI_Request *request)
{
    if (!transport->last_sends_end)
        transport->last_sends_end = bm_nanoseconds() + LAST_SENDS_NANOSECONDS;
    for (int done = 0; !PMPI_Test(request, &done, MPI_STATUS_IGNORE) && !done &&
                       bm_nanoseconds() < transport->last_sends_end;)
        bm_idle();
}

/* End a transfer that may not be done. A receive is cancelled and waited for, since it must not
 * write to its buffer later. A send is left to the MPI, which may still read its buffer. So the
 * buffers of the transport and the node are never freed after a fault; see also
 * bm_transport_free_buffer. */
static void abandon_transfer(struct bm_transport *transport, int index)
{
    MPI_Request *request = &transport->request[index];
    if (*request != MPI_REQUEST_NULL && transport->sends_block[index])
        finish_block(transport, request);
    if (*request != MPI_REQUEST_NULL && transport->is_receive[index]) {
        PMPI_Cancel(request);
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    } else if (*request != MPI_REQUEST_NULL) {
        PMPI_Request_free(request);
        transport->has_abandoned_send = true;
    }
    *request = MPI_REQUEST_NULL;
}

void bm_transport_free_buffer(struct bm_transport *transport, void *buffer)
{
    if (buffer && transport->has_abandoned_send && transport->kept_count < BM_KEPT_BUFFERS)
        transport->kept[transport->kept_count++] = buffer;
    else
        free(buffer);
}

/* ---- Notices ---- */

static void send_notice(const struct bm_transport *transport, int rank,
                        const struct bm_fault *notice)
{
    PMPI_Send(notice, sizeof *notice, MPI_BYTE, private_rank_of(transport, rank),
              transport->first_tag + BM_TAG_NOTICE, transport->comm);
}

/* Even a probe that finds nothing advances all of the program's messages, requests and windows. A
 * notice about a call before first_call was meant for an earlier communicator with the same tags,
 * and is dropped. */
void bm_transport_progress(struct bm_transport *transport)
{
    int found = 0, tag = transport->first_tag + BM_TAG_NOTICE;
    struct bm_fault notice;
    MPI_Status status;
    /* The receive names the source, because on MPICH 5 one from any source can hang here. */
    while (!PMPI_Iprobe(MPI_ANY_SOURCE, tag, transport->comm, &found, &status) && found &&
           !PMPI_Recv(&notice, sizeof notice, MPI_BYTE, status.MPI_SOURCE, tag, transport->comm,
                      MPI_STATUS_IGNORE)) {
        if (notice.made[0].call < transport->queues->first_call)
            continue;
        if (notice.code == CALL_CHECK)
            bm_queues_compare(transport->queues, notice.rank[0], notice.made[0]);
        else
            bm_queues_import_fault(transport->queues, &notice);
    }
}

void bm_transport_publish_fault(struct bm_transport *transport)
{
    const struct bm_routing *routing = transport->node->routing;
    for (int rank = 0; rank < routing->layout->size; rank++)
        if (transport->queues->is_by_messages ? rank != bm_own_comm_rank(transport->node)
                                              : bm_local_rank(routing, rank) < 0)
            send_notice(transport, rank, &transport->queues->fault);
}

/* Send this rank's current call to rank, unless that is -1, and to the peers of all transfers that
 * are not done. */
static void send_call_checks(struct bm_transport *transport, int rank)
{
    struct bm_fault notice = {.code = CALL_CHECK, .rank = {bm_own_comm_rank(transport->node)}};
    notice.made[0] = bm_queues_call_id(transport->queues);
    if (rank >= 0)
        send_notice(transport, rank, &notice);
    for (int index = 0; index < transport->used; index++) {
        if (!bm_transport_is_done(transport, index) && transport->peer[index] != rank)
            send_notice(transport, rank = transport->peer[index], &notice);
    }
}

/* ---- Waiting ---- */

bool bm_transport_idle(struct bm_transport *transport, struct bm_wait_timer *timer, int rank)
{
    if (++timer->turns % 64 == 0) {
        bm_transport_progress(transport);
        uint64_t now = bm_nanoseconds();
        if (!timer->since)
            *timer = (struct bm_wait_timer){timer->turns, now, FIRST_CALL_CHECK_NANOSECONDS};
        if (now - timer->since > timer->limit) {
            timer->limit *= 2;
            send_call_checks(transport, rank);
        }
    }
    /* Do not yield after every test. One test moves only a little of a long message, and after a
     * yield all other ranks on this CPU run first. */
    if (transport->queues->waiter.crowded && timer->turns % TESTS_PER_YIELD == 0)
        bm_idle();
    return !bm_queues_check(transport->queues);
}

void bm_transport_wait(struct bm_transport *transport)
{
    struct bm_wait_timer timer = {0};
    do {
        int indices[BM_MAX_TESTED], count = 0;
        for (int index = 0; index < transport->used && count < TESTED_IN_WAIT; index++)
            if (!bm_transport_is_done(transport, index))
                indices[count++] = index;
        bm_transport_test(transport, indices, count);
    } while (transport->used > 0 && bm_transport_idle(transport, &timer, -1));
    while (transport->used > 0)
        abandon_transfer(transport, --transport->used);
}

void bm_transport_wait_for(struct bm_transport *transport, int index)
{
    struct bm_wait_timer timer = {0};
    do {
        if (transport->poll)
            transport->poll(transport->poll_context);
        bm_transport_test(transport, &index, 1);
    } while (!bm_transport_is_done(transport, index) &&
             bm_transport_idle(transport, &timer, transport->peer[index]));
    abandon_transfer(transport, index);
}

/* ---- Chunks and bundles ---- */

void bm_transport_send_with_header(struct bm_transport *transport, int index, int rank, int tag,
                                   const char *data, size_t size, bool is_synchronous)
{
    size_t bytes = size & BM_ANNOUNCED ? 0 : size;
    if (bytes > INT_MAX - BM_HEADER_ROOM)
        bm_queues_fail(transport->queues, BM_NO_MEMORY);
    if (rank < 0 || bm_queues_have_failed(transport->queues))
        return;
    struct bm_message_header header = {bm_queues_call_id(transport->queues), size};
    bm_transport_send(transport, index, rank, tag,
                      memcpy((char *) data - sizeof header, &header, sizeof header),
                      (MPI_Count) (sizeof header + bytes), MPI_BYTE, is_synchronous);
}

void bm_transport_receive_chunk(struct bm_transport *transport, int index, int rank, int tag,
                                char *buffer)
{
    if (rank < 0 || bm_queues_have_failed(transport->queues))
        return;
    bm_transport_receive(transport, index, rank, tag, buffer - BM_HEADER_ROOM,
                         BM_HEADER_ROOM + BM_TRANSPORT_CHUNK, MPI_BYTE);
    transport->chunk[index] = buffer;
}

void bm_transport_receive_bundle(struct bm_transport *transport, int rank)
{
    struct bm_node *node = transport->node;
    struct bm_wait_timer timer = {0};
    int private_rank = private_rank_of(transport, rank), tag = transport->first_tag + BM_TAG_BUNDLE;
    int found = 0, size = 0;
    MPI_Status status;
    while (!bm_queues_have_failed(transport->queues) &&
           bm_transport_check(transport,
                              PMPI_Iprobe(private_rank, tag, transport->comm, &found, &status)) &&
           !found)
        bm_transport_idle(transport, &timer, rank);
    if (!found || !bm_transport_check(transport, PMPI_Get_count(&status, MPI_BYTE, &size)))
        return;
    char *data = bm_bundle_grow(node, &node->held, (size_t) size - BM_HEADER_ROOM);
    if (!data)
        return;
    /* The message is received in place, so its header overwrites the end of the entries that are
     * held already. Save those bytes, and restore them afterwards. */
    char saved[BM_HEADER_ROOM];
    memcpy(saved, data - BM_HEADER_ROOM, BM_HEADER_ROOM);
    bm_transport_receive(transport, EXTRA, rank, BM_TAG_BUNDLE, data - BM_HEADER_ROOM, size,
                         MPI_BYTE);
    bm_transport_wait_for(transport, EXTRA);
    bm_transport_check_header(transport, rank, data);
    memcpy(data - BM_HEADER_ROOM, saved, BM_HEADER_ROOM);
}

/* ---- The callbacks of the queues: progress and overflow ---- */

static void progress(void *context)
{
    struct bm_transport *transport = context;
    if (transport->poll)
        transport->poll(transport->poll_context);
    if (transport->naps)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    bm_transport_progress(transport);
}

/* A copy of a post that overflowed, kept until its send is done. */
struct bm_sent_post {
    struct bm_sent_post *next;
    MPI_Request request;
    int rank;
    char data[];
};

/* After a fault the copies are not freed, since the MPI may still be reading them. */
void bm_transport_flush(struct bm_transport *transport, int keep)
{
    while (transport->oldest_post && transport->post_count > keep &&
           !bm_queues_have_failed(transport->queues)) {
        struct bm_sent_post *post = transport->oldest_post;
        transport->request[EXTRA] = post->request;
        record_transfer(transport, EXTRA, post->rank, false, MPI_SUCCESS);
        bm_transport_wait_for(transport, EXTRA);
        if (bm_queues_have_failed(transport->queues))
            return;
        transport->oldest_post = post->next;
        transport->post_count--;
        free(post);
    }
}

/* Send a post as a message, and wait for the send. If there are no shared queues, so that all posts
 * are messages, two sends for every rank may stay under way, as two posts can in a queue. */
static void send_overflow(void *context, int reader, const void *data, size_t size)
{
    struct bm_transport *transport = context;
    struct bm_queues *queues = transport->queues;
    struct bm_sent_post *post;
    if (bm_queues_have_failed(queues) || !(post = bm_allocate(queues, sizeof *post + size)))
        return;
    *post = (struct bm_sent_post){.rank = queues->comm_ranks[reader]};
    *(transport->post_count++ ? &transport->newest_post->next : &transport->oldest_post) = post;
    transport->newest_post = post;
    bm_transport_check(transport, PMPI_Isend(memcpy(post->data, data, size), (int) size, MPI_BYTE,
                                             private_rank_of(transport, post->rank),
                                             transport->first_tag + BM_TAG_OVERFLOW,
                                             transport->comm, &post->request));
    bm_transport_flush(transport, queues->is_by_messages ? 2 * queues->size : 0);
}

static bool receive_overflow(void *context, int writer, void *post, size_t room)
{
    struct bm_transport *transport = context;
    int found = 0, private_rank = private_rank_of(transport, transport->queues->comm_ranks[writer]);
    int tag = transport->first_tag + BM_TAG_OVERFLOW;
    return bm_transport_check(transport, PMPI_Iprobe(private_rank, tag, transport->comm, &found,
                                                     MPI_STATUS_IGNORE)) &&
           found &&
           bm_transport_check(transport, PMPI_Recv(post, (int) room, MPI_BYTE, private_rank, tag,
                                                   transport->comm, MPI_STATUS_IGNORE));
}

void bm_transport_init(struct bm_transport *transport, struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    *transport = (struct bm_transport){.node = node, .queues = queues};
    for (int index = 0; index <= EXTRA; index++)
        transport->request[index] = MPI_REQUEST_NULL;
    queues->waiter = (struct bm_waiter){false, progress, transport, false};
    queues->overflow = (struct bm_overflow){send_overflow, receive_overflow};
}
