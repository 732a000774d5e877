/* The data structures of the queues: struct bm_queue is one rank's queue in shared memory, and
 * struct bm_queues is one rank's private view of a communicator's queues on its node. Read queue.h
 * first, which explains the protocol and its terms.
 *
 * A rank here is a local rank, unless a comment says "in the communicator". */
#ifndef BM_SHM_QUEUE_LAYOUT_H
#define BM_SHM_QUEUE_LAYOUT_H

#include "shm/wait.h"

/* The alignment that keeps writers apart: two cache lines, since some CPUs fetch them in pairs. */
#define BM_LINE 128
#define BM_SLOTS 64       /* the slots in a queue; bm_queues.busy has a bit for each */
#define BM_LOG_ENTRIES 32 /* the number of recent calls that a rank logs */

/* The largest post that fits in the slot itself. A longer one lies in the queue's data area. */
#define BM_SHORT_POST (BM_LINE - 32)

/* The largest post. */
#define BM_CHUNK ((size_t) 32 << 10)

/* The smallest size of a queue. It must hold any two posts at once, so that a rank can fill its
 * next post before it has finished the step of the previous one. */
#define BM_MIN_QUEUE (4 * BM_CHUNK)

/* A step number has its phase in the high bits, and counts the steps of that phase in the low bits.
 * So step | BM_PHASE_END is the last possible step of the same phase. */
#define BM_PHASE_BITS 18
#define BM_PHASE_END (((uint64_t) 1 << BM_PHASE_BITS) - 1)

/* The readers of a post are given as one rank, or as one of these sets. */
enum {
    BM_TO_ALL = -1,
    BM_TO_NEIGHBOURS = -2 /* the writer's parent and children in the node's tree */
};

/* The header of one post, and its data if that is short. */
struct bm_slot {
    _Atomic uint64_t step;        /* the flag that readers poll; storing it publishes the post */
    _Atomic uint64_t fingerprint; /* a hash of the writer's call and of all its earlier ones */
    uint64_t metadata;            /* a word for the algorithm, usually a size */
    uint32_t offset;              /* of the post's data, from the start of this slot */
    volatile uint32_t touch;      /* written only to own the cache line; see bm_queue_publish */
    char data[BM_SHORT_POST];
};

/* One call as one rank made it: its number on the communicator, its fingerprint, and its size,
 * which is only for error messages. */
struct bm_call_id {
    uint64_t call, fingerprint, bytes;
};

/* A struct bm_call_id in shared memory, which others may read while its owner rewrites it. */
struct bm_log_entry {
    _Atomic uint64_t call, fingerprint, bytes;
};

/* The reason why a communicator's collectives fail. The call with the number made[0].call is the
 * first that fails, and all later ones fail too. */
struct bm_fault {
    int code;    /* the error code if rank[0] failed by itself, or 0 if two ranks disagree */
    int rank[2]; /* in the communicator */
    struct bm_call_id made[2]; /* the call that each of those ranks made */
};

/* The status that any rank of the node may write. Only the one in the queue of rank 0 is used. */
struct bm_shared_status {
    _Atomic uint64_t close_count; /* see bm_queues_close */
    _Atomic uint64_t failed_from; /* the first failed call, or 0; storing it publishes fault */
    atomic_bool is_claimed;       /* some rank has won the right to write fault */
    struct bm_fault fault;
};

/* One rank's queue. Only that rank, its owner, writes it, except for is_awaited and
 * shared_status. */
struct bm_queue {
    /* The owner has finished reading other ranks' posts up to and including this step. */
    _Alignas(BM_LINE) _Atomic uint64_t finished;
    /* The latest step whose post overflowed: it found no room here, and went as an MPI message. */
    _Alignas(BM_LINE) _Atomic uint64_t overflow_step;
    atomic_int cpu;         /* the CPU on which the owner last ran, plus 1 */
    atomic_uint is_awaited; /* a futex, set while a rank may be asleep until the next post */
    _Alignas(BM_LINE) struct bm_shared_status shared_status;
    _Alignas(BM_LINE) struct bm_log_entry log[BM_LOG_ENTRIES]; /* the latest calls */
    _Alignas(BM_LINE) struct bm_slot slot[BM_SLOTS];
    char data[]; /* a circular buffer for posts that do not fit in their slot */
};

