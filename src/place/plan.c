/* Choose CPUs for ranks that all ask for the same. This file finds the usable CPUs, decides whether
 * ranks get whole cores or single hardware threads, and explains a request that cannot fit. The
 * division itself is in divide.c and even.c. */
#include "place/plan.h"

#include <stdio.h>
#include <stdlib.h>

#include "place/even.h"
#include "util/error.h"

/* The CPUs that a plan may use, as whole cores and as single CPUs. */
struct usable_cpus {
    const struct bm_cpu **cpus;
    struct bm_unit *cores, *singles;
    int cpu_count, core_count;
};

/* Whether cpu has the wanted core type. If all cores are alike, all are performance cores. */
static bool is_of_type(const bindmap_machine_t *machine, const struct bm_cpu *cpu,
                       bindmap_core_type_t wanted)
{
    int type = machine->kind[cpu->kind].core_type;
    if (type == BINDMAP_CORE_UNKNOWN)
        type = BINDMAP_CORE_PERFORMANCE;
    return wanted == BINDMAP_CORE_UNKNOWN || type == (int) wanted;
}

/* Order CPUs as struct bm_division requires: by NUMA node, then fastest first, then logically. */
static int compare_cpus(const void *left, const void *right, void *context)
{
    const bindmap_machine_t *machine = context;
    const struct bm_cpu *a = *(const struct bm_cpu *const *) left;
    const struct bm_cpu *b = *(const struct bm_cpu *const *) right;
    /* As unsigned numbers, CPUs without a NUMA node come last. */
    if (a->index[BINDMAP_NUMA] != b->index[BINDMAP_NUMA])
        return (unsigned) a->index[BINDMAP_NUMA] < (unsigned) b->index[BINDMAP_NUMA] ? -1 : 1;
    int faster = machine->kind[b->kind].efficiency - machine->kind[a->kind].efficiency;
    if (faster || a->kind != b->kind)
        return faster ? faster : a->kind - b->kind;
    return a < b ? -1 : 1;
}

static bool has_gpu(const bindmap_machine_t *machine, const struct bm_cpu *cpu)
{
    const struct bm_device *device = bm_machine_devices(machine);
    for (int i = 0; i < machine->device_count; i++, device++)
        if (bm_device_is_usable(device, BM_DEVICE_GPU) &&
            bm_device_is_local_to(device, (int) (cpu - machine->cpu)))
            return true;
    return false;
}

static bool is_sibling(const struct bm_cpu *cpu, const struct bm_cpu *other)
{
    return cpu->index[BINDMAP_CORE] >= 0 && cpu->index[BINDMAP_CORE] == other->index[BINDMAP_CORE];
}

static void free_usable_cpus(const struct usable_cpus *usable)
{
    free(usable->cpus);
    free(usable->cores);
    free(usable->singles);
}

/* Fill usable with the CPUs that request may use. Returns false if memory ran out. Call
 * free_usable_cpus in either case. */
static bool find_usable_cpus(const bindmap_machine_t *machine,
                             const struct bm_plan_request *request, struct usable_cpus *usable)
{
    size_t count = (size_t) machine->cpu_count;
    *usable = (struct usable_cpus){.cpus = calloc(count, sizeof *usable->cpus),
                                   .cores = calloc(count, sizeof *usable->cores),
                                   .singles = calloc(count, sizeof *usable->singles)};
    if (!usable->cpus || !usable->cores || !usable->singles)
        return false;
    const struct bm_cpu *last = NULL;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++)
        if (is_of_type(machine, cpu, request->core_type) &&
            (request->within ? hwloc_bitmap_isset(request->within, (unsigned) cpu->os)
                             : cpu->allowed) &&
            !(request->smt == BM_SMT_OFF && last && is_sibling(cpu, last)))
            last = usable->cpus[usable->cpu_count++] = cpu;
    qsort_r(usable->cpus, (size_t) usable->cpu_count, sizeof *usable->cpus, compare_cpus,
            (void *) machine);
    for (int i = 0; i < usable->cpu_count; i++) {
        const struct bm_cpu *cpu = usable->cpus[i];
        usable->singles[i] = (struct bm_unit){
            &usable->cpus[i], 1, machine->kind[cpu->kind].efficiency, has_gpu(machine, cpu)};
        if (i > 0 && is_sibling(cpu, usable->cpus[i - 1]))
            usable->cores[usable->core_count - 1].cpu_count++;
        else
            usable->cores[usable->core_count++] = usable->singles[i];
    }
    return true;
}

/* Return a division of whole cores. A rank needs a core for each thread, except with --smt on,
 * where a core takes as many threads as the smallest core has hardware threads. */
static struct bm_division by_cores(const struct usable_cpus *usable,
                                   const struct bm_plan_request *request)
{
    int threads = request->threads ? request->threads : 1;
    int width = request->smt == BM_SMT_ON ? threads : 1;
    for (int i = 0; i < usable->core_count; i++)
        if (usable->cores[i].cpu_count < width)
            width = usable->cores[i].cpu_count;
    return (struct bm_division){usable->cores, usable->core_count, (threads - 1) / width + 1,
                                .is_exact = request->threads > 0};
}

