/* List the domains of a node: the NUMA nodes, packages or caches in which a job has cores. */
#include "audit/domains.h"

struct bm_domain *bm_domains_find(const struct bm_domains *domains, int index)
{
    for (int i = domains->count - 1; i >= 0; i--)
        if (domains->list[i].index == index)
            return &domains->list[i];
    return NULL;
}

struct bm_domains bm_domains_list(const struct bm_node_usage *usage, bindmap_level_t level,
                                  struct bm_check_result *result)
{
    struct bm_domains domains = {.list =
                                     calloc((size_t) usage->core_count, sizeof(struct bm_domain))};
    result->is_out_of_memory |= !domains.list;
    const struct bm_device *devices = bm_machine_devices(usage->machine);
    bool is_held[BM_MAX_DEVICES] = {0};
    for (int local = 0; local < usage->rank_count; local++)
        for (int i = 0; i < bm_usage_resources(usage, local)->gpu_count; i++)
            is_held[bm_usage_resources(usage, local)->gpus[i].device] = true;
    for (int i = 0; domains.list && i < usage->core_count; i++) {
        const struct bm_core *core = &usage->cores[i];
        int index = bm_core_index(usage, core, level);
        if (index < 0 || !(core->is_used || core->is_spare))
            continue;
        struct bm_domain *domain = bm_domains_find(&domains, index);
        if (!domain)
            domain = &domains.list[domains.count++];
        domain->index = index;
        domain->cores++;
        domain->used_cores += core->is_used;
        for (int device = 0; device < usage->machine->device_count; device++)
            domain->has_gpu |=
                is_held[device] && bm_device_is_local_to(&devices[device], core->first_cpu);
    }
    return domains;
}
