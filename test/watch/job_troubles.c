/* job_troubles CASE SECONDS: jobs that a help desk gets to see. Each works for about that many
 * seconds of CPU time, in 100 steps that end with a message and a barrier. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>

#include "support/program.h"

enum {
    STEPS = 100,
    THREADS = 4,
    MEMORY = 64 << 20
};

static char message[1 << 20], other[1 << 20];
static const char *wanted;
static double step_seconds;
static pthread_barrier_t team;

static bool is(const char *name)
{
    return !strcmp(wanted, name);
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

static void work(double seconds)
{
    for (double end = thread_seconds() + seconds; thread_seconds() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static void work_in_team(void)
{
    pthread_barrier_wait(&team);
    work(step_seconds);
    pthread_barrier_wait(&team);
}

static void *help(void *unused)
{
    for (int step = 0; step < STEPS; step++)
        work_in_team();
    return unused;
}

/* Like the helper thread of a runtime, this wakes often and does little. */
static void *doze(void *unused)
{
    for (;;)
        usleep(2000);
    return unused;
}

static void exchange(int bytes)
{
    int rank = rank_in(WORLD), size = size_of(WORLD);
    MPI_Sendrecv(message, bytes, MPI_CHAR, (rank + 1) % size, 0, other, bytes, MPI_CHAR,
                 (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static void prepare(int rank, double seconds)
{
    pthread_t thread;
    int threads = is("threads") ? THREADS : 1;
    step_seconds = seconds / STEPS / threads * (is("uneven") && rank ? 0.25 : 1);
    pthread_barrier_init(&team, NULL, (unsigned) threads);
    for (int i = 1; i < threads; i++)
        pthread_create(&thread, NULL, help, NULL);
    for (int i = 0; is("dozing") && i < THREADS; i++)
        pthread_create(&thread, NULL, doze, NULL);
    if (is("rebind")) {
        cpu_set_t first;
        CPU_ZERO(&first);
        CPU_SET((size_t) number_from_environment("FIRST_CPU", 0), &first);
        sched_setaffinity(0, sizeof first, &first);
    }
    if (is("memory") && rank == 1) {
        char *volatile memory = allocate(MEMORY);
        for (int i = 0; i < MEMORY; i += 1024)
            ((volatile char *) memory)[i] = 1;
        free(memory);
    }
    if (is("limited"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    if (is("phases")) {
        MPI_Pcontrol(0);
        exchange(sizeof message);
        work(2 * seconds);
        MPI_Barrier(WORLD);
        MPI_Pcontrol(1);
    }
}

int main(int argc, char **argv)
{
    int level;
    CHECK(argc >= 3);
    wanted = argv[1];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    int rank = rank_in(WORLD), is_last = rank == size_of(WORLD) - 1;
    double seconds = strtod(argv[2], NULL);
    prepare(rank, seconds);
    for (int step = 0; step < STEPS; step++) {
        work_in_team();
        exchange(1000);
        MPI_Barrier(WORLD);
    }
    if (is("late") && is_last)
        work(3 * seconds);
    if (is("crash") && is_last)
        raise(SIGSEGV);
    if (is("crash"))
        MPI_Barrier(WORLD);
    /* The job then runs until the file "go" appears, with a call in every tenth of a second. */
    for (int goes_on = is("lasting"); goes_on; usleep(100000)) {
        goes_on = access("go", F_OK) != 0;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, WORLD);
    }
    return MPI_Finalize();
}
