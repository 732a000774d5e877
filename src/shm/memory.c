/* Reads the free memory of the machine and of its cgroups, and sets the NUMA policy of mappings. */
#include "shm/memory.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shm/segment.h"
#include "util/cgroup.h"
#include "util/error.h"

#define MIB ((uint64_t) 1 << 20)
#define MAX_NUMA_NODES 1024 /* as in the kernel */

/* The names of the memory controller's files, by version of cgroups. */
static const struct {
    const char *limit, *usage;
    const char *caches[2]; /* keys of memory.stat */
} cgroup_files[] = {
    [1] = {"memory.limit_in_bytes",
           "memory.usage_in_bytes",
           {"total_active_file", "total_inactive_file"}},
    [2] = {"memory.max", "memory.current", {"active_file", "inactive_file"}},
};

/* Lower the struct bm_free_memory at context to what the cgroup in folder has left. */
static void apply_cgroup_limit(const char *folder, int version, void *context)
{
    struct bm_free_memory *least = context;
    uint64_t limit = bm_read_number(folder, cgroup_files[version].limit, "", 0, UINT64_MAX);
    /* Version 1 writes "no limit" as a huge number. */
    if (limit >= INT64_MAX / 2)
        return;
    for (int i = 0; i < 2; i++)
        limit += bm_read_number(folder, "memory.stat", cgroup_files[version].caches[i], 0, 0);
    uint64_t usage = bm_read_number(folder, cgroup_files[version].usage, "", 0, 0);
    uint64_t left = limit > usage ? limit - usage : 0;
    if (left < least->bytes)
        *least = (struct bm_free_memory){left, true};
}

struct bm_free_memory bm_memory_available(const char *root)
{
    uint64_t kib = bm_read_number(root, "proc/meminfo", "MemAvailable:", 0, UINT64_MAX >> 10);
    struct bm_free_memory least = {kib << 10, false};
    bm_cgroups_visit(root, "memory", apply_cgroup_limit, &least);
    return least;
}

/* Fail unless count copies of size fit in the bytes that place has free, less a reserve. */
static bindmap_status_t check_fit(size_t size, int count, uint64_t bytes, const char *place,
                                  const char *way_out)
{
    uint64_t spare = bytes / 16 < 256 * MIB ? bytes / 16 : 256 * MIB;
    if (size <= (bytes - spare) / (uint64_t) count)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_MEMORY, "%d %s %.1f MiB, but %s has only %.1f MiB to give; %s",
                   count, count == 1 ? "copy needs" : "copies need", (double) size * count / MIB,
                   place, (double) (bytes - spare) / MIB, way_out);
}

bindmap_status_t bm_memory_check(size_t size, int count)
{
    struct bm_free_memory memory = bm_memory_available("");
    uint64_t space;
    bindmap_status_t status =
        memory.is_limited
            ? check_fit(size, count, memory.bytes, "the memory limit of the job's cgroup",
                        "raise it (srun --mem, docker run --memory)")
            : check_fit(size, count, memory.bytes, "the node's memory",
                        count > 1 ? "share at a wider level" : "free some, or use a larger node");
    if (!status)
        status = bm_segment_space(&space);
    if (!status)
        status = check_fit(size, count, space, bm_segment_directory(),
                           "enlarge it (docker run --shm-size), or set BINDMAP_SHM_DIR to a larger "
                           "tmpfs");
    return status;
}

void bm_memory_place(void *base, size_t size, const bindmap_machine_t *machine,
                     bindmap_level_t level, int index)
{
    struct bm_index_set nodes = {0};
    int count = 0;
    for (int i = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        if (cpu->index[level] == index && cpu->numa_os >= 0 && cpu->numa_os < MAX_NUMA_NODES)
            count += bm_index_set_add(&nodes, cpu->numa_os);
    }
    /* On a tmpfs the policy belongs to the file, so it applies whichever process touches a page. */
    syscall(SYS_mbind, base, size, count > 1 ? MPOL_INTERLEAVE : MPOL_PREFERRED, nodes.word,
            MAX_NUMA_NODES + 1UL, 0U);
}

void bm_memory_keep_local(void *base, size_t size)
{
    syscall(SYS_mbind, base, size, MPOL_LOCAL, NULL, 0UL, 0U);
}
