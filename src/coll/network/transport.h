/* The transport, which sends the MPI messages of one communicator's collectives.
 *
 * It uses the MPI's point-to-point calls on the scope's private communicator, where each of the
 * program's communicators has a range of BM_TAGS tags. The ranks that these functions take are
 * ranks in the program's communicator. A transfer is one nonblocking send or receive, and is
 * identified by an index that the caller chooses.
 *
 * Any error from the MPI makes the queues fail. From then on no data is sent, and no other rank is
 * waited for longer than a second. */
#ifndef BM_COLL_NETWORK_TRANSPORT_H
#define BM_COLL_NETWORK_TRANSPORT_H

#include <mpi.h>

#include "coll/network/members.h"

/* A pipeline has up to BM_WINDOW chunks under way, each with up to BM_CHUNK_TRANSFERS transfers. */
#define BM_WINDOW 32
#define BM_CHUNK_TRANSFERS 6
#define BM_TRANSFERS (BM_WINDOW * BM_CHUNK_TRANSFERS)

/* The largest chunk between nodes. With its header it stays below the 64 KiB that Open MPI sends
 * eagerly over TCP. */
#define BM_TRANSPORT_CHUNK ((size_t) 56 << 10)

/* The tags, as offsets from first_tag. Those below BM_WINDOW are for chunks. */
enum {
    BM_TAG_BUNDLE = BM_WINDOW,
    BM_TAG_BLOCK,    /* data without a header, such as a block in one of the program's buffers */
    BM_TAG_OVERFLOW, /* a post that found no room in its queue */
    BM_TAG_NOTICE,   /* a fault, or the call that a waiting rank is in */
    BM_TAG_SELF,     /* a rank's message to itself, which makes the MPI copy a buffer */
    BM_TAGS
};

/* The header before the data of each chunk and bundle, by which the receiver checks that the sender
 * is in the same call. It fills BM_HEADER_ROOM. */
struct bm_message_header {
    struct bm_call_id made; /* the sender's call */
    uint64_t size;          /* of the data */
};

/* The most buffers that one call allocates: copies of its input and its output, and an algorithm's.
 */
#define BM_KEPT_BUFFERS 3

struct bm_transport {
    struct bm_node *node;
    struct bm_queues *queues; /* the node's */
    struct bm_members *members;
    MPI_Comm comm; /* the private communicator */
    int first_tag;
    /* NULL, or a function to call while this rank waits for the queues or for a single transfer. It
     * keeps a pipeline moving. */
    void (*poll)(void *context);
    void *poll_context;
    bool naps;    /* sleep in long waits for the queues, to leave the CPUs to the leaders */
    char *chunks; /* the memory of bm_transport_buffer, allocated on demand */
    struct bm_sent_post *oldest_post, *newest_post; /* overflow messages still being sent */
    int post_count;
    bool has_abandoned_send;     /* in the call that failed */
    void *kept[BM_KEPT_BUFFERS]; /* the buffers of that call */
    int kept_count;
    uint64_t last_sends_end; /* the time at which that call gives up its sends of blocks, or 0 */

    /* The transfers, by index. Those from used on are done. The last element is for an extra
     * transfer, which is waited for alone while the others go on. */
    int used;
    MPI_Request request[BM_TRANSFERS + 1];
    int peer[BM_TRANSFERS + 1];
    bool is_receive[BM_TRANSFERS + 1];
    bool sends_block[BM_TRANSFERS + 1];  /* with BM_TAG_BLOCK */
    const char *chunk[BM_TRANSFERS + 1]; /* the buffer of bm_transport_receive_chunk, or NULL */
};

/* How long a wait has lasted, for bm_transport_idle. Initialize it to zeros. */
struct bm_wait_timer {
    unsigned turns;
    uint64_t since, limit;
};

/* Initialize the transport of a node that bm_node_init has set up, and make the node's queues use
 * it for progress and for overflow. */
