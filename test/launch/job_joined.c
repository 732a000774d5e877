/* An MPI program for one host that does not link PMIx. It checks what bindmap learns through the
 * MPI's PMIx against the MPI and the kernel. Rank 0 prints whether bindmap has joined a
 * connection, and the version of the PMIx that is in the process. The ranks must be bound. */
#include <dlfcn.h>
#include <sched.h>

#include "launch/pmix.h"
#include "support/job.h"

/* Returns the version of the PMIx in this process, or NULL if there is none. */
static const char *pmix_version(void)
{
    void *library = dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD);
    return library ? ((const char *(*) (void) ) dlsym(library, "PMIx_Get_version"))() : NULL;
}

static void check_server(void)
{
    struct bm_pmix_job job;
    CHECK(bm_pmix_job(&job));
    CHECK(job.rank == rank_in(MPI_COMM_WORLD) && job.local_rank == job.rank);
    CHECK(job.local_size == size_of(MPI_COMM_WORLD) && job.first_peer == 0);

    cpu_set_t own;
    hwloc_bitmap_t reported = hwloc_bitmap_alloc();
    CHECK(sched_getaffinity(0, sizeof own, &own) == 0 && bm_pmix_launcher_mask(reported));
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
        CHECK(!CPU_ISSET(cpu, &own) == !hwloc_bitmap_isset(reported, cpu));
    hwloc_bitmap_free(reported);
}

int main(void)
{
    struct bm_pmix_job job;
    bool had_pmix = pmix_version() != NULL;
    CHECK(!bm_pmix_job(&job));
    CHECK(had_pmix == (pmix_version() != NULL));

    MPI_Init(NULL, NULL);
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    bindmap_free(&map);
    bool is_joined = bm_pmix_job(&job);
    if (is_joined)
        check_server();
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("%s, %s\n", is_joined ? "joined" : "not joined",
               pmix_version() ? pmix_version() : "no PMIx");
    return MPI_Finalize();
}
