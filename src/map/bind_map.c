/* Builds and validates the bind map of a node. */
#include "map/bind_map.h"

#include <string.h>

#include "topo/cpulist.h"

size_t bm_bind_map_size(const bindmap_machine_t *machine, int rank_count)
{
    size_t masks = 2 * (size_t) machine->mask_words * sizeof(uint64_t);
    return sizeof(struct bm_bind_map) + (size_t) rank_count * (sizeof(struct bm_row) + masks);
}

void bm_bind_map_init(struct bm_bind_map *bind_map, const bindmap_machine_t *machine,
                      int rank_count, uint32_t flags)
{
    size_t size = bm_bind_map_size(machine, rank_count);
    memset(bind_map, 0, size);
    bind_map->size = (uint32_t) size;
    bind_map->rank_count = rank_count;
    bind_map->mask_words = machine->mask_words;
    bind_map->flags = flags;
}

static void add_cpu(struct bm_row *row, const struct bm_cpu *cpu)
{
    if (row->cpu_count++ == 0) {
        memcpy(row->index, cpu->index, sizeof row->index);
        row->kind = cpu->kind;
        return;
    }
    for (int level = 0; level < BM_LEVELS; level++)
        if (row->index[level] != cpu->index[level])
            row->index[level] = BINDMAP_SPANS;
    if (row->kind != cpu->kind)
        row->kind = BINDMAP_SPANS;
}

/* Fill in row->nest. The NUMA nodes of one machine can be attached at different depths, so each row
 * has its own order of levels. */
static void nest_levels(struct bm_row *row, const bindmap_machine_t *machine, int numa_parent)
{
    int count = 0;
    for (int depth = machine->level_count - 1; depth >= -1; depth--) {
        uint8_t level = depth < 0 ? BINDMAP_NODE : machine->order[depth];
        if (level == numa_parent && row->index[BINDMAP_NUMA] >= 0)
            row->nest[count++] = BINDMAP_NUMA;
        if (level != BINDMAP_NUMA && row->index[level] >= 0)
            row->nest[count++] = level;
    }
}

void bm_bind_map_set(struct bm_bind_map *bind_map, const bindmap_machine_t *machine, int local,
                     const uint64_t *mask, const uint64_t *launcher_mask, int words)
{
    struct bm_row *row = &bind_map->row[local];
    uint64_t *kept_mask = (uint64_t *) bm_bind_map_mask(bind_map, local);
    uint64_t *kept_launcher_mask = (uint64_t *) bm_bind_map_launcher_mask(bind_map, local);
    memset(row, 0, sizeof *row);
    memset(kept_mask, 0, 2 * (size_t) bind_map->mask_words * sizeof *kept_mask);

    int numa_parent = BINDMAP_NODE;
    for (int i = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        uint64_t bit = (uint64_t) 1 << cpu->os % 64;
        if (launcher_mask && bm_mask_has(launcher_mask, words, cpu->os))
            kept_launcher_mask[cpu->os / 64] |= bit;
        if (!bm_mask_has(mask, words, cpu->os))
            continue;
        kept_mask[cpu->os / 64] |= bit;
        add_cpu(row, cpu);
        numa_parent = cpu->numa_parent;
    }
    nest_levels(row, machine, numa_parent);
}

static bool row_is_valid(const struct bm_row *row, const bindmap_machine_t *machine)
{
    for (int level = 0; level < BM_LEVELS; level++)
        if (row->index[level] < BINDMAP_ABSENT || row->index[level] >= BM_MAX_CPUS ||
            row->nest[level] >= BM_LEVELS)
            return false;
    return row->index[BINDMAP_NODE] == 0 && memchr(row->nest, BINDMAP_NODE, sizeof row->nest) &&
           row->kind >= BINDMAP_SPANS && row->kind < machine->kind_count && row->cpu_count >= 1 &&
           row->cpu_count <= machine->cpu_count;
}

bool bm_bind_map_is_valid(const struct bm_bind_map *bind_map, size_t size,
                          const bindmap_machine_t *machine)
{
    if (size < sizeof *bind_map || size < bind_map->size || bind_map->rank_count < 1 ||
        bind_map->rank_count > BM_MAX_NODE_RANKS || bind_map->mask_words != machine->mask_words ||
        bind_map->size != bm_bind_map_size(machine, bind_map->rank_count))
        return false;
    for (int local = 0; local < bind_map->rank_count; local++)
        if (!row_is_valid(&bind_map->row[local], machine))
            return false;
    return true;
}
