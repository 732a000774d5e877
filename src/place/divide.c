#include "place/divide.h"

#include <stdlib.h>

#include "util/error.h"

/* The boundaries that ranks keep to where they can, most important first. Packages come before
 * NUMA nodes only while there are too few ranks to give each NUMA node one. */
enum tier {
    TIER_OUTER_PACKAGE,
    TIER_NUMA,
    TIER_KIND,
    TIER_PACKAGE,
    TIER_L3,
    TIER_L2,
    TIER_CORE,
    TIER_COUNT
};

/* The units of a span that lie in one object of a tier. */
struct part {
    struct bm_unit_range span;
    int cores;
    int ranks;
};

static int key_of(const struct bm_unit *unit, enum tier tier)
{
    static const bindmap_level_t levels[TIER_COUNT] = {[TIER_OUTER_PACKAGE] = BINDMAP_PACKAGE,
                                                       [TIER_NUMA] = BINDMAP_NUMA,
                                                       [TIER_PACKAGE] = BINDMAP_PACKAGE,
                                                       [TIER_L3] = BINDMAP_L3,
                                                       [TIER_L2] = BINDMAP_L2,
                                                       [TIER_CORE] = BINDMAP_CORE};
    const struct bm_cpu *cpu = unit->cpus[0];
    if (tier == TIER_KIND)
        return cpu->kind;
    if (tier == TIER_CORE && cpu->index[BINDMAP_CORE] < 0)
        return -1 - cpu->os;
    return cpu->index[levels[tier]];
}

static bool starts_object(const struct bm_division *division, int unit, enum tier tier)
{
    return key_of(&division->units[unit], tier) != key_of(&division->units[unit - 1], tier);
}

static int count_objects(const struct bm_division *division, struct bm_unit_range span,
                         enum tier tier)
{
    int count = 1;
    for (int unit = span.first + 1; unit < span.first + span.count; unit++)
        count += starts_object(division, unit, tier);
    return count;
}

static int split(const struct bm_division *division, struct bm_unit_range span, enum tier tier,
                 struct part *parts)
{
    int count = 0;
    for (int unit = span.first; unit < span.first + span.count; unit++) {
        if (unit == span.first || starts_object(division, unit, tier))
            parts[count++] = (struct part){.span.first = unit};
        struct part *part = &parts[count - 1];
        part->cores += part->span.count++ == 0 || starts_object(division, unit, TIER_CORE);
    }
    return count;
}

static int room(const struct bm_division *division, const struct part *part)
{
    return part->span.count / division->need;
}

static int ranks_in_package(const struct bm_division *division, const struct part *parts, int count,
                            const struct part *part)
{
    int package = key_of(&division->units[part->span.first], TIER_PACKAGE), ranks = 0;
    for (int i = 0; i < count; i++)
        if (key_of(&division->units[parts[i].span.first], TIER_PACKAGE) == package)
            ranks += parts[i].ranks;
    return ranks;
}

/* Each part with room gets a rank, and each further rank goes where it leaves the most cores a
 * rank; on a tie between NUMA nodes, to the emptier package. */
static void apportion(const struct bm_division *division, struct part *parts, int count, int ranks,
                      enum tier tier)
{
    for (int i = 0; i < count; i++)
        ranks -= parts[i].ranks = room(division, &parts[i]) > 0;
    for (; ranks > 0; ranks--) {
        struct part *best = NULL;
        for (struct part *part = parts; part < parts + count; part++) {
            if (part->ranks == room(division, part))
                continue;
            int64_t gain = !best ? 1
                                 : (int64_t) part->cores * (best->ranks + 1) -
                                       (int64_t) best->cores * (part->ranks + 1);
            if (gain == 0 && tier == TIER_NUMA)
                gain = ranks_in_package(division, parts, count, best) -
                       ranks_in_package(division, parts, count, part);
            best = gain > 0 ? part : best;
        }
        if (best)
            best->ranks++;
    }
}

/* Join neighbouring parts into one for each rank. Parts smaller than least do not count. */
static void join(struct part *parts, int count, int ranks, int least)
{
    int counted = 0, seen = 0, joined = 0;
    for (int i = 0; i < count; i++)
        counted += parts[i].span.count >= least;
    parts[0].ranks = 1;
    for (int i = 0; i < count; i++) {
        bool counts = parts[i].span.count >= least;
        /* Rank r starts at counted part number r * counted / ranks, rounded down. */
        if (counts && (int64_t) ++seen * ranks > (int64_t) (joined + 1) * counted)
            parts[++joined] = (struct part){.span = parts[i].span, .ranks = 1};
        else if (i > 0)
            parts[joined].span.count += parts[i].span.count;
    }
}

