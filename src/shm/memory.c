#include "shm/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shm/segment.h"
#include "util/error.h"

#define MIB ((uint64_t) 1 << 20)
#define MAX_NUMA_NODES 1024 /* as in the kernel */

/* The two versions of cgroups. */
static const struct cgroup {
    const char *listed; /* what precedes the path in /proc/self/cgroup */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *caches[2]; /* keys of memory.stat */
} cgroups[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file", "inactive_file"}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file", "total_inactive_file"}},
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* The number on the line of a file that starts with key, or fallback. */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t fallback)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return fallback;
    uint64_t number = fallback;
    for (char line[128], *end; fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0) {
            uint64_t found = strtoull(line + strlen(key), &end, 10);
            number = end > line + strlen(key) ? found : fallback;
            break;
        }
    fclose(file);
    return number;
}

static uint64_t left_in_cgroup(const struct cgroup *cgroup, const char *folder)
{
    uint64_t limit = read_number(folder, cgroup->limit, "", UINT64_MAX);
    if (limit >= INT64_MAX / 2)
        return UINT64_MAX;
    for (int i = 0; i < 2; i++)
        limit += read_number(folder, "memory.stat", cgroup->caches[i], 0);
    uint64_t usage = read_number(folder, cgroup->usage, "", 0);
    return limit > usage ? limit - usage : 0;
}

/* The limit can be on any ancestor. A container may see only the last, at the mount itself. */
static uint64_t left_in_ancestors(const char *root, const struct cgroup *cgroup, char *path)
{
    uint64_t least = UINT64_MAX;
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, cgroup->mount, path);
        uint64_t left = left_in_cgroup(cgroup, folder);
        least = left < least ? left : least;
    }
    return least;
}

struct bm_free_memory bm_memory_free(const char *root)
{
    struct bm_free_memory found = {
        read_number(root, "proc/meminfo", "MemAvailable:", UINT64_MAX >> 10) << 10, false};
    FILE *list = open_in(root, "proc/self/cgroup");
    if (!list)
        return found;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, list);)
        for (size_t i = 0; i < sizeof cgroups / sizeof *cgroups; i++) {
            char *at = strstr(line, cgroups[i].listed);
            uint64_t left =
                at ? left_in_ancestors(root, &cgroups[i], at + strlen(cgroups[i].listed))
                   : UINT64_MAX;
            if (left < found.bytes)
                found = (struct bm_free_memory){left, true};
        }
    fclose(list);
    return found;
}

static bindmap_status_t check(size_t size, int count, uint64_t bytes, const char *place,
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
    struct bm_free_memory memory = bm_memory_free("");
    uint64_t space;
    bindmap_status_t status =
        memory.is_limited
            ? check(size, count, memory.bytes, "the memory limit of the job's cgroup",
                    "raise it (srun --mem, docker run --memory)")
            : check(size, count, memory.bytes, "the node's memory",
                    count > 1 ? "share at a wider level" : "free some, or use a larger node");
    if (!status)
        status = bm_segment_space(&space);
    if (!status)
        status = check(size, count, space, bm_segment_directory(),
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
    /* On a tmpfs the policy belongs to the file, so it holds whoever makes the pages. */
    syscall(SYS_mbind, base, size, count > 1 ? MPOL_INTERLEAVE : MPOL_PREFERRED, nodes.word,
            MAX_NUMA_NODES + 1UL, 0U);
}
