/* What one rank asks for, and the CPUs and GPUs that it can reach. */
#ifndef BM_PLACE_CARD_H
#define BM_PLACE_CARD_H

#include "place/device/view.h"
#include "place/memory.h"
#include "place/plan.h"

/* As the user typed them; 0 or NULL if not given. */
struct bm_wishes {
    int threads;
    int ranks_per_gpu;
    const char *cpu_kind, *within, *reserve, *smt, *memory, *local_rank;
    bool hides_gpus, exports_nic;
    /* From --order: the node that the rank should be on, and its turn to take CPUs there. */
    bool has_seat;
    int seat_node, seat;
};

enum bm_card_mask {
    BM_MASK_NOW,      /* as the launcher left it */
    BM_MASK_LAUNCHER, /* the launcher's own; empty if unknown */
    BM_MASK_REACH,    /* what its cgroup, --within and --reserve allow */
    BM_CARD_MASKS
};

/* Plain data, followed by the rank's masks. */
struct bm_card {
    struct bm_gpu_view view;
    int32_t threads, ranks_per_gpu, seat_node, seat;
    bindmap_core_type_t core_type;
    enum bm_smt smt;
    enum bm_memory memory;
    bool are_threads_binding; /* they are --threads's, not OMP_NUM_THREADS's */
    bool has_users_gpu_list, hides_gpus, has_seat;
    uint64_t masks[];
};

/* A node and the cards of its ranks. The maker sets all but bytes. */
struct bm_cards {
    bindmap_machine_t *machine; /* a discovery */
    uint32_t flags;             /* BM_BIND_MAP_ */
    int count;
    int granted_cpus, granted_gpus;                       /* as in struct bm_launcher */
    bool binds_to_objects, has_free_daemon, runs_pytorch; /* likewise */
    char *bytes;
};

static inline size_t bm_card_size(const struct bm_cards *cards)
{
    return sizeof(struct bm_card) +
           BM_CARD_MASKS * (size_t) cards->machine->mask_words * sizeof(uint64_t);
}

static inline struct bm_card *bm_card(const struct bm_cards *cards, int rank)
{
    return (struct bm_card *) (cards->bytes + (size_t) rank * bm_card_size(cards));
}

static inline uint64_t *bm_card_mask(const struct bm_cards *cards, int rank,
                                     enum bm_card_mask which)
{
    return bm_card(cards, rank)->masks + (int) which * cards->machine->mask_words;
}

/* The CPUs in one of a rank's masks; whether two ranks have the same one. */
int bm_card_weight(const struct bm_cards *cards, int rank, enum bm_card_mask which);
bool bm_cards_agree(const struct bm_cards *cards, int rank, int other, enum bm_card_mask which);

/* Make room for all cards, and write that of rank for this process. Given its launcher's process,
 * or 0 for an unknown one, it widens its mask to find what it can reach; given -1, it keeps to it.
 */
bindmap_status_t bm_card_write(struct bm_cards *cards, int rank, const struct bm_wishes *wishes,
                               pid_t launcher);

/* Write this process's card for every rank, as for a plan that nobody runs yet. */
bindmap_status_t bm_cards_write_alike(struct bm_cards *cards, const struct bm_wishes *wishes);

/* Set pool to the CPUs that the job has on the node. */
bindmap_status_t bm_cards_pool(const struct bm_cards *cards, hwloc_bitmap_t pool);

#endif
