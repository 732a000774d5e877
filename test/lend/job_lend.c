/* job_lend CASE...: the first rank of each node has a busy thread, and reads that thread's mask
 * from the kernel while the other ranks wait. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "support/program.h"

enum {
    MOST_SECONDS = 40
};

static MPI_Comm node;
static int local;
static cpu_set_t own;

struct worker {
    pthread_t thread;
    _Atomic pid_t id;
    atomic_bool stops;
    enum {
        FREE,
        PINS_BY_ID,
        PINS_BY_HANDLE
    } pinning;
};

static void *work(void *context)
{
    struct worker *worker = context;
    if (worker->pinning == PINS_BY_ID)
        CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
    if (worker->pinning == PINS_BY_HANDLE)
        CHECK(pthread_setaffinity_np(pthread_self(), sizeof own, &own) == 0);
    worker->id = (pid_t) syscall(SYS_gettid);
    while (!worker->stops)
        sched_yield();
    return NULL;
}

static void start(struct worker *worker)
{
    if (local != 0)
        return;
    CHECK(pthread_create(&worker->thread, NULL, work, worker) == 0);
    while (!worker->id)
        usleep(100);
}

static void stop(struct worker *worker)
{
    worker->stops = true;
    if (local == 0)
        pthread_join(worker->thread, NULL);
}

static cpu_set_t mask_of(pid_t thread)
{
    cpu_set_t mask;
    CHECK(sched_getaffinity(thread, sizeof mask, &mask) == 0);
    return mask;
}

static bool has_mask(pid_t thread, const cpu_set_t *expected)
{
    cpu_set_t mask = mask_of(thread);
    return CPU_EQUAL(&mask, expected);
}

/* Wait, with no MPI call, until the thread has more CPUs than its rank, and all of its rank's. */
static void await_loan(pid_t thread)
{
    for (int turn = 0;; turn++, usleep(1000)) {
        cpu_set_t mask = mask_of(thread), both;
        CPU_AND(&both, &mask, &own);
        if (CPU_COUNT(&mask) > CPU_COUNT(&own) && CPU_EQUAL(&both, &own))
            return;
        CHECK(turn < MOST_SECONDS * 1000);
    }
}

static void meet_by_polling(void)
{
    MPI_Request request;
    MPI_Ibarrier(node, &request);
    for (int is_done = 0; !is_done; usleep(100))
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

/* The first rank gets a loan while the others wait in call, which it then makes too. Once they have
 * returned, its thread has its own CPUs again. They then only poll, which lends nothing. */
static void lends_in(void (*call)(void))
{
    struct worker worker = {0};
    start(&worker);
    if (local == 0) {
        await_loan(worker.id);
        CHECK(has_mask(0, &own));
    }
    call();
    meet_by_polling();
    CHECK(local != 0 || has_mask(worker.id, &own));
    meet_by_polling();
    stop(&worker);
}

static void allreduce(void)
{
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum == size_of(WORLD));
}

/* The message is long, so it moves only if its receiver keeps polling. */
static void receive(void)
{
    enum {
        BYTES = 8 << 20
    };
    char *message = allocate_filled(BYTES, local == 0);
    for (int to = 1; local == 0 && to < size_of(node); to++)
        MPI_Send(message, BYTES, MPI_CHAR, to, 0, node);
    if (local != 0)
        MPI_Recv(message, BYTES, MPI_CHAR, 0, 0, node, MPI_STATUS_IGNORE);
    CHECK(message[0] == 1 && message[BYTES - 1] == 1);
    free(message);
}

/* The lender relies on the borrower to wake it, but this call does not. */
static void receive_unseen(void)
{
    if (local == 0)
        for (int to = 1; to < size_of(node); to++)
            PMPI_Ssend(NULL, 0, MPI_INT, to, 0, node);
    else
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, node, MPI_STATUS_IGNORE);
}

static void wait_for_request(void)
{
    MPI_Request request;
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void in_allreduce(void)
{
    lends_in(allreduce);
}

static void in_receive(void)
{
    lends_in(receive);
}

static void in_unseen_receive(void)
{
    lends_in(receive_unseen);
}

static void in_wait(void)
{
    lends_in(wait_for_request);
}

static void pinned_threads_stay(void)
{
    struct worker workers[] = {
        {.pinning = PINS_BY_ID}, {.pinning = PINS_BY_HANDLE}, {.pinning = FREE}};
    for (int i = 0; i < 3; i++)
        start(&workers[i]);
    if (local == 0) {
        await_loan(workers[2].id);
        usleep(100000);
        CHECK(has_mask(workers[0].id, &own) && has_mask(workers[1].id, &own));
    }
    allreduce();
    for (int i = 0; i < 3; i++)
        stop(&workers[i]);
}

static void *pin_self(void *unused)
{
    CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
    return unused;
}

/* More threads pin themselves and end than the list of pins has entries. */
static void after_many_pins(void)
{
    for (int i = 0; local == 0 && i < 300; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, pin_self, NULL) == 0);
        pthread_join(thread, NULL);
    }
    pinned_threads_stay();
}

/* A thread is pinned by its attributes during another thread's loan, which still ends. No new
 * thread of the rank can borrow after this. */
