/* The messages of one communicator's collectives: the host's point-to-point calls, under tags of
 * their own on the private communicator. Ranks are those of the program's communicator.
 *
 * Any error of the host fails the queues. From then on nothing is sent and nothing is waited for.
 */
#ifndef BM_COLL_NETWORK_LINK_H
#define BM_COLL_NETWORK_LINK_H

#include <mpi.h>

#include "coll/network/members.h"

/* The pieces that a pipeline has under way, and the transfers of each. */
#define BM_WINDOW 32
#define BM_PIECE_TRANSFERS 6
#define BM_TRANSFERS (BM_WINDOW * BM_PIECE_TRANSFERS)

/* A piece between nodes. With its header, it is below the 64 KiB that Open MPI sends at once over
 * TCP. */
#define BM_LINK_PIECE ((size_t) 56 << 10)

/* After the tags of a window's pieces: */
enum {
    BM_TAG_BUNDLE = BM_WINDOW,
    BM_TAG_BLOCK, /* straight from one of the program's buffers to another */
    BM_TAG_SPILL,
    BM_TAG_NOTICE,
    BM_TAG_SELF,
    BM_TAGS
};

/* It stands before the data of each piece and bundle, in BM_BUNDLE_GAP bytes. */
struct bm_header {
    struct bm_signature made;
    uint64_t note;
};

struct bm_link {
    struct bm_node *node;
    struct bm_queues *queues; /* the node's */
    struct bm_members *members;
    MPI_Comm comm;
    int first_tag;
    void (*pump)(void *context); /* unless NULL, it too is called in long waits */
    void *pump_context;
    bool naps;                                      /* in long waits for the queues */
    char *pieces;                                   /* allocated on demand */
    struct bm_sent_post *oldest_post, *newest_post; /* that are on their way as messages */
    int post_count;

    /* The last is for a transfer that is waited for alone, between the others. */
    int used;
    MPI_Request request[BM_TRANSFERS + 1];
    int peer[BM_TRANSFERS + 1];
    bool is_receive[BM_TRANSFERS + 1];
};

/* How long a wait has lasted. Start at zero. */
struct bm_patience {
    unsigned turns;
    uint64_t since, limit;
};

/* Once, for a link whose node has been initialised. */
void bm_link_init(struct bm_link *link, struct bm_node *node);

/* Fail unless the host's code is MPI_SUCCESS. Gives whether all is well. */
bool bm_link_check(struct bm_link *link, int code);

/* Buffer number index, up to 4 * BM_WINDOW, for a piece and the header before it. NULL, and a
 * failure, if there is no memory. */
char *bm_link_piece(struct bm_link *link, int index);

/* Start transfer number index. A synchronous send lasts until its receive has been started. */
void bm_link_send(struct bm_link *link, int index, int rank, int tag, const void *data,
                  MPI_Count count, MPI_Datatype type, bool is_synchronous);
void bm_link_receive(struct bm_link *link, int index, int rank, int tag, void *data,
                     MPI_Count count, MPI_Datatype type);

/* Swap a block with a rank that is known to be in the same call, and wait for that. */
void bm_link_swap(struct bm_link *link, int rank, void *data, MPI_Count count, MPI_Datatype type);

/* Put this call's header before data, to send both. */
char *bm_link_stamp(const struct bm_link *link, char *data, uint64_t note);

/* Fail unless the header before data, which is from rank, is this call's. Gives its note, or 0. */
uint64_t bm_link_verify(struct bm_link *link, int rank, const char *data);

/* MPICH polls the network once more for every 8 requests of a test. */
#define BM_MOST_TESTED 15

/* Let all transfers go on, and see whether those listed are done. */
void bm_link_test(struct bm_link *link, const int *indices, int count);

static inline bool bm_link_is_done(const struct bm_link *link, int index)
{
    return link->request[index] == MPI_REQUEST_NULL;
}

/* The sends to rank that are under way. */
int bm_link_sends_to(const struct bm_link *link, int rank);

/* One turn of a wait for the transfers, and for rank unless that is -1. False after a failure. */
bool bm_link_idle(struct bm_link *link, struct bm_patience *patience, int rank);

/* Wait for all transfers, or give them up after a failure. */
void bm_link_wait(struct bm_link *link);

/* Start to send size bytes of parcels, which have room for a header before them. */
void bm_link_send_bundle(struct bm_link *link, int index, int rank, const char *data, size_t size);

/* Wait for the bundle of rank, and add it to the one that the node holds. */
void bm_link_receive_bundle(struct bm_link *link, struct bm_node *node, int rank);

/* Wait until at most keep posts are still on their way as messages. */
void bm_link_flush(struct bm_link *link, int keep);

/* Advance the host, and take in what other ranks say of faults and waits. */
void bm_link_progress(struct bm_link *link);

/* Tell of the fault that this rank has found to those that share no memory with it. */
void bm_link_publish_fault(struct bm_link *link);

#endif
