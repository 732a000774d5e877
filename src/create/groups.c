/* Finds the group of a rank for the split functions. */
#include "create/groups.h"

int bm_group_at(const bindmap_t *map, int rank, bindmap_level_t level)
{
    int lowest = -1;
    bindmap_object_ranks(map, bindmap_node(map, rank), level, bindmap_index(map, rank, level),
                         &lowest, 1);
    return lowest;
}

int bm_group_of_kind(const bindmap_t *map, int rank)
{
    int kind = bindmap_cpu_kind(map, rank);
    if (kind < 0)
        return -1;
    int node = bindmap_node(map, rank);
    int local = 0;
    while (bindmap_cpu_kind(map, bm_map_node_rank(map, node, local)) != kind)
        local++;
    return bm_map_node_rank(map, node, local);
}

/* Whether some rank has an index at level, and not all ranks have the same. The map must have only
 * one node. */
static bool divides(const bindmap_t *map, bindmap_level_t level)
{
    bool has_group = false;
    bool differs = false;
    for (int rank = 0; rank < bm_map_size(map); rank++) {
        int index = bindmap_index(map, rank, level);
        has_group |= index >= 0;
        differs |= index != bindmap_index(map, 0, level);
    }
    return has_group && differs;
}

bindmap_level_t bm_dividing_level(const bindmap_t *map)
{
    if (bindmap_node_count(map) > 1)
        return BINDMAP_NODE;
    const bindmap_machine_t *machine = bindmap_machine(map, 0);
    for (int depth = 0; depth < machine->level_count; depth++)
        if (divides(map, (bindmap_level_t) machine->order[depth]))
            return (bindmap_level_t) machine->order[depth];
    return BINDMAP_NO_LEVEL;
}
