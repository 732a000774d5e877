/* Checking and timing collectives on MPI_COMM_WORLD, for bench and tune. */
#ifndef BM_CLI_TRIAL_H
#define BM_CLI_TRIAL_H

#include <mpi.h>

#include "cli/selection.h"

#define CLI_MAX_ROUNDS 999

/* Where an algorithm is asked for: whichever the table chooses. */
#define CLI_SELECTED BM_ALGORITHMS

struct cli_trials {
    struct cli_selection selection;
    const char *max_size; /* of --max-size */
    int rounds;

    uint64_t max_bytes;
    int rank, size;
    double *send, *recv, *expected;
    int *counts, *offsets; /* by rank, for the collectives that take lists */
    MPI_Datatype *types;
};

/* Rows for a list of options; trials is a struct cli_trials. */
#define CLI_TRIAL_OPTIONS(trials)                                                                  \
    {"max-size", "BYTES", "the largest size to time, like 64K (16M)", .text = &(trials).max_size}, \
        {"rounds",                                                                                 \
         "N",                                                                                      \
         "rounds for each figure (9)",                                                             \
         .number = &(trials).rounds,                                                               \
         .min = 1,                                                                                 \
         .max = CLI_MAX_ROUNDS},                                                                   \
        CLI_SELECTION_OPTIONS((trials).selection)

/* As cli_selection_open and cli_selection_close. All that follows is collective too. */
int cli_trials_open(struct cli_trials *trials);
int cli_trials_close(struct cli_trials *trials, int code);

/* One collective at one size. */
struct cli_trial {
    enum bm_collective collective;
    uint64_t bytes;
};

#define CLI_MAX_SIZES 16

/* Print the progress, and list the trials of collective in rising size. Gives their count, which is
 * 0 if it is not wanted. */
int cli_trials_begin(const struct cli_trials *trials, enum bm_collective collective,
                     struct cli_trial list[CLI_MAX_SIZES]);

enum cli_verdict {
    CLI_RIGHT,
    CLI_NOT_SERVED, /* the algorithm does not fit, or passes the call on */
    CLI_WRONG       /* on some rank */
};

/* Compare an algorithm's results with the host's. */
enum cli_verdict cli_trial_check(const struct cli_trials *trials, struct cli_trial trial,
                                 enum bm_algorithm algorithm);

/* Time count algorithms in alternating rounds. Each gets the median over the rounds of the slowest
 * rank's seconds a call, the same on all ranks. */
void cli_trial_time(const struct cli_trials *trials, struct cli_trial trial,
                    const enum bm_algorithm *algorithms, int count, double *seconds);

#endif
