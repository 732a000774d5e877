/* Ranks are alike if they are in the same state, wait in the same call or do not wait, have as many
 * threads and CPUs, and have figures that are about the same. The call of a rank that does not wait
 * is left out, since it changes from one instant to the next. Nodes are alike if they have as many
 * ranks, of the same kinds. */
#include "cli/top/fold.h"

#include <math.h>

#include "report/core_time.h"
#include "topo/cpulist.h"
#include "util/hash.h"

struct cli_rank_figures cli_rank_figures(const struct bm_report *report, int number)
{
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    bool is_finished = report->profile->run.state == BM_RUN_FINISHED;
    if (rank->seconds <= 0)
        return (struct cli_rank_figures){.bytes = (double) rank->now.bytes};
    struct bm_rank_time time = bm_rank_time(report, number);
    return (struct cli_rank_figures){
        is_finished ? rank->usage.cpu_seconds / rank->seconds : rank->now.cpu_use,
        (double) (is_finished ? rank->usage.peak_bytes : rank->now.bytes), 1 - time.outside_mpi,
        time.queued};
}

/* ---- The kind of a rank ---- */

#define SCALES 4

/* Put a rank's figures on scales where a difference of 1 is worth a row of its own: a factor of 1.4
 * in CPU use or of 2 in memory, a third of the time in MPI, or a fifth in the queue. */
static void scale_figures(const struct bm_report *report, int rank, double scaled[SCALES])
{
    struct cli_rank_figures figures = cli_rank_figures(report, rank);
    scaled[0] = 2 * log2(0.25 + figures.cpu_use);
    scaled[1] = log2(0x1p20 + figures.bytes);
    scaled[2] = 3 * figures.mpi_share;
    scaled[3] = 5 * figures.queued_share;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *) a, second = *(const double *) b;
    return (first > second) - (first < second);
}

/* The steps of a scale are counted from the median. Fixed steps would split the typical ranks
 * wherever their noise straddles one. */
static bool find_medians(const struct bm_report *report, double medians[SCALES])
{
    size_t ranks = (size_t) report->profile->rank_count, count = 0;
    double *values = calloc(ranks, SCALES * sizeof *values), scaled[SCALES];
    if (!values)
        return false;
    for (int rank = 0; rank < report->profile->rank_count; rank++) {
        if (report->profile->ranks[rank].is_missing)
            continue;
        scale_figures(report, rank, scaled);
        for (size_t scale = 0; scale < SCALES; scale++)
            values[scale * ranks + count] = scaled[scale];
        count++;
    }
    for (size_t scale = 0; scale < SCALES; scale++) {
        qsort(values + scale * ranks, count, sizeof *values, compare_numbers);
        medians[scale] = values[scale * ranks + count / 2];
    }
    free(values);
    return true;
}

static struct bm_id kind_of(const struct bm_report *report, int number, const double *medians,
                            hwloc_bitmap_t cpus)
{
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    bool has_list = rank->seen_cpus && bm_cpulist_parse(rank->seen_cpus, cpus) == BINDMAP_OK;
    long facts[4 + SCALES] = {rank->is_missing, rank->now.state, rank->usage.threads,
                              has_list ? hwloc_bitmap_weight(cpus)
                                       : bm_map_row(report->placement.map, number)->cpu_count};
    double scaled[SCALES];
    scale_figures(report, number, scaled);
    for (int scale = 0; scale < SCALES; scale++)
        facts[4 + scale] = lround(scaled[scale] - medians[scale]);
    return bm_hash_text(bm_hash(BM_ID_NONE, facts, sizeof facts),
                        rank->waiting.seconds > 0 ? rank->waiting.call : NULL);
}

static bool find_kinds(const struct bm_report *report, struct bm_id *kinds)
{
    double medians[SCALES];
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    bool has_memory = cpus && find_medians(report, medians);
    for (int rank = 0; rank < report->profile->rank_count && has_memory; rank++)
        kinds[rank] = kind_of(report, rank, medians, cpus);
    hwloc_bitmap_free(cpus);
    return has_memory;
}

/* ---- Blocks and rows ---- */

static int compare_entries(const void *a, const void *b)
{
    const struct cli_folded_rank *first = a, *second = b;
    return first->block != second->block ? first->block - second->block
           : first->row != second->row   ? first->row - second->row
                                         : first->rank - second->rank;
}

/* Set each entry's row to the lowest rank that has the same kind and block. The entries are still
 * in the order of their ranks. */
static bool find_rows(struct cli_folded_rank *entries, int count, const struct bm_id *kinds)
{
    struct bm_id *ids = calloc((size_t) count, sizeof *ids);
    for (int rank = 0; ids && rank < count; rank++)
        ids[rank] = bm_hash(kinds[rank], &entries[rank].block, sizeof entries->block);
    int *rows = ids ? bm_id_first_occurrences(ids, count) : NULL;
    for (int rank = 0; rows && rank < count; rank++)
        entries[rank].row = rows[rank];
    bool has_memory = rows != NULL;
    free(rows);
    free(ids);
    return has_memory;
}

/* Set each entry's block. Its row must be the lowest rank of its kind on its own node. A node's id
 * is a sum over its kinds, so that their order does not matter. */
static bool find_blocks(const bindmap_t *map, struct cli_folded_rank *entries,
                        const struct bm_id *kinds)
{
    struct bm_id *ids = calloc((size_t) bindmap_node_count(map), sizeof *ids);
    for (int rank = 0; ids && rank < bindmap_size(map); rank++) {
        struct bm_id *id = &ids[bindmap_node(map, rank)];
        id->word[0] += entries[rank].row == rank ? kinds[rank].word[0] : 0;
        id->word[1]++;
    }
    int *blocks = ids ? bm_id_first_occurrences(ids, bindmap_node_count(map)) : NULL;
    for (int rank = 0; blocks && rank < bindmap_size(map); rank++)
        entries[rank].block = blocks[bindmap_node(map, rank)];
    bool has_memory = blocks != NULL;
    free(blocks);
    free(ids);
    return has_memory;
}

static bool fold(const struct bm_report *report, struct cli_folded_rank *entries)
{
    int count = report->profile->rank_count;
    struct bm_id *kinds = calloc((size_t) count, sizeof *kinds);
    bool has_memory = kinds && find_kinds(report, kinds) && find_rows(entries, count, kinds) &&
                      find_blocks(report->placement.map, entries, kinds) &&
                      find_rows(entries, count, kinds);
    free(kinds);
    return has_memory;
}

struct cli_folded_rank *cli_fold_ranks(const struct bm_report *report, bool all)
{
    int count = report->profile->rank_count;
    struct cli_folded_rank *entries = calloc((size_t) count, sizeof *entries);
    if (!entries)
        return NULL;
    for (int rank = 0; rank < count; rank++)
        entries[rank] =
            (struct cli_folded_rank){bindmap_node(report->placement.map, rank), rank, rank};
    if (!all && !fold(report, entries)) {
        free(entries);
        return NULL;
    }
    qsort(entries, (size_t) count, sizeof *entries, compare_entries);
    return entries;
}
