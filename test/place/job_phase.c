/* An MPI program that tests the library's collective calls for placement.
 *
 *   job_phase borrow   Of two ranks on different CPUs, one sleeps while the other takes its CPUs.
 *   job_phase gpus     Each rank prints its first GPU, as "RANK BUS=NUMBER,SHARER/SHARERS".
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bindmap_mpi.h"

#define require(condition) ((condition) ? (void) 0 : give_up(#condition, __LINE__))

static void give_up(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s (%s)\n", line, condition, bindmap_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double) time.tv_sec + (double) time.tv_nsec * 1e-9;
}

static void run_sleeping_rank(MPI_Comm node)
{
    /* The active rank reaches the barrier only after its synchronous send has matched this receive.
     * So the barrier ends only if the MPI makes progress while this rank sleeps. */
    static char message[1 << 20];
    MPI_Request request;
    MPI_Irecv(message, sizeof message, MPI_CHAR, 0, 0, node, &request);
    double start = MPI_Wtime(), used = cpu_seconds();
    require(bindmap_sleep_barrier(node) == BINDMAP_OK);
    require(cpu_seconds() - used < 0.25 * (MPI_Wtime() - start));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(message[sizeof message - 1] == 1);
}

static void run_active_rank(MPI_Comm node)
{
    static char message[1 << 20];
    memset(message, 1, sizeof message);
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    MPI_Ssend(message, sizeof message, MPI_CHAR, 1, 0, node);
    require(bindmap_sleep_barrier(node) == BINDMAP_OK);
}

static void borrow(bindmap_t *map)
{
    MPI_Comm node;
    int index, own = bindmap_cpus(map, 0, NULL, 0), other = bindmap_cpus(map, 1, NULL, 0);
    require(bindmap_split(map, BINDMAP_NODE, &node) == BINDMAP_OK);
    require(bindmap_choose_active(map, BINDMAP_NODE, 1, &index) == BINDMAP_OK);
    require(index == (bindmap_rank(map) == 0 ? 0 : BINDMAP_ABSENT));
    if (index >= 0)
        require(bindmap_push_binding(map, BINDMAP_NODE, index) == BINDMAP_OK);
    require(bindmap_refresh(map) == BINDMAP_OK);
    require(bindmap_cpus(map, 0, NULL, 0) == own + other);

    (index >= 0 ? run_active_rank : run_sleeping_rank)(node);

    if (index >= 0)
        require(bindmap_pop_binding() == BINDMAP_OK);
    require(bindmap_refresh(map) == BINDMAP_OK);
    require(bindmap_cpus(map, 0, NULL, 0) == own);
    require(bindmap_sleep_barrier(MPI_COMM_NULL) == BINDMAP_ERR_ARGUMENT);
    MPI_Comm_free(&node);
}

static void print_gpu(const bindmap_t *map)
{
    bindmap_device_t gpu;
    int count, rank = bindmap_rank(map);
    require(bindmap_gpus_collective(map, 0, 0, &gpu, 1, rank == 1 ? NULL : &count) ==
            BINDMAP_ERR_ARGUMENT);
    require(bindmap_gpus_collective(map, 0, 0, &gpu, 1, &count) == BINDMAP_OK && count > 0);
    printf("%d %.2s=%d,%d/%d\n", rank, gpu.pci + 5, gpu.number, gpu.sharer, gpu.sharers);
}

int main(int argc, char **argv)
{
    bindmap_t *map;
    MPI_Init(&argc, &argv);
    require(argc == 2 && bindmap_create(MPI_COMM_WORLD, 0, &map) == BINDMAP_OK);
    if (strcmp(argv[1], "borrow") == 0)
        borrow(map);
    else
        print_gpu(map);
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
