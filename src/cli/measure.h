/* Checking and timing collectives on MPI_COMM_WORLD, for bench and tune. */
#ifndef BM_CLI_MEASURE_H
#define BM_CLI_MEASURE_H

#include <mpi.h>

#include "cli/selection.h"

#define CLI_MAX_ROUNDS 999

/* Where an algorithm is asked for: whichever the table chooses. */
#define CLI_SELECTED BM_ALGORITHMS

struct cli_measurement {
    struct cli_selection selection;
    const char *max_size; /* of --max-size */
    int rounds;

    uint64_t max_bytes;
    int rank, size;
    double *send, *recv, *expected;
    int *counts, *offsets; /* by rank, for the collectives that take lists */
    MPI_Datatype *types;
};

/* Rows for a list of options; trials is a struct cli_measurement. */
#define CLI_MEASUREMENT_OPTIONS(measurement)                                                       \
    {"max-size", "BYTES", "the largest size to time, like 64K (16M)",                              \
     .text = &(measurement).max_size},                                                             \
        {"rounds",                                                                                 \
         "N",                                                                                      \
         "rounds for each figure (9)",                                                             \
         .number = &(measurement).rounds,                                                          \
         .min = 1,                                                                                 \
         .max = CLI_MAX_ROUNDS},                                                                   \
        CLI_SELECTION_OPTIONS((measurement).selection)

/* As cli_selection_open and cli_selection_close. All that follows is collective too. */
int cli_measurement_open(struct cli_measurement *measurement);
int cli_measurement_close(struct cli_measurement *measurement, int code);

/* One collective at one size. */
struct cli_case {
    enum bm_collective collective;
    uint64_t bytes;
};

#define CLI_MAX_SIZES 16

/* Print the progress, and list the trials of collective in rising size. Gives their count, which is
 * 0 if it is not wanted. */
int cli_measurement_list_cases(const struct cli_measurement *measurement,
                               enum bm_collective collective, struct cli_case list[CLI_MAX_SIZES]);

enum cli_check_result {
    CLI_RIGHT,
    CLI_NOT_SERVED, /* the algorithm does not fit, or passes the call on */
    CLI_WRONG       /* on some rank */
};

/* Compare an algorithm's results with the host's. */
enum cli_check_result cli_case_check(const struct cli_measurement *measurement,
                                     struct cli_case one_case, enum bm_algorithm algorithm);

/* Time count algorithms in alternating rounds. Each gets the median over the rounds of the slowest
 * rank's seconds a call, the same on all ranks. */
void cli_case_time(const struct cli_measurement *measurement, struct cli_case one_case,
                   const enum bm_algorithm *algorithms, int count, double *seconds);

#endif
