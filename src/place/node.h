/* The one path from what the ranks of a node ask for to its plan, for `plan` and `run --place`.
 * Each rank writes a card, and whoever holds all the cards works out the same plan. */
#ifndef BM_PLACE_NODE_H
#define BM_PLACE_NODE_H

#include "place/device/assign.h"
#include "place/places.h"
#include "util/error.h"

/* As the user typed them; 0 or NULL if not given. */
struct bm_wishes {
    int threads;
    int ranks_per_gpu;
    const char *cpu_kind;
    const char *within;
    bool hides_gpus;
};

enum bm_card_mask {
    BM_MASK_NOW,      /* as the launcher left it */
    BM_MASK_LAUNCHER, /* the launcher's own; empty if unknown */
    BM_MASK_REACH,    /* what its cgroup and --within allow */
    BM_CARD_MASKS
};

/* Plain data, followed by the rank's masks. */
struct bm_card {
    struct bm_gpu_view view;
    int32_t threads;
    int32_t core_type;
    int32_t ranks_per_gpu;
    bool are_threads_binding; /* they are --threads's, not OMP_NUM_THREADS's */
    uint64_t masks[];
};

/* The caller sets the fields up to cards, and zeroes the rest. */
struct bm_node_plan {
    bindmap_machine_t *machine; /* a discovery, freed with the plan */
    uint32_t flags;             /* BM_BIND_MAP_ */
    int rank_count;
    int granted_cpus, granted_gpus;         /* as in struct bm_launcher */
    bool binds_to_objects, has_free_daemon; /* likewise */
    bool is_lenient;                        /* too high an OMP_NUM_THREADS is only a warning */
    char *cards;
    struct bm_masks work; /* bitmaps to compute in */
    struct bm_masks masks;
    bindmap_t *map;
    struct bm_rank_devices *devices;
    char warning[BM_ERROR_SIZE];
};

static inline size_t bm_card_size(const struct bm_node_plan *node)
{
    return sizeof(struct bm_card) +
           BM_CARD_MASKS * (size_t) node->machine->mask_words * sizeof(uint64_t);
}

static inline struct bm_card *bm_card(const struct bm_node_plan *node, int rank)
{
    return (struct bm_card *) (node->cards + (size_t) rank * bm_card_size(node));
}

static inline uint64_t *bm_card_mask(const struct bm_node_plan *node, int rank,
                                     enum bm_card_mask which)
{
    return bm_card(node, rank)->masks + (int) which * node->machine->mask_words;
}

/* Make room for all cards, and write that of rank for this process. With a launcher's process, or 0
 * for an unknown one, its mask is widened to find what it can reach; with -1 it keeps to its mask.
 */
bindmap_status_t bm_card_write(struct bm_node_plan *node, int rank, const struct bm_wishes *wishes,
                               pid_t launcher);

/* From all the cards to masks, a map of a node called name, and devices. */
bindmap_status_t bm_node_plan_make(struct bm_node_plan *node, const char *name);

/* Make this process rank: bind it, and set its variables. */
bindmap_status_t bm_node_plan_apply(const struct bm_node_plan *node, int rank, bool hides_gpus);

void bm_node_plan_free(struct bm_node_plan *node);

#endif
