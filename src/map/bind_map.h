/* The bind map of one node says where each of its ranks is bound. It is plain data, with a row and
 * two masks for each local rank. In a job table, nodes with identical machines and bind maps share
 * one copy. */
#ifndef BM_MAP_BIND_MAP_H
#define BM_MAP_BIND_MAP_H

#include "topo/machine.h"

/* A row says which hardware object holds a rank's CPUs at each level. */
struct bm_row {
    int32_t index[BM_LEVELS]; /* a logical index, BINDMAP_SPANS or BINDMAP_ABSENT */
    /* The levels at which the rank has an index, innermost first, ending with BINDMAP_NODE. */
    uint8_t nest[BM_LEVELS];
    int32_t kind; /* the kind of the rank's CPUs, or BINDMAP_SPANS */
    int32_t cpu_count;
};

/* The flags of a bind map. A pretend machine or pretend masks come from a description, such as
 * BINDMAP_TOPOLOGY or BINDMAP_CPUS, and not from the system. */
enum {
    BM_BIND_MAP_PRETEND_MACHINE = 1,
    BM_BIND_MAP_PRETEND_CPUS = 2,
    BM_BIND_MAP_PRETEND = BM_BIND_MAP_PRETEND_MACHINE | BM_BIND_MAP_PRETEND_CPUS,
    BM_BIND_MAP_CROWDED = 4, /* the ranks outnumber the real CPUs that they run on */
    BM_BIND_MAP_FABRIC = 8   /* the node has InfiniBand, RoCE, Omni-Path, Slingshot or EFA */
};

/* This header is followed by the rows, and then by two masks for each rank: the mask that the rank
 * has, and the mask that the launcher says it gave the rank. */
struct bm_bind_map {
    uint32_t size; /* of the whole block; a multiple of 8 */
    int32_t rank_count;
    int32_t mask_words; /* the 64-bit words in each mask, as in the machine */
    uint32_t flags;
    struct bm_row row[];
};

static inline const uint64_t *bm_bind_map_mask(const struct bm_bind_map *bind_map, int local)
{
    const uint64_t *masks = (const uint64_t *) (bind_map->row + bind_map->rank_count);
    return masks + 2 * (size_t) local * (size_t) bind_map->mask_words;
}

/* The launcher's mask for a local rank. It is all zero if the launcher reports none. */
static inline const uint64_t *bm_bind_map_launcher_mask(const struct bm_bind_map *bind_map,
                                                        int local)
{
    return bm_bind_map_mask(bind_map, local) + bind_map->mask_words;
}

/* The innermost level at which two ranks of one node are in the same object. */
static inline bindmap_level_t bm_row_locality(const struct bm_row *a, const struct bm_row *b)
{
    /* Every row has 0 at BINDMAP_NODE, so the loop ends there at the latest. */
#pragma GCC unroll 16
    for (int i = 0; i < BM_LEVELS; i++)
        if (a->index[a->nest[i]] == b->index[a->nest[i]])
            return (bindmap_level_t) a->nest[i];
    return BINDMAP_NODE;
}

size_t bm_bind_map_size(const bindmap_machine_t *machine, int rank_count);

/* Initialise an empty bind map in memory of bm_bind_map_size bytes. */
void bm_bind_map_init(struct bm_bind_map *bind_map, const bindmap_machine_t *machine,
                      int rank_count, uint32_t flags);

/* Fill in the row and masks of one local rank. words is the length of the given masks, and
 * launcher_mask can be NULL. CPUs that the machine lacks are dropped, so the row's cpu_count can be
 * 0. */
void bm_bind_map_set(struct bm_bind_map *bind_map, const bindmap_machine_t *machine, int local,
                     const uint64_t *mask, const uint64_t *launcher_mask, int words);

/* Whether the size bytes at bind_map, which come from an untrusted source, start with a valid bind
 * map for machine. */
bool bm_bind_map_is_valid(const struct bm_bind_map *bind_map, size_t size,
                          const bindmap_machine_t *machine);

#endif
