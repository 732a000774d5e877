/* Several threads create, derive, split and free maps at once, each on its own communicator. */
#include <pthread.h>

#include "map/address_table.h"
#include "support/job.h"

enum {
    THREADS = 3
};

static struct place own;
static bindmap_t *world;

static void *work(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *) argument;
    for (int round = 0; round < 5; round++) {
        bindmap_t *map;
        bindmap_t *part;
        MPI_Comm group;
        CHECK_OK(bindmap_create(comm, 0, &map));
        CHECK_OK(bindmap_split(map, BINDMAP_L3, &group));
        CHECK_OK(bindmap_derive(world, group, &part));
        check_map(map, comm, own);
        check_map(part, group, own);
        MPI_Comm_free(&group);
        bindmap_free(&part);
        bindmap_free(&map);
    }
    return NULL;
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
    own = pretend(0);
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &world));
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &comms[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
    bindmap_free(&world);
    CHECK(bm_address_table_count() == 0);
    return MPI_Finalize();
}
