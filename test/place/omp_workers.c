/* An OpenMP program without MPI that starts workers in three ways. It prints its own number of
 * CPUs, and each worker prints that of the process which runs its command. */
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_cpu_count(const char *who)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    printf("%s %d\n", who, CPU_COUNT(&set));
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    if (argc > 1) {
        print_cpu_count(argv[1]);
        return 0;
    }
    if (fork() == 0) {
        print_cpu_count("fork");
        _exit(0);
    }
    wait(NULL);
    char command[4096];
    snprintf(command, sizeof command, "%s system", argv[0]);
    int failed = system(command); /* NOLINT(cert-env33-c) */
    pid_t child;
    char *const counter[] = {"env", "-u", "OMP_NUM_THREADS", "nproc", NULL};
    failed |= posix_spawnp(&child, *counter, NULL, NULL, counter, environ);
    wait(NULL);
    print_cpu_count("main");
    return failed || threads < 2;
}
