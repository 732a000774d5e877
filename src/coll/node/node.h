/* The state and the helpers that all algorithms inside a node share.
 *
 * Nothing in this folder knows MPI: data is contiguous bytes, and it moves through the queues of
 * shm/queue.h. A rank is a local rank, which counts the communicator's ranks on this node from 0.
 * The exception is the sender or receiver of a block, which is a rank in the communicator.
 *
 * A block is the data that one rank contributes or receives, as in MPI_Gather. A chunk is as much
 * of a block or a vector as one step moves. */
#ifndef BM_COLL_NODE_NODE_H
#define BM_COLL_NODE_NODE_H

#include <string.h>

#include "coll/data/copy_timer.h"
#include "coll/select/tree.h"
#include "coll/table.h"
#include "shm/queue.h"

/* How one rank reaches the others on its node: along the tree of coll/select/tree.h, or along the
 * rows and columns of a grid. Communicators with the same members share it. */
struct bm_routing {
    const struct bm_layout *layout; /* of the communicator */
    int node, rank, size; /* this rank's node, its local rank, and the ranks on the node */
    int most_ranks;       /* on any node of the communicator */
    int *comm_ranks;      /* by rank: its rank in the communicator */
    int *next_hop;        /* by rank: the neighbour that leads there, or this rank for itself */
    int *neighbours;      /* this rank's parent, itself and its children, ascending */
    int neighbour_count;
    /* The grid of the all-to-all in tree_blocks.c, whose rows hold ranks that are close to each
     * other in the machine. Places in it are numbered row after row. */
    int *place; /* by rank: its place */
    int *grid;  /* by place: the rank there */
    int width;  /* of a row */
};

/* How a block travels to its receiver. */
enum bm_delivery {
    BM_BY_POST,    /* together with its metadata, in a post or a bundle */
    BM_BY_STREAM,  /* in chunks through the queues; see streams.h */
    BM_BY_MESSAGE, /* as an MPI message, which the algorithm's caller sends afterwards */
};

/* The block for one rank in a send buffer, or from one rank in a receive buffer. */
struct bm_rank_block {
    char *data;
    size_t bytes;
    size_t sent; /* in a receive buffer: the size that was sent, which can differ from bytes */
    enum bm_delivery delivery;
};

/* What this rank sends to and receives from one peer, of any length; see streams.h. */
struct bm_stream {
    const char *in; /* the data to send */
    char *out;      /* where to receive, or NULL to append to the held bundle */
    size_t send_bytes, receive_bytes, room; /* room is the size of out; any excess is dropped */
    size_t at; /* if out is NULL: where the received data starts in the held bundle */
    bool is_sending, is_receiving;
};

/* A growing buffer, which usually holds the entries of a bundle; see bundle.h. */
struct bm_bundle {
    char *data;        /* with BM_HEADER_ROOM spare bytes before it */
    size_t size, room; /* used and allocated */
};

/* The bytes kept free before data that may go to another node, for a struct bm_message_header. */
#define BM_HEADER_ROOM 32

/* The bits of bm_queues.call_flags after BM_FAILED. */
#define BM_TRUNCATED 2U    /* more was sent than a receive buffer holds */
#define BM_HAS_MESSAGES 4U /* some blocks are left to go BM_BY_MESSAGE */

/* In place of a set of readers: this rank makes no post. */
#define BM_TO_NOBODY (BM_TO_NEIGHBOURS - 1)

/* The code for bm_queues_fail that means "out of memory". No MPI uses it as an error code. */
#define BM_NO_MEMORY (-1)

/* A flag in the size of a broadcast. The root only announces its size and sends no data, so that
 * all ranks can then select an algorithm by that size. */
#define BM_ANNOUNCED ((uint64_t) 1 << 63)

/* A rank whose buffer has gaps or is on a GPU works on a contiguous copy, which has room for blocks
 * of up to this size. Its longer blocks go as MPI messages. */
#define BM_STAGED_BLOCK ((size_t) 64 << 10)

