/* Builds a map from a description of its nodes, without communication. */
#include "create/describe.h"

#include <stdlib.h>

#include "util/error.h"

bindmap_status_t bm_mask_check(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask,
                               int rank)
{
    if (hwloc_bitmap_iszero(mask))
        return bm_fail(BINDMAP_ERR_INPUT, "rank %d has no CPU", rank);
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    bindmap_status_t status = BINDMAP_OK;
    if (!all || bm_machine_object_cpus(machine, BINDMAP_NODE, 0, all) < 0) {
        status = bm_fail_memory();
    } else if (!hwloc_bitmap_isincluded(mask, all)) {
        int cpu = hwloc_bitmap_first(mask);
        while (hwloc_bitmap_isset(all, (unsigned) cpu))
            cpu = hwloc_bitmap_next(mask, cpu);
        char list[256];
        hwloc_bitmap_list_snprintf(list, sizeof list, all);
        status = bm_fail(BINDMAP_ERR_INPUT, "rank %d asks for CPU %d, but this machine has CPUs %s",
                         rank, cpu, list);
    }
    hwloc_bitmap_free(all);
    return status;
}

static bindmap_status_t fill_bind_map(const struct bm_described_node *node,
                                      const struct bm_rankmap *ranks, struct bm_bind_map *bind_map)
{
    int words = node->machine->mask_words;
    uint64_t mask[BM_MAX_CPUS / 64];
    uint64_t launcher_mask[BM_MAX_CPUS / 64];
    bm_bind_map_init(bind_map, node->machine, node->rank_count,
                     node->flags | (bm_machine_has_nic(node->machine) ? BM_BIND_MAP_FABRIC : 0));
    for (int local = 0; local < node->rank_count; local++) {
        bool has_launcher_mask = node->launcher_masks && node->launcher_masks[local];
        bm_mask_from_bitmap(mask, words, node->masks[local]);
        if (has_launcher_mask)
            bm_mask_from_bitmap(launcher_mask, words, node->launcher_masks[local]);
        bm_bind_map_set(bind_map, node->machine, local, mask,
                        has_launcher_mask ? launcher_mask : NULL, words);
        int kept = bind_map->row[local].cpu_count;
        if (kept == 0 || kept != hwloc_bitmap_weight(node->masks[local]))
            return bm_mask_check(node->machine, node->masks[local], bm_rankmap_index(ranks, local));
    }
    return BINDMAP_OK;
}

static int64_t offset_address(const void *context, int rank)
{
    return *(const int *) context + rank;
}

static bindmap_status_t list_ranks(const struct bm_described_node *node, int first,
                                   struct bm_rankmap *ranks)
{
    if (node->rank_count < 1 || node->rank_count > BM_MAX_NODE_RANKS)
        return bm_fail(BINDMAP_ERR_INPUT, "node %s has %d ranks, not 1 to %d", node->name,
                       node->rank_count, BM_MAX_NODE_RANKS);
    if (!node->ranks)
        return bm_rankmap_build(node->rank_count, offset_address, &first, ranks);
    for (int local = 0; local < node->rank_count; local++)
        if (node->ranks[local] < 0)
            return bm_fail(BINDMAP_ERR_INPUT, "rank %d is negative", node->ranks[local]);
    return bm_rankmap_from_array(node->rank_count, node->ranks, ranks);
}

/* Whether node has the same machine and mask arrays as the node before it, so that the two can
 * share one bind map. */
static bool repeats(const struct bm_described_node *node, const struct bm_described_node *before)
{
    return node->machine == before->machine && node->masks == before->masks &&
           node->launcher_masks == before->launcher_masks &&
           node->rank_count == before->rank_count && node->flags == before->flags;
}

static bindmap_status_t fill_infos(const struct bm_described_node *nodes, int count,
                                   const struct bm_id *job, struct bm_node_info *infos)
{
    for (int i = 0, first = 0; i < count; first += nodes[i++].rank_count) {
        const struct bm_described_node *node = &nodes[i];
        struct bm_node_info *info = &infos[i];
        *info = (struct bm_node_info){.id = {.kernel = (uint64_t) i},
                                      .name = node->name,
                                      .machine = node->machine,
                                      .jobs = job,
                                      .job_count = 1};
        bindmap_status_t status = list_ranks(node, first, &info->ranks);
        if (status)
            return status;
        info->upids = info->ranks;
        if (i > 0 && repeats(node, node - 1)) {
            info->bind_map = info[-1].bind_map;
            continue;
        }
        struct bm_bind_map *bind_map = malloc(bm_bind_map_size(node->machine, node->rank_count));
        info->bind_map = bind_map;
        status = bind_map ? fill_bind_map(node, &info->ranks, bind_map) : bm_fail_memory();
        if (status)
            return status;
    }
    return BINDMAP_OK;
}

static bindmap_status_t build_job_table(const struct bm_described_node *nodes, int count,
                                        struct bm_job_table_header **header)
{
    struct bm_id job;
    bindmap_status_t status = bm_id_random(&job);
    if (status)
        return status;
    struct bm_node_info *infos = calloc((size_t) count + 1, sizeof *infos);
    if (!infos)
        return bm_fail_memory();
    status = fill_infos(nodes, count, &job, infos);
    if (!status)
        status = bm_job_table_build(infos, count, header);
    for (int i = 0; i < count; i++) {
        if (infos[i].bind_map != infos[i + 1].bind_map)
            free((void *) infos[i].bind_map);
        bm_rankmap_free(&infos[i].ranks);
    }
    free(infos);
    return status;
}

bindmap_status_t bm_map_describe(const struct bm_described_node *nodes, int count, bindmap_t **map)
{
    struct bm_job_table_header *header;
    bindmap_status_t status = build_job_table(nodes, count, &header);
    if (status)
        return status;
    struct bm_job_table *job_table;
    status = bm_job_table_open(bm_block_on_heap(header, header->size), 0, &job_table);
    if (status)
        return status;
    status = bm_map_new(job_table, NULL, 0, map);
    bm_job_table_release(job_table);
    return status;
}

bindmap_status_t bm_map_describe_one(const char *name, const bindmap_machine_t *discovery,
                                     const struct bm_masks *masks, uint32_t flags, bindmap_t **map)
{
    struct bm_described_node node = {name, discovery, flags, masks->count, .masks = masks->mask};
    bindmap_t *made;
    bindmap_status_t status = bm_map_describe(&node, 1, &made);
    if (status)
        return status;
    status = bm_job_table_keep_labels(made->job_table, discovery);
    if (status)
        bindmap_free(&made);
    else
        *map = made;
    return status;
}
