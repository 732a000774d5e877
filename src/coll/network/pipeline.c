/* The pipeline between nodes, which is both the algorithm "ring" and the algorithm "binary".
 *
 * A call is cut into chunks, each with a node that owns it; see chunks.h. A chunk goes through
 * these stages, of which a collective may lack the second or the third:
 *
 *   1. Collect: inside each node, the ranks bring their contribution to the chunk's leader.
 *   2. Reduce: the chunk travels up from leader to leader, and ends at its owner.
 *   3. Spread: it travels down from its owner to all other leaders.
 *   4. Deliver: inside each node, the leader gives it to the ranks that receive it.
 *
 * Between the leaders, a chunk follows either a ring or a binary tree of the nodes.
 *
 * Up to BM_WINDOW chunks are under way at once, so that the network and the nodes work at the same
 * time. All ranks of a node collect and deliver the chunks in the same order, delivering the oldest
 * when the window is full. A leader moves each chunk through stages 2 and 3 as soon as its messages
 * allow, even while it is waiting for the ranks of its own node. */
#include "coll/network/chunks.h"

/* The most sends to one rank that are under way at once. With more, UCX completes each send only
 * after the data of all has gone, and the next link on the route stands idle meanwhile. */
#define SENDS_AT_ONCE 2

/* In a call with more chunks than this, the ranks of a crowded node that lead no chunk sleep while
 * they wait, to leave the CPUs to the leaders. */
#define LONG_CHUNKS 8

/* The BM_CHUNK_TRANSFERS transfers of a chunk, of which FROM_CHILDREN and TO_CHILDREN are two each.
 * The parent is on the side of the owner. In a reduction, the data of the first child goes to the
 * left of this node's, and that of the second to the right.
 *
 * A chunk also has four buffers: one for each of the three receives, with the same number, and
 * OWN_BUFFER for this node's contribution. */
enum {
    FROM_CHILDREN,
    FROM_PARENT = 2,
    TO_PARENT,
    TO_CHILDREN,
    OWN_BUFFER = 3
};

/* A chunk that is under way. Its position in the window is also the tag of its messages. */
struct window_entry {
    struct bm_network_chunk chunk;
    int peer[BM_CHUNK_TRANSFERS]; /* by transfer: a rank in the communicator, or -1 for none */
    enum {
        IDLE,      /* this rank is not the chunk's leader, or has not collected it yet */
        REDUCING,  /* waiting to combine the children's data and send it up */
        SPREADING, /* waiting to receive the result and send it down */
        READY      /* to be delivered */
    } stage;
    char *result; /* the buffer with the chunk's current value, on its leader */
};

struct pipeline {
    struct bm_chunker chunker;
    struct bm_transport *transport;
    size_t started, delivered; /* counts of chunks */
    struct window_entry window[BM_WINDOW];
};

/* ---- Routes ---- */

/* Set peer to the neighbours of node self, as nodes, in a binary tree with owner at the top. It is
 * a binary search tree of the node numbers, so a reduction combines the nodes in their order. With
 * may_rotate, which needs an operation that commutes, the numbers are first rotated to put the
 * owner in the middle and so balance the tree. */
static void find_tree_peers(int *peer, int nodes, int self, int owner, bool may_rotate)
{
    int top = may_rotate ? nodes / 2 : owner, rotation = top - owner + nodes,
        place = (self + rotation) % nodes;
    int low = 0, high = nodes, at = top, parent = -1;
    while (at != place) {
        parent = at;
        *(place < at ? &high : &low) = place < at ? at : at + 1;
        at = (low + high) / 2;
    }
    int left = low < at ? (low + at) / 2 : -1, right = at + 1 < high ? (at + 1 + high) / 2 : -1;
    int places[BM_CHUNK_TRANSFERS] = {left, right, parent, parent, left, right};
    for (int i = 0; i < BM_CHUNK_TRANSFERS; i++)
        peer[i] = places[i] < 0 ? -1 : (places[i] - rotation + 2 * nodes) % nodes;
}

