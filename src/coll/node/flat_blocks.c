/* The flat gather, scatter and all-to-all, in which each block goes straight to its receiver.
 *
 * In the first step, each sender makes one post for all of its receivers, in one of two forms:
 *
 *   uniform   The blocks have one size and lie end to end. The post's metadata describes each of
 *             them. A sender with a single receiver always uses this form.
 *   table     The post's metadata is HAS_TABLE. The post starts with one word of metadata for
 *             each receiver, and the blocks that are short enough follow.
 *
 * streams.h defines the metadata of a block. A block that is too long for the post moves in later
 * steps as a stream, or after the algorithm as an MPI message.
 *
 * Only a block's sender knows its true size, and senders choose their form independently. So a
 * receiver accepts either form from any sender. */
#include "coll/node/algorithms.h"
#include "coll/node/streams.h"

/* HAS_TABLE is the metadata of a post that starts with a table. Each word of the table also has the
 * offset of its block in the post, in 16 bits from OFFSET_SHIFT on. */
#define HAS_TABLE ((uint64_t) 1 << 61)
#define OFFSET_SHIFT 45

/* Whom this rank sends to and receives from. */
struct peers {
    struct bm_rank_range targets, sources;
    size_t receiver_count; /* the other ranks for which a sender has blocks */
    int readers;           /* of this rank's post */
};

static inline struct peers peers_of(const struct bm_queues *queues, enum bm_flow flow, int root)
{
    size_t receiver_count = flow == BM_FLOW_ALL_TO_ROOT ? 1 : (size_t) queues->size - 1;
    return (struct peers){bm_targets(flow, root, queues->rank, queues->size),
                          bm_sources(flow, root, queues->rank, queues->size), receiver_count,
                          flow == BM_FLOW_ALL_TO_ROOT ? root
                          : receiver_count == 1       ? 1 - queues->rank
                                                      : BM_TO_ALL};
}

static inline bool sends_to_others(const struct bm_queues *queues, enum bm_flow flow, int root)
{
    return flow == BM_FLOW_ALL_TO_ALL || (flow == BM_FLOW_ROOT_TO_ALL) == (queues->rank == root);
}

/* The index of this rank among the receivers of source, which do not include source itself. */
static inline size_t position(const struct bm_queues *queues, enum bm_flow flow, int source)
{
    return flow == BM_FLOW_ALL_TO_ROOT ? 0 : (size_t) (queues->rank - (queues->rank > source));
}

/* The longest block that travels in the first post, together with its metadata. */
static inline size_t max_in_post(enum bm_flow flow, size_t receiver_count)
{
    if (receiver_count > 1)
        return BM_CHUNK / receiver_count - sizeof(uint64_t);
    return bm_is_one_way(flow) ? BM_PIPELINE_FROM - 1 : BM_CHUNK;
}

/* ---- Blocks of any sizes ---- */

static bool receives_nothing(const struct bm_queues *queues, int rank)
{
    return ((const struct bm_node *) queues)->ins[rank].bytes == 0;
}

/* Make this rank's post: the metadata of each block, and the data of the short ones. A single
 * receiver gets no post for an empty block. */
static void post_metadata(struct bm_node *node, const struct bm_task *task,
                          const struct peers *peers)
{
    struct bm_queues *queues = &node->queues;
    size_t limit = max_in_post(task->flow, peers->receiver_count),
           size = peers->receiver_count * sizeof(uint64_t);
    if (peers->receiver_count == 1) {
        struct bm_rank_block *block = &node->ins[peers->readers];
        uint64_t metadata = bm_block_announce(node, block, limit, true);
        if (block->bytes > 0)
            bm_post_with_metadata(node, queues->step, block->data,
                                  metadata & BM_METADATA_HAS_DATA ? block->bytes : 0,
                                  peers->readers, metadata);
        return;
    }
    size_t at = size;
    for (int rank = 0; rank < queues->size; rank++)
        if (rank != queues->rank &&
            bm_block_announce(node, &node->ins[rank], limit, true) & BM_METADATA_HAS_DATA)
            size += node->ins[rank].bytes;
    char *data = bm_queue_claim(queues, queues->step, size, BM_TO_ALL);
    uint64_t *metadata = (uint64_t *) data;
    for (int rank = 0; rank < queues->size; rank++) {
        struct bm_rank_block *block = &node->ins[rank];
        if (rank == queues->rank)
            continue;
        *metadata++ = bm_block_announce(node, block, limit, true) | (uint64_t) at << OFFSET_SHIFT;
        if (block->delivery == BM_BY_POST) {
            bm_copy_to_post(node, data + at, block->data, block->bytes);
            at += block->bytes;
        }
    }
    queues->skips_reader = receives_nothing;
    bm_queue_publish(queues, queues->step, data, size, HAS_TABLE);
    queues->skips_reader = NULL;
}

/* Find this rank's block in the post of source, which has either form, and accept it. */
static void accept_post(struct bm_node *node, enum bm_flow flow, int source, uint64_t metadata,
                        const char *data)
{
    size_t place = position(&node->queues, flow, source),
           at = place * (metadata & BM_METADATA_SIZE);
    if (metadata & HAS_TABLE) {
        metadata = ((const uint64_t *) data)[place];
        at = metadata >> OFFSET_SHIFT & UINT16_MAX;
    }
    bm_block_accept(node, &node->outs[source], metadata,
                    metadata & BM_METADATA_HAS_DATA ? data + at : NULL);
}

