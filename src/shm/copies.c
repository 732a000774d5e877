/* Lists the copies of a shared array on a node, and finds each rank's part in filling them. */
#include "shm/copies.h"

#include <stdlib.h>

/* Return the copy that rank uses, with rank as its only sharer. A rank that has no index at level
 * uses the nearest wider level at which it has one, which is BINDMAP_NODE at worst. */
static struct bm_array_copy copy_of(const bindmap_t *map, int rank, bindmap_level_t level)
{
    const struct bm_row *row = bm_map_row(map, rank);
    while (row->index[level] < 0)
        level--;
    return (struct bm_array_copy){level, row->index[level], rank, 1};
}

static int compare_objects(const void *left, const void *right)
{
    const struct bm_array_copy *a = left;
    const struct bm_array_copy *b = right;
    return a->level != b->level ? b->level - a->level : a->index - b->index;
}

static int compare_ranks(const void *left, const void *right)
{
    int order = compare_objects(left, right);
    return order ? order
                 : ((const struct bm_array_copy *) left)->leader -
                       ((const struct bm_array_copy *) right)->leader;
}

struct bm_copies *bm_copies_list(const bindmap_t *map, int rank, bindmap_level_t level)
{
    int node = bindmap_node(map, rank);
    int size = bindmap_node_size(map, node);
    struct bm_copies *copies = calloc(1, sizeof *copies + (size_t) size * sizeof *copies->copy);
    if (!copies)
        return NULL;
    copies->level = level;
    for (int local = 0; local < size; local++)
        copies->copy[local] = copy_of(map, bm_map_node_rank(map, node, local), level);
    qsort(copies->copy, (size_t) size, sizeof *copies->copy, compare_ranks);

    /* There is one entry for each rank so far. Merge those of the same object. */
    for (int i = 0; i < size; i++) {
        struct bm_array_copy next = copies->copy[i];
        if (i > 0 && compare_objects(&next, &copies->copy[copies->count - 1]) == 0)
            copies->copy[copies->count - 1].sharers++;
        else
            copies->copy[copies->count++] = next;
        if (next.leader == rank) {
            copies->own = copies->count - 1;
            copies->sharer = copies->copy[copies->own].sharers - 1;
        }
    }
    return copies;
}

/* The rank of node that has the data first. */
static int entry_rank(const bindmap_t *map, int node, int root)
{
    return node == bindmap_node(map, root) ? root : bindmap_node_leader(map, node);
}

struct bm_fill_route bm_copies_route(const bindmap_t *map, const struct bm_copies *copies, int rank,
                                     int root)
{
    struct bm_fill_route route = {.source = -1};
    int nodes = bindmap_node_count(map);
    int node = bindmap_node(map, rank);
    int first = entry_rank(map, node, root);
    struct bm_array_copy object = copy_of(map, first, copies->level);
    const struct bm_array_copy *start =
        bsearch(&object, copies->copy, (size_t) copies->count, sizeof object, compare_objects);
    const struct bm_array_copy *own = &copies->copy[copies->own];
    if (rank != (own == start ? first : own->leader))
        return route;

    if (own != start) {
        const struct bm_array_copy *source = own > start ? own - 1 : own + 1;
        route.source = source == start ? first : source->leader;
    } else if (rank != root) {
        route.source = entry_rank(map, (node + nodes - 1) % nodes, root);
    }
    if (own == start && (node + 1) % nodes != bindmap_node(map, root))
        route.targets[route.target_count++] = bindmap_node_leader(map, (node + 1) % nodes);
    if (own >= start && copies->own + 1 < copies->count)
        route.targets[route.target_count++] = own[1].leader;
    if (own <= start && copies->own > 0)
        route.targets[route.target_count++] = own[-1].leader;
    return route;
}
