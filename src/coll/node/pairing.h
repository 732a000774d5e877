/* The schedule by which every rank gives a part to every other.
 *
 * The partners of a round swap parts. A step covers as
 * many rounds as fit in one post: all of them for small parts, and one for large ones. Since a rank
 * sends to a partner before it receives from it, the exchange can be in place. */
#ifndef BM_COLL_NODE_PAIRING_H
#define BM_COLL_NODE_PAIRING_H

#include "coll/node/streams.h"

/* The part for rank r has size bytes from at in block r, unless that ends sooner. The blocks are
 * listed, or lie stride apart in the end bytes at in. */
struct bm_parts {
    const char *in;
    size_t stride, size, end, at;
    const struct bm_part *list;
};

static inline const char *bm_part_start(const struct bm_parts *parts, int rank)
{
    return (parts->list ? parts->list[rank].data : parts->in + (size_t) rank * parts->stride) +
           parts->at;
}

static inline size_t bm_part_size(const struct bm_parts *parts, int rank)
{
    return parts->list ? bm_within(parts->list[rank].bytes, parts->at, parts->size)
                       : bm_within(parts->end, (size_t) rank * parts->stride, parts->size);
}

/* One step, which covers the rounds from first up to, but not including, last. Start at zero. */
struct bm_rounds {
    uint64_t step;
    int first, last;
};

/* Whether rank is its own partner in a round from first up to last. Its post skips that round. */
static inline bool bm_rests(const struct bm_rings *rings, int rank, int first, int last)
{
    int round = 2 * rank - (2 * rank < rings->size ? 0 : rings->size);
    return round >= first && round < last;
}

/* The parts in rank's post. */
static inline int bm_part_count(const struct bm_rings *rings, int rank,
                                const struct bm_rounds *rounds)
{
    return rounds->last - rounds->first - bm_rests(rings, rank, rounds->first, rounds->last);
}

/* Begin the next step and post its parts. The caller reads its partners' and finishes the step. */
static inline void bm_rounds_next(struct bm_node *node, struct bm_rounds *rounds,
                                  const struct bm_parts *parts)
{
    struct bm_rings *rings = &node->rings;
    int first = rounds->last, last = rings->size;
    if (rings->is_by_messages) /* of which each must have a reader for all of it */
        last = first + 1;
    else if ((size_t) (last - 1) * parts->size > BM_PIECE)
        last = (int) bm_min((size_t) last, (size_t) first + BM_PIECE / parts->size);
    *rounds = (struct bm_rounds){bm_ring_begin(rings), first, last};

    int count = bm_part_count(rings, rings->rank, rounds);
    int readers = last - first == 1 ? bm_partner(rings->rank, rings->size, first) : BM_TO_ALL;
    if (count == 0 || (readers != BM_TO_ALL && bm_part_size(parts, readers) == 0))
        return;
    char *data = bm_ring_claim(rings, rounds->step, (size_t) count * parts->size, readers);
    char *next = data;
    for (int round = first; round < last; round++) {
        int partner = bm_partner(rings->rank, rings->size, round);
        size_t size = bm_part_size(parts, partner);
        if (partner == rings->rank)
            continue;
        if (size > 0)
            bm_fill(node, next, bm_part_start(parts, partner), size);
        next += parts->size;
    }
    bm_ring_publish(rings, rounds->step, data, (size_t) (next - data), 0);
}

/* The part from the partner of round, who is another rank. */
static inline const char *bm_rounds_read(struct bm_rings *rings, const struct bm_rounds *rounds,
                                         const struct bm_parts *parts, int round)
{
    int partner = bm_partner(rings->rank, rings->size, round);
    int position = round - rounds->first - bm_rests(rings, partner, rounds->first, round);
    size_t size = (size_t) bm_part_count(rings, partner, rounds) * parts->size;
    return bm_ring_read(rings, partner, rounds->step, size) + (size_t) position * parts->size;
}

#endif
