#include "coll/network/link.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#define EXTRA BM_TRANSFERS
#define PIECE_ROOM (BM_LINE + BM_LINK_PIECE)

/* A rank that has waited this long, and again each time twice as long, tells those that it waits
 * for what call it is in. Ranks that disagree may be sending each other nothing at all. */
#define FIRST_QUESTION_NANOSECONDS 1000000000

#define TESTS_A_YIELD 16
#define NAP_NANOSECONDS 100000

/* Few enough for MPICH to poll the network once for all. */
#define TESTED_IN_WAIT 7

#ifdef HAVE_PMPI_SEND_C
#define LARGE(function) function##_c
#define COUNT(count) count
#else
#define LARGE(function) function
#define COUNT(count) (int) (count)
#endif

_Static_assert(sizeof(struct bm_header) == BM_BUNDLE_GAP, "a bundle has room for its header");

/* A fault; or if it is a question, rank[0] and made[0] of a rank that is waiting. */
struct notice {
    bool is_question;
    struct bm_fault fault;
};

static int address_of(const struct bm_link *link, int rank)
{
    return bm_rankmap_index(&link->members->ranks, rank);
}

bool bm_link_check(struct bm_link *link, int code)
{
    if (code != MPI_SUCCESS) {
        int class = MPI_ERR_OTHER;
        PMPI_Error_class(code, &class);
        bm_queues_fail(link->queues, class ? class : MPI_ERR_OTHER);
    }
    return !bm_queues_have_failed(link->queues);
}

char *bm_link_piece(struct bm_link *link, int index)
{
    /* Only the pages that calls touch cost memory. */
    if (!link->pieces && !(link->pieces = aligned_alloc(BM_LINE, 4 * BM_WINDOW * PIECE_ROOM))) {
        bm_queues_fail(link->queues, BM_NO_MEMORY);
        return NULL;
    }
    return link->pieces + (size_t) index * PIECE_ROOM + BM_LINE;
}

/* ---- Transfers ---- */

static void note_transfer(struct bm_link *link, int index, int rank, bool is_receive, int code)
{
    if (code != MPI_SUCCESS)
        link->request[index] = MPI_REQUEST_NULL;
    bm_link_check(link, code);
    link->peer[index] = rank;
    link->is_receive[index] = is_receive;
    if (index != EXTRA && index >= link->used)
        link->used = index + 1;
}

void bm_link_send(struct bm_link *link, int index, int rank, int tag, const void *data,
                  MPI_Count count, MPI_Datatype type, bool is_synchronous)
{
    if (!bm_queues_have_failed(link->queues))
        note_transfer(link, index, rank, false,
                      (is_synchronous ? LARGE(PMPI_Issend) : LARGE(PMPI_Isend))(
                          data, COUNT(count), type, address_of(link, rank), link->first_tag + tag,
                          link->comm, &link->request[index]));
}

void bm_link_receive(struct bm_link *link, int index, int rank, int tag, void *data,
                     MPI_Count count, MPI_Datatype type)
{
    if (!bm_queues_have_failed(link->queues))
        note_transfer(link, index, rank, true,
                      LARGE(PMPI_Irecv)(data, COUNT(count), type, address_of(link, rank),
                                        link->first_tag + tag, link->comm, &link->request[index]));
}

void bm_link_swap(struct bm_link *link, int rank, void *data, MPI_Count count, MPI_Datatype type)
{
    int address = address_of(link, rank), tag = link->first_tag + BM_TAG_BLOCK;
    if (!bm_queues_check(link->queues))
        bm_link_check(link,
                      LARGE(PMPI_Sendrecv_replace)(data, COUNT(count), type, address, tag, address,
                                                   tag, link->comm, MPI_STATUS_IGNORE));
}

char *bm_link_stamp(const struct bm_link *link, char *data, uint64_t note)
{
    struct bm_header header = {bm_queues_signature(link->queues), note};
    return memcpy(data - sizeof header, &header, sizeof header);
}

uint64_t bm_link_verify(struct bm_link *link, int rank, const char *data)
{
    struct bm_queues *queues = link->queues;
    struct bm_header header;
    if (bm_queues_have_failed(queues))
        return 0;
    memcpy(&header, data - sizeof header, sizeof header);
    if (header.made.call == queues->call && header.made.label == queues->label)
        return header.note;
    bm_queues_disagree(queues, rank, header.made);
    return 0;
}

void bm_link_test(struct bm_link *link, const int *indices, int count)
{
    MPI_Request requests[BM_MOST_TESTED];
    MPI_Status statuses[BM_MOST_TESTED];
    int done, which[BM_MOST_TESTED];
    for (int i = 0; i < count; i++)
        requests[i] = link->request[indices[i]];
    if (count > 0)
        bm_link_check(link, PMPI_Testsome(count, requests, &done, which, statuses));
    for (int i = 0; i < count; i++)
        link->request[indices[i]] = requests[i];
    while (link->used > 0 && bm_link_is_done(link, link->used - 1))
        link->used--;
}

