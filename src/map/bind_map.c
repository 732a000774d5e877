#include "map/bind_map.h"

#include <string.h>

#include "topo/cpulist.h"

size_t bm_shape_size(const bindmap_machine_t *machine, int rank_count)
{
    size_t masks = 2 * (size_t) machine->mask_words * sizeof(uint64_t);
    return sizeof(struct bm_shape) + (size_t) rank_count * (sizeof(struct bm_row) + masks);
}

void bm_shape_init(struct bm_shape *shape, const bindmap_machine_t *machine, int rank_count,
                   uint32_t flags)
{
    size_t size = bm_shape_size(machine, rank_count);
    memset(shape, 0, size);
    shape->size = (uint32_t) size;
    shape->rank_count = rank_count;
    shape->mask_words = machine->mask_words;
    shape->flags = flags;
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

/* NUMA nodes of one machine can hang at different depths, so each row has its own order. */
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

void bm_shape_set(struct bm_shape *shape, const bindmap_machine_t *machine, int local,
                  const uint64_t *mask, const uint64_t *claim, int words)
{
    struct bm_row *row = &shape->row[local];
    uint64_t *kept_mask = (uint64_t *) bm_shape_mask(shape, local);
    uint64_t *kept_claim = (uint64_t *) bm_shape_claim(shape, local);
    memset(row, 0, sizeof *row);
    memset(kept_mask, 0, 2 * (size_t) shape->mask_words * sizeof *kept_mask);

    int numa_parent = BINDMAP_NODE;
    for (int i = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        uint64_t bit = (uint64_t) 1 << cpu->os % 64;
        if (claim && bm_mask_has(claim, words, cpu->os))
            kept_claim[cpu->os / 64] |= bit;
        if (!bm_mask_has(mask, words, cpu->os))
            continue;
        kept_mask[cpu->os / 64] |= bit;
        add_cpu(row, cpu);
        numa_parent = cpu->numa_parent;
    }
    nest_levels(row, machine, numa_parent);
}

static bool row_is_sound(const struct bm_row *row, const bindmap_machine_t *machine)
{
    for (int level = 0; level < BM_LEVELS; level++)
        if (row->index[level] < BINDMAP_ABSENT || row->index[level] >= BM_MAX_CPUS ||
            row->nest[level] >= BM_LEVELS)
            return false;
    return row->index[BINDMAP_NODE] == 0 && memchr(row->nest, BINDMAP_NODE, sizeof row->nest) &&
           row->kind >= BINDMAP_SPANS && row->kind < machine->kind_count && row->cpu_count >= 1 &&
           row->cpu_count <= machine->cpu_count;
}

bool bm_shape_is_sound(const struct bm_shape *shape, size_t size, const bindmap_machine_t *machine)
{
    if (size < sizeof *shape || size < shape->size || shape->rank_count < 1 ||
        shape->rank_count > BM_MAX_NODE_RANKS || shape->mask_words != machine->mask_words ||
        shape->size != bm_shape_size(machine, shape->rank_count))
        return false;
    for (int local = 0; local < shape->rank_count; local++)
        if (!row_is_sound(&shape->row[local], machine))
            return false;
    return true;
}
