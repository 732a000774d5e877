/* The description of one machine as plain data. It is a block without pointers, so it can be
 * copied, hashed, shared in a segment and sent. After discovery, all code works on this and not on
 * an hwloc topology. */
#ifndef BM_TOPO_MACHINE_H
#define BM_TOPO_MACHINE_H

#include "topo/device.h"
#include "topo/mask.h"

/* The length of an array that is indexed by bindmap_level_t. */
#define BM_LEVELS (BINDMAP_PU + 1)
#define BM_MAX_KINDS 16
#define BM_MAX_DEVICES 1024

/* One hardware thread (PU). */
struct bm_cpu {
    int32_t index[BM_LEVELS]; /* its object's logical index at each level, or BINDMAP_ABSENT */
    int32_t os;               /* its OS number, which masks use */
    int32_t numa_os;          /* the OS number of its NUMA node, or -1 */
    uint8_t kind;
    uint8_t allowed;     /* 1 if the cgroup of the process that discovered the machine allows it */
    uint8_t numa_parent; /* the level of the object that its NUMA node is attached to */
    uint8_t unused;
    int32_t fast_numa_os; /* the OS number of its local NUMA node with the most bandwidth, or -1 */
};

struct bm_kind {
    int32_t efficiency; /* hwloc's ranking, or -1 */
    int32_t core_type;  /* bindmap_core_type_t */
};

/* This header is followed by cpu_count CPUs, and then by device_count devices. The CPUs are in
 * logical order, so each object is a range of consecutive CPUs. The only exception is a NUMA node
 * that has another nested in it. */
struct bindmap_machine {
    uint32_t size; /* of the whole block; a multiple of 8 */
    int32_t cpu_count;
    int32_t device_count;
    int32_t kind_count;
    int32_t mask_words; /* the 64-bit words in a mask that can hold every CPU */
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

/* A "discovery" is what bm_discover returns: one block with a machine, followed by a struct
 * bm_device_label for each of its devices. This returns the size of that block. */
static inline size_t bm_discovery_size(const bindmap_machine_t *machine)
{
    return machine->size + (size_t) machine->device_count * sizeof(struct bm_device_label);
}

static inline const struct bm_device_label *bm_discovery_labels(const bindmap_machine_t *machine)
{
    return (const struct bm_device_label *) ((const char *) machine + machine->size);
}

/* The number of GPUs that ranks can get. Each partition or tile counts as one. */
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
static inline bool bm_machine_starts_object(const bindmap_machine_t *machine, int position,
                                            int level)
{
    return position == 0 ||
           machine->cpu[position].index[level] != machine->cpu[position - 1].index[level];
}

/* A set of CPU numbers or logical indices that needs no allocation. */
struct bm_index_set {
    uint64_t word[BM_MAX_CPUS / 64];
};

/* Add index to set. Returns true if it was not there yet. */
static inline bool bm_index_set_add(struct bm_index_set *set, int index)
{
    bool is_new = !bm_mask_has(set->word, BM_MAX_CPUS / 64, index);
    set->word[index / 64] |= (uint64_t) 1 << index % 64;
    return is_new;
}

/* Parse the name of a level: hwloc's name or a short one (numa, l3, socket), in any letter case.
 * Returns BINDMAP_NO_LEVEL for an unknown name. */
bindmap_level_t bm_level_parse(const char *name);

/* Allocate a zeroed machine with size, cpu_count and device_count set, or return NULL. The caller
 * fills in the CPUs, devices, kinds, order and level_count, calls bm_machine_finish, and later
 * frees the machine with free(). */
bindmap_machine_t *bm_machine_alloc(int cpu_count, int device_count);

/* Compute the fields count and mask_words, and validate the machine. Fails with
 * BINDMAP_ERR_INPUT. */
bindmap_status_t bm_machine_finish(bindmap_machine_t *machine);

/* Whether the size bytes at machine, which come from an untrusted source, start with a valid
 * machine. */
bool bm_machine_is_valid(const bindmap_machine_t *machine, size_t size);

/* The CPU with OS number os, or NULL. */
const struct bm_cpu *bm_machine_find_cpu(const bindmap_machine_t *machine, int os);

/* Set cpus to the CPUs of the object with the given level and index; BINDMAP_NODE and 0 select all
 * CPUs. Returns 0, or -1 if memory ran out. */
int bm_machine_object_cpus(const bindmap_machine_t *machine, bindmap_level_t level, int index,
                           hwloc_bitmap_t cpus);

/* Count the cores that have a CPU in mask. A CPU without a Core object counts as a core. */
int bm_machine_count_cores(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask);

/* Whether the machine has a NIC that ranks can get. */
static inline bool bm_machine_has_nic(const bindmap_machine_t *machine)
{
    for (int i = 0; i < machine->device_count; i++)
        if (bm_device_is_usable(&bm_machine_devices(machine)[i], BM_DEVICE_NIC))
            return true;
    return false;
}

#endif