int bm_link_sends_to(const struct bm_link *link, int rank)
{
    int count = 0;
    for (int index = 0; index < link->used; index++)
        count +=
            link->peer[index] == rank && !link->is_receive[index] && !bm_link_is_done(link, index);
    return count;
}

/* No receive may outlast its buffer. A send's is only read, and ours are kept after a fault. */
static void give_up(struct bm_link *link, int index)
{
    MPI_Request *request = &link->request[index];
    if (*request != MPI_REQUEST_NULL && link->is_receive[index]) {
        PMPI_Cancel(request);
        PMPI_Wait(request, MPI_STATUS_IGNORE);
    } else if (*request != MPI_REQUEST_NULL) {
        PMPI_Request_free(request);
    }
    *request = MPI_REQUEST_NULL;
}

/* ---- Notices ---- */

static void send_notice(const struct bm_link *link, int rank, const struct notice *notice)
{
    PMPI_Send(notice, sizeof *notice, MPI_BYTE, address_of(link, rank),
              link->first_tag + BM_TAG_NOTICE, link->comm);
}

/* A probe that finds nothing also advances all messages, requests and windows of the program. A
 * notice from before the first call is for an earlier user of these tags. */
void bm_link_progress(struct bm_link *link)
{
    int found = 0, tag = link->first_tag + BM_TAG_NOTICE;
    struct notice notice;
    while (!PMPI_Iprobe(MPI_ANY_SOURCE, tag, link->comm, &found, MPI_STATUS_IGNORE) && found &&
           !PMPI_Recv(&notice, sizeof notice, MPI_BYTE, MPI_ANY_SOURCE, tag, link->comm,
                      MPI_STATUS_IGNORE)) {
        if (notice.fault.made[0].call < link->queues->first_call)
            continue;
        if (notice.is_question)
            bm_queues_compare(link->queues, notice.fault.rank[0], notice.fault.made[0]);
        else
            bm_queues_learn(link->queues, &notice.fault);
    }
}

void bm_link_publish_fault(struct bm_link *link)
{
    const struct bm_ways *ways = link->node->ways;
    struct notice notice;
    memset(&notice, 0, sizeof notice);
    notice.fault = link->queues->fault;
    for (int rank = 0; rank < ways->layout->size; rank++)
        if (link->queues->is_by_messages ? rank != bm_own_name(link->node)
                                         : bm_local_rank(ways, rank) < 0)
            send_notice(link, rank, &notice);
}

static void ask(struct bm_link *link, int rank)
{
    const struct bm_queues *queues = link->queues;
    struct notice notice;
    memset(&notice, 0, sizeof notice);
    notice.is_question = true;
    notice.fault.rank[0] = queues->names[queues->rank];
    notice.fault.made[0] = bm_queues_signature(queues);
    if (rank >= 0)
        send_notice(link, rank, &notice);
    for (int index = 0; index < link->used; index++) {
        if (!bm_link_is_done(link, index) && link->peer[index] != rank)
            send_notice(link, rank = link->peer[index], &notice);
    }
}

/* ---- Waiting ---- */

bool bm_link_idle(struct bm_link *link, struct bm_patience *patience, int rank)
{
    if (++patience->turns % 64 == 0) {
        bm_link_progress(link);
        uint64_t now = bm_nanoseconds();
        if (!patience->since)
            *patience = (struct bm_patience){patience->turns, now, FIRST_QUESTION_NANOSECONDS};
        if (now - patience->since > patience->limit) {
            patience->limit *= 2;
            ask(link, rank);
        }
    }
    /* One test moves only a little of a long message, and a yield lasts a round of all ranks. */
    if (link->queues->waiter.crowded && patience->turns % TESTS_A_YIELD == 0)
        bm_idle();
    return !bm_queues_check(link->queues);
}

void bm_link_wait(struct bm_link *link)
{
    struct bm_patience patience = {0};
    do {
        int indices[BM_MOST_TESTED], count = 0;
        for (int index = 0; index < link->used && count < TESTED_IN_WAIT; index++)
            if (!bm_link_is_done(link, index))
                indices[count++] = index;
        bm_link_test(link, indices, count);
    } while (link->used > 0 && bm_link_idle(link, &patience, -1));
    while (link->used > 0)
        give_up(link, --link->used);
}

static void wait_for_extra(struct bm_link *link)
{
    struct bm_patience patience = {0};
    do {
        if (link->pump)
            link->pump(link->pump_context);
        bm_link_test(link, &(int){EXTRA}, 1);
    } while (!bm_link_is_done(link, EXTRA) && bm_link_idle(link, &patience, link->peer[EXTRA]));
    give_up(link, EXTRA);
}

