#include "coll/network/pieces.h"

#include "coll/node/algorithms.h"

/* The block of a rank in the buffer that has one for each. */
static struct bm_part block_of(const struct bm_cutter *cutter, int name)
{
    const struct bm_node *node = cutter->link->node;
    const struct bm_task *task = cutter->task;
    return cutter->reduces ? bm_part_of(task, node->ins, task->in, name)
                           : bm_part_of(task, node->outs, task->out, name);
}

static size_t bytes_of_node(const struct bm_cutter *cutter, int node)
{
    const struct bm_layout *layout = cutter->link->node->ways->layout;
    int ranks = bm_layout_node_size(layout, node);
    if (!cutter->task->is_listed)
        return (size_t) ranks * cutter->task->bytes;
    size_t bytes = 0;
    for (int local = 0; local < ranks; local++)
        bytes += block_of(cutter, bm_layout_rank(layout, node, local)).bytes;
    return bytes;
}

struct bm_cutter bm_cutter_of(struct bm_link *link, const struct bm_task *task)
{
    const struct bm_collective_row *row = &bm_collectives[task->collective];
    int nodes = link->node->ways->layout->node_count;
    struct bm_cutter cutter = {link,
                               task,
                               row->reduces,
                               row->flow != BM_FLOW_ALL_TO_ROOT && !row->send,
                               row->send || row->receive,
                               bm_has_root(task->collective) ? 1 : nodes,
                               bm_link_piece_size(task),
                               0,
                               0};
    size_t bytes = task->bytes & BM_ANNOUNCED ? 1 : task->bytes;
    if (cutter.has_blocks) {
        bytes = 0;
        for (int node = 0; node < nodes; node++)
            if (bytes < bytes_of_node(&cutter, node))
                bytes = bytes_of_node(&cutter, node);
    } else if (cutter.owners > 1) {
        /* An even share for each node, in as few even pieces as possible. */
        size_t unit = task->reducer->unit, units = bytes / unit, each = (size_t) nodes;
        size_t turns = (bytes + each * cutter.piece - 1) / (each * cutter.piece);
        cutter.piece = (units + turns * each - 1) / (turns * each) * unit;
    }
    cutter.count =
        (bytes + cutter.piece - 1) / cutter.piece * (cutter.has_blocks ? (size_t) nodes : 1);
    return cutter;
}

bool bm_cut_next(struct bm_cutter *cutter, struct bm_cut *cut)
{
    const struct bm_task *task = cutter->task;
    for (cut->size = 0; cut->size == 0 && cutter->next < cutter->count; cutter->next++) {
        size_t turn = cutter->next / (size_t) cutter->owners;
        cut->owner = cutter->owners > 1
                         ? (int) (cutter->next % (size_t) cutter->owners)
                         : bm_layout_seat(cutter->link->node->ways->layout, task->root).node;
        cut->at = (cutter->has_blocks ? turn : cutter->next) * cutter->piece;
        cut->size =
            task->bytes & BM_ANNOUNCED
                ? task->bytes
                : bm_within(cutter->has_blocks ? bytes_of_node(cutter, cut->owner) : task->bytes,
                            cut->at, cutter->piece);
        cut->lane = cutter->owners > 1 ? (int) (turn % BM_LANES) : 0;
    }
    return cut->size > 0;
}

int bm_cut_leader(const struct bm_cutter *cutter, const struct bm_cut *cut, int node)
{
    if (cutter->owners == 1 && node == cut->owner)
        return bm_layout_seat(cutter->link->node->ways->layout, cutter->task->root).local;
    return bm_members_leader(cutter->link->members, node, cut->lane);
}

/* The part of one rank's block that is in a piece. Start with local at -1. */
struct segment {
    int local;
    size_t block_end; /* among the owner's blocks */
    size_t at, size;  /* in the piece */
    size_t offset;    /* in the block */
    char *data;       /* in the caller's buffer with a block for each rank */
};

