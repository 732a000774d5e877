/* Print each rank's GPU and NIC, then run a threaded phase: one rank in each NUMA node borrows the
 * CPUs of the others, which sleep meanwhile.
 *
 *   mpicc threaded_phase.c $(pkg-config --cflags --libs bindmap-mpi) -pthread
 *   mpiexec -n 2 bindmap run --place -- ./a.out
 */
#include <bindmap_mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void check(bindmap_status_t status)
{
    if (status != BINDMAP_OK) {
        fprintf(stderr, "%s\n", bindmap_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void print_devices(const bindmap_t *map)
{
    bindmap_device_t gpu, nic;
    int count;
    check(bindmap_gpus_collective(map, 0, 0, &gpu, 1, &count));
    if (count > 0) /* A CUDA program would call cudaSetDevice(gpu.number). */
        printf("rank %d: GPU %d at %s, as sharer %d of %d\n", bindmap_rank(map), gpu.number,
               gpu.pci, gpu.sharer, gpu.sharers);
    if (bindmap_nic(map, &nic) == BINDMAP_OK)
        printf("rank %d: NIC %s\n", bindmap_rank(map), nic.name);
}

struct worker {
    pthread_t thread;
    const bindmap_places_t *places;
    int number;
};

static void *work(void *argument)
{
    const struct worker *worker = argument;
    if (bindmap_places_bind(worker->places, worker->number) != BINDMAP_OK)
        fprintf(stderr, "%s\n", bindmap_last_error());
    /* The threaded library would do its work here. */
    return NULL;
}

static void run_threads(const bindmap_t *map)
{
    bindmap_places_t *places;
    check(bindmap_places_create(map, 0, BINDMAP_CORE, BINDMAP_ANY_KIND, 0, &places));
    int count = bindmap_places_count(places), started = 0;
    printf("rank %d: %d threads on %s\n", bindmap_rank(map), count, bindmap_places_omp(places));
    struct worker *workers = calloc((size_t) count, sizeof *workers);
    for (; workers && started < count; started++) {
        workers[started] = (struct worker){.places = places, .number = started};
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    while (started-- > 0)
        pthread_join(workers[started].thread, NULL);
    free(workers);
    bindmap_places_free(&places);
}

int main(int argc, char **argv)
{
    bindmap_t *map;
    MPI_Comm node;
    int provided, numa;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    check(bindmap_create(MPI_COMM_WORLD, 0, &map));
    check(bindmap_split(map, BINDMAP_NODE, &node));
    print_devices(map);

    /* The active rank of each NUMA node gets that node's index in numa; the others get a negative
     * value. */
    check(bindmap_choose_active(map, BINDMAP_NUMA, 1, &numa));
    if (numa >= 0) {
        check(bindmap_push_binding(map, BINDMAP_NUMA, numa));
        run_threads(map);
        check(bindmap_pop_binding());
    }
    check(bindmap_sleep_barrier(node));

    MPI_Comm_free(&node);
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
