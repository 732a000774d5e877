/* Prints the table of BINDMAP_STATS. */
#include "preload/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "coll/setup/lifecycle.h"

atomic_bool bm_stats_are_on;

#define ROW "bindmap: %-20s %12" PRIu64 " %12" PRIu64

struct counts {
    uint64_t calls[BM_COLLECTIVES][BM_OUTCOMES];
};

struct totals {
    uint64_t served, passed;
};

void bm_stats_start(void)
{
    bm_stats_are_on = true;
    bm_coll_count_calls();
}

static struct counts own_counts(void)
{
    struct counts counts;
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        for (enum bm_outcome outcome = 0; outcome < BM_OUTCOMES; outcome++)
            counts.calls[collective][outcome] = bm_coll_calls(collective, outcome);
    return counts;
}

static void print_collective(FILE *out, const char *name, const uint64_t *calls,
                             struct totals *totals)
{
    uint64_t passed = 0;
    for (enum bm_outcome outcome = BM_SERVED + 1; outcome < BM_OUTCOMES; outcome++)
        passed += calls[outcome];
    if (!calls[BM_SERVED] && !passed)
        return;
    totals->served += calls[BM_SERVED];
    totals->passed += passed;

    fprintf(out, ROW, name, calls[BM_SERVED], passed);
    const char *separator = "  ";
    for (enum bm_outcome outcome = BM_SERVED + 1; outcome < BM_OUTCOMES; outcome++) {
        if (!calls[outcome])
            continue;
        fprintf(out, "%s%s: %" PRIu64, separator, bm_outcome_name(outcome), calls[outcome]);
        separator = "; ";
    }
    fputc('\n', out);
}

static void print_table(FILE *out, const struct counts *counts, const char *whose)
{
    struct totals totals = {0};
    fprintf(out, "bindmap: collective calls of %s\n", whose);
    fprintf(out, "bindmap: %-20s %12s %12s  %s\n", "collective", "served", "passed on", "why");
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        print_collective(out, bm_collective_name(collective), counts->calls[collective], &totals);
    fprintf(out, ROW, "total", totals.served, totals.passed);
    if (totals.served)
        fprintf(out, "  %.1f%% served",
                100 * (double) totals.served / (double) (totals.served + totals.passed));
    fputc('\n', out);
    if (bm_coll_setup_error())
        fprintf(out, "bindmap: set-up failed: %s\n", bm_coll_setup_error());
}

/* One write keeps the table whole among the output of other ranks. */
static void print(const struct counts *counts, const char *whose)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    print_table(out, counts, whose);
    if (fclose(out) == 0)
        fputs(text, stderr);
    free(text);
}

void bm_stats_print_sums(MPI_Comm comm, const char *job)
{
    struct counts own = own_counts(), sums;
    int rank, size;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    /* MPICH 4.0 gets a long MPI_Reduce wrong if rank 0 is alone on its node. */
    int code =
        PMPI_Allreduce(&own, &sums, sizeof own / sizeof(uint64_t), MPI_UINT64_T, MPI_SUM, comm);
    if (code != MPI_SUCCESS || rank != 0)
        return;
    char whose[64];
    snprintf(whose, sizeof whose, "%s, summed over %d rank%s", job, size, size == 1 ? "" : "s");
    print(&sums, whose);
}

void bm_stats_print_own(void)
{
    struct counts own = own_counts();
    print(&own, "rank 0");
}

void bm_stats_print_lending(struct bm_lend_totals own)
{
    struct bm_lend_totals sums;
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (PMPI_Allreduce(&own, &sums, sizeof own / (sizeof own.lent), MPI_DOUBLE, MPI_SUM,
                       MPI_COMM_WORLD) == MPI_SUCCESS &&
        rank == 0)
        fprintf(stderr,
                "bindmap: %.3f core-seconds were lent, in %.0f loans, and %.3f of them used\n",
                sums.lent, sums.loans, sums.used);
}