static bool next_segment(const struct bm_cutter *cutter, const struct bm_cut *cut,
                         struct segment *segment)
{
    const struct bm_layout *layout = cutter->link->node->ways->layout;
    segment->at += segment->size;
    while (segment->at < cut->size) {
        struct bm_part block =
            block_of(cutter, bm_layout_rank(layout, cut->owner, ++segment->local));
        size_t start = segment->block_end, from = cut->at + segment->at;
        segment->block_end += block.bytes;
        if (segment->block_end <= from)
            continue;
        segment->offset = from - start;
        segment->size = bm_min(segment->block_end - from, cut->size - segment->at);
        segment->data = block.data + segment->offset;
        return true;
    }
    return false;
}

/* Where a piece lies in the caller's buffer of blocks, if it lies there whole; else room for it. */
static char *whole_or_room(const struct bm_cutter *cutter, const struct bm_cut *cut, bool *is_whole)
{
    struct segment segment = {.local = -1};
    char *first = NULL;
    *is_whole = true;
    while (next_segment(cutter, cut, &segment)) {
        first = first ? first : segment.data;
        *is_whole &= segment.data == first + segment.at;
    }
    struct bm_node *node = cutter->link->node;
    node->outbox.size = 0;
    return *is_whole ? first : bm_bundle_grow(node, &node->outbox, cut->size);
}

void bm_cut_collect(const struct bm_cutter *cutter, const struct bm_cut *cut, char *value)
{
    struct bm_link *link = cutter->link;
    const struct bm_task *task = cutter->task;
    struct bm_node *node = link->node;
    int leader = bm_cut_leader(cutter, cut, node->ways->node);
    struct segment segment = {.local = -1};
    if (cutter->reduces) {
        bool is_whole = true;
        char *in = cutter->has_blocks ? whole_or_room(cutter, cut, &is_whole)
                                      : (char *) task->in + cut->at;
        while (in && !is_whole && next_segment(cutter, cut, &segment))
            bm_copy(node, in + segment.at, segment.data, segment.size);
        if (in)
            bm_inside(
                link, task, BM_REDUCE,
                (struct bm_task){in, value, cut->size, .root = leader, .reducer = task->reducer});
    } else if (cut->owner == node->ways->node && cutter->has_blocks) {
        while (next_segment(cutter, cut, &segment))
            bm_flat_hand_over(
                node,
                &(struct bm_task){segment.local == node->queues.rank ? task->in + segment.offset
                                                                     : NULL,
                                  value ? value + segment.at : NULL, segment.size, .root = leader},
                segment.local);
    } else if (cut->owner == node->ways->node && value && !(cut->size & BM_ANNOUNCED)) {
        bm_copy(node, value, task->in + cut->at, cut->size);
    }
}

void bm_cut_deliver(const struct bm_cutter *cutter, const struct bm_cut *cut, const char *result)
{
    struct bm_link *link = cutter->link;
    const struct bm_task *task = cutter->task;
    struct bm_node *node = link->node;
    int leader = bm_cut_leader(cutter, cut, node->ways->node);
    struct segment segment = {.local = -1};
    if (cutter->spreads && cutter->has_blocks) {
        bool is_whole;
        char *out = whole_or_room(cutter, cut, &is_whole);
        bm_inside(link, task, BM_BCAST,
                  (struct bm_task){result, out, cut->size, cut->size, .root = leader});
        while (out && !is_whole && next_segment(cutter, cut, &segment))
            bm_copy(node, segment.data, out + segment.at, segment.size);
    } else if (cutter->spreads) {
        /* The root of a broadcast has no result. */
        size_t room = bm_within(task->room, cut->at, SIZE_MAX);
        bm_inside(link, task, BM_BCAST,
                  (struct bm_task){result, task->out && room ? task->out + cut->at : NULL,
                                   cut->size, room, .root = leader});
    } else if (cut->owner == node->ways->node && cutter->has_blocks) {
        while (next_segment(cutter, cut, &segment))
            bm_flat_hand_over(node,
                              &(struct bm_task){result ? result + segment.at : NULL,
                                                segment.local == node->queues.rank
                                                    ? task->out + segment.offset
                                                    : NULL,
                                                segment.size, .root = segment.local},
                              leader);
    } else if (cut->owner == node->ways->node && result) {
        bm_deliver(node, task->out + cut->at, result, cut->size, task->bytes);
    }
}
