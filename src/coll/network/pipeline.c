/* Chunks travel between the nodes' leaders, along a ring or a binary tree, while the nodes work on
 * those before and after them. See chunks.h.
 *
 * All ranks of a node collect and deliver the chunks in one order, a window apart. In between, a
 * leader moves each chunk on as soon as it can, also while it waits for its own node. */
#include "coll/network/chunks.h"

/* To one rank. With more, UCX ends each only after the data of all, and the next transport stands
 * idle.
 */
#define SENDS_AT_ONCE 2

/* From here on, a crowded node leaves its CPUs to its leaders. */
#define LONG_CHUNKS 8

/* The transfers of a chunk. The first three are receives, each into a buffer of that number. */
enum {
    FROM_CHILDREN,
    FROM_PARENT = 2,
    TO_PARENT,
    TO_CHILDREN,
    OWN_BUFFER = 3
};

/* Ranks, or -1. The data of the first child goes before the node's own, and the second's after. */
struct route {
    int parent, child[2];
};

struct chunk {
    struct bm_chunk cut;
    struct route up, down;
    enum {
        IDLE,
        RISING,
        FALLING,
        READY
    } stage;
    char *result;
};

struct pipeline {
    struct bm_chunker chunker;
    struct bm_transport *transport;
    size_t started, delivered;
    struct chunk chunk[BM_WINDOW];
};

/* ---- Routes, first as nodes ---- */

/* The tree is in the order of the nodes, which turn round the owner if the operation allows. */
static struct route tree_route(int nodes, int self, int owner, bool may_turn)
{
    int top = may_turn ? nodes / 2 : owner, turn = top - owner + nodes,
        place = (self + turn) % nodes;
    int low = 0, high = nodes, at = top, parent = -1;
    while (at != place) {
        parent = at;
        *(place < at ? &high : &low) = place < at ? at : at + 1;
        at = (low + high) / 2;
    }
    int places[] = {parent, low < at ? (low + at) / 2 : -1,
                    at + 1 < high ? (at + 1 + high) / 2 : -1};
    for (int i = 0; i < 3; i++)
        places[i] = places[i] < 0 ? -1 : (places[i] - turn + 2 * nodes) % nodes;
    return (struct route){places[0], {places[1], places[2]}};
}

static void find_routes(const struct pipeline *pipeline, struct chunk *chunk)
{
    const struct bm_chunker *chunker = &pipeline->chunker;
    const struct bm_routing *routing = chunker->transport->node->routing;
    const struct bm_reducer *reducer = chunker->task->reducer;
    int nodes = routing->layout->node_count, self = routing->node, owner = chunk->cut.owner;
    bool commutes = !reducer || reducer->commutes;
    if (chunker->task->between == BM_ALGORITHM_RING && commutes) {
        int next = (self + 1) % nodes, before = (self + nodes - 1) % nodes;
        chunk->up = (struct route){self == owner ? -1 : next, {before == owner ? -1 : before, -1}};
        chunk->down = (struct route){self == owner ? -1 : before, {next == owner ? -1 : next, -1}};
    } else {
        chunk->up = chunk->down = tree_route(nodes, self, owner, commutes);
    }
    const struct route none = {-1, {-1, -1}};
    chunk->up = chunker->reduces ? chunk->up : none;
    chunk->down = chunker->spreads ? chunk->down : none;
    int *ends[] = {&chunk->up.parent,   &chunk->up.child[0],   &chunk->up.child[1],
                   &chunk->down.parent, &chunk->down.child[0], &chunk->down.child[1]};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (*ends[i] >= 0)
            *ends[i] = bm_layout_rank(routing->layout, *ends[i],
                                      bm_chunk_leader(chunker, &chunk->cut, *ends[i]));
}

/* ---- A leader's work between nodes ---- */

static char *buffer_of(const struct pipeline *pipeline, int slot, int which)
{
    return bm_transport_chunk(pipeline->transport, 4 * slot + which);
}

