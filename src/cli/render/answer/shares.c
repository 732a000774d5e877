/* Prints how much of a job's core time was useful, and where the rest went. */
#include "cli/render/answer/shares.h"

#include <string.h>

#define BAR_WIDTH 40

static const char *const names[BM_CORE_USES] = {
    [BM_CORES_USEFUL] = "useful",
    [BM_CORES_WAITING] = "waiting for slower ranks",
    [BM_CORES_COMMUNICATING] = "communication",
    [BM_CORES_IDLE] = "idle cores",
    [BM_CORES_CONTENDED] = "contention for CPUs",
};

/* Each point goes to the share that is furthest above what it has got so far. */
void cli_round_shares(const struct bm_core_time *time, int percent[BM_CORE_USES])
{
    memset(percent, 0, BM_CORE_USES * sizeof *percent);
    for (int point = 0; point < 100; point++) {
        int best = 0;
        for (int use = 1; use < BM_CORE_USES; use++)
            if (100 * time->share[use] - percent[use] > 100 * time->share[best] - percent[best])
                best = use;
        percent[best]++;
    }
}

struct cli_phrase cli_shares_phrase(const struct bm_core_time *time)
{
    int percent[BM_CORE_USES];
    cli_round_shares(time, percent);
    struct cli_phrase phrase = {""};
    cli_append(&phrase, "Of the job's core time, %d%% was useful", percent[BM_CORES_USEFUL]);
    for (int use = BM_CORES_WAITING, named = 0; use < BM_CORE_USES; use++)
        if (percent[use] > 0)
            cli_append(&phrase, named++ ? ", %d%% to %s" : "; %d%% went to %s", percent[use],
                       names[use]);
    cli_append(&phrase, ".");
    return phrase;
}

void cli_print_shares(FILE *out, const struct bm_core_time *time)
{
    int percent[BM_CORE_USES];
    cli_round_shares(time, percent);
    bool in_hours = time->core_seconds >= 3600;
    fprintf(out, "%sCore time%s: %d%% of %.*f core-%s was useful.\n", cli_style(out, CLI_BOLD),
            cli_style(out, CLI_RESET), percent[BM_CORES_USEFUL], time->core_seconds < 1 ? 3 : 1,
            time->core_seconds / (in_hours ? 3600 : 1), in_hours ? "hours" : "seconds");
    for (int use = 0; use < (time->is_sampled ? BM_CORE_USES : BM_CORES_IDLE); use++) {
        int length = (percent[use] * BAR_WIDTH + 50) / 100;
        fprintf(out, "  %-25s %3d%%%s", names[use], percent[use], length ? "  " : "");
        while (length-- > 0)
            fputc('#', out);
        fputc('\n', out);
    }
    if (time->lent_seconds > 0)
        fprintf(out, "  Waiting ranks lent %.1f core-seconds, and other ranks used %.1f of them.\n",
                time->lent_seconds, time->lent_used_seconds);
    if (time->queued[BM_RIVAL_OWN_THREADS] >= 0.1)
        fputs("  Threads take turns on their CPUs. What they lose by spinning counts as useful.\n",
              out);
    if (!time->is_sampled)
        fputs("  This profile has no samples of threads, so idle cores and contention are not\n"
              "  known, and all time outside MPI counts as useful.\n",
              out);
}
