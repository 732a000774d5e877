/* Alike ranks form a group, and one group after another takes its CPUs from what is left. */
#include "place/groups.h"

#include <stdlib.h>

#include "util/error.h"

struct work {
    const struct bm_groups_request *request;
    const struct bm_node_requests *requests;
    const bindmap_machine_t *machine;
    const struct bm_masks *masks;
    hwloc_bitmap_t left, cpus;
    const struct bm_device **homes; /* by rank; NULL for none */
    int *members;                   /* of the group at hand */
    bool has_cores;                 /* enough for every thread */
};

bool bm_groups_are_alike(const struct bm_groups_request *request, int rank, int other)
{
    const struct bm_rank_request *a = bm_rank_request(request->requests, rank),
                                 *b = bm_rank_request(request->requests, other);
    return bm_groups_threads(request, rank) == bm_groups_threads(request, other) &&
           a->core_type == b->core_type && a->smt == b->smt &&
           bm_requests_have_same_mask(request->requests, rank, other, BM_MASK_ALLOWED);
}

static bool have_same_home(const struct work *work, int rank, int other)
{
    const struct bm_device *a = work->homes[rank], *b = work->homes[other];
    return a && b ? a->first_cpu == b->first_cpu && a->cpu_count == b->cpu_count : a == b;
}

/* The ranks with the least choice come first: the narrowest cgroup, the most threads, the smallest
 * home. Those that share out all they can get come last. */
static int next_unplanned(const struct work *work)
{
    int best = -1;
    int64_t least = INT64_MAX;
    for (int i = 0; i < work->requests->count; i++) {
        int rank = work->request->order[i];
        if (!hwloc_bitmap_iszero(work->masks->mask[rank]))
            continue;
        int64_t choice = (int64_t) bm_request_cpu_count(work->requests, rank, BM_MASK_ALLOWED)
                             << 40 |
                         (int64_t) (BM_MAX_CPUS - bm_groups_threads(work->request, rank)) << 20 |
                         (work->homes[rank] ? work->homes[rank]->cpu_count : BM_MAX_CPUS + 1);
        if (choice < least) {
            best = rank;
            least = choice;
        }
    }
    return best;
}

/* A request for ranks like rank, on what is left of the CPUs at positions from first to end. Its
 * CPUs are NULL if memory ran out. */
static struct bm_plan_request request_for(const struct work *work, int rank, int first, int end)
{
    const struct bm_rank_request *rank_request = bm_rank_request(work->requests, rank);
    const uint64_t *reach = bm_request_mask(work->requests, rank, BM_MASK_ALLOWED);
    int failed = 0;
    hwloc_bitmap_zero(work->cpus);
    for (const struct bm_cpu *cpu = work->machine->cpu + first; cpu < work->machine->cpu + end;
         cpu++)
        if (bm_mask_has(reach, work->machine->mask_words, cpu->os) &&
            hwloc_bitmap_isset(work->left, (unsigned) cpu->os))
            failed |= hwloc_bitmap_set(work->cpus, (unsigned) cpu->os);
    return (struct bm_plan_request){1,
                                    bm_groups_threads(work->request, rank),
                                    rank_request->core_type,
                                    failed ? NULL : work->cpus,
                                    rank_request->smt,
                                    work->request->packs};
}

/* With --smt off, the other hardware threads of the cores that were taken stay idle. */
static int retire_siblings(const struct work *work, hwloc_const_bitmap_t taken)
{
    int failed = 0, core = BINDMAP_INVALID;
    for (int i = 0; i < work->machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &work->machine->cpu[i];
        if (hwloc_bitmap_isset(taken, (unsigned) cpu->os) && cpu->index[BINDMAP_CORE] >= 0)
            core = cpu->index[BINDMAP_CORE];
        if (cpu->index[BINDMAP_CORE] == core)
            failed |= hwloc_bitmap_clr(work->left, (unsigned) cpu->os);
    }
    return failed;
}

/* Plan for the members, and add the masks to theirs. */
static bindmap_status_t give(const struct work *work, const struct bm_plan_request *request)
{
    struct bm_masks masks;
    bindmap_status_t status = bm_plan(work->machine, request, &masks);
    if (status != BINDMAP_OK)
        return status;
    int failed = 0;
    hwloc_bitmap_zero(work->cpus);
    for (int i = 0; i < masks.count; i++) {
        hwloc_bitmap_t own = work->masks->mask[work->members[i]];
        failed |=
            hwloc_bitmap_or(own, own, masks.mask[i]) | hwloc_bitmap_or(work->cpus, work->cpus, own);
    }
    failed |= hwloc_bitmap_andnot(work->left, work->left, work->cpus);
    if (request->smt == BM_SMT_OFF)
        failed |= retire_siblings(work, work->cpus);
    bm_masks_free(&masks);
    return failed ? bm_fail_memory() : BINDMAP_OK;
}

/* Ranks for which their home has no room lose it, and are planned later. Those that share out cores
 * lose it together, or the few that stay would be far narrower than the others. */
