/* Divide a node's cores among ranks, so that ranks cross as few hardware boundaries as possible.
 *
 * The units (cores or single CPUs) are sorted so that those of one object are consecutive, and each
 * rank gets one range of them. The division is recursive, with one step for each boundary in enum
 * boundary:
 *
 * 1. Split the range into parts, one for each object: for example, one for each NUMA node.
 * 2. With enough ranks for every part that can hold one, spread them over the parts in proportion
 *    to their cores. With fewer ranks, merge neighbouring parts into one for each rank.
 * 3. If the ranks do not fit that way, or if keeping to a boundary inside a NUMA node makes their
 *    shares too uneven, ignore this boundary.
 * 4. Divide each part among its ranks at the next boundary.
 *
 * A rank that has a range to itself takes all of it or, if it asked for an exact number of units,
 * the best run of that many consecutive units. */
#include "place/divide.h"

#include <stdlib.h>

#include "util/error.h"

/* The boundaries that a rank should not cross, most important first. BY_OUTER_PACKAGE puts packages
 * before NUMA nodes, and is used only if there are too few ranks to give each NUMA node one. */
enum boundary {
    BY_OUTER_PACKAGE,
    BY_NUMA,
    BY_KIND,
    BY_PACKAGE,
    BY_L3,
    BY_L2,
    BY_CORE,
    BOUNDARY_COUNT
};

/* The units of a range that lie in one object, and the number of ranks that they are to hold. */
struct part {
    struct bm_unit_range range;
    int cores;
    int ranks;
};

/* Return a number that is equal for the units of one object at boundary. A CPU without a Core
 * object counts as a core of its own. */
static int object_id(const struct bm_unit *unit, enum boundary boundary)
{
    static const bindmap_level_t levels[BOUNDARY_COUNT] = {[BY_OUTER_PACKAGE] = BINDMAP_PACKAGE,
                                                           [BY_NUMA] = BINDMAP_NUMA,
                                                           [BY_PACKAGE] = BINDMAP_PACKAGE,
                                                           [BY_L3] = BINDMAP_L3,
                                                           [BY_L2] = BINDMAP_L2,
                                                           [BY_CORE] = BINDMAP_CORE};
    const struct bm_cpu *cpu = unit->cpus[0];
    if (boundary == BY_KIND)
        return cpu->kind;
    if (boundary == BY_CORE && cpu->index[BINDMAP_CORE] < 0)
        return -1 - cpu->os;
    return cpu->index[levels[boundary]];
}

static bool starts_object(const struct bm_division *division, int unit, enum boundary boundary)
{
    return object_id(&division->units[unit], boundary) !=
           object_id(&division->units[unit - 1], boundary);
}

static int count_objects(const struct bm_division *division, struct bm_unit_range range,
                         enum boundary boundary)
{
    int count = 1;
    for (int unit = range.first + 1; unit < range.first + range.count; unit++)
        count += starts_object(division, unit, boundary);
    return count;
}

/* Write to parts one part for each object that range touches, and return their number. */
static int split_at(const struct bm_division *division, struct bm_unit_range range,
                    enum boundary boundary, struct part *parts)
{
    int count = 0;
    for (int unit = range.first; unit < range.first + range.count; unit++) {
        if (unit == range.first || starts_object(division, unit, boundary))
            parts[count++] = (struct part){.range.first = unit};
        struct part *part = &parts[count - 1];
        part->cores += part->range.count++ == 0 || starts_object(division, unit, BY_CORE);
    }
    return count;
}

/* Return how many ranks fit in part. */
static int part_capacity(const struct bm_division *division, const struct part *part)
{
    return part->range.count / division->min_units;
}

static int ranks_in_package(const struct bm_division *division, const struct part *parts, int count,
                            const struct part *part)
{
    int package = object_id(&division->units[part->range.first], BY_PACKAGE), ranks = 0;
    for (int i = 0; i < count; i++)
        if (object_id(&division->units[parts[i].range.first], BY_PACKAGE) == package)
            ranks += parts[i].ranks;
    return ranks;
}

