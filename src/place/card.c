/* What one rank asks for, and the CPUs and GPUs that it can reach. */
#include <stdlib.h>
#include <strings.h>

#include "place/node.h"
#include "topo/discover.h"

static bindmap_status_t read_allowed(const bindmap_machine_t *machine, hwloc_bitmap_t cpus)
{
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].allowed && hwloc_bitmap_set(cpus, (unsigned) machine->cpu[i].os) != 0)
            return bm_fail_memory();
    return BINDMAP_OK;
}

static bindmap_status_t keep_within(const char *list, const bindmap_machine_t *machine,
                                    hwloc_bitmap_t cpus)
{
    hwloc_bitmap_t within = hwloc_bitmap_alloc();
    bindmap_status_t status = within ? bm_cpulist_parse(list, within) : bm_fail_memory();
    for (int cpu = -1; status == BINDMAP_OK && (cpu = hwloc_bitmap_next(within, cpu)) >= 0;)
        if (!bm_machine_find_cpu(machine, cpu))
            status = bm_fail(BINDMAP_ERR_INPUT, "the machine has no CPU %d", cpu);
    if (status == BINDMAP_OK && hwloc_bitmap_and(cpus, cpus, within) != 0)
        status = bm_fail_memory();
    if (status == BINDMAP_OK && hwloc_bitmap_iszero(cpus))
        status = bm_fail(BINDMAP_ERR_INPUT, "the job may use none of CPUs %s", list);
    hwloc_bitmap_free(within);
    return status == BINDMAP_OK ? status : bm_fail(status, "--within: %s", bindmap_last_error());
}

/* The kernel cuts a request for every CPU down to those of the cgroup. */
static bindmap_status_t read_masks(const struct bm_node_plan *node, int rank, pid_t launcher,
                                   hwloc_bitmap_t reach)
{
    int words = node->machine->mask_words;
    bindmap_status_t status = launcher < 0 ? bm_rank_mask_get(reach) : bm_thread_mask_get(reach);
    bm_mask_from_bitmap(bm_card_mask(node, rank, BM_MASK_NOW), words, reach);
    if (status != BINDMAP_OK || launcher < 0)
        return status;

    cpu_set_t set[BM_MAX_CPUS / CPU_SETSIZE];
    if (launcher > 0 && sched_getaffinity(launcher, sizeof set, set) == 0) {
        if (bm_cpuset_to_bitmap(set, sizeof set, reach) != 0)
            return bm_fail_memory();
        bm_mask_from_bitmap(bm_card_mask(node, rank, BM_MASK_LAUNCHER), words, reach);
    }
    if (bm_machine_object_cpus(node->machine, BINDMAP_NODE, 0, reach) != 0)
        return bm_fail_memory();
    status = bm_thread_mask_set(reach);
    return status == BINDMAP_OK ? bm_thread_mask_get(reach) : status;
}

static bindmap_status_t read_wishes(const struct bm_wishes *wishes, struct bm_card *card)
{
    card->threads = wishes->threads ? wishes->threads : bm_default_threads();
    card->are_threads_binding = wishes->threads > 0;
    card->ranks_per_gpu = wishes->ranks_per_gpu;
    if (!wishes->cpu_kind)
        card->core_type = BINDMAP_CORE_UNKNOWN;
    else if (strcasecmp(wishes->cpu_kind, "performance") == 0)
        card->core_type = BINDMAP_CORE_PERFORMANCE;
    else if (strcasecmp(wishes->cpu_kind, "efficiency") == 0)
        card->core_type = BINDMAP_CORE_EFFICIENCY;
    else
        return bm_fail(BINDMAP_ERR_INPUT, "--cpu-kind: '%s' is neither performance nor efficiency",
                       wishes->cpu_kind);
    return BINDMAP_OK;
}

bindmap_status_t bm_card_write(struct bm_node_plan *node, int rank, const struct bm_wishes *wishes,
                               pid_t launcher)
{
    const bindmap_machine_t *machine = node->machine;
    node->cards = calloc((size_t) node->rank_count, bm_card_size(node));
    hwloc_bitmap_t reach = node->cards ? hwloc_bitmap_alloc() : NULL;
    if (!reach)
        return bm_fail_memory();
    bindmap_status_t status =
        node->flags ? read_allowed(machine, reach) : read_masks(node, rank, launcher, reach);
    if (status == BINDMAP_OK)
        status = read_wishes(wishes, bm_card(node, rank));
    if (status == BINDMAP_OK && wishes->within)
        status = keep_within(wishes->within, machine, reach);
    bm_mask_from_bitmap(bm_card_mask(node, rank, BM_MASK_REACH), machine->mask_words, reach);
    bm_gpu_view_read(machine, bm_discovery_labels(machine), &bm_card(node, rank)->view);
    hwloc_bitmap_free(reach);
    return status;
}
