/* Pieces travel between the nodes' leaders, along a ring or a binary tree, while the nodes work on
 * those before and after them. See pieces.h.
 *
 * All ranks of a node collect and deliver the pieces in one order, a window apart. In between, a
 * leader moves each piece on as soon as it can, also while it waits for its own node. */
#include "coll/network/pieces.h"

/* To one rank. With more, UCX ends each only after the data of all, and the next link stands idle.
 */
#define SENDS_AT_ONCE 2

/* From here on, a crowded node leaves its CPUs to its leaders. */
#define LONG_PIECES 8

/* The transfers of a piece. The first three are receives, each into a buffer of that number. */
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

struct piece {
    struct bm_cut cut;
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
    struct bm_cutter cutter;
    struct bm_link *link;
    size_t started, delivered;
    struct piece piece[BM_WINDOW];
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

static void find_routes(const struct pipeline *pipeline, struct piece *piece)
{
    const struct bm_cutter *cutter = &pipeline->cutter;
    const struct bm_ways *ways = cutter->link->node->ways;
    const struct bm_reducer *reducer = cutter->task->reducer;
    int nodes = ways->layout->node_count, self = ways->node, owner = piece->cut.owner;
    bool commutes = !reducer || reducer->commutes;
    if (cutter->task->between == BM_ALGORITHM_RING && commutes) {
        int next = (self + 1) % nodes, before = (self + nodes - 1) % nodes;
        piece->up = (struct route){self == owner ? -1 : next, {before == owner ? -1 : before, -1}};
        piece->down = (struct route){self == owner ? -1 : before, {next == owner ? -1 : next, -1}};
    } else {
        piece->up = piece->down = tree_route(nodes, self, owner, commutes);
    }
    const struct route none = {-1, {-1, -1}};
    piece->up = cutter->reduces ? piece->up : none;
    piece->down = cutter->spreads ? piece->down : none;
    int *ends[] = {&piece->up.parent,   &piece->up.child[0],   &piece->up.child[1],
                   &piece->down.parent, &piece->down.child[0], &piece->down.child[1]};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (*ends[i] >= 0)
            *ends[i] = bm_layout_rank(ways->layout, *ends[i],
                                      bm_cut_leader(cutter, &piece->cut, *ends[i]));
}

/* ---- A leader's work between nodes ---- */

static char *buffer_of(const struct pipeline *pipeline, int slot, int which)
{
    return bm_link_piece(pipeline->link, 4 * slot + which);
}

static bool are_done(const struct pipeline *pipeline, int slot, int first, int count)
{
    for (int i = first; i < first + count; i++)
        if (!bm_link_is_done(pipeline->link, slot * BM_PIECE_TRANSFERS + i))
            return false;
    return true;
}

static void expect(struct pipeline *pipeline, int slot, int which, int rank)
{
    if (rank >= 0)
        bm_link_receive(pipeline->link, slot * BM_PIECE_TRANSFERS + which, rank, slot,
                        buffer_of(pipeline, slot, which) - BM_BUNDLE_GAP,
                        BM_BUNDLE_GAP + BM_LINK_PIECE, MPI_BYTE);
}

/* In a long call, one send of each window is synchronous, or the host would queue without bound
 * what a slow receiver has not asked for. */
static void send(struct pipeline *pipeline, int slot, int which, int rank)
{
    const struct piece *piece = &pipeline->piece[slot];
    size_t size = piece->cut.size & BM_ANNOUNCED ? 0 : piece->cut.size;
    if (rank >= 0)
        bm_link_send(pipeline->link, slot * BM_PIECE_TRANSFERS + which, rank, slot,
                     piece->result - BM_BUNDLE_GAP, (MPI_Count) (BM_BUNDLE_GAP + size), MPI_BYTE,
                     slot == 0 && pipeline->cutter.count > BM_WINDOW);
}

static void rise(struct pipeline *pipeline, int slot)
{
    struct piece *piece = &pipeline->piece[slot];
    char *own = piece->result;
    for (int i = 0; i < 2; i++) {
        const char *theirs = buffer_of(pipeline, slot, FROM_CHILDREN + i);
        if (piece->up.child[i] >= 0 && bm_link_verify(pipeline->link, piece->up.child[i], theirs))
            bm_combine(pipeline->cutter.task->reducer, own, i ? own : theirs, i ? theirs : own,
                       piece->cut.size);
    }
    bm_link_stamp(pipeline->link, own, piece->cut.size);
    send(pipeline, slot, TO_PARENT, piece->up.parent);
    piece->stage = FALLING;
}

/* A broadcast of one piece has the size that comes with it. */
static void fall(struct pipeline *pipeline, int slot)
{
    struct piece *piece = &pipeline->piece[slot];
    if (piece->down.parent >= 0) {
        piece->result = buffer_of(pipeline, slot, FROM_PARENT);
        uint64_t size = bm_link_verify(pipeline->link, piece->down.parent, piece->result);
        if (pipeline->cutter.task->collective == BM_BCAST)
            piece->cut.size = size;
    }
    for (int i = 0; i < 2; i++)
        send(pipeline, slot, TO_CHILDREN + i, piece->down.child[i]);
    piece->stage = READY;
}

static bool may_send(const struct pipeline *pipeline, int rank)
{
    return rank < 0 || bm_link_sends_to(pipeline->link, rank) < SENDS_AT_ONCE;
}

static void advance(struct pipeline *pipeline, int slot)
{
    const struct piece *piece = &pipeline->piece[slot];
    if (piece->stage == RISING && are_done(pipeline, slot, FROM_CHILDREN, 2) &&
        may_send(pipeline, piece->up.parent))
        rise(pipeline, slot);
    if (piece->stage == FALLING && are_done(pipeline, slot, FROM_PARENT, 1) &&
        may_send(pipeline, piece->down.child[0]) && may_send(pipeline, piece->down.child[1]))
        fall(pipeline, slot);
}

/* Only the oldest transfers of each kind are tested, since the others end after them. */
static void pump(void *context)
{
    struct pipeline *pipeline = context;
    int indices[BM_MOST_TESTED], count = 0, tested[BM_PIECE_TRANSFERS] = {0};
    for (size_t i = pipeline->started - bm_min(pipeline->started, BM_WINDOW); i < pipeline->started;
         i++) {
        for (int which = 0; which < BM_PIECE_TRANSFERS; which++) {
            int index = (int) (i % BM_WINDOW) * BM_PIECE_TRANSFERS + which;
            if (!bm_link_is_done(pipeline->link, index) && tested[which]++ < 2)
                indices[count++] = index;
        }
    }
    bm_link_test(pipeline->link, indices, count);
    for (size_t i = pipeline->delivered; i < pipeline->started; i++)
        advance(pipeline, (int) (i % BM_WINDOW));
}

/* ---- All ranks ---- */

static bool leads(const struct pipeline *pipeline, const struct bm_cut *cut)
{
    const struct bm_node *node = pipeline->cutter.link->node;
    return bm_cut_leader(&pipeline->cutter, cut, node->ways->node) == node->queues.rank;
}

static void start(struct pipeline *pipeline, const struct bm_cut *cut)
{
    int slot = (int) (pipeline->started % BM_WINDOW);
    struct bm_patience patience = {0};
    while (!are_done(pipeline, slot, 0, BM_PIECE_TRANSFERS) &&
           bm_link_idle(pipeline->link, &patience, -1))
        pump(pipeline);
    struct piece *piece = &pipeline->piece[slot];
    *piece = (struct piece){.cut = *cut, .stage = IDLE};
    pipeline->started++;
    pipeline->link->naps &= !leads(pipeline, cut);
    if (!leads(pipeline, cut)) {
        bm_cut_collect(&pipeline->cutter, cut, NULL);
        return;
    }
    pipeline->link->queues->waiter.has_work = true;
    piece->result = buffer_of(pipeline, slot, OWN_BUFFER);
    if (bm_queues_have_failed(pipeline->link->queues))
        return;
    find_routes(pipeline, piece);
    for (int i = 0; i < 2; i++)
        expect(pipeline, slot, FROM_CHILDREN + i, piece->up.child[i]);
    expect(pipeline, slot, FROM_PARENT, piece->down.parent);
    bm_cut_collect(&pipeline->cutter, cut, piece->result);
    piece->stage = RISING;
    advance(pipeline, slot);
}

static void deliver(struct pipeline *pipeline)
{
    const struct piece *piece = &pipeline->piece[pipeline->delivered % BM_WINDOW];
    struct bm_patience patience = {0};
    if (piece->stage != IDLE)
        for (pump(pipeline); piece->stage != READY && bm_link_idle(pipeline->link, &patience, -1);)
            pump(pipeline);
    if (!bm_queues_have_failed(pipeline->link->queues))
        bm_cut_deliver(&pipeline->cutter, &piece->cut, piece->result);
    pipeline->delivered++;
}

void bm_pipeline(struct bm_link *link, const struct bm_task *task)
{
    struct pipeline pipeline;
    pipeline.cutter = bm_cutter_of(link, task);
    pipeline.link = link;
    pipeline.started = pipeline.delivered = 0;
    link->naps = link->queues->waiter.crowded && pipeline.cutter.count > LONG_PIECES;
    link->pump = pump;
    link->pump_context = &pipeline;
    for (struct bm_cut cut;
         !bm_queues_have_failed(link->queues) && bm_cut_next(&pipeline.cutter, &cut);) {
        if (pipeline.started - pipeline.delivered == BM_WINDOW)
            deliver(&pipeline);
        start(&pipeline, &cut);
    }
    while (pipeline.delivered < pipeline.started)
        deliver(&pipeline);
    link->pump = NULL;
    link->queues->waiter.has_work = false;
    link->naps = false;
    bm_link_wait(link);
    if (pipeline.started > 1)
        link->node->sent = task->bytes;
}