void bm_transport_init(struct bm_transport *transport, struct bm_node *node);

/* Make the queues fail unless code, the result of an MPI call, is MPI_SUCCESS. Returns false if
 * they have failed, now or earlier. */
bool bm_transport_check(struct bm_transport *transport, int code);

/* Return one of 4 * BM_WINDOW buffers for a chunk, with room for a header before it. If there is no
 * memory, the queues fail and this returns NULL. */
char *bm_transport_buffer(struct bm_transport *transport, int index);

/* Start a send or a receive as transfer number index. A synchronous send is done only once the
 * matching receive has been started. */
void bm_transport_send(struct bm_transport *transport, int index, int rank, int tag,
                       const void *data, MPI_Count count, MPI_Datatype type, bool is_synchronous);
void bm_transport_receive(struct bm_transport *transport, int index, int rank, int tag, void *data,
                          MPI_Count count, MPI_Datatype type);

/* Swap a block in place with rank. This blocks in the MPI, so rank must be known to be in the same
 * call. */
void bm_transport_swap(struct bm_transport *transport, int rank, void *data, MPI_Count count,
                       MPI_Datatype type);

/* Make the queues fail unless the header before data, which came from rank, belongs to the current
 * call. */
void bm_transport_check_header(struct bm_transport *transport, int rank, const char *data);

/* The most transfers in one bm_transport_test. MPICH polls the network once more for every 8
 * requests in a test, so testing many is slow. */
#define BM_MAX_TESTED 15

/* Test the count transfers at indices. This drives the MPI's progress, and so advances all
 * transfers. */
void bm_transport_test(struct bm_transport *transport, const int *indices, int count);

static inline bool bm_transport_is_done(const struct bm_transport *transport, int index)
{
    return transport->request[index] == MPI_REQUEST_NULL;
}

/* Count the sends to rank that are under way. */
int bm_transport_sends_to(const struct bm_transport *transport, int rank);

/* Call this in each turn of a loop that waits for the transfers, and also for rank unless that is
 * -1. It handles notices, looks for ranks that are in another call, and yields on a crowded node.
 * Returns false if the queues have failed. */
bool bm_transport_idle(struct bm_transport *transport, struct bm_wait_timer *timer, int rank);

/* Wait for all transfers, or abandon them if the queues fail. */
void bm_transport_wait(struct bm_transport *transport);

/* Wait for one transfer, or abandon it if the queues fail. */
void bm_transport_wait_for(struct bm_transport *transport, int index);

/* Free a buffer from which a call may have sent. If the call has abandoned a send, the MPI may
 * still read the buffer, so it is kept for good. That happens in at most one call of a
 * communicator. */
void bm_transport_free_buffer(struct bm_transport *transport, void *buffer);

/* Start to send a chunk or a bundle of size bytes as transfer number index, unless rank is -1. The
 * BM_HEADER_ROOM bytes before data are overwritten with the header. If size has BM_ANNOUNCED, only
 * the header is sent. */
void bm_transport_send_with_header(struct bm_transport *transport, int index, int rank, int tag,
                                   const char *data, size_t size, bool is_synchronous);

/* Start to receive a chunk into a buffer of the transport as transfer number index, unless rank is
 * -1. Its header is checked as soon as the transfer is done. */
void bm_transport_receive_chunk(struct bm_transport *transport, int index, int rank, int tag,
                                char *buffer);

/* Wait for a bundle from rank, and append it to the node's held bundle. */
void bm_transport_receive_bundle(struct bm_transport *transport, int rank);

/* Wait until at most keep overflow messages are still being sent. */
void bm_transport_flush(struct bm_transport *transport, int keep);

/* Drive the MPI's progress, and handle the notices that other ranks have sent about their faults
 * and their calls. */
void bm_transport_progress(struct bm_transport *transport);

/* Send the fault that this rank has found to all ranks that share no queues with it. */
void bm_transport_publish_fault(struct bm_transport *transport);

#endif