/* Fill in the peers of a chunk. On a ring, a chunk is reduced from the node after its owner round
 * to the owner, and spreads on from there in the same direction. That changes the order of the
 * operands, so an operation that does not commute uses the tree. */
static void find_peers(const struct bm_chunker *chunker, struct window_entry *entry)
{
    const struct bm_layout *layout = chunker->layout;
    int nodes = layout->node_count, self = chunker->node->routing->node, owner = entry->chunk.owner;
    bool commutes = !chunker->task->reducer || chunker->task->reducer->commutes;
    int next = (self + 1) % nodes, before = (self + nodes - 1) % nodes;
    int node[BM_CHUNK_TRANSFERS] = {before == owner ? -1 : before, -1,
                                    self == owner ? -1 : before,   self == owner ? -1 : next,
                                    next == owner ? -1 : next,     -1};
    if (chunker->task->between != BM_ALGORITHM_RING || !commutes)
        find_tree_peers(node, nodes, self, owner, commutes);
    for (int i = 0; i < BM_CHUNK_TRANSFERS; i++) {
        bool is_used = i < FROM_PARENT || i == TO_PARENT ? chunker->reduces : chunker->spreads;
        entry->peer[i] =
            is_used && node[i] >= 0
                ? bm_layout_rank(layout, node[i], bm_chunk_leader(chunker, &entry->chunk, node[i]))
                : -1;
    }
}

/* ---- A leader's work between nodes ---- */

static char *buffer_of(const struct pipeline *pipeline, int position, int which)
{
    return bm_transport_buffer(pipeline->transport, 4 * position + which);
}

/* Whether count transfers of the chunk at position are done, from transfer first on. */
static bool are_done(const struct pipeline *pipeline, int position, int first, int count)
{
    for (int i = first; i < first + count; i++)
        if (!bm_transport_is_done(pipeline->transport, position * BM_CHUNK_TRANSFERS + i))
            return false;
    return true;
}

/* Start count sends of the chunk at position, from transfer first on. In a call that is longer than
 * the window, the sends of one chunk in each window are synchronous. Otherwise the MPI would buffer
 * without bound what a slow receiver has not asked for yet. */
static void start_sends(struct pipeline *pipeline, int position, int first, int count)
{
    const struct window_entry *entry = &pipeline->window[position];
    for (int i = first; i < first + count; i++)
        bm_transport_send_with_header(pipeline->transport, position * BM_CHUNK_TRANSFERS + i,
                                      entry->peer[i], position, entry->result, entry->chunk.size,
                                      position == 0 && pipeline->chunker.count > BM_WINDOW);
}

static bool may_send(const struct pipeline *pipeline, int rank)
{
    return rank < 0 || bm_transport_sends_to(pipeline->transport, rank) < SENDS_AT_ONCE;
}

/* Move the chunk at position through as many stages as it can take without waiting. */
static void advance(struct pipeline *pipeline, int position)
{
    struct window_entry *entry = &pipeline->window[position];
    const struct bm_task *task = pipeline->chunker.task;
    const int *peer = entry->peer;
    if (bm_queues_have_failed(pipeline->transport->queues))
        return;
    if (entry->stage == REDUCING && are_done(pipeline, position, FROM_CHILDREN, 2) &&
        may_send(pipeline, peer[TO_PARENT])) {
        for (int i = 0; i < 2; i++) {
            char *own = entry->result, *theirs = buffer_of(pipeline, position, FROM_CHILDREN + i);
            if (peer[FROM_CHILDREN + i] >= 0)
                bm_combine(task->reducer, own, i ? own : theirs, i ? theirs : own,
                           entry->chunk.size);
        }
        start_sends(pipeline, position, TO_PARENT, 1);
        entry->stage = SPREADING;
    }
    if (entry->stage == SPREADING && are_done(pipeline, position, FROM_PARENT, 1) &&
        may_send(pipeline, peer[TO_CHILDREN]) && may_send(pipeline, peer[TO_CHILDREN + 1])) {
        if (peer[FROM_PARENT] >= 0)
            entry->result = buffer_of(pipeline, position, FROM_PARENT);
        /* In a broadcast, the size in the header replaces this rank's own, since the root may have
         * sent another size or only announced one. */
        if (peer[FROM_PARENT] >= 0 && task->collective == BM_BCAST)
            entry->chunk.size = ((struct bm_message_header *) entry->result - 1)->size;
        start_sends(pipeline, position, TO_CHILDREN, 2);
        entry->stage = READY;
    }
}