static bool are_done(const struct pipeline *pipeline, int slot, int first, int count)
{
    for (int i = first; i < first + count; i++)
        if (!bm_transport_is_done(pipeline->transport, slot * BM_CHUNK_TRANSFERS + i))
            return false;
    return true;
}

static void expect(struct pipeline *pipeline, int slot, int which, int rank)
{
    if (rank >= 0)
        bm_transport_receive(pipeline->transport, slot * BM_CHUNK_TRANSFERS + which, rank, slot,
                             buffer_of(pipeline, slot, which) - BM_BUNDLE_GAP,
                             BM_BUNDLE_GAP + BM_TRANSPORT_CHUNK, MPI_BYTE);
}

/* In a long call, one send of each window is synchronous, or the host would queue without bound
 * what a slow receiver has not asked for. */
static void send(struct pipeline *pipeline, int slot, int which, int rank)
{
    const struct chunk *chunk = &pipeline->chunk[slot];
    size_t size = chunk->cut.size & BM_ANNOUNCED ? 0 : chunk->cut.size;
    if (rank >= 0)
        bm_transport_send(pipeline->transport, slot * BM_CHUNK_TRANSFERS + which, rank, slot,
                          chunk->result - BM_BUNDLE_GAP, (MPI_Count) (BM_BUNDLE_GAP + size),
                          MPI_BYTE, slot == 0 && pipeline->chunker.count > BM_WINDOW);
}

static void rise(struct pipeline *pipeline, int slot)
{
    struct chunk *chunk = &pipeline->chunk[slot];
    char *own = chunk->result;
    for (int i = 0; i < 2; i++) {
        const char *theirs = buffer_of(pipeline, slot, FROM_CHILDREN + i);
        if (chunk->up.child[i] >= 0 &&
            bm_transport_check_header(pipeline->transport, chunk->up.child[i], theirs))
            bm_combine(pipeline->chunker.task->reducer, own, i ? own : theirs, i ? theirs : own,
                       chunk->cut.size);
    }
    bm_transport_write_header(pipeline->transport, own, chunk->cut.size);
    send(pipeline, slot, TO_PARENT, chunk->up.parent);
    chunk->stage = FALLING;
}

/* A broadcast of one chunk has the size that comes with it. */
static void fall(struct pipeline *pipeline, int slot)
{
    struct chunk *chunk = &pipeline->chunk[slot];
    if (chunk->down.parent >= 0) {
        chunk->result = buffer_of(pipeline, slot, FROM_PARENT);
        uint64_t size =
            bm_transport_check_header(pipeline->transport, chunk->down.parent, chunk->result);
        if (pipeline->chunker.task->collective == BM_BCAST)
            chunk->cut.size = size;
    }
    for (int i = 0; i < 2; i++)
        send(pipeline, slot, TO_CHILDREN + i, chunk->down.child[i]);
    chunk->stage = READY;
}

static bool may_send(const struct pipeline *pipeline, int rank)
{
    return rank < 0 || bm_transport_sends_to(pipeline->transport, rank) < SENDS_AT_ONCE;
}

static void advance(struct pipeline *pipeline, int slot)
{
    const struct chunk *chunk = &pipeline->chunk[slot];
    if (chunk->stage == RISING && are_done(pipeline, slot, FROM_CHILDREN, 2) &&
        may_send(pipeline, chunk->up.parent))
        rise(pipeline, slot);
    if (chunk->stage == FALLING && are_done(pipeline, slot, FROM_PARENT, 1) &&
        may_send(pipeline, chunk->down.child[0]) && may_send(pipeline, chunk->down.child[1]))
        fall(pipeline, slot);
}

