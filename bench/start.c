/* start PAIRS LIBRARY PROGRAM [ARG...]: measure what preloading a library adds to a process, from
 * its start to its exit. The program runs without and with the library in turn. This prints the
 * median time without it, and the quartiles of the pairs' differences, all in milliseconds.
 *
 * With CLOCK=cpu it takes the process's CPU time, which a busy machine disturbs less. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_PAIRS 10000

static double milliseconds(void)
{
    const char *clock = getenv("CLOCK");
    if (clock && !strcmp(clock, "cpu")) {
        struct rusage used;
        getrusage(RUSAGE_CHILDREN, &used);
        return (double) (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 +
               (double) (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static double time_run(char **command, const char *preload)
{
    pid_t child;
    int status;
    setenv("LD_PRELOAD", preload, 1);
    double start = milliseconds();
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        fprintf(stderr, "start: %s failed\n", command[0]);
        exit(1);
    }
    return milliseconds() - start;
}

static int compare(const void *a, const void *b)
{
    double left = *(const double *) a, right = *(const double *) b;
    return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
    static double alone[MAX_PAIRS], added[MAX_PAIRS];
    size_t pairs = argc > 3 ? strtoul(argv[1], NULL, 10) : 0;
    if (pairs < 1 || pairs > MAX_PAIRS) {
        fprintf(stderr, "usage: start PAIRS LIBRARY PROGRAM [ARG...], with up to %d pairs\n",
                MAX_PAIRS);
        return 2;
    }
    char **command = argv + 3;
    time_run(command, argv[2]); /* to bring the files into the page cache */
    for (size_t i = 0; i < pairs; i++) {
        /* The second run of a pair may gain from the first, so the order alternates. */
        double preloaded = i % 2 ? time_run(command, argv[2]) : 0;
        alone[i] = time_run(command, "");
        added[i] = (i % 2 ? preloaded : time_run(command, argv[2])) - alone[i];
    }
    qsort(alone, pairs, sizeof *alone, compare);
    qsort(added, pairs, sizeof *added, compare);
    printf("%.2f %.2f %.2f %.2f\n", alone[pairs / 2], added[pairs / 4], added[pairs / 2],
           added[3 * pairs / 4]);
    return 0;
}
