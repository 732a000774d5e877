/* With OMP_PROC_BIND, the OpenMP runtime pins the main thread before main starts. This prints the
 * number of CPUs in that thread's mask, and the number in the rank's mask as bindmap sees it. */
#include "support/job.h"

int main(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    MPI_Init(NULL, NULL);
    cpu_set_t thread;
    sched_getaffinity(0, sizeof thread, &thread);
    bindmap_t *map;
    CHECK(threads > 0);
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    printf("%d %d\n", CPU_COUNT(&thread), bindmap_cpus(map, 0, NULL, 0));
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