/* Return a division of single hardware threads. */
static struct bm_division by_cpus(const struct usable_cpus *usable,
                                  const struct bm_plan_request *request)
{
    return (struct bm_division){usable->singles, usable->cpu_count,
                                request->threads ? request->threads : 1,
                                .is_exact = request->packs && request->threads > 0};
}

static int capacity_of_singles(const struct usable_cpus *usable, int threads)
{
    return bm_division_capacity(
        &(struct bm_division){usable->singles, usable->cpu_count, threads, .is_exact = false});
}

/* A phrase for messages, such as "4 ranks of 2 threads". */
struct job_size {
    char text[64];
};

static struct job_size job_size(int ranks, int threads)
{
    struct job_size size;
    int end = sprintf(size.text, "%d rank%s", ranks, ranks == 1 ? "" : "s");
    if (threads)
        sprintf(size.text + end, " of %d thread%s", threads, threads == 1 ? "" : "s");
    return size;
}

/* Fail with a message that suggests fewer threads, fewer ranks, or either. */
static bindmap_status_t explain_no_fit(const struct usable_cpus *usable, int ranks, int threads)
{
    int most_ranks = capacity_of_singles(usable, threads ? threads : 1);
    int most_threads = usable->cpu_count / ranks;
    const char *why = threads && threads <= most_threads ? " without spanning NUMA nodes" : "";
    while (most_threads > 0 && capacity_of_singles(usable, most_threads) < ranks)
        most_threads--;
    struct job_size fewer_ranks =
        most_ranks ? job_size(most_ranks, threads) : job_size(usable->cpu_count, 1);
    struct job_size fewer_threads = job_size(ranks, most_threads);
    bool has_both = most_ranks && most_threads;
    return bm_fail(BINDMAP_ERR_NO_FIT,
                   "%s cannot fit in %d usable core%s (%d CPU%s)%s; the most that would is %s%s%s",
                   job_size(ranks, threads).text, usable->core_count,
                   usable->core_count == 1 ? "" : "s", usable->cpu_count,
                   usable->cpu_count == 1 ? "" : "s", why,
                   most_threads ? fewer_threads.text : fewer_ranks.text, has_both ? ", or " : "",
                   has_both ? fewer_ranks.text : "");
}

static bindmap_status_t to_masks(const struct bm_unit *units, const struct bm_unit_range *ranges,
                                 int ranks, struct bm_masks *masks)
{
    bindmap_status_t status = bm_masks_alloc(ranks, masks);
    if (status != BINDMAP_OK)
        return status;
    int failed = 0;
    for (int r = 0; r < ranks; r++)
        for (int u = ranges[r].first; u < ranges[r].first + ranges[r].count; u++)
            for (int i = 0; i < units[u].cpu_count; i++)
                failed |= hwloc_bitmap_set(masks->mask[r], (unsigned) units[u].cpus[i]->os);
    if (!failed)
        return BINDMAP_OK;
    bm_masks_free(masks);
    return bm_fail_memory();
}

/* Divide whole cores if there are enough, and otherwise single hardware threads. */
static bindmap_status_t plan_in(const struct usable_cpus *usable,
                                const struct bm_plan_request *request, struct bm_masks *masks)
{
    struct bm_division division = by_cores(usable, request);
    if (request->packs || bm_division_capacity(&division) < request->ranks)
        division = by_cpus(usable, request);
    if (bm_division_capacity(&division) < request->ranks)
        return explain_no_fit(usable, request->ranks, request->threads);
    struct bm_unit_range *ranges = calloc((size_t) request->ranks, sizeof *ranges);
    if (!ranges)
        return bm_fail_memory();
    bindmap_status_t status =
        division.units == usable->cores && !division.is_exact
            ? bm_divide_evenly(division, usable->cores, request->ranks, ranges)
            : bm_divide(&division, request->ranks, ranges);
    if (status == BINDMAP_OK)
        status = to_masks(division.units, ranges, request->ranks, masks);
    free(ranges);
    return status;
}

static bindmap_status_t explain_no_cpu(bindmap_core_type_t type)
{
    if (type == BINDMAP_CORE_UNKNOWN)
        return bm_fail(BINDMAP_ERR_NO_FIT, "no allowed CPU is left");
    return bm_fail(BINDMAP_ERR_NO_FIT, "none of the allowed CPUs is %s core; leave out --cpu-kind",
                   type == BINDMAP_CORE_PERFORMANCE ? "a performance" : "an efficiency");
}

bindmap_status_t bm_plan(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                         struct bm_masks *masks)
{
    struct usable_cpus usable;
    bindmap_status_t status = !find_usable_cpus(machine, request, &usable) ? bm_fail_memory()
                              : usable.cpu_count ? plan_in(&usable, request, masks)
                                                 : explain_no_cpu(request->core_type);
    free_usable_cpus(&usable);
    return status;
}

int bm_plan_capacity(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                     bool counts_cores)
{
    struct usable_cpus usable;
    int capacity = -1;
    if (find_usable_cpus(machine, request, &usable)) {
        struct bm_division division = (counts_cores ? by_cores : by_cpus)(&usable, request);
        capacity = bm_division_capacity(&division);
    }
    free_usable_cpus(&usable);
    return capacity;
}