/* Only the oldest transfers of each kind are tested, since the others end after them. */
static void pump(void *context)
{
    struct pipeline *pipeline = context;
    int indices[BM_MOST_TESTED], count = 0, tested[BM_CHUNK_TRANSFERS] = {0};
    for (size_t i = pipeline->started - bm_min(pipeline->started, BM_WINDOW); i < pipeline->started;
         i++) {
        for (int which = 0; which < BM_CHUNK_TRANSFERS; which++) {
            int index = (int) (i % BM_WINDOW) * BM_CHUNK_TRANSFERS + which;
            if (!bm_transport_is_done(pipeline->transport, index) && tested[which]++ < 2)
                indices[count++] = index;
        }
    }
    bm_transport_test(pipeline->transport, indices, count);
    for (size_t i = pipeline->delivered; i < pipeline->started; i++)
        advance(pipeline, (int) (i % BM_WINDOW));
}

/* ---- All ranks ---- */

static bool leads(const struct pipeline *pipeline, const struct bm_chunk *cut)
{
    const struct bm_node *node = pipeline->chunker.transport->node;
    return bm_chunk_leader(&pipeline->chunker, cut, node->routing->node) == node->queues.rank;
}

static void start(struct pipeline *pipeline, const struct bm_chunk *cut)
{
    int slot = (int) (pipeline->started % BM_WINDOW);
    struct bm_wait_timer timer = {0};
    while (!are_done(pipeline, slot, 0, BM_CHUNK_TRANSFERS) &&
           bm_transport_idle(pipeline->transport, &timer, -1))
        pump(pipeline);
    struct chunk *chunk = &pipeline->chunk[slot];
    *chunk = (struct chunk){.cut = *cut, .stage = IDLE};
    pipeline->started++;
    pipeline->transport->naps &= !leads(pipeline, cut);
    if (!leads(pipeline, cut)) {
        bm_chunk_collect(&pipeline->chunker, cut, NULL);
        return;
    }
    pipeline->transport->queues->waiter.has_work = true;
    chunk->result = buffer_of(pipeline, slot, OWN_BUFFER);
    if (bm_queues_have_failed(pipeline->transport->queues))
        return;
    find_routes(pipeline, chunk);
    for (int i = 0; i < 2; i++)
        expect(pipeline, slot, FROM_CHILDREN + i, chunk->up.child[i]);
    expect(pipeline, slot, FROM_PARENT, chunk->down.parent);
    bm_chunk_collect(&pipeline->chunker, cut, chunk->result);
    chunk->stage = RISING;
    advance(pipeline, slot);
}

static void deliver(struct pipeline *pipeline)
{
    const struct chunk *chunk = &pipeline->chunk[pipeline->delivered % BM_WINDOW];
    struct bm_wait_timer timer = {0};
    if (chunk->stage != IDLE)
        for (pump(pipeline);
             chunk->stage != READY && bm_transport_idle(pipeline->transport, &timer, -1);)
            pump(pipeline);
    if (!bm_queues_have_failed(pipeline->transport->queues))
        bm_chunk_deliver(&pipeline->chunker, &chunk->cut, chunk->result);
    pipeline->delivered++;
}

void bm_pipeline(struct bm_transport *transport, const struct bm_task *task)
{
    struct pipeline pipeline;
    pipeline.chunker = bm_chunker_of(transport, task);
    pipeline.transport = transport;
    pipeline.started = pipeline.delivered = 0;
    transport->naps = transport->queues->waiter.crowded && pipeline.chunker.count > LONG_CHUNKS;
    transport->pump = pump;
    transport->pump_context = &pipeline;
    for (struct bm_chunk cut;
         !bm_queues_have_failed(transport->queues) && bm_chunk_next(&pipeline.chunker, &cut);) {
        if (pipeline.started - pipeline.delivered == BM_WINDOW)
            deliver(&pipeline);
        start(&pipeline, &cut);
    }
    while (pipeline.delivered < pipeline.started)
        deliver(&pipeline);
    transport->pump = NULL;
    transport->queues->waiter.has_work = false;
    transport->naps = false;
    bm_transport_wait(transport);
    if (pipeline.started > 1)
        transport->node->sent = task->bytes;
}
