#include "audit/finding.h"

#include <stdlib.h>
#include <string.h>

static const char *const finding_names[BM_FINDING_IDS] = {
    [BM_FINDING_OVERLAP] = "overlap",
    [BM_FINDING_TOO_MANY_THREADS] = "too-many-threads",
    [BM_FINDING_LAUNCHER_MISMATCH] = "launcher-mismatch",
    [BM_FINDING_UNBOUND] = "unbound",
    [BM_FINDING_SHARED_CORE] = "shared-core",
    [BM_FINDING_SPANS_NUMA] = "spans-numa",
    [BM_FINDING_IMBALANCE] = "imbalance",
    [BM_FINDING_IDLE_CORES] = "idle-cores",
    [BM_FINDING_MIXED_CPU_KINDS] = "mixed-cpu-kinds",
    [BM_FINDING_FAR_GPU] = "far-gpu",
};

static const char *const syntax_names[BM_SYNTAXES] = {"none", "hydra", "openmpi", "slurm"};

const char *bm_finding_name(int id)
{
    return finding_names[id];
}

const char *bm_syntax_name(enum bm_syntax syntax)
{
    return syntax_names[syntax];
}

enum bm_syntax bm_syntax_parse(const char *name)
{
    for (int syntax = 0; name && syntax < BM_SYNTAXES; syntax++)
        if (!strcmp(name, syntax_names[syntax]))
            return (enum bm_syntax) syntax;
    return BM_SYNTAX_NONE;
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *) a - *(const int *) b;
}

bool bm_finding_has_rank(const struct bm_finding *finding, int rank)
{
    return finding->rank_count &&
           bsearch(&rank, finding->ranks, (size_t) finding->rank_count, sizeof rank, compare_ranks);
}

void bm_finding_sort(struct bm_finding *finding)
{
    if (!finding->rank_count)
        return;
    qsort(finding->ranks, (size_t) finding->rank_count, sizeof(int), compare_ranks);
    int kept = 1;
    for (int i = 1; i < finding->rank_count; i++)
        if (finding->ranks[i] != finding->ranks[kept - 1])
            finding->ranks[kept++] = finding->ranks[i];
    finding->rank_count = kept;
}