/* ---- Bundles ---- */

void bm_link_send_bundle(struct bm_link *link, int index, int rank, const char *data, size_t size)
{
    if (size > INT_MAX - BM_BUNDLE_GAP)
        bm_queues_fail(link->queues, BM_NO_MEMORY);
    if (!bm_queues_have_failed(link->queues))
        bm_link_send(link, index, rank, BM_TAG_BUNDLE, bm_link_stamp(link, (char *) data, size),
                     (MPI_Count) (size + BM_BUNDLE_GAP), MPI_BYTE, false);
}

void bm_link_receive_bundle(struct bm_link *link, struct bm_node *node, int rank)
{
    struct bm_patience patience = {0};
    int address = address_of(link, rank), tag = link->first_tag + BM_TAG_BUNDLE;
    int found = 0, size = 0;
    MPI_Status status;
    while (!bm_queues_have_failed(link->queues) &&
           bm_link_check(link, PMPI_Iprobe(address, tag, link->comm, &found, &status)) && !found)
        bm_link_idle(link, &patience, rank);
    if (!found || !bm_link_check(link, PMPI_Get_count(&status, MPI_BYTE, &size)))
        return;
    char *data = bm_bundle_grow(node, &node->held, (size_t) size - BM_BUNDLE_GAP);
    if (!data)
        return;
    /* The header lands on the end of what is held. */
    char covered[BM_BUNDLE_GAP];
    memcpy(covered, data - BM_BUNDLE_GAP, BM_BUNDLE_GAP);
    bm_link_receive(link, EXTRA, rank, BM_TAG_BUNDLE, data - BM_BUNDLE_GAP, size, MPI_BYTE);
    wait_for_extra(link);
    bm_link_verify(link, rank, data);
    memcpy(data - BM_BUNDLE_GAP, covered, BM_BUNDLE_GAP);
}

/* ---- For the queues ---- */

static void progress(void *context)
{
    struct bm_link *link = context;
    if (link->pump)
        link->pump(link->pump_context);
    if (link->naps)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    bm_link_progress(link);
}

struct bm_sent_post {
    struct bm_sent_post *next;
    MPI_Request request;
    int rank;
    char data[];
};

/* After a fault the posts stay, since the MPI may still be reading them. */
void bm_link_flush(struct bm_link *link, int keep)
{
    while (link->post_count > keep && !bm_queues_have_failed(link->queues)) {
        struct bm_sent_post *post = link->oldest_post;
        link->request[EXTRA] = post->request;
        note_transfer(link, EXTRA, post->rank, false, MPI_SUCCESS);
        wait_for_extra(link);
        if (bm_queues_have_failed(link->queues))
            return;
        link->oldest_post = post->next;
        link->post_count--;
        free(post);
    }
}

/* Where all posts are messages, two for every rank can be on their way, as they can in a queue. */
static void spill(void *context, int reader, const void *data, size_t size)
{
    struct bm_link *link = context;
    struct bm_sent_post *post =
        bm_queues_have_failed(link->queues) ? NULL : malloc(sizeof *post + size);
    if (!post) {
        bm_queues_fail(link->queues, BM_NO_MEMORY);
        return;
    }
    *post = (struct bm_sent_post){.rank = link->queues->names[reader]};
    *(link->post_count++ ? &link->newest_post->next : &link->oldest_post) = post;
    link->newest_post = post;
    bm_link_check(link, PMPI_Isend(memcpy(post->data, data, size), (int) size, MPI_BYTE,
                                   address_of(link, post->rank), link->first_tag + BM_TAG_SPILL,
                                   link->comm, &post->request));
    bm_link_flush(link, link->queues->is_by_messages ? 2 * link->queues->size : 0);
}

static bool take_spilled(void *context, int writer, void *post, size_t room)
{
    struct bm_link *link = context;
    int found = 0, address = address_of(link, link->queues->names[writer]);
    int tag = link->first_tag + BM_TAG_SPILL;
    return bm_link_check(link, PMPI_Iprobe(address, tag, link->comm, &found, MPI_STATUS_IGNORE)) &&
           found &&
           bm_link_check(link, PMPI_Recv(post, (int) room, MPI_BYTE, address, tag, link->comm,
                                         MPI_STATUS_IGNORE));
}

void bm_link_init(struct bm_link *link, struct bm_node *node)
{
    struct bm_queues *queues = &node->queues;
    *link = (struct bm_link){.node = node, .queues = queues};
    for (int index = 0; index <= EXTRA; index++)
        link->request[index] = MPI_REQUEST_NULL;
    queues->waiter = (struct bm_waiter){false, progress, link, false};
    queues->overflow = (struct bm_overflow){spill, take_spilled};
}
