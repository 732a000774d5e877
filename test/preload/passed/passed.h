/* A program that makes every intercepted call, and logs all that each one returns. It checks
 * nothing itself: passed.sh compares its logs with those that the MPI alone gives. */
#ifndef TEST_PRELOAD_PASSED_H
#define TEST_PRELOAD_PASSED_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#define RANKS 4
#define ROOM 64 /* ints in a buffer */

/* Open MPI 5 has these calls, though it claims MPI 3.1. */
#define HAS_MPI_4_CALLS (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)

/* With -DLARGE_COUNTS, the calls that have a large-count form are made in that form. */
#ifdef LARGE_COUNTS
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#define SIZED(NAME, ...) LOG(NAME##_c, __VA_ARGS__)
#else
typedef int count_type;
typedef int offset_type;
#define SIZED LOG
#endif

/* Make a call, and log its error class and how often the error handler ran. True on success. */
#define LOG(NAME, ...) log_call("MPI_" #NAME, MPI_##NAME(__VA_ARGS__))
bool log_call(const char *name, int code);

/* Like LOG, for a call such as MPI_Test, which is repeated until it has set DONE. */
#define UNTIL(DONE, NAME, ...)                                                                     \
    do {                                                                                           \
        int code;                                                                                  \
        while ((code = MPI_##NAME(__VA_ARGS__)) == MPI_SUCCESS && !(DONE))                         \
            continue;                                                                              \
        log_call("MPI_" #NAME, code);                                                              \
    } while (0)

/* The arguments that differ between the rounds of the same calls. */
struct round {
    const char *name;
    MPI_Comm comm;
    void *send; /* with send_type, this describes input */
    MPI_Datatype send_type;
    void *buffer; /* with type, this describes output */
    MPI_Datatype type;
    int count, root, to, from;
};

extern int rank, input[ROOM], output[ROOM];
extern MPI_Status statuses[4];

/* Log output, or the first few statuses, and fill them with a pattern for the next call. */
void log_output(void);
void log_statuses(int count);
void log_number(int number);

void call_collectives(const struct round *round);
void call_neighbours(const struct round *round);
void call_messages(const struct round *round);
void call_requests(const struct round *round);
void call_windows(const struct round *round);
void call_files(MPI_Comm comm, const char *path);
void make_windows(MPI_Comm comm);
void make_communicators(MPI_Comm comm, MPI_Comm inter);

#endif