/* The writer's record of a live post, which is one that its readers may not have finished. */
struct bm_post {
    uint64_t step;
    uint32_t room; /* the bytes that it takes of the data area, with any gap before it */
    int readers;
};

/* What this rank knows about another. */
struct bm_peer {
    struct bm_queue *queue;
    uint64_t finished;    /* a private copy of queue->finished, which may be out of date */
    const char *expected; /* where its next long post probably starts, for prefetching */
};

/* How posts that find no room in the queue travel as MPI messages. The context of both functions is
 * bm_queues.waiter.context. */
struct bm_overflow {
    /* Send a post as a message, and wait only as the MPI's own send would. */
    void (*send)(void *context, int reader, const void *post, size_t size);
    /* Receive the next such message from writer. Returns false if none has arrived. */
    bool (*receive)(void *context, int writer, void *post, size_t room);
};

/* The bit of bm_queues.call_flags that says that the queues have failed. The higher bits belong to
 * the algorithms; see coll/node/node.h. */
#define BM_FAILED 1U

/* One rank's private state for the queues of one communicator on one node. */
struct bm_queues {
    uint64_t step;              /* the latest step that this rank has begun */
    uint64_t call, fingerprint; /* of the current call */
    int rank, size;             /* this rank, and the number of ranks on the node */
    unsigned call_flags;        /* work left for the end of the call, as bits; usually 0 */
    bool may_overflow;   /* posts may overflow: in this call the MPI would let a sender run ahead */
    bool is_by_messages; /* there are no shared queues, and every post overflows */
    bool may_sleep;      /* readers may sleep until a post comes; the same on all ranks */
    bool is_overflowing; /* the post being filled is in overflow_buffers, not in the queue */
    int spins;           /* how often to poll a flag before a wait counts as long */
    struct bm_queue *own;
    struct bm_shared_status *shared_status;
    /* By rank. The negative indices BM_TO_ALL and BM_TO_NEIGHBOURS are valid too: their field
     * finished is a step that every rank of that set is known to have finished. */
    struct bm_peer *peer;

    uint64_t busy; /* a bit for each slot with a live post */
    /* The data area's size, the offset for the next post, and the free bytes from there on. */
    size_t capacity, head, room;
    unsigned oldest, newest; /* post[oldest] to post[newest - 1] are live, modulo BM_SLOTS */
    struct bm_post post[BM_SLOTS];

    const int *comm_ranks; /* by rank: its rank in the communicator */
    const int *neighbours; /* the ranks of BM_TO_NEIGHBOURS, and this rank itself */
    int neighbour_count;
    /* NULL, or a function that returns true for a rank that is in the set of readers but will not
     * read the post. If the post overflows, that rank is sent no message. */
    bool (*skips_reader)(const struct bm_queues *queues, int rank);
    /* NULL, or a function that enlarges the queue and returns the number of bytes added. It is
     * called once, when a post first does not fit before the end of the data area. */
    size_t (*grow)(struct bm_queues *queues);
    struct bm_waiter waiter;
    struct bm_overflow overflow; /* its functions are NULL if posts cannot overflow */
    char *overflow_buffers;      /* room for three posts: one to send and two received */
    unsigned overflow_received;  /* counts received posts, to alternate between the two buffers */
    int overflow_readers;        /* the readers of the post in the send buffer */
    uint64_t stalled_on;         /* the step of the last post whose readers were too slow */

    /* The number of this communicator's first call, and the value that close_count will have once
     * all ranks have closed the queues. */
    uint64_t first_call, closed_at;
    uint64_t failed_from; /* the earliest failed call that this rank knows of, or 0 */
    bool found_fault;     /* this rank found the fault, and has yet to report it */
    struct bm_fault fault;
};

#endif
