/* Helpers for every MPI test program: the CHECK macro, a runner for named cases, and small things.
 * They need nothing of bindmap, so programs that stand for a user's can use them, in C or C++. */
#ifndef TEST_SUPPORT_PROGRAM_H
#define TEST_SUPPORT_PROGRAM_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The header of the standard ABI does not say whose it is. The tests use MPICH 5's. */
#ifdef BM_ABI_IS_standard
#define MPICH_NUMVERSION 50000000
#endif

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* If the condition is false, print it and end the process, which makes the launcher end the job. */
#define CHECK(condition)                                                                           \
    ((condition) ? (void) 0 : fail_check(__FILE__, __LINE__, #condition, CHECK_LAST_ERROR))

/* support/job.h redefines this for programs that link bindmap. */
#define CHECK_LAST_ERROR ""

__attribute__((noreturn)) static inline void fail_check(const char *file, int line,
                                                        const char *condition, const char *error)
{
    fprintf(stderr, "%s:%d: CHECK failed: %s%s%s\n", file, line, condition,
            *error ? "; last error: " : "", error);
    _exit(1);
}

static inline int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

static inline int error_class(int code)
{
    int result;
    MPI_Error_class(code, &result);
    return result;
}

/* A malloc that never returns NULL, even for 0 bytes. */
static inline void *allocate(size_t bytes)
{
    void *memory = malloc(bytes + 1);
    CHECK(memory);
    return memory;
}

static inline void *allocate_filled(size_t bytes, int byte)
{
    return memset(allocate(bytes), byte, bytes);
}

static inline long number_from_environment(const char *name, long fallback)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : fallback;
}

/* The sum of value over all ranks of the job. It goes straight to the MPI, past the preload. */
static inline long total_of(long value)
{
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_SUM, WORLD);
    return value;
}

struct mappings {
    int count;
    long kib;
};

/* This process's mappings of bindmap's shared memory that have the given permissions, as
 * /proc/self/maps spells them; "" matches any. */
static inline struct mappings shared_mappings(const char *permissions)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    struct mappings found = {0, 0};
    for (char line[1024], *end; fgets(line, sizeof line, maps);) {
        if (strstr(line, "/bindmap-") && strstr(line, "(deleted)") && strstr(line, permissions)) {
            unsigned long start = strtoul(line, &end, 16);
            found.kib += (long) ((strtoul(end + 1, NULL, 16) - start) >> 10);
            found.count++;
        }
    }
    fclose(maps);
    return found;
}

struct test_case {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define CASE(function) {#function, function}
/* clang-format on */

/* Run the cases in names, a list that ends with NULL. Once all ranks have passed a case, rank 0
 * prints its name, which is what cases() in support/preloaded.sh looks for. */
static inline void run_cases(const struct test_case *cases, size_t count, char **names)
{
    for (; *names; names++) {
        size_t i = 0;
        while (i < count && strcmp(cases[i].name, *names) != 0)
            i++;
        CHECK(i < count);
        cases[i].run();
        PMPI_Barrier(WORLD);
        if (rank_in(WORLD) == 0)
            puts(*names), fflush(stdout);
    }
}

#endif
