/* Choose the CPUs of a job that shares its node with other placed jobs, and say what that
 * costs it.
 *
 * The job gets all the cores that no other job is on. While its ranks do not fit, it gets more: the
 * free hardware threads of claimed cores, then the CPUs that one other job has, and so on. Those
 * come a core at a time if all ranks state their threads. Otherwise all that are equally crowded
 * come at once, since such ranks would take any number of cores. */
#include "place/other_jobs.h"

#include <stdio.h>
#include <string.h>

#define MAX_CROWDING (2 * UINT8_MAX)

/* Rate the CPU at position: 2 for each job on it, and 1 more if a sibling has more jobs. */
static int crowding(const bindmap_machine_t *machine, const uint8_t *claims, int position)
{
    int core = machine->cpu[position].index[BINDMAP_CORE];
    bool has_busier_sibling = false;
    for (int step = -1; step <= 1 && core >= 0; step += 2)
        for (int i = position + step;
             i >= 0 && i < machine->cpu_count && machine->cpu[i].index[BINDMAP_CORE] == core;
             i += step)
            has_busier_sibling |= claims[i] > claims[position];
    return 2 * claims[position] + has_busier_sibling;
}

static bool all_state_threads(const struct bm_groups_request *request)
{
    for (int rank = 0; rank < request->requests->count; rank++)
        if (bm_groups_threads(request, rank) == 0)
            return false;
    return true;
}

/* Add the CPUs of all that have this crowding to job_cpus, and stop as soon as the ranks fit. */
static bindmap_status_t add_cpus(struct bm_groups_request *request, const uint8_t *claims,
                                 int wanted, hwloc_const_bitmap_t all, hwloc_bitmap_t job_cpus,
                                 struct bm_masks *masks)
{
    const bindmap_machine_t *machine = request->requests->machine;
    bool is_gradual = wanted > 0 && all_state_threads(request), has_grown = false;
    bindmap_status_t status = BINDMAP_ERR_NO_FIT;
    for (int i = 0; i < machine->cpu_count && status == BINDMAP_ERR_NO_FIT; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        if (hwloc_bitmap_isset(all, (unsigned) cpu->os) && crowding(machine, claims, i) == wanted) {
            if (hwloc_bitmap_set(job_cpus, (unsigned) cpu->os) != 0)
                return bm_fail_memory();
            has_grown = true;
        }
        if (has_grown &&
            (i + 1 == machine->cpu_count ||
             (is_gradual && (cpu->index[BINDMAP_CORE] < 0 ||
                             bm_machine_starts_object(machine, i + 1, BINDMAP_CORE))))) {
            status = bm_groups_fit(request, masks);
            has_grown = false;
        }
    }
    return status;
}

static int count_cpus(const struct bm_masks *masks)
{
    int count = 0;
    for (int rank = 0; rank < masks->count; rank++)
        count += hwloc_bitmap_weight(masks->mask[rank]);
    return count;
}

bindmap_status_t bm_avoid_other_jobs(struct bm_groups_request *request, hwloc_bitmap_t job_cpus,
                                     struct bm_masks *masks, int *cpus_lost)
{
    const uint8_t *claims = request->requests->claims;
    int cpus_alone = count_cpus(masks);
    int first = 0;
    while (first < request->requests->machine->cpu_count && claims[first] == 0)
        first++;
    if (first == request->requests->machine->cpu_count)
        return BINDMAP_OK;
    hwloc_bitmap_t all = hwloc_bitmap_dup(job_cpus);
    if (!all)
        return bm_fail_memory();
    hwloc_bitmap_zero(job_cpus);
    /* The last attempt has all of the job's CPUs, in which the ranks are known to fit. */
    bindmap_status_t status = BINDMAP_ERR_NO_FIT;
    for (int wanted = 0; wanted <= MAX_CROWDING && status == BINDMAP_ERR_NO_FIT; wanted++)
        status = add_cpus(request, claims, wanted, all, job_cpus, masks);
    hwloc_bitmap_free(all);
    *cpus_lost = status == BINDMAP_OK ? cpus_alone - count_cpus(masks) : 0;
    return status;
}

bool bm_other_jobs_warning(const struct bm_node_requests *requests, const struct bm_masks *masks,
                           int cpus_lost, const char *host, char line[BM_ERROR_SIZE])
{
    const bindmap_machine_t *machine = requests->machine;
    hwloc_bitmap_t shared = hwloc_bitmap_alloc();
    bool shares = false, has_sibling = false;
    for (int i = 0; shared && requests->claims && i < machine->cpu_count; i++) {
        bool is_crowded = crowding(machine, requests->claims, i) > 0;
        for (int rank = 0; is_crowded && rank < masks->count; rank++) {
            if (hwloc_bitmap_isset(masks->mask[rank], (unsigned) machine->cpu[i].os)) {
                shares |= hwloc_bitmap_set(shared, (unsigned) machine->cpu[i].os) == 0;
                has_sibling |= requests->claims[i] == 0;
            }
        }
    }
    char list[64] = "";
    if (shares && hwloc_bitmap_list_snprintf(list, sizeof list, shared) >= (int) sizeof list)
        memcpy(list + sizeof list - sizeof "...", "...", sizeof "...");
    hwloc_bitmap_free(shared);
    if (shares)
        snprintf(line, BM_ERROR_SIZE,
                 "too few cores of %s are free, so this job shares %sCPU%s %s with another placed "
                 "job; --threads or --within makes a job leave cores for others",
                 host, has_sibling ? "the cores of " : "", strpbrk(list, ",-") ? "s" : "", list);
    else if (cpus_lost > 0)
        snprintf(line, BM_ERROR_SIZE,
                 "another placed job is running on %s, so this job gets %d of the %d CPUs that it "
                 "would have alone",
                 host, count_cpus(masks), count_cpus(masks) + cpus_lost);
    return shares || cpus_lost > 0;
}
