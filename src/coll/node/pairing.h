/* The schedule by which every rank gives a part to every other.
 *
 * In round r, ranks whose numbers add up to r (modulo their count) swap parts. A step covers as
 * many rounds as fit in one post: all of them for small parts, and one for large ones. Since a rank
 * sends to a partner before it receives from it, the exchange can be in place. */
#ifndef BM_COLL_PAIRING_H
#define BM_COLL_PAIRING_H

#include "coll/node/node.h"

/* The part for rank r starts at in + r * stride. It has size bytes, unless end cuts it short. */
struct bm_parts {
    const char *in;
    size_t stride, size, end;
};

static inline size_t bm_part_size(const struct bm_parts *parts, int rank)
{
    size_t start = (size_t) rank * parts->stride;
    return start < parts->end ? bm_min(parts->size, parts->end - start) : 0;
}

/* One step, which covers the rounds from first up to, but not including, last. Start at zero. */
struct bm_rounds {
    uint64_t step;
    int first, last;
};

static inline int bm_partner(const struct bm_ring *ring, int round)
{
    return round - ring->rank + (round < ring->rank ? ring->size : 0);
}

/* Whether rank is its own partner in a round from first up to last. Its post skips that round. */
static inline bool bm_rests(const struct bm_ring *ring, int rank, int first, int last)
{
    int round = 2 * rank - (2 * rank < ring->size ? 0 : ring->size);
    return round >= first && round < last;
}

/* The parts in rank's post. */
static inline int bm_part_count(const struct bm_ring *ring, int rank,
                                const struct bm_rounds *rounds)
{
    return rounds->last - rounds->first - bm_rests(ring, rank, rounds->first, rounds->last);
}

/* Begin the next step and post its parts. The caller reads its partners' and finishes the step. */
static inline void bm_rounds_next(struct bm_node *node, struct bm_rounds *rounds,
                                  const struct bm_parts *parts)
{
    struct bm_ring *ring = &node->ring;
    int first = rounds->last, last = ring->size;
    if ((size_t) (last - 1) * parts->size > BM_PIECE)
        last = (int) bm_min((size_t) last, (size_t) first + BM_PIECE / parts->size);
    *rounds = (struct bm_rounds){bm_ring_begin(ring), first, last};

    int count = bm_part_count(ring, ring->rank, rounds);
    if (count == 0)
        return;
    int readers = last - first == 1 ? bm_partner(ring, first) : BM_TO_ALL;
    char *data = bm_ring_claim(ring, rounds->step, (size_t) count * parts->size, readers);
    char *next = data;
    for (int round = first; round < last; round++) {
        int partner = bm_partner(ring, round);
        size_t size = bm_part_size(parts, partner);
        if (partner == ring->rank)
            continue;
        if (size > 0)
            bm_fill(node, next, parts->in + (size_t) partner * parts->stride, size);
        next += parts->size;
    }
    bm_ring_publish(ring, rounds->step, data, (size_t) (next - data));
}

/* The part from the partner of round, who is another rank. */
static inline const char *bm_rounds_read(struct bm_ring *ring, const struct bm_rounds *rounds,
                                         const struct bm_parts *parts, int round)
{
    int partner = bm_partner(ring, round);
    int position = round - rounds->first - bm_rests(ring, partner, rounds->first, round);
    size_t size = (size_t) bm_part_count(ring, partner, rounds) * parts->size;
    return bm_ring_read(ring, partner, rounds->step, size) + (size_t) position * parts->size;
}

#endif
