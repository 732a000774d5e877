/* Make the plan of one node from its ranks' requests: CPUs, then GPUs and NICs. */
#include "place/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "create/describe.h"
#include "place/near_gpus.h"
#include "place/other_jobs.h"

/* ---- Which GPUs each rank can have ---- */

static bool see_the_same(const struct bm_gpu_view *a, const struct bm_gpu_view *b)
{
    for (int i = 0; i < a->count; i++)
        if (bm_gpu_view_find(b, a->gpu[i]) < 0)
            return false;
    return a->count == b->count;
}

/* If rank will use one of the several GPUs in its view whatever bindmap chooses, return that GPU's
 * position; otherwise -1. A PyTorch program uses the GPU whose number is its local rank. Ranks for
 * which the user has listed the same GPUs with different ones first have each chosen their first.
 */
static int chosen_position(const struct bm_node_requests *requests, int rank)
{
    const struct bm_rank_request *rank_request = bm_rank_request(requests, rank);
    if (rank_request->view.count < 2)
        return -1;
    for (int other = 0; rank_request->has_users_gpu_list && other < requests->count; other++) {
        const struct bm_gpu_view *view = &bm_rank_request(requests, other)->view;
        if (view->gpu[0] != rank_request->view.gpu[0] && see_the_same(view, &rank_request->view))
            return 0;
    }
    return requests->runs_pytorch && !rank_request->hides_gpus ? rank % rank_request->view.count
                                                               : -1;
}

/* Write to views the GPUs that each rank can be given. Returns whether those differ among ranks. */
static bool fill_views(const struct bm_node_requests *requests, struct bm_gpu_view *views)
{
    bool differ = false;
    for (int rank = 0; rank < requests->count; rank++) {
        struct bm_gpu_view *view = &views[rank];
        *view = bm_rank_request(requests, rank)->view;
        int chosen = chosen_position(requests, rank);
        if (chosen >= 0) {
            view->gpu[0] = view->gpu[chosen];
            view->count = 1;
        }
        differ |= !see_the_same(view, views);
    }
    return differ;
}

/* ---- The plan ---- */

static int compare_ordered_ranks(const void *left, const void *right, void *requests)
{
    int a = *(const int *) left, b = *(const int *) right;
    int first = bm_rank_request(requests, a)->ordered_rank,
        second = bm_rank_request(requests, b)->ordered_rank;
    return first != second ? (first > second) - (first < second) : a - b;
}

/* Write to order the local ranks in the sequence in which they take CPUs: that of --order, or else
 * by number. Fails if the order puts the ranks on different nodes, or two at the same local
 * rank. */
static bindmap_status_t put_in_order(struct bm_node_requests *requests, int *order)
{
    for (int rank = 0; rank < requests->count; rank++)
        order[rank] = rank;
    qsort_r(order, (size_t) requests->count, sizeof *order, compare_ordered_ranks, requests);
    for (int i = 1; i < requests->count; i++) {
        const struct bm_rank_request *rank_request = bm_rank_request(requests, order[i]),
                                     *before = bm_rank_request(requests, order[i - 1]);
        if (rank_request->has_order && before->has_order &&
            (rank_request->ordered_node != before->ordered_node ||
             rank_request->ordered_rank == before->ordered_rank))
            return bm_fail(BINDMAP_ERR_INPUT, "the launcher did not follow the order; add the "
                                              "options that 'bindmap order --emit' prints");
    }
    return BINDMAP_OK;
}

/* The option or variable that gave a rank its number of threads. */
static const char *source_of_threads(const struct bm_rank_request *rank_request)
{
    return rank_request->has_threads_option ? "--threads"
                                            : bm_thread_variables[rank_request->counts.variable];
}

/* Choose the masks. A user may set OMP_NUM_THREADS higher than fits. A lenient plan then warns,
 * ignores the variable, and divides all cores among the ranks. */
static bindmap_status_t plan_cpus(struct bm_node_plan *plan, struct bm_groups_request *request)
{
    bindmap_status_t status = bm_groups_fit(request, &plan->masks);
    const char *variable = NULL;
    for (int rank = 0; rank < plan->requests.count && !variable; rank++) {
        const struct bm_rank_request *rank_request = bm_rank_request(&plan->requests, rank);
        if (rank_request->threads && !rank_request->has_threads_option)
            variable = source_of_threads(rank_request);
    }
    if (status != BINDMAP_ERR_NO_FIT || !variable)
        return status;
    if (!plan->is_lenient)
        return bm_fail(status, "%s (the threads are %s's)", bindmap_last_error(), variable);
    snprintf(plan->warning, sizeof plan->warning, "%s: %s", variable, bindmap_last_error());
    request->ignores_omp = true;
    return bm_groups_fit(request, &plan->masks);
}

/* Warn about the first rank that states more threads than its mask or its quota has CPUs for. */
static void warn_of_threads(struct bm_node_plan *plan)
{
    for (int rank = 0; rank < plan->requests.count && !plan->warning[0]; rank++) {
        const struct bm_rank_request *rank_request = bm_rank_request(&plan->requests, rank);
        int threads = rank_request->threads ? rank_request->threads : rank_request->counts.most;
        int cpus = hwloc_bitmap_weight(plan->masks.mask[rank]);
        int share = bm_request_quota_share(&plan->requests, rank),
            most = share < cpus ? share : cpus;
        if (threads > most)
            snprintf(plan->warning, sizeof plan->warning,
                     "%s: a rank's %d threads take turns on %d CPU%s%s; use --threads %d",
                     source_of_threads(rank_request), threads, most, most == 1 ? "" : "s",
                     share < cpus ? " of the cgroup's quota" : "", most);
    }
}

