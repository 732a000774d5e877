/* Converts between the forms of a CPU mask, and reads and sets the calling thread's mask. */
#include "topo/mask.h"

#include <dlfcn.h>
#include <errno.h>
#include <hwloc/glibc-sched.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/settings.h"

_Static_assert(sizeof(unsigned long) == sizeof(uint64_t), "hwloc's words are those of our masks");

void bm_mask_from_bitmap(uint64_t *mask, int words, hwloc_const_bitmap_t bitmap)
{
    hwloc_bitmap_to_ulongs(bitmap, (unsigned) words, mask);
}

int bm_mask_to_bitmap(const uint64_t *mask, int words, hwloc_bitmap_t bitmap)
{
    return hwloc_bitmap_from_ulongs(bitmap, (unsigned) words, mask);
}

int bm_cpuset_to_bitmap(const cpu_set_t *set, size_t size, hwloc_bitmap_t bitmap)
{
    hwloc_bitmap_zero(bitmap);
    int left = CPU_COUNT_S(size, set);
    for (unsigned cpu = 0; left > 0; cpu++) {
        if (!CPU_ISSET_S(cpu, size, set))
            continue;
        if (hwloc_bitmap_set(bitmap, cpu) < 0)
            return -1;
        left--;
    }
    return 0;
}

cpu_set_t *bm_cpuset_from_bitmap(hwloc_const_bitmap_t bitmap, size_t *size)
{
    int last = hwloc_bitmap_last(bitmap);
    size_t count = last < 0 ? 1 : (size_t) last + 1;
    cpu_set_t *set = CPU_ALLOC(count);
    if (!set)
        return NULL;
    *size = CPU_ALLOC_SIZE(count);
    hwloc_cpuset_to_glibc_sched_affinity(NULL, bitmap, set, *size);
    return set;
}

bindmap_status_t bm_thread_mask_get(hwloc_bitmap_t bitmap)
{
    /* The kernel refuses a set that is narrower than its own, and does not say how wide that is. */
    int cause = EINVAL;
    for (size_t count = CPU_SETSIZE; count <= BM_MAX_CPUS && cause == EINVAL; count *= 2) {
        cpu_set_t *set = CPU_ALLOC(count);
        if (!set)
            return bm_fail_memory();
        size_t size = CPU_ALLOC_SIZE(count);
        cause = sched_getaffinity(0, size, set) == 0 ? 0 : errno;
        if (!cause && bm_cpuset_to_bitmap(set, size, bitmap) < 0)
            cause = ENOMEM;
        CPU_FREE(set);
    }
    if (cause)
        return bm_fail(BINDMAP_ERR_SYSTEM, "cannot read the CPU mask: %s", strerror(cause));
    return BINDMAP_OK;
}

bindmap_status_t bm_thread_mask_set(hwloc_const_bitmap_t bitmap)
{
    size_t size;
    cpu_set_t *set = bm_cpuset_from_bitmap(bitmap, &size);
    if (!set)
        return bm_fail_memory();
    int cause = sched_setaffinity(0, size, set) == 0 ? 0 : errno;
    CPU_FREE(set);
    if (!cause)
        return BINDMAP_OK;
    char list[128];
    hwloc_bitmap_list_snprintf(list, sizeof list, bitmap);
    return bm_fail(BINDMAP_ERR_SYSTEM, "cannot bind to CPUs %s: %s", list, strerror(cause));
}

/* Functions of the program's OpenMP runtime. They are found with dlsym, because bindmap does not
 * link one. */
struct openmp {
    int (*binds)(void);
    int (*place_count)(void);
    int (*cpu_count)(int place);
    void (*cpus)(int place, int *cpus);
};

/* Fill in omp. Returns true if the program has an OpenMP runtime that binds its threads. */
static bool openmp_find(struct openmp *omp)
{
    /* Any call starts LLVM's OpenMP runtime, so make none unless the environment asks for
     * binding. */
    if (!bm_setting("OMP_PROC_BIND") && !bm_setting("OMP_PLACES") &&
        !bm_setting("GOMP_CPU_AFFINITY") && !bm_setting("KMP_AFFINITY"))
        return false;
    *(void **) &omp->binds = dlsym(RTLD_DEFAULT, "omp_get_proc_bind");
    *(void **) &omp->place_count = dlsym(RTLD_DEFAULT, "omp_get_num_places");
    *(void **) &omp->cpu_count = dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
    *(void **) &omp->cpus = dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
    return omp->binds && omp->place_count && omp->cpu_count && omp->cpus && omp->binds();
}

static int openmp_place(const struct openmp *omp, int place, hwloc_bitmap_t bitmap)
{
    int count = omp->cpu_count(place);
    int *cpus = calloc((size_t) count + 1, sizeof *cpus);
    if (!cpus)
        return -1;
    omp->cpus(place, cpus);
    hwloc_bitmap_zero(bitmap);
    int failed = 0;
    for (int i = 0; i < count; i++)
        failed |= hwloc_bitmap_set(bitmap, (unsigned) cpus[i]);
    free(cpus);
    return failed;
}

bindmap_status_t bm_rank_mask_get(hwloc_bitmap_t bitmap)
{
    struct openmp omp;
    bindmap_status_t status = bm_thread_mask_get(bitmap);
    if (status || !openmp_find(&omp))
        return status;

    /* If the thread's mask equals none of the places, something other than OpenMP has bound it
     * since, and its mask is used as it is. */
    bool is_pinned = false;
    hwloc_bitmap_t place = hwloc_bitmap_alloc();
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    bool failed = !place || !all;
    for (int i = 0, count = omp.place_count(); i < count && !failed; i++) {
        failed = openmp_place(&omp, i, place) < 0 || hwloc_bitmap_or(all, all, place) < 0;
        is_pinned |= hwloc_bitmap_isequal(place, bitmap) != 0;
    }
    if (!failed && is_pinned)
        failed = hwloc_bitmap_copy(bitmap, all) < 0;
    hwloc_bitmap_free(all);
    hwloc_bitmap_free(place);
    return failed ? bm_fail_memory() : BINDMAP_OK;
}
