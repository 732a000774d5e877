/* bindmap bench: checks and times bindmap's collectives against the MPI's, on the user's own
 * job. */
#include <math.h>

#include "cli/mpi/measure.h"
#include "comm/running.h"

struct result {
    struct cli_case one_case;
    enum cli_check_result check;
    double seconds[2]; /* the MPI's, and ours */
};

static struct result measure(const struct cli_measurement *measurement, struct cli_case one_case)
{
    static const enum bm_algorithm both[] = {BM_ALGORITHM_MPI, CLI_SELECTED};
    struct result result = {one_case, cli_case_check(measurement, one_case, CLI_SELECTED), {0}};
    cli_case_time(measurement, one_case, both, 2, result.seconds);
    return result;
}

static double speed_up(const struct result *result)
{
    return result->seconds[0] / result->seconds[1];
}

static void print_row(const struct cli_selection *selection, const struct result *result)
{
    struct cli_case one_case = result->one_case;
    const struct bm_rule *rule =
        bm_select(&selection->rules, one_case.collective,
                  bm_has_size(one_case.collective) ? one_case.bytes : 0, &selection->traits, NULL);
    printf("%-21s %9s  %-9s %11.2f %11.2f %9.2f  %s\n", bm_collective_name(one_case.collective),
           one_case.bytes ? cli_size_text(one_case.bytes).text : "-",
           bm_algorithm_name(result->check == CLI_NOT_SERVED ? BM_ALGORITHM_MPI : rule->algorithm),
           result->seconds[0] * 1e6, result->seconds[1] * 1e6, speed_up(result),
           result->check == CLI_WRONG ? "WRONG" : "ok");
}

static int print_results(const struct cli_measurement *measurement, const struct result *results,
                         int count)
{
    cli_selection_print_job(stdout, &measurement->selection);
    printf("Microseconds a call on the slowest rank, median of %d rounds; the MPI is %s.\n\n",
           measurement->rounds, bm_running_mpi()->name);
    printf("%-21s %9s  %-9s %11s %11s %9s  %s\n", "COLLECTIVE", "SIZE", "ALGORITHM", "MPI",
           "BINDMAP", "SPEED-UP", "RESULT");
    int served = 0, wrong = 0;
    double log_sum = 0;
    for (const struct result *result = results; result < results + count; result++) {
        print_row(&measurement->selection, result);
        wrong += result->check == CLI_WRONG;
        served += result->check == CLI_RIGHT;
        log_sum += result->check == CLI_RIGHT ? log(speed_up(result)) : 0;
    }
    if (wrong)
        return cli_fail(CLI_FAILURE,
                        "bench: %d of %d results differ from the MPI's; do not use "
                        "bindmap's collectives here",
                        wrong, count);
    if (served)
        printf("\nAll results equal the MPI's. Where bindmap serves, the mean speed-up is %.2f "
               "(geometric).\n",
               exp(log_sum / served));
    else
        puts("\nAll of these calls go to the MPI; 'bindmap explain' says why.");
    return CLI_OK;
}

static int bench(const struct cli_measurement *measurement)
{
    struct result results[BM_COLLECTIVES * CLI_MAX_SIZES];
    int done = 0;
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++) {
        struct cli_case list[CLI_MAX_SIZES];
        int count = cli_measurement_list_cases(measurement, collective, list);
        for (int i = 0; i < count; i++)
            results[done++] = measure(measurement, list[i]);
    }
    return measurement->rank == 0 ? print_results(measurement, results, done) : CLI_OK;
}

int cli_bench(int argc, char **argv)
{
    struct cli_measurement measurement = {0};
    const struct cli_option options[] = {CLI_MEASUREMENT_OPTIONS(measurement), {0}};
    const struct cli_syntax syntax = {
        "mpiexec -n N bindmap bench [OPTION...]",
        "Time bindmap's collectives beside the MPI's on this job, and check that their\n"
        "results agree. Launch it as you launch your program. BINDMAP_RULES counts.",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_measurement_open(&measurement);
    return cli_measurement_close(&measurement, code == CLI_OK ? bench(&measurement) : code);
}
