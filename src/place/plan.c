#include "place/plan.h"

#include <stdio.h>
#include <stdlib.h>

#include "place/divide.h"
#include "util/error.h"

/* The CPUs that a plan may use, as whole cores and as single CPUs. */
struct stock {
    const struct bm_cpu **cpus;
    struct bm_unit *cores, *singles;
    int cpu_count, core_count;
};

/* On a machine whose cores are all alike, they are all performance cores. */
static bool is_of_type(const bindmap_machine_t *machine, const struct bm_cpu *cpu,
                       bindmap_core_type_t wanted)
{
    int type = machine->kind[cpu->kind].core_type;
    if (type == BINDMAP_CORE_UNKNOWN)
        type = BINDMAP_CORE_PERFORMANCE;
    return wanted == BINDMAP_CORE_UNKNOWN || type == (int) wanted;
}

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

static void free_stock(const struct stock *stock)
{
    free(stock->cpus);
    free(stock->cores);
    free(stock->singles);
}

/* False if memory ran out. Free the stock in either case. */
static bool fill_stock(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                       struct stock *stock)
{
    size_t count = (size_t) machine->cpu_count;
    *stock = (struct stock){.cpus = calloc(count, sizeof *stock->cpus),
                            .cores = calloc(count, sizeof *stock->cores),
                            .singles = calloc(count, sizeof *stock->singles)};
    if (!stock->cpus || !stock->cores || !stock->singles)
        return false;
    const struct bm_cpu *last = NULL;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++)
        if (is_of_type(machine, cpu, request->core_type) &&
            (request->within ? hwloc_bitmap_isset(request->within, (unsigned) cpu->os)
                             : cpu->allowed) &&
            !(request->smt == BM_SMT_OFF && last && is_sibling(cpu, last)))
            last = stock->cpus[stock->cpu_count++] = cpu;
    qsort_r(stock->cpus, (size_t) stock->cpu_count, sizeof *stock->cpus, compare_cpus,
            (void *) machine);
    for (int i = 0; i < stock->cpu_count; i++) {
        const struct bm_cpu *cpu = stock->cpus[i];
        stock->singles[i] = (struct bm_unit){
            &stock->cpus[i], 1, machine->kind[cpu->kind].efficiency, has_gpu(machine, cpu)};
        if (i > 0 && is_sibling(cpu, stock->cpus[i - 1]))
            stock->cores[stock->core_count - 1].cpu_count++;
        else
            stock->cores[stock->core_count++] = stock->singles[i];
    }
    return true;
}

static struct bm_division by_cores(const struct stock *stock, const struct bm_plan_request *request)
{
    int threads = request->threads ? request->threads : 1;
    int width = request->smt == BM_SMT_ON ? threads : 1;
    for (int i = 0; i < stock->core_count; i++)
        if (stock->cores[i].cpu_count < width)
            width = stock->cores[i].cpu_count;
    return (struct bm_division){stock->cores, stock->core_count, (threads - 1) / width + 1,
                                request->threads > 0};
}

static struct bm_division by_cpus(const struct stock *stock, const struct bm_plan_request *request)
{
    return (struct bm_division){stock->singles, stock->cpu_count,
                                request->threads ? request->threads : 1,
                                request->packs && request->threads > 0};
}

static int capacity_of_singles(const struct stock *stock, int threads)
{
    return bm_division_capacity(
        &(struct bm_division){stock->singles, stock->cpu_count, threads, 0});
}

/* Such as "4 ranks of 2 threads". */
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

static bindmap_status_t explain_no_fit(const struct stock *stock, int ranks, int threads)
{
    int most_ranks = capacity_of_singles(stock, threads ? threads : 1);
    int most_threads = stock->cpu_count / ranks;
    const char *why = threads && threads <= most_threads ? " without spanning NUMA nodes" : "";
    while (most_threads > 0 && capacity_of_singles(stock, most_threads) < ranks)
        most_threads--;
    struct job_size fewer_ranks =
        most_ranks ? job_size(most_ranks, threads) : job_size(stock->cpu_count, 1);
    struct job_size fewer_threads = job_size(ranks, most_threads);
    bool has_both = most_ranks && most_threads;
    return bm_fail(BINDMAP_ERR_NO_FIT,
                   "%s cannot fit in %d usable core%s (%d CPU%s)%s; the most that would is %s%s%s",
                   job_size(ranks, threads).text, stock->core_count,
                   stock->core_count == 1 ? "" : "s", stock->cpu_count,
                   stock->cpu_count == 1 ? "" : "s", why,
                   most_threads ? fewer_threads.text : fewer_ranks.text, has_both ? ", or " : "",
                   has_both ? fewer_ranks.text : "");
}

static bindmap_status_t to_masks(const struct bm_unit *units, const struct bm_unit_range *spans,
                                 int ranks, struct bm_masks *masks)
{
    bindmap_status_t status = bm_masks_alloc(ranks, masks);
    if (status != BINDMAP_OK)
        return status;
    int failed = 0;
    for (int r = 0; r < ranks; r++)
        for (int u = spans[r].first; u < spans[r].first + spans[r].count; u++)
            for (int i = 0; i < units[u].cpu_count; i++)
                failed |= hwloc_bitmap_set(masks->mask[r], (unsigned) units[u].cpus[i]->os);
    if (!failed)
        return BINDMAP_OK;
    bm_masks_free(masks);
    return bm_fail_memory();
}

/* A core for each thread if there are enough; else all hardware threads are shared out. */
static bindmap_status_t plan_in(const struct stock *stock, const struct bm_plan_request *request,
                                struct bm_masks *masks)
{
    struct bm_division division = by_cores(stock, request);
    if (request->packs || bm_division_capacity(&division) < request->ranks)
        division = by_cpus(stock, request);
    if (bm_division_capacity(&division) < request->ranks)
        return explain_no_fit(stock, request->ranks, request->threads);
    struct bm_unit_range *spans = calloc((size_t) request->ranks, sizeof *spans);
    bindmap_status_t status =
        spans ? bm_divide(&division, request->ranks, spans) : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = to_masks(division.units, spans, request->ranks, masks);
    free(spans);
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
    struct stock stock;
    bindmap_status_t status = !fill_stock(machine, request, &stock) ? bm_fail_memory()
                              : stock.cpu_count ? plan_in(&stock, request, masks)
                                                : explain_no_cpu(request->core_type);
    free_stock(&stock);
    return status;
}

int bm_plan_capacity(const bindmap_machine_t *machine, const struct bm_plan_request *request,
                     bool counts_cores)
{
    struct stock stock;
    int room = -1;
    if (fill_stock(machine, request, &stock)) {
        struct bm_division division = (counts_cores ? by_cores : by_cpus)(&stock, request);
        room = bm_division_capacity(&division);
    }
    free_stock(&stock);
    return room;
}
