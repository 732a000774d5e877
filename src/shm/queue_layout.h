/* A queue as it lies in shared memory, and one rank's private view of all queues of a communicator.
 * queue.h has the protocol. */
#ifndef BM_SHM_QUEUE_LAYOUT_H
#define BM_SHM_QUEUE_LAYOUT_H

#include "shm/wait.h"

/* Two cache lines, which some CPUs fetch together. */
#define BM_LINE 128
#define BM_SLOTS 64
#define BM_LOG_ENTRIES 32

/* The largest post that travels in its slot. */
#define BM_SHORT_POST (BM_LINE - 32)

/* The largest post. */
#define BM_CHUNK ((size_t) 32 << 10)

/* A queue holds any two posts at once, so that a rank can fill one before it finishes the other's
 * step. */
#define BM_MIN_QUEUE (4 * BM_CHUNK)

/* The low bits of a step count within its phase. */
#define BM_PHASE_BITS 18
#define BM_PHASE_END (((uint64_t) 1 << BM_PHASE_BITS) - 1)

/* The readers of a post are one rank, or one of these. */
enum {
    BM_TO_ALL = -1,
    BM_TO_NEIGHBOURS = -2
};

struct bm_slot {
    _Atomic uint64_t step;
    _Atomic uint64_t fingerprint; /* of the writer's call */
    uint64_t metadata;            /* for the algorithm; mostly a size */
    uint32_t offset;              /* of the data, from this slot */
    volatile uint32_t touch;      /* never read */
    char data[BM_SHORT_POST];
};

/* One call, as one rank made it. */
struct bm_call_id {
    uint64_t call, fingerprint, bytes;
};

struct bm_log_entry {
    _Atomic uint64_t call, fingerprint, bytes;
};

/* Why the collectives of a communicator fail, from one call on. */
struct bm_fault {
    int code;    /* the caller's code for a failure of rank[0], or 0 where two ranks disagree */
    int rank[2]; /* in the communicator */
    struct bm_call_id made[2];
};

/* What the ranks of a node write together. It lies in the queue of the first. */
struct bm_shared_status {
    _Atomic uint64_t close_count;
    _Atomic uint64_t failed_from; /* a call, or 0; it publishes the fault */
    atomic_bool is_claimed;       /* by the rank that writes the fault */
    struct bm_fault fault;
};

struct bm_queue {
    _Alignas(BM_LINE) _Atomic uint64_t finished;
    _Alignas(BM_LINE) _Atomic uint64_t
        overflow_step;      /* the latest step whose post went by message */
    atomic_int cpu;         /* where the owner last was, plus 1 */
    atomic_uint is_awaited; /* some rank may be asleep on this word until the owner's next post */
    _Alignas(BM_LINE) struct bm_shared_status shared_status;
    _Alignas(BM_LINE) struct bm_log_entry log[BM_LOG_ENTRIES]; /* the latest calls */
    _Alignas(BM_LINE) struct bm_slot slot[BM_SLOTS];
    char data[]; /* for posts that do not fit in their slot */
};

/* A post that may still be being read. */
struct bm_post {
    uint64_t step;
    uint32_t room; /* that it takes of the queue's data, with any gap before it */
    int readers;
};

struct bm_peer {
    struct bm_queue *queue;
    uint64_t finished;    /* a step that it is known to have finished */
    const char *expected; /* where its next data probably starts */
};

/* The host's messages, for posts that find no room. Both take the waiter's context. */
struct bm_overflow {
    /* Send a post as a message, and wait as the host's own send would. */
    void (*send)(void *context, int reader, const void *post, size_t size);
    /* Take the next such message, if it has come. */
    bool (*receive)(void *context, int writer, void *post, size_t room);
};

/* A bit of trouble; the higher ones are the algorithms'. */
#define BM_FAILED 1U

struct bm_queues {
    uint64_t step; /* the latest one begun */
    uint64_t call, fingerprint;
    int rank, size;
    unsigned call_flags;
    bool may_spill;      /* in this call, the host would let a writer run ahead */
    bool is_by_messages; /* there are no shared queues, and every post is a message */
    bool may_sleep;      /* readers may sleep until a post comes; the same on all ranks */
    bool is_overflowing; /* the post being filled is not in the queue */
    int spins;
    struct bm_queue *own;
    struct bm_shared_status *shared_status;
    struct bm_peer *peer; /* by rank, and before those, for each set of readers */

    uint64_t busy;               /* a bit for each slot with a live post */
    size_t capacity, head, room; /* of the data; where the next goes, and how much is free there */
    unsigned oldest, newest;     /* the live entries of post, modulo BM_SLOTS */
    struct bm_post post[BM_SLOTS];

    const int *comm_ranks; /* by rank: its rank in the communicator */
    const int *neighbours;
    int neighbour_count;
    /* Unless NULL: whether a rank among the readers of a post will not read it. */
    bool (*skips_reader)(const struct bm_queues *queues, int rank);
    /* Unless NULL, called once when the data first fills up. Gives the bytes that it has added. */
    size_t (*grow)(struct bm_queues *queues);
    struct bm_waiter waiter;
    struct bm_overflow overflow; /* NULL functions for none */
    char *overflow_buffers;      /* room for three posts: one to send and two received */
    unsigned overflow_received;  /* posts, as messages */
    int overflow_readers;        /* the readers of that post */
    uint64_t stalled_on;         /* the step of the post whose readers were last given up on */

    uint64_t first_call, closed_at;
    uint64_t failed_from; /* as this rank has been told, or 0 */
    bool found_fault;     /* it found the fault, and has yet to tell the world */
    struct bm_fault fault;
};

#endif
