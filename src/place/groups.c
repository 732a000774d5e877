/* Choose CPUs for the ranks of a node when their requests differ.
 *
 * Ranks form a group if they ask for the same, are allowed the same CPUs, and have GPUs that are
 * local to the same CPUs. One group after another, the most constrained first, gets its CPUs from
 * those that are still free, through bm_plan. A group with a GPU looks only at the CPUs local to
 * that GPU; ranks that do not fit there are planned later, as if they had no GPU. Finally, if there
 * are fewer ranks than NUMA nodes, free CPUs go to ranks in the same package that stated no thread
 * count. */
#include "place/groups.h"

#include <stdlib.h>

#include "util/error.h"

struct planner {
    const struct bm_groups_request *request;
    const struct bm_node_requests *requests;
    const bindmap_machine_t *machine;
    const struct bm_masks *masks;
    hwloc_bitmap_t free_cpus, scratch; /* free_cpus are the job's CPUs that no rank has yet */
    const struct bm_device **gpu_of;   /* by rank: the GPU to be near, or NULL */
    int *members;                      /* the ranks of the group that is being planned */
    bool has_core_per_thread;          /* the job has a whole core for every thread */
};

bool bm_groups_are_alike(const struct bm_groups_request *request, int rank, int other)
{
    const struct bm_rank_request *a = bm_rank_request(request->requests, rank),
                                 *b = bm_rank_request(request->requests, other);
    return bm_groups_threads(request, rank) == bm_groups_threads(request, other) &&
           a->core_type == b->core_type && a->smt == b->smt &&
           bm_requests_have_same_mask(request->requests, rank, other, BM_MASK_ALLOWED);
}

static bool have_same_gpu_locality(const struct planner *planner, int rank, int other)
{
    const struct bm_device *a = planner->gpu_of[rank], *b = planner->gpu_of[other];
    return a && b ? a->first_cpu == b->first_cpu && a->cpu_count == b->cpu_count : a == b;
}

/* Return the most constrained rank that has no CPUs yet, or -1. That is the rank with the fewest
 * allowed CPUs, then with the most threads, then with the fewest CPUs local to its GPU. A rank
 * without a thread count takes all that it can get, so it comes after those with one. */
static int next_unplanned(const struct planner *planner)
{
    int best = -1;
    int64_t least = INT64_MAX;
    for (int i = 0; i < planner->requests->count; i++) {
        int rank = planner->request->order[i];
        if (!hwloc_bitmap_iszero(planner->masks->mask[rank]))
            continue;
        int64_t sort_key =
            (int64_t) bm_request_cpu_count(planner->requests, rank, BM_MASK_ALLOWED) << 40 |
            (int64_t) (BM_MAX_CPUS - bm_groups_threads(planner->request, rank)) << 20 |
            (planner->gpu_of[rank] ? planner->gpu_of[rank]->cpu_count : BM_MAX_CPUS + 1);
        if (sort_key < least) {
            best = rank;
            least = sort_key;
        }
    }
    return best;
}

/* Return a request for ranks like rank, limited to the free and allowed CPUs at logical positions
 * from first up to end. Its field within points to planner->scratch, or is NULL if memory ran
 * out. */
static struct bm_plan_request request_for(const struct planner *planner, int rank, int first,
                                          int end)
{
    const struct bm_rank_request *rank_request = bm_rank_request(planner->requests, rank);
    const uint64_t *allowed = bm_request_mask(planner->requests, rank, BM_MASK_ALLOWED);
    int failed = 0;
    hwloc_bitmap_zero(planner->scratch);
    for (const struct bm_cpu *cpu = planner->machine->cpu + first;
         cpu < planner->machine->cpu + end; cpu++)
        if (bm_mask_has(allowed, planner->machine->mask_words, cpu->os) &&
            hwloc_bitmap_isset(planner->free_cpus, (unsigned) cpu->os))
            failed |= hwloc_bitmap_set(planner->scratch, (unsigned) cpu->os);
    return (struct bm_plan_request){1,
                                    bm_groups_threads(planner->request, rank),
                                    rank_request->core_type,
                                    failed ? NULL : planner->scratch,
                                    rank_request->smt,
                                    planner->request->packs};
}

