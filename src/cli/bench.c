/* bindmap bench: our collectives beside the host's, on the user's own job. */
#include <math.h>

#include "cli/trial.h"

struct summary {
    double log_sum; /* of the speed-ups of the trials that were served */
    int served, wrong;
};

static void print_row(const struct cli_trials *trials, struct cli_trial trial,
                      enum cli_verdict verdict, const double *seconds)
{
    const struct cli_selection *selection = &trials->selection;
    const struct bm_rule *rule =
        bm_select(&selection->rules, trial.collective, trial.bytes, &selection->shape, NULL);
    printf("%-21s %9s  %-9s %11.2f %11.2f %9.2f  %s\n", bm_collective_name(trial.collective),
           trial.bytes ? cli_size_text(trial.bytes).text : "-",
           bm_algorithm_name(verdict == CLI_NOT_SERVED ? BM_ALGORITHM_HOST : rule->algorithm),
           seconds[0] * 1e6, seconds[1] * 1e6, seconds[0] / seconds[1],
           verdict == CLI_WRONG ? "WRONG" : "ok");
    fflush(stdout);
}

static void run_trial(const struct cli_trials *trials, struct cli_trial trial,
                      struct summary *summary)
{
    double seconds[2];
    enum cli_verdict verdict = cli_trial_check(trials, trial, CLI_SELECTED);
    cli_trial_time(trials, trial, (enum bm_algorithm[]){BM_ALGORITHM_HOST, CLI_SELECTED}, 2,
                   seconds);
    summary->wrong += verdict == CLI_WRONG;
    if (verdict == CLI_RIGHT) {
        summary->served++;
        summary->log_sum += log(seconds[0] / seconds[1]);
    }
    if (trials->rank == 0)
        print_row(trials, trial, verdict, seconds);
}

static int bench(const struct cli_trials *trials)
{
    if (trials->rank == 0) {
        cli_selection_print_job(stdout, &trials->selection);
        printf("Microseconds a call on the slowest rank, median of %d rounds; the host "
               "is " CLI_MPI_NAME ".\n\n%-21s %9s  %-9s %11s %11s %9s  %s\n",
               trials->rounds, "COLLECTIVE", "SIZE", "ALGORITHM", "HOST", "BINDMAP", "SPEED-UP",
               "RESULT");
    }
    struct summary summary = {0};
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++) {
        struct cli_trial list[CLI_MAX_SIZES];
        int count = cli_trials_begin(trials, collective, list);
        for (int i = 0; i < count; i++)
            run_trial(trials, list[i], &summary);
    }
    if (summary.wrong)
        return cli_fail(CLI_FAILURE,
                        "bench: %d results differ from the host's; do not use "
                        "bindmap's collectives here",
                        summary.wrong);
    if (trials->rank == 0 && summary.served)
        printf("\nAll results equal the host's. Geometric mean of the speed-ups where bindmap "
               "serves: %.2f\n",
               exp(summary.log_sum / summary.served));
    else if (trials->rank == 0)
        puts("\nAll of these calls go to the host; 'bindmap explain' says why.");
    return CLI_OK;
}

int cli_bench(int argc, char **argv)
{
    struct cli_trials trials = {0};
    const struct cli_option options[] = {CLI_TRIAL_OPTIONS(trials), {0}};
    const struct cli_syntax syntax = {
        "mpiexec -n N bindmap bench [OPTION...]",
        "Time bindmap's collectives beside " CLI_MPI_NAME "'s on this job, and check that their\n"
        "results agree. Launch it as you launch your program. BINDMAP_RULES counts.",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_trials_open(&trials);
    return cli_trials_close(&trials, code == CLI_OK ? bench(&trials) : code);
}