/* Make a map from the plan's masks, and assign GPUs and NICs on it. Both replace earlier ones. */
static bindmap_status_t plan_devices(struct bm_node_plan *plan, const char *name,
                                     const struct bm_gpu_view *views)
{
    const struct bm_node_requests *requests = &plan->requests;
    struct bm_gpu_request request = {
        views->mig[0] ? 0 : bm_rank_request(requests, 0)->ranks_per_gpu, .views = views};
    free(plan->devices);
    plan->devices = NULL;
    bindmap_free(&plan->map);
    bindmap_status_t status =
        bm_map_describe_one(name, requests->machine, &plan->masks, requests->flags, &plan->map);
    return status == BINDMAP_OK ? bm_devices_assign(plan->map, 0, &request, &plan->devices)
                                : status;
}

/* Set plan->within, unless the job has every allowed CPU of the machine. */
static bindmap_status_t record_job_cpus(struct bm_node_plan *plan, hwloc_const_bitmap_t job_cpus)
{
    const bindmap_machine_t *machine = plan->requests.machine;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++)
        if (cpu->allowed && !hwloc_bitmap_isset(job_cpus, (unsigned) cpu->os))
            return hwloc_bitmap_list_asprintf(&plan->within, job_cpus) < 0 ? bm_fail_memory()
                                                                           : BINDMAP_OK;
    return BINDMAP_OK;
}

/* Choose the CPUs first, and GPUs to suit them. If that leaves ranks far from their GPUs, choose
 * CPUs to suit the GPUs, and assign the devices again. */
static bindmap_status_t make_plan(struct bm_node_plan *plan, const char *name,
                                  hwloc_bitmap_t job_cpus, int *order, struct bm_gpu_view *views)
{
    struct bm_node_requests *requests = &plan->requests;
    struct bm_groups_request request = {requests, order, job_cpus, NULL, false, false};
    bool are_gpus_chosen = fill_views(requests, views), has_moved = false;

    bindmap_status_t status = put_in_order(requests, order);
    if (status == BINDMAP_OK)
        status = bm_job_cpus(requests, job_cpus);
    if (status == BINDMAP_OK)
        status = plan_cpus(plan, &request);
    if (status == BINDMAP_OK && requests->claims)
        status = bm_avoid_other_jobs(&request, job_cpus, &plan->masks, &plan->cpus_lost);
    if (status == BINDMAP_OK)
        status = record_job_cpus(plan, job_cpus);
    if (status == BINDMAP_OK)
        status = plan_devices(plan, name, views);
    if (status == BINDMAP_OK)
        status =
            bm_move_near_gpus(request, plan->devices, are_gpus_chosen, &plan->masks, &has_moved);
    return status == BINDMAP_OK && has_moved ? plan_devices(plan, name, views) : status;
}

bindmap_status_t bm_node_plan_make(struct bm_node_plan *plan, const char *name)
{
    hwloc_bitmap_t job_cpus = hwloc_bitmap_alloc();
    int *order = calloc((size_t) plan->requests.count, sizeof *order);
    struct bm_gpu_view *views = calloc((size_t) plan->requests.count, sizeof *views);
    bindmap_status_t status = job_cpus && order && views
                                  ? make_plan(plan, name, job_cpus, order, views)
                                  : bm_fail_memory();
    if (status == BINDMAP_OK)
        warn_of_threads(plan);
    free(views);
    free(order);
    hwloc_bitmap_free(job_cpus);
    return status;
}

bindmap_status_t bm_node_plan_threads(const struct bm_node_plan *plan, int rank, int *count,
                                      struct bm_masks *places)
{
    const struct bm_rank_request *rank_request = bm_rank_request(&plan->requests, rank);
    hwloc_const_bitmap_t mask = plan->masks.mask[rank];
    *places = (struct bm_masks){0};
    *count = rank_request->threads ? rank_request->threads
             : rank_request->smt == BM_SMT_ON
                 ? hwloc_bitmap_weight(mask)
                 : bm_machine_count_cores(plan->requests.machine, mask);
    int words, share = bm_request_quota_share(&plan->requests, rank);
    /* Containers with a quota cannot see one another, and would all pin their threads to the same
     * first cores. Without places, the kernel can move the threads to idle ones. */
    if (rank_request->threads == 0 && share < *count) {
        *count = share;
        return BINDMAP_OK;
    }
    return bm_places_default(plan->requests.machine, bm_map_mask(plan->map, rank, &words), *count,
                             places);
}

bool bm_node_plan_mig(const struct bm_node_plan *plan, int rank, char uuid[64])
{
    const char *first = bm_rank_request(&plan->requests, rank)->view.mig;
    int position = 0, count = 0;
    for (int other = 0; *first && other < plan->requests.count; other++) {
        bool has_same_list = strcmp(bm_rank_request(&plan->requests, other)->view.mig, first) == 0;
        position += has_same_list && other < rank;
        count += has_same_list;
    }
    return count > 0 && bm_mig_choose(position, count, uuid);
}

void bm_node_plan_free(struct bm_node_plan *plan)
{
    free(plan->devices);
    bindmap_free(&plan->map);
    bm_masks_free(&plan->masks);
    free(plan->within);
    free(plan->requests.bytes);
    free(plan->requests.claims);
    free(plan->requests.machine);
}
