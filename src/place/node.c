#include "place/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "create/describe.h"
#include "place/plan.h"

enum work {
    WORK_JOB,
    WORK_POOL,
    WORK_CPUS,
    WORK_COUNT
};

static bool have_same(const struct bm_node_plan *node, int rank, int other, enum bm_card_mask which)
{
    return memcmp(bm_card_mask(node, rank, which), bm_card_mask(node, other, which),
                  (size_t) node->machine->mask_words * sizeof(uint64_t)) == 0;
}

static int weight_of(const struct bm_node_plan *node, int rank, enum bm_card_mask which)
{
    int weight = 0;
    for (int i = 0; i < node->machine->mask_words; i++)
        weight += __builtin_popcountll(bm_card_mask(node, rank, which)[i]);
    return weight;
}

/* ---- The CPUs of the job ---- */

/* Whether the first rank's mask is exactly one object, as Open MPI's own bindings are. */
static bool is_one_object(const struct bm_node_plan *node)
{
    const bindmap_machine_t *machine = node->machine;
    const uint64_t *mask = bm_card_mask(node, 0, BM_MASK_NOW);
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
static bool is_common_pool(const struct bm_node_plan *node)
{
    for (int rank = 1; rank < node->rank_count; rank++)
        if (!have_same(node, 0, rank, BM_MASK_NOW))
            return false;
    for (int i = 0; weight_of(node, 0, BM_MASK_LAUNCHER) > 0 && i < node->machine->mask_words; i++)
        if (bm_card_mask(node, 0, BM_MASK_NOW)[i] & ~bm_card_mask(node, 0, BM_MASK_LAUNCHER)[i])
            return false;
    return node->rank_count > 1 && weight_of(node, 0, BM_MASK_NOW) >= node->rank_count &&
           !(node->binds_to_objects && is_one_object(node));
}

/* mpiexec's own mask is the job's, whatever it did to the ranks. Slurm's daemon runs anywhere, so
 * there the job has what its ranks were given, or all that it can reach if Slurm says so. */
static enum bm_card_mask find_pool(const struct bm_node_plan *node)
{
    if (node->flags)
        return BM_MASK_REACH;
    if (is_common_pool(node))
        return BM_MASK_NOW;
    if (!node->has_free_daemon)
        return weight_of(node, 0, BM_MASK_LAUNCHER) > 0 ? BM_MASK_LAUNCHER : BM_MASK_NOW;
    int allowed = 0;
    for (int i = 0; i < node->machine->cpu_count; i++)
        allowed += node->machine->cpu[i].allowed;
    bool is_all = node->granted_cpus >= allowed;
    for (int rank = 0; rank < node->rank_count; rank++)
        is_all &= weight_of(node, rank, BM_MASK_REACH) <= allowed;
    return is_all ? BM_MASK_REACH : BM_MASK_NOW;
}

static bool add_mask(const struct bm_node_plan *node, int rank, enum bm_card_mask which,
                     hwloc_bitmap_t sum)
{
    hwloc_bitmap_t cpus = node->work.mask[WORK_CPUS];
    return bm_mask_to_bitmap(bm_card_mask(node, rank, which), node->machine->mask_words, cpus) ==
               0 &&
           hwloc_bitmap_or(sum, sum, cpus) == 0;
}

static bool reaches(const struct bm_node_plan *node, int rank, hwloc_const_bitmap_t cpus)
{
    int cpu = hwloc_bitmap_first(cpus);
    while (cpu >= 0 &&
           !bm_mask_has(bm_card_mask(node, rank, BM_MASK_REACH), node->machine->mask_words, cpu))
        cpu = hwloc_bitmap_next(cpus, cpu);
    return cpu >= 0;
}

/* A rank whose cgroup lies outside the launcher's mask brings its own CPUs. */
static bindmap_status_t fill_pool(const struct bm_node_plan *node)
{
    hwloc_bitmap_t pool = node->work.mask[WORK_POOL], jobs = node->work.mask[WORK_JOB];
    enum bm_card_mask source = find_pool(node);
    bool is_fine = true;
    for (int rank = 0; rank < node->rank_count; rank++)
        is_fine &= add_mask(node, rank, source, jobs) && add_mask(node, rank, source, pool);
    for (int rank = 0; rank < node->rank_count; rank++)
        is_fine &= reaches(node, rank, jobs) || add_mask(node, rank, BM_MASK_NOW, pool);
    return is_fine ? BINDMAP_OK : bm_fail_memory();
}

/* ---- The plan ---- */

static bool are_alike(const struct bm_node_plan *node, int rank, int other)
{
    return have_same(node, rank, other, BM_MASK_REACH) &&
           bm_card(node, rank)->core_type == bm_card(node, other)->core_type;
}

/* The rank without CPUs that has the least choice, or -1. */
static int next_unplanned(const struct bm_node_plan *node)
{
    int best = -1;
    for (int rank = 0; rank < node->rank_count; rank++)
        if (hwloc_bitmap_iszero(node->masks.mask[rank]) &&
            (best < 0 ||
             weight_of(node, rank, BM_MASK_REACH) < weight_of(node, best, BM_MASK_REACH)))
            best = rank;
    return best;
}

/* OMP_NUM_THREADS is the user's to set too high; the ranks then share out all the cores. */
static bindmap_status_t plan_leniently(struct bm_node_plan *node, int first,
                                       struct bm_plan_request *request, struct bm_masks *masks)
{
    bindmap_status_t status = bm_plan(node->machine, request, masks);
    if (status != BINDMAP_ERR_NO_FIT || !request->threads ||
        bm_card(node, first)->are_threads_binding)
        return status;
    if (!node->is_lenient)
        return bm_fail(status, "%s (the threads are OMP_NUM_THREADS's)", bindmap_last_error());
    snprintf(node->warning, sizeof node->warning, "OMP_NUM_THREADS: %s", bindmap_last_error());
    request->threads = 0;
    return bm_plan(node->machine, request, masks);
}

/* Plan for the ranks that are like first, and take their CPUs from the pool. */
static bindmap_status_t plan_group(struct bm_node_plan *node, int first)
{
    hwloc_bitmap_t pool = node->work.mask[WORK_POOL], cpus = node->work.mask[WORK_CPUS];
    struct bm_plan_request request = {
        .core_type = (bindmap_core_type_t) bm_card(node, first)->core_type, .within = cpus};
    for (int rank = first; rank < node->rank_count; rank++) {
        if (!are_alike(node, first, rank))
            continue;
        request.ranks++;
        if (bm_card(node, rank)->threads > request.threads)
            request.threads = bm_card(node, rank)->threads;
    }
    if (bm_mask_to_bitmap(bm_card_mask(node, first, BM_MASK_REACH), node->machine->mask_words,
                          cpus) != 0 ||
        hwloc_bitmap_and(cpus, cpus, pool) != 0)
        return bm_fail_memory();
    struct bm_masks masks;
    bindmap_status_t status = plan_leniently(node, first, &request, &masks);
    if (status != BINDMAP_OK)
        return status;
    for (int rank = first, i = 0; rank < node->rank_count; rank++)
        if (are_alike(node, first, rank) &&
            (hwloc_bitmap_andnot(pool, pool, masks.mask[i]) != 0 ||
             hwloc_bitmap_copy(node->masks.mask[rank], masks.mask[i++]) != 0))
            status = bm_fail_memory();
    bm_masks_free(&masks);
    return status;
}

static bindmap_status_t assign_devices(struct bm_node_plan *node)
{
    struct bm_gpu_view *views = calloc((unsigned) node->rank_count, sizeof *views);
    if (!views)
        return bm_fail_memory();
    for (int rank = 0; rank < node->rank_count; rank++)
        views[rank] = bm_card(node, rank)->view;
    struct bm_gpu_request request = {bm_card(node, 0)->ranks_per_gpu, .views = views};
    bindmap_status_t status = bm_devices_assign(node->map, 0, &request, &node->devices);
    free(views);
    return status;
}

/* Ranks in cgroups of their own are planned apart, the narrowest first. */
bindmap_status_t bm_node_plan_make(struct bm_node_plan *node, const char *name)
{
    bindmap_status_t status = bm_masks_alloc(WORK_COUNT, &node->work);
    if (status == BINDMAP_OK &&
        (status = bm_masks_alloc(node->rank_count, &node->masks)) == BINDMAP_OK)
        status = fill_pool(node);
    for (int first; status == BINDMAP_OK && (first = next_unplanned(node)) >= 0;)
        status = plan_group(node, first);
    if (status == BINDMAP_OK)
        status = bm_map_describe_one(name, node->machine, &node->masks, node->flags, &node->map);
    return status == BINDMAP_OK ? assign_devices(node) : status;
}

void bm_node_plan_free(struct bm_node_plan *node)
{
    free(node->devices);
    bindmap_free(&node->map);
    bm_masks_free(&node->masks);
    bm_masks_free(&node->work);
    free(node->cards);
    free(node->machine);
}
