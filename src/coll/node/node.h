/* The ranks of a communicator on one node, and what every algorithm needs of them. Nothing here or
 * in the algorithms knows MPI: data is contiguous bytes. Ranks are local ranks, but for those that
 * name a block, which are the communicator's. */
#ifndef BM_COLL_NODE_NODE_H
#define BM_COLL_NODE_NODE_H

#include <string.h>

#include "coll/data/copy_timer.h"
#include "coll/select/tree.h"
#include "coll/table.h"
#include "shm/queue.h"

/* One rank's ways through its node. Communicators with the same ranks share them. */
struct bm_routing {
    const struct bm_layout *layout; /* of the communicator */
    int node, rank, size;
    int *comm_ranks; /* by rank: its rank in the communicator */
    int *next_hop;   /* by rank: the next one on the way there through the tree */
    int *neighbours; /* this rank and its neighbours in the tree, ascending */
    int neighbour_count;
    int *place; /* by rank: its place in a grid whose rows are near ranks, row after row */
    int *grid;  /* the other way round */
    int width;
};

/* How a block gets to its rank. */
enum bm_delivery {
    BM_BY_POST,    /* it is there, or on its way in a post or a bundle */
    BM_BY_STREAM,  /* in chunks through the queues */
    BM_BY_MESSAGE, /* by the host, which the caller of the algorithm sees to */
};

/* One block of a buffer. */
struct bm_part {
    char *data;
    size_t bytes;
    size_t sent; /* of a result: what its sender gave */
    enum bm_delivery delivery;
};

/* Data to and from one rank, of any length. */
struct bm_stream {
    const char *in;
    char *out;
    size_t send_bytes, receive_bytes, room;
    size_t at; /* where it lies in a bundle */
    bool is_sending, is_receiving;
};

/* Blocks with their addresses; see bundle.h. */
struct bm_bundle {
    char *data; /* with BM_BUNDLE_GAP bytes of room before it */
    size_t size, room;
};

#define BM_HEADER_ROOM 32

/* The bits of trouble, after BM_FAILED. */
#define BM_TRUNCATED 2U
#define BM_HAS_MESSAGES 4U

/* A code for bm_queues_fail, which no MPI uses. */
#define BM_NO_MEMORY (-1)

/* In the size of a broadcast: no data comes with it. */
#define BM_ANNOUNCED ((uint64_t) 1 << 63)

/* A rank whose buffer has gaps or is on a GPU has room to stage blocks of up to this size. */
#define BM_STAGED_BLOCK ((size_t) 64 << 10)

struct bm_node {
    struct bm_queues queues; /* first, so that its skips can reach the rest */
    const struct bm_routing *routing;
    const struct bm_kernels *kernels;
    struct bm_copy_timer timer;
    size_t stream_from; /* the size of a result that would not stay in this rank's cache */
    char *scratch;      /* BM_CHUNK bytes */
    size_t sent;        /* by the root of the latest broadcast */
    int upstream;       /* the rank from which that comes */

    struct bm_part *ins, *outs; /* by the communicator's ranks; see bm_task */
    int list_capacity;
    bool has_streams;          /* some of them go by BM_BY_STREAM */
    struct bm_stream *streams; /* by rank; idle between uses */
    int *active_peers;
    struct bm_bundle held, outbox;
};

struct bm_reducer {
    bm_kernel_fn *kernel; /* or NULL, for combine */
    void (*combine)(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t bytes);
    size_t unit; /* data is cut only at multiples of this; at most BM_CHUNK */
    bool commutes;
};

/* One call. For MPI_IN_PLACE, in points into out, or the other way round in a scatter. */
struct bm_task {
    const char *in;
    char *out;
    size_t bytes; /* of one block, or of the longest */
    size_t room;  /* of the result of a broadcast */
    int root;
    enum bm_flow flow;
    bool is_listed;      /* blocks are in the node's ins and outs, not at even distances */
    bool wants_messages; /* for blocks over BM_STAGED_BLOCK */
    const struct bm_reducer *reducer;

    /* For a whole call, as opposed to one of its stages: */
    enum bm_collective collective;
    enum bm_algorithm between; /* nodes */
    enum bm_algorithm inside;  /* for the stages that have it; the table chooses for the others */
};

/* The ranks of the communicator from first up to end. */
struct bm_rank_range {
    int first, end;
};

/* The caller has set layout, node and rank. False if out of memory; free the ways in any case. */
bool bm_routing_init(struct bm_routing *routing, const struct bm_tree *tree);
void bm_routing_free(struct bm_routing *routing);

/* Likewise for up to capacity ranks. */
bool bm_node_init(struct bm_node *node, int capacity);
void bm_node_free(struct bm_node *node);

/* Serve a communicator. The caller then opens the queues. False if out of memory. */
bool bm_node_use(struct bm_node *node, const struct bm_routing *routing);

/* Give back what grew with the calls. */
void bm_node_shrink(struct bm_node *node);

/* Add size bytes to bundle, and give where they are. NULL if the queues have failed, as they do if
 * there is no memory. */
char *bm_bundle_grow(struct bm_node *node, struct bm_bundle *bundle, size_t size);

/* Define name as an algorithm that compiles body twice. In the copy for short data, the compiler
 * drops the loop over chunks and every choice of a way to copy, which are a tenth of such a call.
 */