static bindmap_status_t plan_group(const struct work *work, int first)
{
    const struct bm_device *home = work->homes[first];
    struct bm_plan_request request =
        home ? request_for(work, first, home->first_cpu, home->first_cpu + home->cpu_count)
             : request_for(work, first, 0, work->machine->cpu_count);
    request.ranks = 0;
    for (int i = 0; i < work->requests->count; i++) {
        int rank = work->request->order[i];
        if (hwloc_bitmap_iszero(work->masks->mask[rank]) &&
            bm_groups_are_alike(work->request, first, rank) && have_same_home(work, first, rank))
            work->members[request.ranks++] = rank;
    }
    int room = home ? bm_plan_capacity(work->machine, &request, work->has_cores) : request.ranks;
    if (room < 0 || !request.within)
        return bm_fail_memory();
    if (room < request.ranks && request.threads == 0)
        room = 0;
    while (request.ranks > room)
        work->homes[work->members[--request.ranks]] = NULL;
    bindmap_status_t status = request.ranks ? give(work, &request) : BINDMAP_OK;
    if (status == BINDMAP_ERR_NO_FIT && !hwloc_bitmap_isequal(work->left, work->request->pool))
        bm_error_set("beside the node's other ranks, %s", bindmap_last_error());
    return status;
}

/* The narrowest rank that shares out cores and has its home in the package of cpu; or -1. */
static int find_heir(const struct work *work, const struct bm_cpu *cpu)
{
    int best = -1, least = INT32_MAX;
    for (int i = 0; i < work->requests->count; i++) {
        int rank = work->request->order[i], weight = hwloc_bitmap_weight(work->masks->mask[rank]);
        const struct bm_device *home = work->homes[rank];
        if (home && bm_groups_threads(work->request, rank) == 0 && weight < least &&
            work->machine->cpu[home->first_cpu].index[BINDMAP_PACKAGE] ==
                cpu->index[BINDMAP_PACKAGE]) {
            best = rank;
            least = weight;
        }
    }
    return best;
}

/* Ranks that are fewer than the NUMA nodes also share out those that are nobody's home. */
static bindmap_status_t hand_down(const struct work *work)
{
    const bindmap_machine_t *machine = work->machine;
    for (int first = 0, end = 1; first < machine->cpu_count; first = end++) {
        while (end < machine->cpu_count && !bm_machine_starts(machine, end, BINDMAP_NUMA))
            end++;
        if ((*work->members = find_heir(work, &machine->cpu[first])) < 0)
            continue;
        struct bm_plan_request request = request_for(work, *work->members, first, end);
        bindmap_status_t status = request.within ? give(work, &request) : bm_fail_memory();
        if (status != BINDMAP_OK && status != BINDMAP_ERR_NO_FIT)
            return status;
    }
    return BINDMAP_OK;
}

static int count_in_pool(const struct work *work, bindmap_level_t level)
{
    int count = 0, last = BINDMAP_INVALID;
    for (int i = 0; i < work->machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &work->machine->cpu[i];
        if (hwloc_bitmap_isset(work->request->pool, (unsigned) cpu->os) &&
            cpu->index[level] != last) {
            last = cpu->index[level];
            count++;
        }
    }
    return count;
}

static bindmap_status_t plan_all(struct work *work)
{
    const struct bm_groups_request *request = work->request;
    long threads = 0;
    for (int rank = 0; request->homes && rank < work->requests->count; rank++) {
        threads += bm_groups_threads(request, rank) ? bm_groups_threads(request, rank) : 1;
        if (request->homes[rank] >= 0)
            work->homes[rank] = &bm_machine_devices(work->machine)[request->homes[rank]];
    }
    work->has_cores = !request->packs && threads <= count_in_pool(work, BINDMAP_CORE);
    bindmap_status_t status = BINDMAP_OK;
    for (int first; status == BINDMAP_OK && (first = next_unplanned(work)) >= 0;)
        status = plan_group(work, first);
    if (status == BINDMAP_OK && work->requests->count < count_in_pool(work, BINDMAP_NUMA))
        status = hand_down(work);
    return status;
}

bindmap_status_t bm_groups_plan(const struct bm_groups_request *request, struct bm_masks *masks)
{
    const struct bm_node_requests *requests = request->requests;
    struct work work = {.request = request,
                        .requests = requests,
                        .machine = requests->machine,
                        .masks = masks,
                        .left = hwloc_bitmap_dup(request->pool),
                        .cpus = hwloc_bitmap_alloc(),
                        .homes = calloc((size_t) requests->count, sizeof *work.homes),
                        .members = calloc((size_t) requests->count, sizeof *work.members)};
    *masks = (struct bm_masks){0};
    bindmap_status_t status = work.left && work.cpus && work.homes && work.members
                                  ? bm_masks_alloc(requests->count, masks)
                                  : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = plan_all(&work);
    hwloc_bitmap_free(work.left);
    hwloc_bitmap_free(work.cpus);
    free(work.homes);
    free(work.members);
    return status;
}