/* Spread ranks over the parts. Each part that can hold a rank gets one. Each further rank goes to
 * the part that then has the most cores per rank. A tie between NUMA nodes goes to the one whose
 * package has fewer ranks. */
static void apportion(const struct bm_division *division, struct part *parts, int count, int ranks,
                      enum boundary boundary)
{
    for (int i = 0; i < count; i++)
        ranks -= parts[i].ranks = part_capacity(division, &parts[i]) > 0;
    for (; ranks > 0; ranks--) {
        struct part *best = NULL;
        for (struct part *part = parts; part < parts + count; part++) {
            if (part->ranks == part_capacity(division, part))
                continue;
            int64_t gain = !best ? 1
                                 : (int64_t) part->cores * (best->ranks + 1) -
                                       (int64_t) best->cores * (part->ranks + 1);
            if (gain == 0 && boundary == BY_NUMA)
                gain = ranks_in_package(division, parts, count, best) -
                       ranks_in_package(division, parts, count, part);
            best = gain > 0 ? part : best;
        }
        if (best)
            best->ranks++;
    }
}

/* Merge neighbouring parts until there is one for each rank, with about as many of the old parts in
 * each. A part of fewer than least units is not counted, and goes with a neighbour. */
static void merge_parts(struct part *parts, int count, int ranks, int least)
{
    int counted = 0, seen = 0, joined = 0;
    for (int i = 0; i < count; i++)
        counted += parts[i].range.count >= least;
    parts[0].ranks = 1;
    for (int i = 0; i < count; i++) {
        bool counts = parts[i].range.count >= least;
        /* Rank r starts at counted part number r * counted / ranks, rounded down. */
        if (counts && (int64_t) ++seen * ranks > (int64_t) (joined + 1) * counted)
            parts[++joined] = (struct part){.range = parts[i].range, .ranks = 1};
        else if (i > 0)
            parts[joined].range.count += parts[i].range.count;
    }
}

/* Decide how many ranks each part holds, and merge parts if the ranks are fewer. Returns the number
 * of parts after that, or 0 if the ranks cannot keep to this boundary. */
static int fit_ranks(const struct bm_division *division, struct part *parts, int count, int ranks,
                     enum boundary boundary)
{
    int capacity = 0, parts_with_room = 0;
    for (int i = 0; i < count; i++) {
        capacity += part_capacity(division, &parts[i]);
        parts_with_room += part_capacity(division, &parts[i]) > 0;
    }
    /* Ranks of an exact size all stay on the fastest kind of core, which is the first part, if they
     * fit there. */
    if (boundary == BY_KIND && division->is_exact && part_capacity(division, parts) >= ranks) {
        parts[0].ranks = ranks;
        return 1;
    }
    if (ranks >= parts_with_room && ranks <= capacity) {
        apportion(division, parts, count, ranks, boundary);
        return count;
    }
    if (ranks >= count)
        return 0;
    merge_parts(parts, count, ranks, ranks < parts_with_room ? division->min_units : 0);
    for (int i = 0; i < ranks; i++)
        if (part_capacity(division, &parts[i]) == 0)
            return 0;
    return ranks;
}

/* Whether it is not worth keeping to a boundary inside a NUMA node. The slowest rank sets the pace
 * of a job. So no rank should get less than half of another's units, and to keep to a cache, none
 * should get less than three quarters of an even share of range. */
static bool is_too_uneven(const struct part *parts, int count, struct bm_unit_range range,
                          int ranks, enum boundary boundary)
{
    if (boundary <= BY_NUMA || boundary == BY_CORE)
        return false;
    int least = INT32_MAX, most = 0;
    for (const struct part *part = parts; part < parts + count; part++) {
        if (part->ranks == 0)
            continue;
        int low = part->range.count / part->ranks, high = (part->range.count - 1) / part->ranks + 1;
        least = low < least ? low : least;
        most = high > most ? high : most;
    }
    bool is_cache = boundary == BY_L3 || boundary == BY_L2;
    return most > 2 * least || (is_cache && 4 * least < 3 * (range.count / ranks));
}

