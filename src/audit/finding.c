/* The names of the findings, the table of launchers' command lines, and a finding's list of
 * ranks. */
#include "audit/finding.h"

#include <stdlib.h>
#include <string.h>

static const char *const finding_names[BM_FINDING_IDS] = {
    [BM_FINDING_DEADLOCK] = "deadlock",
    [BM_FINDING_OVERLAP] = "overlap",
    [BM_FINDING_TOO_MANY_THREADS] = "too-many-threads",
    [BM_FINDING_STACKED_THREADS] = "stacked-threads",
    [BM_FINDING_LAUNCHER_MISMATCH] = "launcher-mismatch",
    [BM_FINDING_OTHER_JOB] = "other-job",
    [BM_FINDING_UNBOUND] = "unbound",
    [BM_FINDING_SHARED_CORE] = "shared-core",
    [BM_FINDING_SPANS_NUMA] = "spans-numa",
    [BM_FINDING_IMBALANCE] = "imbalance",
    [BM_FINDING_IDLE_CORES] = "idle-cores",
    [BM_FINDING_MIXED_CPU_KINDS] = "mixed-cpu-kinds",
    [BM_FINDING_FAR_GPU] = "far-gpu",
    [BM_FINDING_REMOTE_MEMORY] = "remote-memory",
    [BM_FINDING_IDLE_GPUS] = "idle-gpus",
    [BM_FINDING_UNEVEN_RANKS] = "uneven-ranks",
    [BM_FINDING_STALLED] = "stalled",
    [BM_FINDING_CPU_CONTENTION] = "cpu-contention",
    [BM_FINDING_UNEVEN_WORK] = "uneven-work",
};

const struct bm_syntax_row bm_syntaxes[BM_SYNTAXES] = {
    {"none", "", "mpiexec -n ", "mpiexec --bind-to none", false},
    {"hydra", "mpiexec ", "mpiexec -ppn ", "mpiexec --bind-to none", true},
    {"intelmpi", "mpiexec ", "mpiexec -ppn ", "mpiexec -genv I_MPI_PIN=0", true},
    {"openmpi", "mpiexec ", "mpiexec -N ", "mpiexec --bind-to none", true},
    {"slurm", "srun ", "srun --ntasks-per-node=", "srun --cpu-bind=none", true},
    {"flux", "flux run ", "flux run --tasks-per-node=", "flux run -o cpu-affinity=off", false},
    {"pals", "mpiexec ", "mpiexec --ppn ", "mpiexec --cpu-bind none", false},
    {"torchrun", "torchrun --no_python ", "torchrun --nproc_per_node=", "torchrun", false},
};

const char *bm_finding_name(int id)
{
    return finding_names[id];
}

const char *bm_syntax_name(enum bm_syntax syntax)
{
    return bm_syntaxes[syntax].name;
}

enum bm_syntax bm_syntax_parse(const char *name)
{
    for (int syntax = 0; name && syntax < BM_SYNTAXES; syntax++)
        if (!strcmp(name, bm_syntaxes[syntax].name))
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
