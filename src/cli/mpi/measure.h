/* Checking and timing collectives on MPI_COMM_WORLD, for bench and tune. */
#ifndef BM_CLI_MPI_MEASURE_H
#define BM_CLI_MPI_MEASURE_H

#include <mpi.h>

#include "cli/selection.h"

#define CLI_MAX_ROUNDS 999

/* Pass this in place of an algorithm to get the one that the selection rules choose. */
#define CLI_SELECTED BM_ALGORITHMS

/* The state of bench or tune. The options fill the first group of fields, and cli_measurement_open
 * fills the rest. */
struct cli_measurement {
    struct cli_selection selection;
    const char *max_size; /* the text of --max-size */
    int rounds;

    uint64_t max_bytes;
    int rank, size;
    double *send, *recv, *expected;
    int *counts, *offsets; /* by rank, for the v and w variants and reduce_scatter */
    MPI_Datatype *types;
};

/* Entries for an array of struct cli_option; measurement is a struct cli_measurement. */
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

/* Open the job and allocate the buffers, and free them again. The contract is that of
 * cli_selection_open and cli_selection_close. All ranks call every function in this header. */
int cli_measurement_open(struct cli_measurement *measurement);
int cli_measurement_close(struct cli_measurement *measurement, int code);

/* One collective at one size. */
struct cli_case {
    enum bm_collective collective;
    uint64_t bytes;
};

#define CLI_MAX_SIZES 16

/* List the cases of collective by rising size, and print a progress line. Returns their count,
 * which is 0 if --collective leaves this collective out. */
int cli_measurement_list_cases(const struct cli_measurement *measurement,
                               enum bm_collective collective, struct cli_case list[CLI_MAX_SIZES]);

enum cli_check_result {
    CLI_RIGHT,
    CLI_NOT_SERVED, /* the algorithm does not fit, or passes the call on */
    CLI_WRONG       /* on some rank */
};

/* Compare an algorithm's results with the MPI's. All ranks get the same answer. */
enum cli_check_result cli_case_check(const struct cli_measurement *measurement,
                                     struct cli_case one_case, enum bm_algorithm algorithm);

/* Time count algorithms in alternating rounds. A round counts as the time per call on its slowest
 * rank, and seconds[i] gets the median round of algorithms[i]. All ranks get the same figures. */
void cli_case_time(const struct cli_measurement *measurement, struct cli_case one_case,
                   const enum bm_algorithm *algorithms, int count, double *seconds);

#endif
