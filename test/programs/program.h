/* What the programs of this folder share. They stand for a user's, and link nothing of ours. */
#ifndef TEST_PROGRAMS_PROGRAM_H
#define TEST_PROGRAMS_PROGRAM_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                        \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

static inline int own_rank(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int rank_count(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

static inline int error_class(int code)
{
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static inline void *allocate(size_t bytes)
{
    void *memory = malloc(bytes + 1);
    REQUIRE(memory);
    return memory;
}

static inline long setting(const char *name, long fallback)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : fallback;
}

/* The sum over all ranks, which bindmap does not see. */
static inline long total_of(long value)
{
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, MPI_SUM, WORLD);
    return value;
}

struct habit {
    const char *name;
    void (*run)(void);
};

#define HABIT(function)                                                                            \
    {                                                                                              \
        .name = #function, .run = function                                                         \
    }

/* Run those that the arguments name. Rank 0 prints each that has passed. */
static inline void run_habits(const struct habit *habits, size_t count, char **names)
{
    for (; *names; names++) {
        size_t i = 0;
        while (i < count && strcmp(habits[i].name, *names) != 0)
            i++;
        REQUIRE(i < count);
        habits[i].run();
        PMPI_Barrier(WORLD);
        if (own_rank(WORLD) == 0)
            puts(*names), fflush(stdout);
    }
}

#endif