/* With --smt off, the other hardware threads of the cores in taken must stay idle, so remove them
 * from the free CPUs. Returns nonzero if memory ran out. */
static int remove_siblings(const struct planner *planner, hwloc_const_bitmap_t taken)
{
    int failed = 0, core = BINDMAP_INVALID;
    for (int i = 0; i < planner->machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &planner->machine->cpu[i];
        if (hwloc_bitmap_isset(taken, (unsigned) cpu->os) && cpu->index[BINDMAP_CORE] >= 0)
            core = cpu->index[BINDMAP_CORE];
        if (cpu->index[BINDMAP_CORE] == core)
            failed |= hwloc_bitmap_clr(planner->free_cpus, (unsigned) cpu->os);
    }
    return failed;
}

/* Run request for the ranks in planner->members. Add the resulting CPUs to their masks, and remove
 * them from the free CPUs. */
static bindmap_status_t plan_members(const struct planner *planner,
                                     const struct bm_plan_request *request)
{
    struct bm_masks masks;
    bindmap_status_t status = bm_plan(planner->machine, request, &masks);
    if (status != BINDMAP_OK)
        return status;
    int failed = 0;
    hwloc_bitmap_zero(planner->scratch);
    for (int i = 0; i < masks.count; i++) {
        hwloc_bitmap_t own = planner->masks->mask[planner->members[i]];
        failed |= hwloc_bitmap_or(own, own, masks.mask[i]) |
                  hwloc_bitmap_or(planner->scratch, planner->scratch, own);
    }
    failed |= hwloc_bitmap_andnot(planner->free_cpus, planner->free_cpus, planner->scratch);
    if (request->smt == BM_SMT_OFF)
        failed |= remove_siblings(planner, planner->scratch);
    bm_masks_free(&masks);
    return failed ? bm_fail_memory() : BINDMAP_OK;
}

/* Plan the group of rank first. Ranks that do not fit near their GPU lose their entry in gpu_of,
 * and are planned later. Ranks without a thread count lose it all together, or the few that stayed
 * would get far fewer cores than the others. */
static bindmap_status_t plan_group(const struct planner *planner, int first)
{
    const struct bm_device *gpu = planner->gpu_of[first];
    struct bm_plan_request request =
        gpu ? request_for(planner, first, gpu->first_cpu, gpu->first_cpu + gpu->cpu_count)
            : request_for(planner, first, 0, planner->machine->cpu_count);
    request.ranks = 0;
    for (int i = 0; i < planner->requests->count; i++) {
        int rank = planner->request->order[i];
        if (hwloc_bitmap_iszero(planner->masks->mask[rank]) &&
            bm_groups_are_alike(planner->request, first, rank) &&
            have_same_gpu_locality(planner, first, rank))
            planner->members[request.ranks++] = rank;
    }
    int capacity = gpu ? bm_plan_capacity(planner->machine, &request, planner->has_core_per_thread)
                       : request.ranks;
    if (capacity < 0 || !request.within)
        return bm_fail_memory();
    if (capacity < request.ranks && request.threads == 0)
        capacity = 0;
    while (request.ranks > capacity)
        planner->gpu_of[planner->members[--request.ranks]] = NULL;
    bindmap_status_t status = request.ranks ? plan_members(planner, &request) : BINDMAP_OK;
    if (status == BINDMAP_ERR_NO_FIT &&
        !hwloc_bitmap_isequal(planner->free_cpus, planner->request->job_cpus))
        bm_error_set("beside the node's other ranks, %s", bindmap_last_error());
    return status;
}

/* Of the ranks without a thread count whose GPU is in the package of cpu, return the one with the
 * fewest CPUs, or -1. */
static int narrowest_rank_in_package(const struct planner *planner, const struct bm_cpu *cpu)
{
    int best = -1, least = INT32_MAX;
    for (int i = 0; i < planner->requests->count; i++) {
        int rank = planner->request->order[i],
            weight = hwloc_bitmap_weight(planner->masks->mask[rank]);
        const struct bm_device *gpu = planner->gpu_of[rank];
        if (gpu && bm_groups_threads(planner->request, rank) == 0 && weight < least &&
            planner->machine->cpu[gpu->first_cpu].index[BINDMAP_PACKAGE] ==
                cpu->index[BINDMAP_PACKAGE]) {
            best = rank;
            least = weight;
        }
    }
    return best;
}

