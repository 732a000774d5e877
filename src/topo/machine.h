/* One machine as plain data: a block without pointers, which can be copied, hashed, shared in a
 * segment and sent. Everything past discovery computes on this, not on an hwloc topology. */
#ifndef BM_TOPO_MACHINE_H
#define BM_TOPO_MACHINE_H

#include "topo/device.h"
#include "topo/mask.h"

/* Arrays by level are indexed with bindmap_level_t. */
#define BM_LEVELS (BINDMAP_PU + 1)
#define BM_MAX_KINDS 16
#define BM_MAX_DEVICES 1024

struct bm_cpu {
    int32_t index[BM_LEVELS]; /* logical, or BINDMAP_ABSENT; 0 at BINDMAP_NODE */
    int32_t os;               /* its number in masks */
    int32_t numa_os;          /* its NUMA node's number in memory policies, or -1 */
    uint8_t kind;
    uint8_t allowed;     /* by the cgroup of the process that discovered the machine */
    uint8_t numa_parent; /* the level that its NUMA node hangs from */
    uint8_t unused;
    int32_t fast_numa_os; /* like numa_os, for the memory beside it with the most bandwidth */
};

struct bm_kind {
    int32_t efficiency; /* hwloc's rank, or -1 */
    int32_t core_type;  /* bindmap_core_type_t */
};

/* Followed by cpu_count CPUs in logical order, so that each object is a run of consecutive CPUs
 * (but for a NUMA node with another nested in it), and then by device_count devices. */
struct bindmap_machine {
    uint32_t size; /* of the whole block; a multiple of 8 */
    int32_t cpu_count;
    int32_t device_count;
    int32_t kind_count;
    int32_t mask_words; /* of a mask that can hold every CPU */
    int32_t level_count;
    uint8_t order[BM_LEVELS];      /* the levels below the node, outermost first */
    int32_t count[BM_LEVELS];      /* objects that hold a CPU; indices can have gaps */
    uint32_t cache_kib[BM_LEVELS]; /* the size of the first cache of the level, or 0 */
    struct bm_kind kind[BM_MAX_KINDS];
    char model[64];
    struct bm_cpu cpu[];
};

static inline const struct bm_device *bm_machine_devices(const bindmap_machine_t *machine)
{
    return (const struct bm_device *) (machine->cpu + machine->cpu_count);
}

/* A discovery is a machine with one label for each device behind it, in one block. */
static inline size_t bm_discovery_size(const bindmap_machine_t *machine)
{
    return machine->size + (size_t) machine->device_count * sizeof(struct bm_device_label);
}

static inline const struct bm_device_label *bm_discovery_labels(const bindmap_machine_t *machine)
{
    return (const struct bm_device_label *) ((const char *) machine + machine->size);
}

/* Those that ranks can get, each part as one. */
static inline int bm_machine_count_gpus(const bindmap_machine_t *machine)
{
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        count += bm_device_is_usable(&bm_machine_devices(machine)[i], BM_DEVICE_GPU);
    return count;
}

static inline bool bm_level_is_valid(bindmap_level_t level)
{
    return level >= BINDMAP_NODE && level <= BINDMAP_PU;
}

/* Whether the CPU at position is in another object of level than the CPU before it. */
static inline bool bm_machine_starts(const bindmap_machine_t *machine, int position, int level)
{
    return position == 0 ||
           machine->cpu[position].index[level] != machine->cpu[position - 1].index[level];
}

/* A set of CPU numbers or logical indices that needs no allocation. */
struct bm_index_set {
    uint64_t word[BM_MAX_CPUS / 64];
};

/* True if index was not there yet. */
static inline bool bm_index_set_add(struct bm_index_set *set, int index)
{
    bool is_new = !bm_mask_has(set->word, BM_MAX_CPUS / 64, index);
    set->word[index / 64] |= (uint64_t) 1 << index % 64;
    return is_new;
}

/* The level with hwloc's name or a short one (numa, l3, socket), in any letter case; else
 * BINDMAP_NO_LEVEL. */
bindmap_level_t bm_level_parse(const char *name);

/* A zeroed machine with its size and two counts set, or NULL. Free it with free(). The maker
 * fills in the CPUs, devices, kinds, order and level_count, and calls bm_machine_finish. */
bindmap_machine_t *bm_machine_alloc(int cpu_count, int device_count);

/* Work out count and mask_words, then check the machine. Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t bm_machine_finish(bindmap_machine_t *machine);

/* Whether the size bytes at machine, from an untrusted source, start with a usable machine. */
bool bm_machine_is_valid(const bindmap_machine_t *machine, size_t size);

/* The CPU with OS number os, or NULL. */
const struct bm_cpu *bm_machine_find_cpu(const bindmap_machine_t *machine, int os);

/* Set cpus to those of object index at level; BINDMAP_NODE and 0 give all. -1 if out of memory. */
int bm_machine_object_cpus(const bindmap_machine_t *machine, bindmap_level_t level, int index,
                           hwloc_bitmap_t cpus);

/* Whether the machine's description lists a NIC of a fabric. */
static inline bool bm_machine_has_nic(const bindmap_machine_t *machine)
{
    for (int i = 0; i < machine->device_count; i++)
        if (bm_device_is_usable(&bm_machine_devices(machine)[i], BM_DEVICE_NIC))
            return true;
    return false;
}

#endif
