/* The messages of one communicator's collectives: the host's point-to-point calls, under tags of
 * their own on the private communicator. Ranks are those of the program's communicator.
 *
 * Any error of the host fails the queues. From then on nothing is sent and nothing is waited for.
 */
#ifndef BM_COLL_NETWORK_TRANSPORT_H
#define BM_COLL_NETWORK_TRANSPORT_H

#include <mpi.h>

#include "coll/network/members.h"

/* The chunks that a pipeline has under way, and the transfers of each. */
#define BM_WINDOW 32
#define BM_CHUNK_TRANSFERS 6
#define BM_TRANSFERS (BM_WINDOW * BM_CHUNK_TRANSFERS)

/* A chunk between nodes. With its header, it is below the 64 KiB that Open MPI sends at once over
 * TCP. */
#define BM_TRANSPORT_CHUNK ((size_t) 56 << 10)

/* After the tags of a window's chunks: */
enum {
    BM_TAG_BUNDLE = BM_WINDOW,
    BM_TAG_BLOCK, /* straight from one of the program's buffers to another */
    BM_TAG_OVERFLOW,
    BM_TAG_NOTICE,
    BM_TAG_SELF,
    BM_TAGS
};

/* It stands before the data of each chunk and bundle, in BM_BUNDLE_GAP bytes. */
struct bm_message_header {
    struct bm_call_id made;
    uint64_t metadata;
};

struct bm_transport {
    struct bm_node *node;
    struct bm_queues *queues; /* the node's */
    struct bm_members *members;
    MPI_Comm comm;
    int first_tag;
    void (*poll)(void *context); /* unless NULL, it too is called in long waits */
    void *poll_context;
    bool naps;                                      /* in long waits for the queues */
    char *chunks;                                   /* allocated on demand */
    struct bm_sent_post *oldest_post, *newest_post; /* that are on their way as messages */
    int post_count;

    /* The last is for a transfer that is waited for alone, between the others. */
    int used;
    MPI_Request request[BM_TRANSFERS + 1];
    int peer[BM_TRANSFERS + 1];
    bool is_receive[BM_TRANSFERS + 1];
};

/* How long a wait has lasted. Start at zero. */
struct bm_wait_timer {
    unsigned turns;
    uint64_t since, limit;
};

/* Once, for a transport whose node has been initialised. */
void bm_transport_init(struct bm_transport *transport, struct bm_node *node);

/* Fail unless the host's code is MPI_SUCCESS. Gives whether all is well. */
bool bm_transport_check(struct bm_transport *transport, int code);

/* Buffer number index, up to 4 * BM_WINDOW, for a chunk and the header before it. NULL, and a
 * failure, if there is no memory. */
char *bm_transport_buffer(struct bm_transport *transport, int index);

/* Start transfer number index. A synchronous send lasts until its receive has been started. */
void bm_transport_send(struct bm_transport *transport, int index, int rank, int tag,
                       const void *data, MPI_Count count, MPI_Datatype type, bool is_synchronous);
void bm_transport_receive(struct bm_transport *transport, int index, int rank, int tag, void *data,
                          MPI_Count count, MPI_Datatype type);

/* Swap a block with a rank that is known to be in the same call, and wait for that. */
void bm_transport_swap(struct bm_transport *transport, int rank, void *data, MPI_Count count,
                       MPI_Datatype type);

/* Put this call's header before data, to send both. */
char *bm_transport_write_header(const struct bm_transport *transport, char *data,
                                uint64_t metadata);

/* Fail unless the header before data, which is from rank, is this call's. Gives its note, or 0. */
uint64_t bm_transport_check_header(struct bm_transport *transport, int rank, const char *data);

/* MPICH polls the network once more for every 8 requests of a test. */
#define BM_MAX_TESTED 15

/* Let all transfers go on, and see whether those listed are done. */
void bm_transport_test(struct bm_transport *transport, const int *indices, int count);

static inline bool bm_transport_is_done(const struct bm_transport *transport, int index)
{
    return transport->request[index] == MPI_REQUEST_NULL;
}

/* The sends to rank that are under way. */
int bm_transport_sends_to(const struct bm_transport *transport, int rank);

/* One turn of a wait for the transfers, and for rank unless that is -1. False after a failure. */
bool bm_transport_idle(struct bm_transport *transport, struct bm_wait_timer *timer, int rank);

/* Wait for all transfers, or give them up after a failure. */
void bm_transport_wait(struct bm_transport *transport);

/* Start to send size bytes of entries, which have room for a header before them. */
void bm_transport_send_bundle(struct bm_transport *transport, int index, int rank, const char *data,
                              size_t size);

/* Wait for the bundle of rank, and add it to the one that the node holds. */
void bm_transport_receive_bundle(struct bm_transport *transport, struct bm_node *node, int rank);

/* Wait until at most keep posts are still on their way as messages. */
void bm_transport_flush(struct bm_transport *transport, int keep);

/* Advance the host, and take in what other ranks say of faults and waits. */
void bm_transport_progress(struct bm_transport *transport);

/* Tell of the fault that this rank has found to those that share no memory with it. */
void bm_transport_publish_fault(struct bm_transport *transport);

#endif
