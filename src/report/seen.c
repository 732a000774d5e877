/* What the checks of a profile share: a rank's CPUs as they were seen, and changes to findings. */
#include "report/seen.h"

#include <string.h>

#include "topo/cpulist.h"
#include "util/array.h"
#include "util/error.h"

int bm_seen_cpu_count(const struct bm_report *report, int rank, hwloc_bitmap_t scratch)
{
    const char *list = report->profile->ranks[rank].seen_cpus;
    int count =
        list && bm_cpulist_parse(list, scratch) == BINDMAP_OK ? hwloc_bitmap_weight(scratch) : 0;
    return count > 0 ? count : bm_map_row(report->placement.map, rank)->cpu_count;
}

void bm_finding_clear(struct bm_finding *finding)
{
    free(finding->ranks);
    *finding = (struct bm_finding){0};
}

bindmap_status_t bm_finding_add_rank(struct bm_finding *finding, int rank)
{
    if (!BM_ARRAY_MAKE_ROOM(finding->ranks, finding->rank_count))
        return bm_fail_memory();
    finding->ranks[finding->rank_count++] = rank;
    return BINDMAP_OK;
}

bindmap_status_t bm_finding_merge(struct bm_finding *finding, const struct bm_finding *seen)
{
    if (seen->rank_count == 0)
        return BINDMAP_OK;
    size_t count = (size_t) finding->rank_count + (size_t) seen->rank_count;
    int *ranks = reallocarray(finding->ranks, count, sizeof *ranks);
    if (!ranks)
        return bm_fail_memory();
    memcpy(ranks + finding->rank_count, seen->ranks, (size_t) seen->rank_count * sizeof *ranks);
    memcpy(finding->message, seen->message, sizeof finding->message);
    if (finding->rank_count == 0)
        memcpy(finding->fix, seen->fix, sizeof finding->fix);
    finding->ranks = ranks;
    finding->rank_count = (int) count;
    finding->is_error |= seen->is_error;
    return BINDMAP_OK;
}