/* Ranks that were planned near their GPUs leave the NUMA nodes without a GPU idle. Give the free
 * CPUs of each NUMA node to the rank that narrowest_rank_in_package picks. */
static bindmap_status_t share_remaining_numa_nodes(const struct planner *planner)
{
    const bindmap_machine_t *machine = planner->machine;
    for (int first = 0, end = 1; first < machine->cpu_count; first = end++) {
        while (end < machine->cpu_count && !bm_machine_starts_object(machine, end, BINDMAP_NUMA))
            end++;
        if ((*planner->members = narrowest_rank_in_package(planner, &machine->cpu[first])) < 0)
            continue;
        struct bm_plan_request request = request_for(planner, *planner->members, first, end);
        bindmap_status_t status =
            request.within ? plan_members(planner, &request) : bm_fail_memory();
        if (status != BINDMAP_OK && status != BINDMAP_ERR_NO_FIT)
            return status;
    }
    return BINDMAP_OK;
}

/* Count the objects at level in which the job has a CPU. */
static int count_job_objects(const struct planner *planner, bindmap_level_t level)
{
    int count = 0, last = BINDMAP_INVALID;
    for (int i = 0; i < planner->machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &planner->machine->cpu[i];
        if (hwloc_bitmap_isset(planner->request->job_cpus, (unsigned) cpu->os) &&
            cpu->index[level] != last) {
            last = cpu->index[level];
            count++;
        }
    }
    return count;
}

static bindmap_status_t plan_all(struct planner *planner)
{
    const struct bm_groups_request *request = planner->request;
    long threads = 0;
    for (int rank = 0; request->gpu_of && rank < planner->requests->count; rank++) {
        threads += bm_groups_threads(request, rank) ? bm_groups_threads(request, rank) : 1;
        if (request->gpu_of[rank] >= 0)
            planner->gpu_of[rank] = &bm_machine_devices(planner->machine)[request->gpu_of[rank]];
    }
    planner->has_core_per_thread =
        !request->packs && threads <= count_job_objects(planner, BINDMAP_CORE);
    bindmap_status_t status = BINDMAP_OK;
    for (int first; status == BINDMAP_OK && (first = next_unplanned(planner)) >= 0;)
        status = plan_group(planner, first);
    if (status == BINDMAP_OK && planner->requests->count < count_job_objects(planner, BINDMAP_NUMA))
        status = share_remaining_numa_nodes(planner);
    return status;
}

bindmap_status_t bm_groups_plan(const struct bm_groups_request *request, struct bm_masks *masks)
{
    const struct bm_node_requests *requests = request->requests;
    struct planner planner = {.request = request,
                              .requests = requests,
                              .machine = requests->machine,
                              .masks = masks,
                              .free_cpus = hwloc_bitmap_dup(request->job_cpus),
                              .scratch = hwloc_bitmap_alloc(),
                              .gpu_of = calloc((size_t) requests->count, sizeof *planner.gpu_of),
                              .members = calloc((size_t) requests->count, sizeof *planner.members)};
    *masks = (struct bm_masks){0};
    bindmap_status_t status =
        planner.free_cpus && planner.scratch && planner.gpu_of && planner.members
            ? bm_masks_alloc(requests->count, masks)
            : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = plan_all(&planner);
    hwloc_bitmap_free(planner.free_cpus);
    hwloc_bitmap_free(planner.scratch);
    free(planner.gpu_of);
    free(planner.members);
    return status;
}

bindmap_status_t bm_groups_fit(struct bm_groups_request *request, struct bm_masks *masks)
{
    bindmap_status_t status = BINDMAP_ERR_NO_FIT;
    for (int packs = 0; packs <= 1 && status == BINDMAP_ERR_NO_FIT; packs++) {
        request->packs = packs;
        bm_masks_free(masks);
        status = bm_groups_plan(request, masks);
    }
    return status;
}
