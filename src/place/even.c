/* Even out a division of cores.
 *
 * bm_divide uses every core, so a NUMA node or package in which the job has only a few can starve
 * a rank, and the slowest rank sets the pace of a job. If some rank has less than half of another's
 * cores, this file tries again with the smallest NUMA nodes left idle, one more each time, and with
 * ranks allowed to span packages. It keeps the first attempt in which the narrowest rank has the
 * most cores, and cuts any rank down to twice that number. */
#include "place/even.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

static int narrowest(const struct bm_unit_range *ranges, int ranks)
{
    int least = INT32_MAX;
    for (int rank = 0; rank < ranks; rank++)
        least = ranges[rank].count < least ? ranges[rank].count : least;
    return least;
}

/* Cut each range down to twice the narrowest. Returns whether any was wider. */
static bool cut_wide_ranks(struct bm_unit_range *ranges, int ranks)
{
    int most = 2 * narrowest(ranges, ranks);
    bool has_cut = false;
    for (int rank = 0; rank < ranks; rank++) {
        has_cut |= ranges[rank].count > most;
        ranges[rank].count = ranges[rank].count > most ? most : ranges[rank].count;
    }
    return has_cut;
}

static int index_of(const struct bm_unit *unit, bindmap_level_t level)
{
    return unit->cpus[0]->index[level];
}

/* Remove the units of the smallest NUMA node, and return how many are left. Of equally small ones,
 * that is the last one in the smallest package. */
static int drop_smallest(struct bm_unit *units, int count)
{
    struct bm_unit_range smallest = {0, count};
    int64_t least = INT64_MAX;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count &&
               index_of(&units[end], BINDMAP_NUMA) == index_of(&units[first], BINDMAP_NUMA))
            end++;
        int64_t sort_key = (int64_t) (end - first) << 32;
        for (int i = 0; i < count; i++)
            sort_key +=
                index_of(&units[i], BINDMAP_PACKAGE) == index_of(&units[first], BINDMAP_PACKAGE);
        if (sort_key <= least) {
            smallest = (struct bm_unit_range){first, end - first};
            least = sort_key;
        }
    }
    memmove(units + smallest.first, units + smallest.first + smallest.count,
            (size_t) (count - smallest.first - smallest.count) * sizeof *units);
    return count - smallest.count;
}

/* Make every attempt on scratch, which has room for a copy of the units. Set *best to the division
 * of the best one, of which only the unit count and spans_packages differ. */
static bindmap_status_t find_best(struct bm_division *best, struct bm_unit *scratch, int ranks,
                                  struct bm_unit_range *ranges)
{
    const struct bm_division whole = *best;
    int most = 0;
    for (int spans_packages = 0; spans_packages <= 1; spans_packages++) {
        struct bm_division attempt = whole;
        attempt.units = memcpy(scratch, whole.units, (size_t) whole.unit_count * sizeof *scratch);
        attempt.spans_packages = spans_packages;
        /* An attempt is no use once even equal shares would be no better than the best. */
        for (; attempt.unit_count / ranks > most;
             attempt.unit_count = drop_smallest(scratch, attempt.unit_count)) {
            bindmap_status_t status = bm_divide(&attempt, ranks, ranges);
            if (status != BINDMAP_OK)
                return status;
            if (narrowest(ranges, ranks) > most) {
                most = narrowest(ranges, ranks);
                best->unit_count = attempt.unit_count;
                best->spans_packages = spans_packages;
            }
        }
    }
    return BINDMAP_OK;
}

bindmap_status_t bm_divide_evenly(struct bm_division division, struct bm_unit *units, int ranks,
                                  struct bm_unit_range *ranges)
{
    bindmap_status_t status = bm_divide(&division, ranks, ranges);
    if (status != BINDMAP_OK || !cut_wide_ranks(ranges, ranks))
        return status;
    int count = division.unit_count;
    struct bm_unit *scratch = calloc((size_t) count, sizeof *scratch);
    status = scratch ? find_best(&division, scratch, ranks, ranges) : bm_fail_memory();
    free(scratch);
    while (count > division.unit_count)
        count = drop_smallest(units, count);
    if (status == BINDMAP_OK && (status = bm_divide(&division, ranks, ranges)) == BINDMAP_OK)
        cut_wide_ranks(ranges, ranks);
    return status;
}