#define BM_DEFINE_ALGORITHM(name, body)                                                            \
    static __attribute__((noinline)) void name##_long(struct bm_node *node,                        \
                                                      const struct bm_task *task)                  \
    {                                                                                              \
        body(node, task);                                                                          \
    }                                                                                              \
    __attribute__((flatten)) void name(struct bm_node *node, const struct bm_task *task)           \
    {                                                                                              \
        const struct bm_task copy = *task;                                                         \
        if (copy.bytes - 1 < BM_SHORT_POST && !copy.is_listed)                                     \
            body(node, &copy);                                                                     \
        else                                                                                       \
            name##_long(node, task);                                                               \
    }

static inline size_t bm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many of the size bytes from at lie within bytes. */
static inline size_t bm_bytes_within(size_t bytes, size_t at, size_t size)
{
    return at < bytes ? bm_min(size, bytes - at) : 0;
}

/* The most that a post can hold in whole units, and at least one unit. */
static inline size_t bm_chunk(size_t bytes, size_t unit)
{
    return bytes <= BM_CHUNK ? bytes : unit > BM_CHUNK ? unit : BM_CHUNK - BM_CHUNK % unit;
}

/* Where data flows one way, it is cut from here on, so that the reader works beside the writer. */
#define BM_PIPELINE_FROM ((size_t) 8 << 10)

static inline size_t bm_one_way_chunk_size(size_t bytes, size_t unit)
{
    const size_t least = BM_PIPELINE_FROM / 2;
    if (bytes < BM_PIPELINE_FROM)
        return bytes;
    size_t chunk = bm_min((bytes / 8 + least - 1) / least * least, BM_CHUNK);
    return chunk < unit ? unit : chunk - chunk % unit;
}

/* The block of a rank of the communicator, in a buffer with one for each. */
static inline struct bm_part bm_part_of(const struct bm_task *task, const struct bm_part *list,
                                        const char *buffer, int comm_rank)
{
    return task->is_listed
               ? list[comm_rank]
               : (struct bm_part){.data = (char *) buffer + (size_t) comm_rank * task->bytes,
                                  .bytes = task->bytes};
}

/* Whom a rank of size sends blocks to, in a flow with a root that is a rank of the communicator. */
static inline struct bm_rank_range bm_targets(enum bm_flow flow, int root, int comm_rank, int size)
{
    if (flow == BM_FLOW_ALL_TO_ROOT)
        return (struct bm_rank_range){root, root + 1};
    return (struct bm_rank_range){0, flow == BM_FLOW_ALL_TO_ALL || comm_rank == root ? size : 0};
}

/* And whom it gets them from. */
static inline struct bm_rank_range bm_sources(enum bm_flow flow, int root, int comm_rank, int size)
{
    return bm_targets(flow == BM_FLOW_ALL_TO_ROOT   ? BM_FLOW_ROOT_TO_ALL
                      : flow == BM_FLOW_ROOT_TO_ALL ? BM_FLOW_ALL_TO_ROOT
                                                    : flow,
                      root, comm_rank, size);
}

/* List blocks of one size that lie end to end. */
static inline void bm_list_parts(struct bm_part *list, struct bm_rank_range peers, const char *data,
                                 size_t bytes)
{
    for (int rank = peers.first; rank < peers.end; rank++, data += bytes)
        list[rank] = (struct bm_part){.data = (char *) data, .bytes = bytes};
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

/* Copy into a caller's result of total bytes, unless the data is there already. */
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

/* Copy into a post. */
static inline void bm_copy_to_post(struct bm_node *node, char *out, const char *in, size_t size)
{
    if (size < BM_COPY_TIMER_FROM) {
        bm_copy(node, out, in, size);
        return;
    }
    BM_TRACE_DATA(in, size);
    bm_timed_copy(&node->timer, node->kernels, out, in, size);
}

static inline void bm_post_with_metadata(struct bm_node *node, uint64_t step, const char *in,
                                         size_t size, int readers, uint64_t metadata)
{
    char *data = bm_queue_claim(&node->queues, step, size, readers);
    bm_copy_to_post(node, data, in, size);
    bm_queue_publish(&node->queues, step, data, size, metadata);
}

static inline void bm_post(struct bm_node *node, uint64_t step, const char *in, size_t size,
                           int readers)
{
    bm_post_with_metadata(node, step, in, size, readers, size);
}

/* A post with no data. */
static inline void bm_signal(struct bm_node *node, uint64_t step, int readers)
{
    bm_post(node, step, NULL, 0, readers);
}

/* Whether the caller has neighbours further from root than itself. */
static inline bool bm_has_children(const struct bm_queues *queues, int root)
{
    return queues->rank == root || queues->neighbour_count > 2;
}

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

/* A reduction from left to right that writes its result only once, in the last operation, so the
 * result can be one of the operands. */
struct bm_running_reduction {
    const struct bm_reducer *reducer;
    size_t size;
    int missing; /* operands */
    const char *so_far;
};

static inline void bm_reduce_operand(struct bm_node *node, struct bm_running_reduction *reduction,
                                     const char *operand, char *result)
{
    char *out = --reduction->missing ? node->scratch : result;
    if (reduction->so_far)
        bm_combine(reduction->reducer, out, reduction->so_far, operand, reduction->size);
    reduction->so_far = reduction->so_far ? out : operand;
}

#endif