static void pinned_by_attributes(void)
{
    struct worker worker = {0}, pinned = {0};
    start(&worker);
    if (local == 0) {
        await_loan(worker.id);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof own, &own);
        CHECK(pthread_create(&pinned.thread, &attributes, work, &pinned) == 0);
        pthread_attr_destroy(&attributes);
        usleep(100000);
        CHECK(has_mask(pinned.id, &own));
    }
    allreduce();
    meet_by_polling();
    CHECK(local != 0 || has_mask(worker.id, &own));
    meet_by_polling();
    stop(&worker);
    stop(&pinned);
}

/* The worker takes the mask that a thread inherits if its creator is being moved to a lender. The
 * bare system call does not count as pinning. */
static void inherited_mask_is_undone(void)
{
    struct worker worker = {0};
    cpu_set_t lenders = own;
    MPI_Bcast(&lenders, sizeof lenders, MPI_BYTE, 1, node);
    start(&worker);
    if (local == 0) {
        CHECK(syscall(SYS_sched_setaffinity, worker.id, sizeof lenders, &lenders) == 0);
        await_loan(worker.id);
    }
    allreduce();
    stop(&worker);
}

/* A lender that only its borrower can release wakes once a millisecond, where polling would wake it
 * about ten times. */
static void sleeps_long(void)
{
    struct worker worker = {0};
    struct rusage before, after;
    start(&worker);
    double began = MPI_Wtime();
    getrusage(RUSAGE_THREAD, &before);
    if (local == 0) {
        await_loan(worker.id);
        usleep(200000);
    }
    allreduce();
    getrusage(RUSAGE_THREAD, &after);
    CHECK(local == 0 || (double) (after.ru_nvcsw - before.ru_nvcsw) < 4000 * (MPI_Wtime() - began));
    stop(&worker);
}

static void *release_when_stopped(void *process)
{
    char path[64], text[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", *(pid_t *) process);
    for (; !strstr(text, ") T "); usleep(1000)) {
        FILE *file = fopen(path, "r");
        CHECK(file && fgets(text, sizeof text, file));
        fclose(file);
    }
    MPI_Send(NULL, 0, MPI_INT, local, 0, node); /* MPICH 4.0 hangs on MPI_COMM_SELF here */
    return NULL;
}

/* Of 2 ranks, the borrower stops itself during a loan. The lender's call still returns, and it has
 * its CPUs to itself again. */
static void stopped_borrower(void)
{
    struct worker worker = {0};
    start(&worker);
    pid_t ids[] = {getpid(), worker.id};
    MPI_Bcast(ids, 2, MPI_INT, 0, node);
    if (local == 0) {
        await_loan(worker.id);
        raise(SIGSTOP);
    } else {
        pthread_t thread;
        pthread_create(&thread, NULL, release_when_stopped, ids);
        MPI_Recv(NULL, 0, MPI_INT, local, 0, node, MPI_STATUS_IGNORE);
        pthread_join(thread, NULL);
        cpu_set_t theirs = mask_of(ids[1]);
        CPU_AND(&theirs, &theirs, &own);
        kill(ids[0], SIGCONT);
        CHECK(CPU_COUNT(&theirs) == 0);
    }
    stop(&worker);
}

/* The first rank works for a while with no other thread. */
static void without_threads(void)
{
    for (double end = MPI_Wtime() + 0.2; local == 0 && MPI_Wtime() < end;)
        continue;
    allreduce();
}

/* Print all CPUs that the first rank's threads get, once that has not changed for two seconds. */
static void print_cpus(void)
{
    struct worker workers[8] = {{0}};
    cpu_set_t all = own;
    for (size_t i = 0; i < LENGTH(workers); i++)
        start(&workers[i]);
    if (local == 0) {
        await_loan(workers[0].id);
        for (int quiet = 0; quiet < 200; quiet++, usleep(10000)) {
            cpu_set_t mask = mask_of(workers[quiet % 8].id), before = all;
            CPU_OR(&all, &all, &mask);
            quiet = CPU_EQUAL(&all, &before) ? quiet : 0;
        }
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &all))
                printf("%zu ", cpu);
    }
    allreduce();
    for (size_t i = 0; i < LENGTH(workers); i++)
        stop(&workers[i]);
}

/* This one must be last: the other ranks go on to MPI_Finalize. */
static void in_finalize(void)
{
    static struct worker worker;
    start(&worker);
    if (local == 0) {
        await_loan(worker.id);
        stop(&worker);
    }
    if (rank_in(WORLD) == 0)
        puts("in_finalize");
    MPI_Comm_free(&node);
    exit(MPI_Finalize());
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(in_allreduce),     CASE(in_receive),           CASE(in_unseen_receive),
        CASE(in_wait),          CASE(sleeps_long),          CASE(pinned_threads_stay),
        CASE(stopped_borrower), CASE(without_threads),      CASE(inherited_mask_is_undone),
        CASE(after_many_pins),  CASE(pinned_by_attributes), CASE(print_cpus),
        CASE(in_finalize)};
    int level,
        wanted = strcmp(argv[1], "stopped_borrower") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, wanted, &level);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    local = rank_in(node);
    own = mask_of(0);
    run_cases(cases, LENGTH(cases), argv + 1);
    MPI_Comm_free(&node);
    return MPI_Finalize();
}
