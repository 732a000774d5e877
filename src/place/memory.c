/* Choose the NUMA nodes of a memory policy, and set and read policies through the kernel. */
#include "place/memory.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/error.h"

/* The kernel's limit on NUMA nodes. Its system calls take the bits of a node mask plus one. */
#define MAX_NODES 1024
#define MASK_WORDS (MAX_NODES / 64)

/* MPOL_PREFERRED_MANY, which the headers before Linux 5.15 lack. */
#define PREFERRED_MANY 5

static const struct {
    const char *name;
    int mode;
} policies[] = {
    [BM_MEMORY_LOCAL] = {"local", MPOL_LOCAL},
    [BM_MEMORY_BIND] = {"bind", MPOL_BIND},
    [BM_MEMORY_INTERLEAVE] = {"interleave", MPOL_INTERLEAVE},
    [BM_MEMORY_BANDWIDTH] = {"prefer", MPOL_PREFERRED},
};

/* Add to nodes the NUMA node of each CPU in mask or, with wants_fast, the CPU's local memory with
 * the most bandwidth. Returns nonzero if memory ran out. */
static int add_nodes(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask, bool wants_fast,
                     hwloc_bitmap_t nodes)
{
    int failed = 0;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++) {
        int node = wants_fast ? cpu->fast_numa_os : cpu->numa_os;
        if (node >= 0 && node < MAX_NODES && hwloc_bitmap_isset(mask, (unsigned) cpu->os))
            failed |= hwloc_bitmap_set(nodes, (unsigned) node);
    }
    return failed;
}

bindmap_status_t bm_memory_nodes(const bindmap_machine_t *machine, const struct bm_masks *masks,
                                 int rank, enum bm_memory_policy policy, hwloc_bitmap_t nodes)
{
    hwloc_bitmap_zero(nodes);
    if (policy <= BM_MEMORY_LOCAL)
        return BINDMAP_OK;
    int failed = add_nodes(machine, masks->mask[rank], policy == BM_MEMORY_BANDWIDTH, nodes);
    /* A rank inside one NUMA node has nothing to interleave over, so it uses those of all ranks. */
    if (policy == BM_MEMORY_INTERLEAVE && hwloc_bitmap_weight(nodes) < 2) {
        hwloc_bitmap_t all = hwloc_bitmap_alloc();
        for (int other = 0; all && other < masks->count; other++)
            failed |= hwloc_bitmap_or(all, all, masks->mask[other]);
        failed |= !all || add_nodes(machine, all, false, nodes);
        hwloc_bitmap_free(all);
    }
    if (failed)
        return bm_fail_memory();
    return hwloc_bitmap_iszero(nodes)
               ? bm_fail(BINDMAP_ERR_NO_FIT, "--memory: rank %d has no NUMA node", rank)
               : BINDMAP_OK;
}

static bool set_policy(int mode, const uint64_t *mask)
{
    return syscall(SYS_set_mempolicy, mode, mask, MAX_NODES + 1UL) == 0;
}

bindmap_status_t bm_memory_set(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes)
{
    char text[BM_MEMORY_TEXT_SIZE];
    uint64_t mask[MASK_WORDS];
    bm_mask_from_bitmap(mask, MASK_WORDS, nodes);
    if (policy == BM_MEMORY_UNSTATED) {
        int mode;
        /* A failure does no harm. Many containers refuse these calls, but the kernel's default
         * policy also allocates locally. */
        if (syscall(SYS_get_mempolicy, &mode, NULL, 0UL, NULL, 0UL) == 0 && mode == MPOL_DEFAULT)
            set_policy(MPOL_LOCAL, mask);
        return BINDMAP_OK;
    }
    /* An older kernel can prefer only the first of several nodes. */
    bool prefers_many = policy == BM_MEMORY_BANDWIDTH && hwloc_bitmap_weight(nodes) > 1;
    if ((prefers_many && set_policy(PREFERRED_MANY, mask)) ||
        set_policy(policies[policy].mode, mask))
        return BINDMAP_OK;
    const char *cause = strerror(errno);
    return bm_fail(BINDMAP_ERR_SYSTEM, "--memory: the kernel refuses the policy %s: %s",
                   bm_memory_format(policy, nodes, text), cause);
}

char *bm_memory_format(enum bm_memory_policy policy, hwloc_const_bitmap_t nodes,
                       char text[BM_MEMORY_TEXT_SIZE])
{
    if (policy == BM_MEMORY_UNSTATED)
        return NULL;
    size_t length = (size_t) snprintf(text, BM_MEMORY_TEXT_SIZE, "%s%s", policies[policy].name,
                                      policy == BM_MEMORY_LOCAL ? "" : ":");
    hwloc_bitmap_list_snprintf(text + length, BM_MEMORY_TEXT_SIZE - length, nodes);
    return text;
}

char *bm_memory_get(char text[BM_MEMORY_TEXT_SIZE])
{
    int mode;
    uint64_t mask[MASK_WORDS] = {0};
    /* With MPOL_F_RELATIVE_NODES the mask does not hold the machine's own node numbers. */
    if (syscall(SYS_get_mempolicy, &mode, mask, MAX_NODES + 1UL, NULL, 0UL) != 0 ||
        mode & MPOL_F_RELATIVE_NODES)
        return NULL;
    mode = (mode & 0xff) == PREFERRED_MANY ? MPOL_PREFERRED : mode & 0xff;
    enum bm_memory_policy policy = BM_MEMORY_BANDWIDTH;
    while (policy > BM_MEMORY_UNSTATED && policies[policy].mode != mode)
        policy--;
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    if (!nodes || bm_mask_to_bitmap(mask, MASK_WORDS, nodes) != 0)
        policy = BM_MEMORY_UNSTATED;
    else if (policy == BM_MEMORY_BANDWIDTH && hwloc_bitmap_iszero(nodes))
        policy = BM_MEMORY_LOCAL;
    text = bm_memory_format(policy, nodes, text);
    hwloc_bitmap_free(nodes);
    return text;
}
