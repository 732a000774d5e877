/* bindmap_choose_active: choose which ranks of a node stay active in a threaded phase.
 *
 * Ranks whose masks lie inside one object are chosen first, at even steps through the object. A
 * rank that spans several objects then joins the one with the fewest active ranks, if that still
 * has room. Every rank repeats the same choices up to its own, so no message is needed. */
#include <stdlib.h>

#include "place/device/query.h"
#include "util/error.h"

struct object_counts {
    int inside; /* the ranks that lie wholly in the object */
    int seen;   /* those of them looked at so far */
    int chosen;
};

/* Decide whether the next rank inside object stays active. The chosen ranks are at even steps
 * through those of the object, so that they lie far apart. */
static bool is_next_chosen(struct object_counts *object, int per_object)
{
    int wanted = per_object < object->inside ? per_object : object->inside;
    bool is_chosen = (int64_t) object->seen++ * wanted >= (int64_t) object->chosen * object->inside;
    object->chosen += is_chosen;
    return is_chosen;
}

/* Of the objects that the mask of rank touches, return the one with the fewest chosen ranks, or
 * BINDMAP_ABSENT if all have per_object already. */
static int least_active_object(const bindmap_t *map, int rank, bindmap_level_t level,
                               int per_object, const struct object_counts *objects)
{
    const bindmap_machine_t *machine = bindmap_machine(map, bindmap_node(map, rank));
    int best = BINDMAP_ABSENT, least = per_object, words;
    const uint64_t *mask = bm_map_mask(map, rank, &words);
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++) {
        int index = cpu->index[level];
        if (index >= 0 && bm_mask_has(mask, words, cpu->os) && objects[index].chosen < least) {
            best = index;
            least = objects[index].chosen;
        }
    }
    return best;
}

/* Return the object in which the calling rank stays active, or BINDMAP_ABSENT. */
static int choose_for_own_rank(const bindmap_t *map, int node, bindmap_level_t level,
                               int per_object, struct object_counts *objects)
{
    int ranks = bindmap_node_size(map, node);
    for (int local = 0; local < ranks; local++) {
        int index = bindmap_index(map, bm_map_node_rank(map, node, local), level);
        if (index >= 0)
            objects[index].inside++;
    }
    for (int spans = 0; spans <= 1; spans++) {
        for (int local = 0; local < ranks; local++) {
            int rank = bm_map_node_rank(map, node, local), index = bindmap_index(map, rank, level);
            if ((index < 0) != spans)
                continue;
            if (!spans && !is_next_chosen(&objects[index], per_object))
                index = BINDMAP_ABSENT;
            if (spans && (index = least_active_object(map, rank, level, per_object, objects)) >= 0)
                objects[index].chosen++;
            if (rank == map->rank)
                return index;
        }
    }
    return BINDMAP_ABSENT;
}

bindmap_status_t bindmap_choose_active(const bindmap_t *map, bindmap_level_t level, int per_object,
                                       int *index)
{
    int node, highest = BINDMAP_ABSENT;
    bindmap_status_t status = bm_own_node(map, &node);
    if (status != BINDMAP_OK)
        return status;
    if (!bm_level_is_valid(level) || per_object < 1 || !index)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "give a level, 1 or more ranks, and an output");
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].index[level] > highest)
            highest = machine->cpu[i].index[level];
    if (highest < 0)
        return bm_fail(BINDMAP_ERR_NO_FIT, "the node has no %s", bindmap_level_name(level));
    struct object_counts *objects = calloc((size_t) highest + 1, sizeof *objects);
    if (!objects)
        return bm_fail_memory();
    *index = choose_for_own_rank(map, node, level, per_object, objects);
    free(objects);
    return BINDMAP_OK;
}
