/* The public queries about the nodes and bindings of a map's ranks. */
#include "map/map.h"
#include "util/error.h"

static bool has_node(const bindmap_t *map, int node)
{
    return map && node >= 0 && node < map->layout->node_count;
}

int bindmap_size(const bindmap_t *map)
{
    return map ? bm_map_size(map) : BINDMAP_INVALID;
}

int bindmap_rank(const bindmap_t *map)
{
    return map ? map->rank : BINDMAP_INVALID;
}

int bindmap_node_count(const bindmap_t *map)
{
    return map ? map->layout->node_count : BINDMAP_INVALID;
}

int bindmap_node(const bindmap_t *map, int rank)
{
    return bm_map_has_rank(map, rank) ? bm_layout_locate(map->layout, rank).node : BINDMAP_INVALID;
}

int bindmap_local_rank(const bindmap_t *map, int rank)
{
    return bm_map_has_rank(map, rank) ? bm_layout_locate(map->layout, rank).local : BINDMAP_INVALID;
}

int bindmap_node_size(const bindmap_t *map, int node)
{
    return has_node(map, node) ? bm_layout_node_size(map->layout, node) : BINDMAP_INVALID;
}

int bindmap_node_leader(const bindmap_t *map, int node)
{
    return has_node(map, node) ? bm_map_node_rank(map, node, 0) : BINDMAP_INVALID;
}

const char *bindmap_node_name(const bindmap_t *map, int node)
{
    return has_node(map, node) ? bm_job_table_name(map->job_table, bm_map_job_table_node(map, node))
                               : NULL;
}

const bindmap_machine_t *bindmap_machine(const bindmap_t *map, int node)
{
    if (!has_node(map, node))
        return NULL;
    return bm_job_table_machine(map->job_table, bm_map_job_table_node(map, node));
}

int bindmap_node_ranks(const bindmap_t *map, int node, int *ranks, int capacity)
{
    return bindmap_object_ranks(map, node, BINDMAP_NODE, 0, ranks, capacity);
}

int bindmap_object_ranks(const bindmap_t *map, int node, bindmap_level_t level, int index,
                         int *ranks, int capacity)
{
    if (!has_node(map, node) || !bm_level_is_valid(level) || index < 0 || (capacity > 0 && !ranks))
        return BINDMAP_INVALID;
    int count = 0;
    for (int local = 0, size = bm_layout_node_size(map->layout, node); local < size; local++) {
        int rank = bm_map_node_rank(map, node, local);
        if (bm_map_row(map, rank)->index[level] != index)
            continue;
        if (count < capacity)
            ranks[count] = rank;
        count++;
    }
    return count;
}

int bindmap_index(const bindmap_t *map, int rank, bindmap_level_t level)
{
    if (!bm_map_has_rank(map, rank) || !bm_level_is_valid(level))
        return BINDMAP_INVALID;
    return bm_map_row(map, rank)->index[level];
}

__attribute__((flatten)) bindmap_level_t bindmap_locality(const bindmap_t *map, int rank, int other)
{
    if (!bm_map_has_rank(map, rank) || !bm_map_has_rank(map, other))
        return BINDMAP_NO_LEVEL;
    struct bm_location a = bm_map_job_table_location(map, rank);
    struct bm_location b = bm_map_job_table_location(map, other);
    if (a.node != b.node)
        return BINDMAP_REMOTE;
    const struct bm_bind_map *bind_map = bm_job_table_bind_map(map->job_table, a.node);
    return bm_row_locality(&bind_map->row[a.local], &bind_map->row[b.local]);
}

int bindmap_cpu_kind(const bindmap_t *map, int rank)
{
    return bm_map_has_rank(map, rank) ? bm_map_row(map, rank)->kind : BINDMAP_INVALID;
}

int bindmap_cpus(const bindmap_t *map, int rank, int *cpus, int capacity)
{
    if (!bm_map_has_rank(map, rank) || (capacity > 0 && !cpus))
        return BINDMAP_INVALID;
    int words;
    const uint64_t *mask = bm_map_mask(map, rank, &words);
    int count = 0;
    for (int word = 0; word < words; word++)
        for (uint64_t left = mask[word]; left; left &= left - 1, count++)
            if (count < capacity)
                cpus[count] = word * 64 + __builtin_ctzll(left);
    return count;
}

bindmap_status_t bindmap_mask(const bindmap_t *map, int rank, size_t size, cpu_set_t *set)
{
    if (!bm_map_has_rank(map, rank) || !set)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_mask: no rank %d, or a null argument", rank);
    int words;
    const uint64_t *mask = bm_map_mask(map, rank, &words);
    int last = words * 64 - 1;
    while (last > 0 && !bm_mask_has(mask, words, last))
        last--;
    if (size < CPU_ALLOC_SIZE((size_t) last + 1))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "rank %d has CPU %d, which needs a set of %zu bytes",
                       rank, last, (size_t) CPU_ALLOC_SIZE((size_t) last + 1));
    CPU_ZERO_S(size, set);
    for (int cpu = 0; cpu <= last; cpu++)
        if (bm_mask_has(mask, words, cpu))
            CPU_SET_S((size_t) cpu, size, set);
    return BINDMAP_OK;
}

const char *bindmap_segment_error(const bindmap_t *map)
{
    return map ? map->job_table->segment_error : NULL;
}

int bm_map_allowed(const bindmap_t *map, int node, hwloc_bitmap_t cpus)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    const struct bm_bind_map *bind_map = bm_map_bind_map(map, node);
    hwloc_bitmap_zero(cpus);
    for (int i = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        bool is_allowed = cpu->allowed;
        for (int local = 0; local < bind_map->rank_count && !is_allowed; local++)
            is_allowed =
                bm_mask_has(bm_bind_map_mask(bind_map, local), bind_map->mask_words, cpu->os);
        if (is_allowed && hwloc_bitmap_set(cpus, (unsigned) cpu->os) < 0)
            return -1;
    }
    return 0;
}