/* One rank's private state for the algorithms of one communicator. */
struct bm_node {
    struct bm_queues queues; /* first, so that a skips_reader function can cast it to the node */
    const struct bm_routing *routing;
    const struct bm_kernels *kernels;
    struct bm_copy_timer timer;
    size_t stream_from; /* a result of this size or more is written past the cache */
    char *scratch;      /* BM_CHUNK bytes */
    size_t sent;        /* the size that the root gave in the latest broadcast */
    int upstream;       /* in a tree broadcast, the rank from which the data comes */

    /* The blocks of the send buffer and of the receive buffer, by rank in the communicator. They
     * are valid if bm_task.is_listed. */
    struct bm_rank_block *ins, *outs;
    int list_capacity;             /* of ins, and of outs */
    bool has_streams;              /* some of those blocks go BM_BY_STREAM */
    struct bm_stream *streams;     /* by rank; idle between uses */
    int *active_peers;             /* scratch space of bm_streams_run */
    struct bm_bundle held, outbox; /* the entries that this rank holds, and those being sent */
};

/* A reduction operation. Both functions compute out = left op right. */
struct bm_reducer {
    bm_kernel_fn *kernel; /* if NULL, combine is called instead */
    void (*combine)(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t bytes);
    size_t unit; /* data is cut only at multiples of this; at most BM_CHUNK */
    bool commutes;
};

/* The arguments of an algorithm: one call, or one stage of a call. For MPI_IN_PLACE, in points into
 * out, except in a scatter, where out points into in. */
struct bm_task {
    const char *in;
    char *out;
    size_t bytes; /* of the vector, of each block, or of the longest block */
    size_t room;  /* in a broadcast, the size of out */
    int root;
    enum bm_flow flow;
    bool is_listed; /* the blocks are those in the node's ins and outs, and not evenly spaced */
    bool wants_messages; /* this rank must receive blocks over BM_STAGED_BLOCK as MPI messages */
    const struct bm_reducer *reducer;

    /* These are set only for a whole call, and not for one of its stages: */
    enum bm_collective collective;
    enum bm_algorithm between; /* the algorithm between nodes */
    enum bm_algorithm inside;  /* inside a node; for a stage that lacks it, the rules choose */
};

/* The ranks in the communicator from first up to, but not including, end. */
struct bm_rank_range {
    int first, end;
};

/* Fill in routing from the node's tree. The caller sets layout, node, rank and most_ranks.
 * Returns false if out of memory. The caller calls bm_routing_free in either case. */
bool bm_routing_init(struct bm_routing *routing, const struct bm_tree *tree);
void bm_routing_free(struct bm_routing *routing);

/* Initialize the state for up to capacity ranks on the node. Returns false if out of memory. The
 * caller calls bm_node_free in either case. */
bool bm_node_init(struct bm_node *node, int capacity);
void bm_node_free(struct bm_node *node);

/* Prepare node for the communicator that routing describes. The caller then opens the queues.
 * Returns false if out of memory. */
bool bm_node_use(struct bm_node *node, const struct bm_routing *routing);

/* Free the bundles, which have grown with the calls. */
void bm_node_shrink(struct bm_node *node);

/* Allocate memory for a call, which the caller frees. If there is none, the queues fail and this
 * returns NULL. */
void *bm_allocate(struct bm_queues *queues, size_t size);

/* Append size uninitialized bytes to bundle, which may move, and return their address. Returns NULL
 * if the queues have failed. Running out of memory makes them fail. */
char *bm_bundle_grow(struct bm_node *node, struct bm_bundle *bundle, size_t size);

/* Replace the contents of the node's outbox with size bytes, and return their address as
 * bm_bundle_grow does. They are a copy of data, or uninitialized if that is NULL. */
char *bm_fill_outbox(struct bm_node *node, const void *data, size_t size);

/* Define the algorithm name by compiling the function body twice: once for data that fits in a
 * slot, and once for any size. In the first copy the compiler drops the loop over chunks and the
 * choices of how to copy, which would be a tenth of the time of such a call. Any further arguments
 * are constants for body, which can so serve several collectives at no cost. */