/* Test the transfers, and advance every chunk that is under way. Only the two oldest transfers of
 * each kind are tested, since the others end after them. */
static void poll_window(void *context)
{
    struct pipeline *pipeline = context;
    int indices[BM_MAX_TESTED], count = 0, tested[BM_CHUNK_TRANSFERS] = {0};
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

/* ---- The work of all ranks inside a node ---- */

/* Put a chunk in the window, once the transfers of the previous chunk at its position are done, and
 * collect it. Its leader starts the receives first. */
static void start_chunk(struct pipeline *pipeline, const struct bm_network_chunk *chunk)
{
    int position = (int) (pipeline->started % BM_WINDOW);
    struct bm_wait_timer timer = {0};
    while (!are_done(pipeline, position, 0, BM_CHUNK_TRANSFERS) &&
           bm_transport_idle(pipeline->transport, &timer, -1))
        poll_window(pipeline);
    struct window_entry *entry = &pipeline->window[position];
    *entry = (struct window_entry){.chunk = *chunk, .stage = IDLE};
    pipeline->started++;
    if (chunk->leader != pipeline->transport->queues->rank) {
        bm_chunk_collect(&pipeline->chunker, chunk, NULL);
        return;
    }
    pipeline->transport->naps = false;
    pipeline->transport->queues->waiter.has_work = true;
    entry->result = buffer_of(pipeline, position, OWN_BUFFER);
    if (bm_queues_have_failed(pipeline->transport->queues))
        return;
    find_peers(&pipeline->chunker, entry);
    for (int i = FROM_CHILDREN; i <= FROM_PARENT; i++)
        bm_transport_receive_chunk(pipeline->transport, position * BM_CHUNK_TRANSFERS + i,
                                   entry->peer[i], position, buffer_of(pipeline, position, i));
    bm_chunk_collect(&pipeline->chunker, chunk, entry->result);
    entry->stage = REDUCING;
    advance(pipeline, position);
}

/* Deliver the oldest chunk inside the node. Its leader first waits until it is ready. */
static void deliver_chunk(struct pipeline *pipeline)
{
    const struct window_entry *entry = &pipeline->window[pipeline->delivered % BM_WINDOW];
    struct bm_wait_timer timer = {0};
    if (entry->stage != IDLE)
        for (poll_window(pipeline);
             entry->stage != READY && bm_transport_idle(pipeline->transport, &timer, -1);)
            poll_window(pipeline);
    if (!bm_queues_have_failed(pipeline->transport->queues))
        bm_chunk_deliver(&pipeline->chunker, &entry->chunk, entry->result);
    pipeline->delivered++;
}

void bm_pipeline(struct bm_transport *transport, const struct bm_task *task)
{
    struct pipeline pipeline;
    pipeline.chunker = bm_chunker_of(transport, task);
    pipeline.transport = transport;
    pipeline.started = pipeline.delivered = 0;
    transport->naps = transport->queues->waiter.crowded && pipeline.chunker.count > LONG_CHUNKS;
    transport->poll = poll_window;
    transport->poll_context = &pipeline;
    for (struct bm_network_chunk chunk;
         !bm_queues_have_failed(transport->queues) && bm_chunk_next(&pipeline.chunker, &chunk);) {
        if (pipeline.started - pipeline.delivered == BM_WINDOW)
            deliver_chunk(&pipeline);
        start_chunk(&pipeline, &chunk);
    }
    while (pipeline.delivered < pipeline.started)
        deliver_chunk(&pipeline);
    transport->poll = NULL;
    transport->queues->waiter.has_work = false;
    transport->naps = false;
    bm_transport_wait(transport);
    /* Each broadcast inside the node has left only the size of its chunk in sent. */
    if (pipeline.started > 1)
        transport->node->sent = task->bytes;
}
