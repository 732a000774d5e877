/* The ranks of a communicator on one node, and what every algorithm needs of them. Nothing here or
 * in the algorithms knows MPI: data is contiguous bytes, and ranks are local ranks. */
#ifndef BM_COLL_NODE_H
#define BM_COLL_NODE_H

#include <string.h>

#include "coll/data/copy_timer.h"
#include "coll/select/tiers.h"
#include "shm/ring.h"

struct bm_node {
    struct bm_ring ring;
    const struct bm_kernels *kernels;
    struct bm_copy_timer timer;
    size_t stream_from; /* the size of a result that would not stay in this rank's cache */
    int *toward;        /* by rank: the next one on the way there through the tree */
    int *circle;        /* this rank and its neighbours in the tree, ascending */
    char *scratch;      /* BM_PIECE bytes */
};

struct bm_reducer {
    bm_kernel_fn *kernel; /* or NULL, for combine */
    void (*combine)(const struct bm_reducer *reducer, char *out, const char *left,
                    const char *right, size_t bytes);
    size_t unit; /* data is cut only at multiples of this; at most BM_PIECE */
    bool commutes;
};

/* One call. For MPI_IN_PLACE, in points into out, or the other way round in a scatter. */
struct bm_task {
    const char *in;
    char *out;     /* also the source of a broadcast */
    size_t bytes;  /* of one rank's block; not 0, but in a barrier */
    size_t stride; /* between the blocks of a gather's result */
    int root;
    const struct bm_reducer *reducer;
};

/* The caller then attaches the ring. False if out of memory; free the node in any case. */
bool bm_node_init(struct bm_node *node, const struct bm_tree *tree, int rank,
                  struct bm_waiter waiter);
void bm_node_free(struct bm_node *node);

/* Define name as an algorithm that compiles body twice. In the copy for short data, the compiler
 * drops the loop over pieces and every choice of a way to copy, which are a tenth of such a call.
 */
#define BM_ALGORITHM(name, body)                                                                   \
    static __attribute__((noinline)) void name##_long(struct bm_node *node,                        \
                                                      const struct bm_task *task)                  \
    {                                                                                              \
        body(node, task);                                                                          \
    }                                                                                              \
    __attribute__((flatten)) void name(struct bm_node *node, const struct bm_task *task)           \
    {                                                                                              \
        const struct bm_task copy = *task;                                                         \
        if (copy.bytes - 1 < BM_SHORT)                                                             \
            body(node, &copy);                                                                     \
        else                                                                                       \
            name##_long(node, task);                                                               \
    }

static inline size_t bm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The most that a post can hold in whole units. */
static inline size_t bm_piece(size_t bytes, size_t unit)
{
    return bytes <= BM_PIECE ? bytes : BM_PIECE - BM_PIECE % unit;
}

/* The same where data flows one way: smaller, so that the reader works beside the writer. */
static inline size_t bm_pipeline_piece(size_t bytes, size_t unit)
{
    const size_t least = 4096;
    if (bytes < 2 * least)
        return bytes;
    size_t piece = bm_min((bytes / 8 + least - 1) / least * least, BM_PIECE);
    return piece < unit ? unit : piece - piece % unit;
}

static inline void bm_copy(const struct bm_node *node, char *out, const char *in, size_t size)
{
    if (size == 8)
        memcpy(out, in, 8);
    else if (size < 256)
        memcpy(out, in, size);
    else
        node->kernels->copy(out, in, size);
}

/* Copy into a caller's result of total bytes, unless the data is there already. */
static inline void bm_deliver(const struct bm_node *node, char *out, const char *in, size_t size,
                              size_t total)
{
    if (out == in)
        return;
    if (size > BM_SHORT && total >= node->stream_from)
        node->kernels->stream(out, in, size);
    else
        bm_copy(node, out, in, size);
}

/* Copy into a post. */
static inline void bm_fill(struct bm_node *node, char *out, const char *in, size_t size)
{
    if (size < BM_COPY_TIMER_FROM)
        bm_copy(node, out, in, size);
    else
        bm_timed_copy(&node->timer, node->kernels, out, in, size);
}

static inline void bm_post(struct bm_node *node, uint64_t step, const char *in, size_t size,
                           int readers)
{
    char *data = bm_ring_claim(&node->ring, step, size, readers);
    bm_fill(node, data, in, size);
    bm_ring_publish(&node->ring, step, data, size);
}

/* Whether the caller has neighbours further from root than itself. */
static inline bool bm_has_followers(const struct bm_ring *ring, int root)
{
    return ring->rank == root || ring->neighbour_count > 2;
}

/* A post with no data. */
static inline void bm_signal(struct bm_node *node, uint64_t step, int readers)
{
    bm_ring_publish(&node->ring, step, bm_ring_claim(&node->ring, step, 0, readers), 0);
}

static inline void bm_combine(const struct bm_reducer *reducer, char *out, const char *left,
                              const char *right, size_t size)
{
    if (reducer->kernel)
        reducer->kernel(out, left, right, size);
    else
        reducer->combine(reducer, out, left, right, size);
}

/* A reduction from left to right that writes its result only once, in the last operation, so the
 * result can be one of the operands. */
struct bm_fold {
    const struct bm_reducer *reducer;
    size_t size;
    int missing; /* operands */
    const char *so_far;
};

static inline void bm_fold_in(struct bm_node *node, struct bm_fold *fold, const char *operand,
                              char *result)
{
    char *out = --fold->missing ? node->scratch : result;
    if (fold->so_far)
        bm_combine(fold->reducer, out, fold->so_far, operand, fold->size);
    fold->so_far = fold->so_far ? out : operand;
}

#endif