#define BM_DEFINE_ALGORITHM(name, body, ...)                                                       \
    static __attribute__((noinline, flatten)) void name##_long(struct bm_node *node,               \
                                                               const struct bm_task *task)         \
    {                                                                                              \
        body(node, task, ##__VA_ARGS__);                                                           \
    }                                                                                              \
    __attribute__((flatten)) void name(struct bm_node *node, const struct bm_task *task)           \
    {                                                                                              \
        const struct bm_task copy = *task;                                                         \
        if (copy.bytes - 1 < BM_SHORT_POST && !copy.is_listed)                                     \
            body(node, &copy, ##__VA_ARGS__);                                                      \
        else                                                                                       \
            name##_long(node, task);                                                               \
    }

static inline size_t bm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many of the size bytes at offset at lie inside a buffer whose length is bytes. */
static inline size_t bm_bytes_within(size_t bytes, size_t at, size_t size)
{
    return at < bytes ? bm_min(size, bytes - at) : 0;
}

/* The size of the chunks for data of length bytes: all of it if it fits in a post, and otherwise as
 * many whole units as fit, but at least one. */
static inline size_t bm_chunk_size(size_t bytes, size_t unit)
{
    return bytes <= BM_CHUNK ? bytes : unit > BM_CHUNK ? unit : BM_CHUNK - BM_CHUNK % unit;
}

/* Data that flows one way is cut into chunks from this size on, even if it would fit in one post,
 * so that the reader copies one chunk while the writer fills the next. */
#define BM_PIPELINE_FROM ((size_t) 8 << 10)

/* The size of the chunks for data that flows one way: about an eighth of it, from 4 KiB to
 * BM_CHUNK, in whole units. */
static inline size_t bm_one_way_chunk_size(size_t bytes, size_t unit)
{
    const size_t least = BM_PIPELINE_FROM / 2;
    if (bytes < BM_PIPELINE_FROM)
        return bytes;
    size_t chunk = bm_min((bytes / 8 + least - 1) / least * least, BM_CHUNK);
    return chunk < unit ? unit : chunk - chunk % unit;
}

/* Return the block of comm_rank in a buffer that has one for each rank. It comes from list if the
 * task's blocks are listed. */
static inline struct bm_rank_block bm_rank_block_of(const struct bm_task *task,
                                                    const struct bm_rank_block *list,
                                                    const char *buffer, int comm_rank)
{
    return task->is_listed
               ? list[comm_rank]
               : (struct bm_rank_block){.data = (char *) buffer + (size_t) comm_rank * task->bytes,
                                        .bytes = task->bytes};
}

/* The ranks to which comm_rank sends blocks, in a communicator of size ranks. root is a rank in the
 * communicator. */
static inline struct bm_rank_range bm_targets(enum bm_flow flow, int root, int comm_rank, int size)
{
    if (flow == BM_FLOW_ALL_TO_ROOT)
        return (struct bm_rank_range){root, root + 1};
    return (struct bm_rank_range){0, flow == BM_FLOW_ALL_TO_ALL || comm_rank == root ? size : 0};
}

/* The ranks from which comm_rank receives blocks. */
static inline struct bm_rank_range bm_sources(enum bm_flow flow, int root, int comm_rank, int size)
{
    return bm_targets(flow == BM_FLOW_ALL_TO_ROOT   ? BM_FLOW_ROOT_TO_ALL
                      : flow == BM_FLOW_ROOT_TO_ALL ? BM_FLOW_ALL_TO_ROOT
                                                    : flow,
                      root, comm_rank, size);
}

/* Fill in list for peers, whose blocks have one size and lie end to end at data. */
static inline void bm_list_blocks(struct bm_rank_block *list, struct bm_rank_range peers,
                                  const char *data, size_t bytes)
{
    for (int rank = peers.first; rank < peers.end; rank++, data += bytes)
        list[rank] = (struct bm_rank_block){.data = (char *) data, .bytes = bytes};
}

static inline bool bm_is_among(struct bm_rank_range peers, int comm_rank)
{
    return comm_rank >= peers.first && comm_rank < peers.end;
}

static inline int bm_own_comm_rank(const struct bm_node *node)
{
    return node->routing->comm_ranks[node->queues.rank];
}

/* The local rank of a rank of the communicator, or -1 if it is on another node. */
static inline int bm_local_rank(const struct bm_routing *routing, int comm_rank)
{
    if (routing->size == routing->layout->size)
        return comm_rank;
    struct bm_location location = bm_layout_locate(routing->layout, comm_rank);
    return location.node == routing->node ? location.local : -1;
}

static inline void bm_copy(const struct bm_node *node, char *out, const char *in, size_t size)
{
    BM_TRACE_DATA(in, size);
    if (size == 8)
        memcpy(out, in, 8);
    else if (size >= 256)
        node->kernels->copy(out, in, size);
    else if (size > 0)
        memcpy(out, in, size);
}

/* Copy size bytes into the program's result, unless they are there already. total is the size of
 * the whole result: one that would not stay in the cache is written with non-temporal stores. */
static inline void bm_copy_to_result(const struct bm_node *node, char *out, const char *in,
                                     size_t size, size_t total)
{
    if (out == in)
        return;
    if (size > BM_SHORT_POST && total >= node->stream_from)
        node->kernels->stream(out, in, size);
    else
        bm_copy(node, out, in, size);
}

/* Copy into a post. For long data, coll/data/copy_timer.h picks the faster kind of stores. */
static inline void bm_copy_to_post(struct bm_node *node, char *out, const char *in, size_t size)
{
    if (size < BM_COPY_TIMER_FROM) {
        bm_copy(node, out, in, size);
        return;
    }
    BM_TRACE_DATA(in, size);
    bm_timed_copy(&node->timer, node->kernels, out, in, size);
}

/* Claim, fill and publish this step's post, with a copy of size bytes at in. */
static inline void bm_post_with_metadata(struct bm_node *node, uint64_t step, const char *in,
                                         size_t size, int readers, uint64_t metadata)
{
    char *data = bm_queue_claim(&node->queues, step, size, readers);
    bm_copy_to_post(node, data, in, size);
    bm_queue_publish(&node->queues, step, data, size, metadata);
}

/* Post size bytes, with that size as the metadata. */
static inline void bm_post(struct bm_node *node, uint64_t step, const char *in, size_t size,
                           int readers)
{
    bm_post_with_metadata(node, step, in, size, readers, size);
}

/* Whether this rank has children when the tree hangs from root. neighbours includes the rank itself
 * and, except on the root, its parent. */
static inline bool bm_has_children(const struct bm_queues *queues, int root)
{
    return queues->neighbour_count > (queues->rank == root ? 1 : 2);
}

/* Compute out = left op right. out can be one of the operands. */
static inline void bm_combine(const struct bm_reducer *reducer, char *out, const char *left,
                              const char *right, size_t size)
{
    BM_TRACE_DATA(left, size);
    BM_TRACE_DATA(right, size);
    if (reducer->kernel)
        reducer->kernel(out, left, right, size);
    else
        reducer->combine(reducer, out, left, right, size);
}

/* A reduction from left to right whose operands arrive one at a time. Partial results stay in the
 * node's scratch space and only the last operation writes the result, so the result may be the same
 * memory as an operand. */
struct bm_running_reduction {
    const struct bm_reducer *reducer;
    size_t size;
    int missing;        /* the number of operands still to come */
    const char *so_far; /* the partial result; NULL before the first operand */
};

/* Combine the next operand. The first is only remembered, so it must stay valid until the second,
 * and a reduction of a single operand does not write result. */
static inline void bm_reduce_operand(struct bm_node *node, struct bm_running_reduction *reduction,
                                     const char *operand, char *result)
{
    char *out = --reduction->missing ? node->scratch : result;
    if (reduction->so_far)
        bm_combine(reduction->reducer, out, reduction->so_far, operand, reduction->size);
    reduction->so_far = reduction->so_far ? out : operand;
}

#endif