/* Put the ranks into parts, and return how many parts there are then; 0 if they do not fit. */
static int ordered_rank(const struct bm_division *division, struct part *parts, int count,
                        int ranks, enum tier tier)
{
    int capacity = 0, roomy = 0;
    for (int i = 0; i < count; i++) {
        capacity += room(division, &parts[i]);
        roomy += room(division, &parts[i]) > 0;
    }
    /* Ranks of a set size leave the slower kinds of core alone while they can. */
    if (tier == TIER_KIND && division->is_exact && room(division, parts) >= ranks) {
        parts[0].ranks = ranks;
        return 1;
    }
    if (ranks >= roomy && ranks <= capacity) {
        apportion(division, parts, count, ranks, tier);
        return count;
    }
    if (ranks >= count)
        return 0;
    join(parts, count, ranks, ranks < roomy ? division->need : 0);
    for (int i = 0; i < ranks; i++)
        if (room(division, &parts[i]) == 0)
            return 0;
    return ranks;
}

/* The slowest rank sets the pace, so a cache of one's own is not worth a quarter of one's cores. */
static bool is_too_uneven(const struct part *parts, int count, struct bm_unit_range span, int ranks)
{
    for (int i = 0; i < count; i++)
        if (parts[i].ranks && 4 * (parts[i].span.count / parts[i].ranks) < 3 * (span.count / ranks))
            return true;
    return false;
}

/* Lower is better. */
static int64_t badness(const struct bm_division *division, struct bm_unit_range window)
{
    const int64_t base = 1 << 11;
    int64_t score = count_objects(division, window, TIER_NUMA);
    score = score * base + count_objects(division, window, TIER_PACKAGE);
    score = score * 2 + !division->units[window.first].has_gpu;
    score = score * base + count_objects(division, window, TIER_KIND);
    score = score * base - division->units[window.first].efficiency;
    return score * base + count_objects(division, window, TIER_L3);
}

/* The units that one rank takes from a span that it has to itself. */
static struct bm_unit_range take(const struct bm_division *division, struct bm_unit_range span)
{
    if (!division->is_exact)
        return span;
    struct bm_unit_range best = {span.first, division->need}, window = best;
    int64_t least = badness(division, best);
    while (++window.first + window.count <= span.first + span.count) {
        int64_t score = badness(division, window);
        if (score < least) {
            best = window;
            least = score;
        }
    }
    return best;
}

/* scratch has room for the parts of this tier and of all below it. */
static void divide(const struct bm_division *division, struct bm_unit_range span, int ranks,
                   enum tier tier, struct part *scratch, struct bm_unit_range *spans)
{
    if (ranks == 1 || tier == TIER_COUNT) {
        for (int64_t r = 0; r < ranks; r++) {
            int first = (int) (r * span.count / ranks), end = (int) ((r + 1) * span.count / ranks);
            spans[r] = take(division, (struct bm_unit_range){span.first + first, end - first});
        }
        return;
    }
    int count = ordered_rank(division, scratch, split(division, span, tier, scratch), ranks, tier);
    bool is_cache = tier == TIER_L3 || tier == TIER_L2;
    if (count == 0 ||
        (is_cache && !division->is_exact && is_too_uneven(scratch, count, span, ranks))) {
        divide(division, span, ranks, tier + 1, scratch, spans);
        return;
    }
    for (const struct part *part = scratch; part < scratch + count; spans += part++->ranks)
        if (part->ranks > 0)
            divide(division, part->span, part->ranks, tier + 1, scratch + count, spans);
}

/* The ranks that fit with none across two NUMA nodes. */
static int capacity_in_domains(const struct bm_division *division)
{
    int capacity = 0, first = 0;
    for (int unit = 1; unit <= division->unit_count; unit++) {
        if (unit == division->unit_count || starts_object(division, unit, TIER_NUMA)) {
            capacity += (unit - first) / division->need;
            first = unit;
        }
    }
    return capacity;
}

int bm_division_capacity(const struct bm_division *division)
{
    int domains =
        count_objects(division, (struct bm_unit_range){0, division->unit_count}, TIER_NUMA);
    int inside = capacity_in_domains(division), across = division->unit_count / division->need;
    if (across >= domains)
        across = domains - 1;
    return inside > across ? inside : across;
}

bindmap_status_t bm_divide(const struct bm_division *division, int ranks,
                           struct bm_unit_range *spans)
{
    struct part *scratch = calloc((size_t) division->unit_count * TIER_COUNT, sizeof *scratch);
    if (!scratch)
        return bm_fail_memory();
    struct bm_unit_range all = {0, division->unit_count};
    int domains = count_objects(division, all, TIER_NUMA);
    bool by_package = ranks < domains && count_objects(division, all, TIER_PACKAGE) < domains;
    divide(division, all, ranks, by_package ? TIER_OUTER_PACKAGE : TIER_NUMA, scratch, spans);
    free(scratch);
    return BINDMAP_OK;
}