/* Rate a run of units for one rank; lower is better. The criteria, most important first, are: few
 * NUMA nodes, few packages, a GPU nearby, few CPU kinds, a fast kind, and few L3s. */
static int64_t window_cost(const struct bm_division *division, struct bm_unit_range window)
{
    const int64_t base = 1 << 11;
    int64_t score = count_objects(division, window, BY_NUMA);
    score = score * base + count_objects(division, window, BY_PACKAGE);
    score = score * 2 + !division->units[window.first].has_gpu;
    score = score * base + count_objects(division, window, BY_KIND);
    score = score * base - division->units[window.first].efficiency;
    return score * base + count_objects(division, window, BY_L3);
}

/* Return the units that one rank takes from a range that it has to itself. */
static struct bm_unit_range units_for_rank(const struct bm_division *division,
                                           struct bm_unit_range range)
{
    if (!division->is_exact)
        return range;
    struct bm_unit_range best = {range.first, division->min_units}, window = best;
    int64_t least = window_cost(division, best);
    while (++window.first + window.count <= range.first + range.count) {
        int64_t score = window_cost(division, window);
        if (score < least) {
            best = window;
            least = score;
        }
    }
    return best;
}

/* Divide range among ranks, from boundary inwards, and write each rank's units to ranges. scratch
 * has room for the parts at this boundary and at all later ones. */
static void divide(const struct bm_division *division, struct bm_unit_range range, int ranks,
                   enum boundary boundary, struct part *scratch, struct bm_unit_range *ranges)
{
    if (ranks == 1 || boundary == BOUNDARY_COUNT) {
        for (int64_t r = 0; r < ranks; r++) {
            int first = (int) (r * range.count / ranks),
                end = (int) ((r + 1) * range.count / ranks);
            ranges[r] =
                units_for_rank(division, (struct bm_unit_range){range.first + first, end - first});
        }
        return;
    }
    int count =
        fit_ranks(division, scratch, split_at(division, range, boundary, scratch), ranks, boundary);
    if (count == 0 ||
        (!division->is_exact && is_too_uneven(scratch, count, range, ranks, boundary))) {
        divide(division, range, ranks, boundary + 1, scratch, ranges);
        return;
    }
    for (const struct part *part = scratch; part < scratch + count; ranges += part++->ranks)
        if (part->ranks > 0)
            divide(division, part->range, part->ranks, boundary + 1, scratch + count, ranges);
}

/* Return how many ranks fit if none may span two NUMA nodes. */
static int capacity_inside_numa_nodes(const struct bm_division *division)
{
    int capacity = 0, first = 0;
    for (int unit = 1; unit <= division->unit_count; unit++) {
        if (unit == division->unit_count || starts_object(division, unit, BY_NUMA)) {
            capacity += (unit - first) / division->min_units;
            first = unit;
        }
    }
    return capacity;
}

int bm_division_capacity(const struct bm_division *division)
{
    int numa_nodes =
        count_objects(division, (struct bm_unit_range){0, division->unit_count}, BY_NUMA);
    int inside = capacity_inside_numa_nodes(division),
        across = division->unit_count / division->min_units;
    if (across >= numa_nodes)
        across = numa_nodes - 1;
    return inside > across ? inside : across;
}

bindmap_status_t bm_divide(const struct bm_division *division, int ranks,
                           struct bm_unit_range *ranges)
{
    struct part *scratch = calloc((size_t) division->unit_count * BOUNDARY_COUNT, sizeof *scratch);
    if (!scratch)
        return bm_fail_memory();
    struct bm_unit_range all = {0, division->unit_count};
    int numa_nodes = count_objects(division, all, BY_NUMA);
    bool by_package = !division->spans_packages && ranks < numa_nodes &&
                      count_objects(division, all, BY_PACKAGE) < numa_nodes;
    divide(division, all, ranks, by_package ? BY_OUTER_PACKAGE : BY_NUMA, scratch, ranges);
    free(scratch);
    return BINDMAP_OK;
}