/* Read the posts of the sources, and then move the blocks that go as streams. Each rank starts with
 * the source that is first ranks after itself, so that they do not all read the same queue at once.
 * A rank that expects nothing from a source does not read its post. */
static void read_posts(struct bm_node *node, const struct bm_task *task,
                       struct bm_rank_range sources, int first)
{
    struct bm_queues *queues = &node->queues;
    for (int i = first; i < queues->size; i++) {
        int source = queues->rank + i - (queues->rank + i < queues->size ? 0 : queues->size);
        if (!bm_is_among(sources, source) || node->outs[source].bytes == 0)
            continue;
        uint64_t metadata;
        const char *data = bm_queue_read_with_metadata(queues, source, queues->step,
                                                       node->outs[source].bytes, &metadata);
        accept_post(node, task->flow, source, metadata, data);
    }
    bm_queue_finish(queues, queues->step);
    bm_stream_blocks(node, task);
}

/* Make sure that the task's blocks are listed in the node's ins and outs. */
static struct peers list_blocks(struct bm_node *node, const struct bm_task *task)
{
    struct peers peers = peers_of(&node->queues, task->flow, task->root);
    if (!task->is_listed) {
        bm_list_blocks(node->ins, peers.targets, task->in, task->bytes);
        bm_list_blocks(node->outs, peers.sources, task->out, task->bytes);
    }
    return peers;
}

static __attribute__((noinline)) void move_any_sizes(struct bm_node *node,
                                                     const struct bm_task *task)
{
    struct peers peers = list_blocks(node, task);
    if (sends_to_others(&node->queues, task->flow, task->root))
        post_metadata(node, task, &peers);
    bm_block_copy_own(node, task);
    read_posts(node, task, peers.sources, 1);
}

/* ---- Short blocks of one size ---- */

/* Leave move_short for the general code, because the source that is i ranks after this one has
 * posted another size or form than expected. metadata and data are those of its post. */
static __attribute__((noinline)) void switch_to_any_sizes(struct bm_node *node, struct bm_task task,
                                                          int i, uint64_t metadata,
                                                          const char *data)
{
    struct peers peers = list_blocks(node, &task);
    accept_post(node, task.flow, (node->queues.rank + i) % node->queues.size, metadata, data);
    read_posts(node, &task, peers.sources, i + 1);
}

/* The fast case, in which this rank's blocks have one size and all fit in one post. It copies
 * straight between the buffers and the posts, and lists no blocks. */
static inline void move_short(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    struct bm_queues *queues = &node->queues;
    struct peers peers = peers_of(queues, flow, task->root);
    size_t bytes = task->bytes, size = peers.receiver_count * bytes;
    uint64_t step = queues->step, uniform = bytes | BM_METADATA_HAS_DATA, metadata;
    int self = queues->rank;
    if (sends_to_others(queues, flow, task->root)) {
        char *data = bm_queue_claim(queues, step, size, peers.readers);
        size_t before = flow == BM_FLOW_ALL_TO_ROOT ? size : (size_t) self * bytes;
        bm_copy_to_post(node, data, task->in, before);
        bm_copy_to_post(node, data + before, task->in + before + bytes, size - before);
        bm_queue_publish(queues, step, data, size, uniform);
    }
    if (flow == BM_FLOW_ALL_TO_ALL || self == task->root)
        bm_copy_to_result(node, task->out + (size_t) (self - peers.sources.first) * bytes,
                          task->in + (size_t) (self - peers.targets.first) * bytes, bytes, 0);
    for (int i = 1; i < queues->size && peers.sources.end > 0; i++) {
        int source = self + i - (self + i < queues->size ? 0 : queues->size);
        if (!bm_is_among(peers.sources, source))
            continue;
        const char *data = bm_queue_read_with_metadata(queues, source, step, size, &metadata);
        if (metadata != uniform) {
            switch_to_any_sizes(node, *task, i, metadata, data);
            return;
        }
        bm_copy(node, task->out + (size_t) (source - peers.sources.first) * bytes,
                data + position(queues, flow, source) * bytes, bytes);
    }
}

static inline void move(struct bm_node *node, const struct bm_task *task, enum bm_flow flow)
{
    size_t receiver_count = peers_of(&node->queues, flow, task->root).receiver_count;
    bm_queue_begin(&node->queues);
    if (task->is_listed ||
        task->bytes * receiver_count > (receiver_count > 1 ? BM_CHUNK : max_in_post(flow, 1)))
        move_any_sizes(node, task);
    else
        move_short(node, task, flow);
}

__attribute__((flatten)) void bm_flat_gather(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ALL_TO_ROOT);
}

__attribute__((flatten)) void bm_flat_scatter(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ROOT_TO_ALL);
}

__attribute__((flatten)) void bm_flat_alltoall(struct bm_node *node, const struct bm_task *task)
{
    move(node, task, BM_FLOW_ALL_TO_ALL);
}
