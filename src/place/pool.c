/* Which of a node's CPUs are the job's, whatever its launcher did to the ranks. */
#include "place/card.h"
#include "util/error.h"

/* Whether the first rank's mask is exactly one object, as Open MPI's own bindings are. */
static bool is_one_object(const struct bm_cards *cards)
{
    const bindmap_machine_t *machine = cards->machine;
    const uint64_t *mask = bm_card_mask(cards, 0, BM_MASK_NOW);
    const struct bm_cpu *first = machine->cpu, *end = first + machine->cpu_count;
    while (first < end && !bm_mask_has(mask, machine->mask_words, first->os))
        first++;
    for (int level = BINDMAP_PACKAGE; first < end && level <= BINDMAP_PU; level++) {
        const struct bm_cpu *cpu = machine->cpu;
        while (cpu < end && bm_mask_has(mask, machine->mask_words, cpu->os) ==
                                (cpu->index[level] == first->index[level]))
            cpu++;
        if (cpu == end)
            return true;
    }
    return false;
}

/* One roomy mask on every rank, inside the launcher's, is a part of the node that the job was
 * given, as by taskset. */
static bool is_common_pool(const struct bm_cards *cards)
{
    for (int rank = 1; rank < cards->count; rank++)
        if (!bm_cards_agree(cards, 0, rank, BM_MASK_NOW))
            return false;
    for (int i = 0;
         bm_card_weight(cards, 0, BM_MASK_LAUNCHER) > 0 && i < cards->machine->mask_words; i++)
        if (bm_card_mask(cards, 0, BM_MASK_NOW)[i] & ~bm_card_mask(cards, 0, BM_MASK_LAUNCHER)[i])
            return false;
    return cards->count > 1 && bm_card_weight(cards, 0, BM_MASK_NOW) >= cards->count &&
           !(cards->binds_to_objects && is_one_object(cards));
}

/* mpiexec's own mask is the job's, whatever it did to the ranks. Slurm's daemon runs anywhere, so
 * there the job has what its ranks were given, or all that it can reach if Slurm says so. */
static enum bm_card_mask find_pool(const struct bm_cards *cards)
{
    if (cards->flags)
        return BM_MASK_REACH;
    if (is_common_pool(cards))
        return BM_MASK_NOW;
    if (!cards->has_free_daemon)
        return bm_card_weight(cards, 0, BM_MASK_LAUNCHER) > 0 ? BM_MASK_LAUNCHER : BM_MASK_NOW;
    int allowed = 0;
    for (int i = 0; i < cards->machine->cpu_count; i++)
        allowed += cards->machine->cpu[i].allowed;
    bool is_all = cards->granted_cpus >= allowed;
    for (int rank = 0; rank < cards->count; rank++)
        is_all &= bm_card_weight(cards, rank, BM_MASK_REACH) <= allowed;
    return is_all ? BM_MASK_REACH : BM_MASK_NOW;
}

static bool add_mask(const struct bm_cards *cards, int rank, enum bm_card_mask which,
                     hwloc_bitmap_t sum)
{
    const uint64_t *mask = bm_card_mask(cards, rank, which);
    int failed = 0;
    for (int i = 0; i < cards->machine->mask_words; i++)
        failed |= hwloc_bitmap_set_ith_ulong(
            sum, (unsigned) i, mask[i] | hwloc_bitmap_to_ith_ulong(sum, (unsigned) i));
    return !failed;
}

static bool reaches(const struct bm_cards *cards, int rank, hwloc_const_bitmap_t cpus)
{
    for (int i = 0; i < cards->machine->mask_words; i++)
        if (bm_card_mask(cards, rank, BM_MASK_REACH)[i] &
            hwloc_bitmap_to_ith_ulong(cpus, (unsigned) i))
            return true;
    return false;
}

/* A rank whose cgroup lies outside the launcher's mask brings its own CPUs. */
bindmap_status_t bm_cards_pool(const struct bm_cards *cards, hwloc_bitmap_t pool)
{
    hwloc_bitmap_t given = hwloc_bitmap_alloc(), reach = hwloc_bitmap_alloc();
    enum bm_card_mask source = find_pool(cards);
    bool is_fine = given && reach;
    for (int rank = 0; is_fine && rank < cards->count; rank++)
        is_fine =
            add_mask(cards, rank, source, given) && add_mask(cards, rank, BM_MASK_REACH, reach);
    is_fine = is_fine && hwloc_bitmap_copy(pool, given) == 0;
    for (int rank = 0; is_fine && rank < cards->count; rank++)
        is_fine = reaches(cards, rank, given) || add_mask(cards, rank, BM_MASK_NOW, pool);
    is_fine = is_fine && hwloc_bitmap_and(pool, pool, reach) == 0;
    hwloc_bitmap_free(reach);
    hwloc_bitmap_free(given);
    return is_fine ? BINDMAP_OK : bm_fail_memory();
}
