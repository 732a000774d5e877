/* The schedule by which every rank gives one part of its data to every other rank, for slices.c.
 *
 * There are as many rounds as ranks. In each round a rank swaps parts with one partner, which
 * bm_partner names, and in one of the rounds that is the rank itself. A step covers as many rounds
 * as fit in one post: all of them if parts are small, and one if they are large. A post holds its
 * parts in the order of their rounds. Since a rank sends to a partner before it receives from it,
 * the exchange can be in place. */
#ifndef BM_COLL_NODE_PAIRWISE_H
#define BM_COLL_NODE_PAIRWISE_H

#include "coll/node/streams.h"

/* Where this rank's parts are. The part for rank r is the size bytes at offset at in block r, or
 * fewer if the block ends sooner. The blocks are those of list. If list is NULL, they lie stride
 * bytes apart in the buffer in, whose length is end. */
struct bm_parts {
    const char *in;
    size_t stride, size, end, at;
    const struct bm_rank_block *list;
};

static inline const char *bm_part_start(const struct bm_parts *parts, int rank)
{
    return (parts->list ? parts->list[rank].data : parts->in + (size_t) rank * parts->stride) +
           parts->at;
}

static inline size_t bm_part_size(const struct bm_parts *parts, int rank)
{
    return parts->list ? bm_bytes_within(parts->list[rank].bytes, parts->at, parts->size)
                       : bm_bytes_within(parts->end, (size_t) rank * parts->stride, parts->size);
}

/* One step, which covers the rounds from first up to, but not including, last. Initialize it to
 * zeros. */
struct bm_rounds {
    uint64_t step;
    int first, last;
};

/* Whether rank is its own partner in one of the rounds from first to last - 1. Its post has no part
 * for that round. */
static inline bool bm_is_own_partner(const struct bm_queues *queues, int rank, int first, int last)
{
    int round = 2 * rank - (2 * rank < queues->size ? 0 : queues->size);
    return round >= first && round < last;
}

/* The number of parts in the post of rank. */
static inline int bm_part_count(const struct bm_queues *queues, int rank,
                                const struct bm_rounds *rounds)
{
    return rounds->last - rounds->first -
           bm_is_own_partner(queues, rank, rounds->first, rounds->last);
}

/* Begin the next step and post its parts. The caller then reads its partners' parts and finishes
 * the step. */
static inline void bm_rounds_next(struct bm_node *node, struct bm_rounds *rounds,
                                  const struct bm_parts *parts)
{
    struct bm_queues *queues = &node->queues;
    int first = rounds->last, last = queues->size;
    /* A message is sent whole to each reader, so it should hold only the part of one. */
    if (queues->is_by_messages)
        last = first + 1;
    else if ((size_t) (last - 1) * parts->size > BM_CHUNK)
        last = (int) bm_min((size_t) last, (size_t) first + BM_CHUNK / parts->size);
    *rounds = (struct bm_rounds){bm_queue_begin(queues), first, last};

    int count = bm_part_count(queues, queues->rank, rounds);
    int readers = last - first == 1 ? bm_partner(queues->rank, queues->size, first) : BM_TO_ALL;
    if (count == 0 || (readers != BM_TO_ALL && bm_part_size(parts, readers) == 0))
        return;
    char *data = bm_queue_claim(queues, rounds->step, (size_t) count * parts->size, readers);
    char *next = data;
    for (int round = first; round < last; round++) {
        int partner = bm_partner(queues->rank, queues->size, round);
        size_t size = bm_part_size(parts, partner);
        if (partner == queues->rank)
            continue;
        if (size > 0)
            bm_copy_to_post(node, next, bm_part_start(parts, partner), size);
        next += parts->size;
    }
    bm_queue_publish(queues, rounds->step, data, (size_t) (next - data), 0);
}

/* Wait for the part from the partner of round, who must be another rank, and return its data. */
static inline const char *bm_rounds_read(struct bm_queues *queues, const struct bm_rounds *rounds,
                                         const struct bm_parts *parts, int round)
{
    int partner = bm_partner(queues->rank, queues->size, round);
    int position = round - rounds->first - bm_is_own_partner(queues, partner, rounds->first, round);
    size_t size = (size_t) bm_part_count(queues, partner, rounds) * parts->size;
    return bm_queue_read(queues, partner, rounds->step, size) + (size_t) position * parts->size;
}

#endif
