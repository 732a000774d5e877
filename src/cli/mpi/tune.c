/* bindmap tune: times every algorithm on the user's own job, and writes the fastest as rules. */
#include <math.h>

#include "cli/mpi/measure.h"
#include "coll/select/rules.h"
#include "comm/exchange.h"
#include "comm/record.h"
#include "comm/running.h"
#include "util/file.h"

/* The built-in choice is kept unless another algorithm is faster by this factor. A smaller
 * difference would be noise. */
#define MARGIN 1.05

/* A collective that is not selected by size is timed at the largest size up to this one. */
#define TYPICAL_BYTES 2048

struct tuning {
    int count;
    struct bm_rule rule[BM_COLLECTIVES * CLI_MAX_SIZES];
};

/* Set *winner to the fastest algorithm for one_case; the MPI's own collective competes too. Returns
 * an exit code, which is a failure if any algorithm computes a wrong result. */
static int find_winner(const struct cli_measurement *measurement, struct cli_case one_case,
                       enum bm_algorithm *winner)
{
    enum bm_algorithm candidates[BM_ALGORITHMS] = {BM_ALGORITHM_MPI};
    int count = 1;
    for (enum bm_algorithm algorithm = BM_ALGORITHM_MPI + 1; algorithm < BM_ALGORITHMS;
         algorithm++) {
        enum cli_check_result check = cli_case_check(measurement, one_case, algorithm);
        if (check == CLI_WRONG)
            return cli_fail(CLI_FAILURE,
                            "tune: %s %s at %s differs from the MPI's result; do not "
                            "use bindmap's collectives here",
                            bm_algorithm_name(algorithm), bm_collective_name(one_case.collective),
                            cli_size_text(one_case.bytes).text);
        if (check == CLI_RIGHT)
            candidates[count++] = algorithm;
    }

    double seconds[BM_ALGORITHMS] = {0};
    if (count > 1)
        cli_case_time(measurement, one_case, candidates, count, seconds);
    const struct bm_rule *built_in =
        bm_select(NULL, one_case.collective, one_case.bytes, &measurement->selection.traits, NULL);
    int best = 0;
    for (int i = 0; i < count; i++) {
        if (candidates[i] == built_in->algorithm)
            seconds[i] /= MARGIN;
        if (seconds[i] < seconds[best])
            best = i;
    }
    *winner = candidates[best];
    return CLI_OK;
}

static struct bm_range exactly(int value)
{
    return (struct bm_range){(uint64_t) value, (uint64_t) value};
}

/* Return the largest size for which the winner of list[i] is used: the power of two nearest to the
 * geometric mean of this size and the next. The last winner is used up to twice its size, since
 * nothing is known beyond that. */
static uint64_t upper_limit(const struct cli_case *list, int count, int i)
{
    if (!bm_has_size(list[i].collective))
        return UINT64_MAX;
    if (i + 1 == count)
        return 2 * list[i].bytes;
    return (uint64_t) 1 << lround((log2((double) list[i].bytes * (double) list[i + 1].bytes)) / 2);
}

/* Append the rules for collective to tuning. Consecutive sizes with the same winner share a
 * rule. */
static int tune_collective(const struct cli_measurement *measurement, enum bm_collective collective,
                           struct tuning *tuning)
{
    const struct bm_comm_traits *traits = &measurement->selection.traits;
    struct cli_case list[CLI_MAX_SIZES];
    int count = cli_measurement_list_cases(measurement, collective, list);
    /* If the ranks share no size to select by, one case of typical size stands for all. */
    while (!bm_has_size(collective) && count > 1 && list[count - 1].bytes > TYPICAL_BYTES)
        count--;
    struct bm_rule *rule = NULL;
    for (int i = bm_has_size(collective) || count == 0 ? 0 : count - 1; i < count; i++) {
        enum bm_algorithm winner = BM_ALGORITHM_MPI;
        int code = find_winner(measurement, list[i], &winner);
        if (code != CLI_OK)
            return code;
        if (!rule || rule->algorithm != winner) {
            uint64_t low = rule ? rule->bytes.high + 1 : 0;
            rule = &tuning->rule[tuning->count++];
            *rule = (struct bm_rule){.collective = collective,
                                     .bytes.low = low,
                                     .nodes = exactly(traits->nodes),
                                     .ranks = exactly(traits->ranks),
                                     .levels = exactly(traits->levels),
                                     .crowded = exactly(traits->crowded),
                                     .algorithm = winner};
        }
        rule->bytes.high = upper_limit(list, count, i);
    }
    return CLI_OK;
}

static void print_rules(FILE *out, const struct cli_measurement *measurement,
                        const struct tuning *tuning)
{
    bm_rules_write_format(out);
    fputs("# Load this with BINDMAP_RULES=FILE. The first rule that matches a call decides.\n"
          "# From bindmap " PACKAGE_VERSION,
          out);
    fprintf(out, " on %s: ", bm_running_mpi()->name);
    cli_selection_print_job(out, &measurement->selection);
    for (int i = 0; i < tuning->count; i++)
        bm_rules_write_rule(out, &tuning->rule[i]);
}

static int save(const char *path, const struct cli_measurement *measurement,
                const struct tuning *tuning)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(path, &file);
    if (status == BINDMAP_OK) {
        print_rules(file.out, measurement, tuning);
        status = bm_file_close(&file, status);
    }
    if (status == BINDMAP_OK)
        fprintf(stderr, "bindmap: wrote %d rules; load them with BINDMAP_RULES=%s\n", tuning->count,
                path);
    return cli_status(status, "--output");
}

static int tune(const struct cli_measurement *measurement, const char *path)
{
    bindmap_status_t status = path && measurement->rank == 0 ? bm_file_probe(path) : BINDMAP_OK;
    int code = cli_status(bm_comm_agree(MPI_COMM_WORLD, status), "--output");
    struct tuning tuning = {0};
    for (enum bm_collective collective = 0; code == CLI_OK && collective < BM_COLLECTIVES;
         collective++)
        code = tune_collective(measurement, collective, &tuning);
    if (code != CLI_OK || measurement->rank != 0)
        return code;
    if (path)
        return save(path, measurement, &tuning);
    print_rules(stdout, measurement, &tuning);
    return CLI_OK;
}

int cli_tune(int argc, char **argv)
{
    struct cli_measurement measurement = {0};
    const char *path = NULL;
    const struct cli_option options[] = {
        {"output", "FILE", "write the rules to FILE, not standard output", .letter = 'o',
         .text = &path},
        CLI_MEASUREMENT_OPTIONS(measurement),
        {0},
    };
    const struct cli_syntax syntax = {
        "mpiexec -n N bindmap tune [OPTION...]",
        "Time every algorithm of every collective on this job, the MPI's own included,\n"
        "and write the winners as a rules file for BINDMAP_RULES. Launch it as you launch your\n"
        "program: the rules hold for communicators of this job's shape.",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_measurement_open(&measurement);
    return cli_measurement_close(&measurement, code == CLI_OK ? tune(&measurement, path) : code);
}
