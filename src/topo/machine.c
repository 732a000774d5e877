/* Allocates, searches and validates a bindmap_machine_t. */
#include "topo/machine.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/error.h"

_Static_assert(sizeof(bindmap_machine_t) % 8 == 0 && sizeof(struct bm_cpu) % 8 == 0 &&
                   sizeof(struct bm_device) % 8 == 0,
               "each part of a machine keeps the next aligned");

static size_t machine_size(int cpu_count, int device_count)
{
    return sizeof(bindmap_machine_t) + (size_t) cpu_count * sizeof(struct bm_cpu) +
           (size_t) device_count * sizeof(struct bm_device);
}

static bool counts_are_valid(int cpu_count, int device_count)
{
    return cpu_count >= 1 && cpu_count <= BM_MAX_CPUS && device_count >= 0 &&
           device_count <= BM_MAX_DEVICES;
}

bindmap_machine_t *bm_machine_alloc(int cpu_count, int device_count)
{
    size_t size = machine_size(cpu_count, device_count);
    bindmap_machine_t *machine = calloc(1, size);
    if (machine) {
        machine->size = (uint32_t) size;
        machine->cpu_count = cpu_count;
        machine->device_count = device_count;
    }
    return machine;
}

const struct bm_cpu *bm_machine_find_cpu(const bindmap_machine_t *machine, int os)
{
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].os == os)
            return &machine->cpu[i];
    return NULL;
}

int bm_machine_object_cpus(const bindmap_machine_t *machine, bindmap_level_t level, int index,
                           hwloc_bitmap_t cpus)
{
    hwloc_bitmap_zero(cpus);
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].index[level] == index &&
            hwloc_bitmap_set(cpus, (unsigned) machine->cpu[i].os) < 0)
            return -1;
    return 0;
}

int bindmap_machine_count_under(const bindmap_machine_t *machine, bindmap_level_t outer, int index,
                                bindmap_level_t inner)
{
    if (!machine || !bm_level_is_valid(outer) || !bm_level_is_valid(inner) || index < 0)
        return BINDMAP_INVALID;
    struct bm_index_set seen = {0};
    int count = 0;
    for (int i = 0; i < machine->cpu_count; i++) {
        const int32_t *indices = machine->cpu[i].index;
        if (indices[outer] == index && indices[inner] >= 0)
            count += bm_index_set_add(&seen, indices[inner]);
    }
    return count;
}

/* The machine's levels as a bit set. Returns 0 unless they are valid, distinct, and end with the
 * PU. */
static unsigned level_set(const bindmap_machine_t *machine)
{
    if (machine->level_count < 1 || machine->level_count > BM_LEVELS ||
        machine->order[machine->level_count - 1] != BINDMAP_PU)
        return 0;
    unsigned set = 1U << BINDMAP_NODE;
    for (int i = 0; i < machine->level_count; i++) {
        unsigned level = machine->order[i];
        if (!bm_level_is_valid((bindmap_level_t) level) || set >> level & 1)
            return 0;
        set |= 1U << level;
    }
    return set;
}

static bool cpu_is_valid(const struct bm_cpu *cpu, unsigned levels, int kind_count)
{
    for (int level = 0; level < BM_LEVELS; level++) {
        int index = cpu->index[level];
        if (index != BINDMAP_ABSENT &&
            (index < 0 || index >= BM_MAX_CPUS || !(levels >> level & 1)))
            return false;
    }
    return cpu->index[BINDMAP_NODE] == 0 && cpu->index[BINDMAP_PU] >= 0 && cpu->os >= 0 &&
           cpu->os < BM_MAX_CPUS && cpu->kind < kind_count && cpu->numa_parent < BM_LEVELS;
}

/* The number of 64-bit words in a mask that can hold every CPU. Returns 0 if a CPU is invalid or is
 * listed twice. */
static int mask_words(const bindmap_machine_t *machine)
{
    unsigned levels = level_set(machine);
    struct bm_index_set seen = {0};
    int last = 0;
    for (int i = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        if (!cpu_is_valid(cpu, levels, machine->kind_count) || !bm_index_set_add(&seen, cpu->os))
            return 0;
        last = cpu->os > last ? cpu->os : last;
    }
    return last / 64 + 1;
}

/* Whether each level has the stated number of objects, and each object other than a NUMA node is a
 * range of consecutive CPUs. */
static bool levels_are_valid(const bindmap_machine_t *machine)
{
    for (int level = BINDMAP_NODE; level < BM_LEVELS; level++) {
        int count = bindmap_machine_count_under(machine, BINDMAP_NODE, 0, (bindmap_level_t) level);
        int runs = 0;
        for (int i = 0; i < machine->cpu_count; i++)
            runs +=
                machine->cpu[i].index[level] >= 0 && bm_machine_starts_object(machine, i, level);
        if (count != machine->count[level] || (level != BINDMAP_NUMA && runs != count))
            return false;
    }
    return machine->count[BINDMAP_PU] == machine->cpu_count;
}

bool bm_machine_is_valid(const bindmap_machine_t *machine, size_t size)
{
    if (size < sizeof *machine || size < machine->size ||
        !counts_are_valid(machine->cpu_count, machine->device_count) ||
        machine->size != machine_size(machine->cpu_count, machine->device_count) ||
        machine->kind_count > BM_MAX_KINDS || machine->mask_words < 1 ||
        machine->mask_words != mask_words(machine) || !levels_are_valid(machine) ||
        !bm_is_terminated(machine->model, sizeof machine->model))
        return false;
    for (int i = 0; i < machine->kind_count; i++)
        if (machine->kind[i].core_type < 0 || machine->kind[i].core_type > BINDMAP_CORE_EFFICIENCY)
            return false;
    for (int i = 0; i < machine->device_count; i++)
        if (!bm_device_is_valid(&bm_machine_devices(machine)[i], machine->cpu_count))
            return false;
    return true;
}

bindmap_status_t bm_machine_finish(bindmap_machine_t *machine)
{
    if (!counts_are_valid(machine->cpu_count, machine->device_count))
        return bm_fail(BINDMAP_ERR_INPUT, "a machine must have 1 to %d CPUs and at most %d devices",
                       BM_MAX_CPUS, BM_MAX_DEVICES);
    machine->mask_words = mask_words(machine);
    for (int level = BINDMAP_NODE; level < BM_LEVELS && machine->mask_words; level++)
        machine->count[level] =
            bindmap_machine_count_under(machine, BINDMAP_NODE, 0, (bindmap_level_t) level);
    if (!bm_machine_is_valid(machine, machine->size))
        return bm_fail(BINDMAP_ERR_INPUT,
                       "the machine's CPUs, levels and devices contradict one another, or a CPU "
                       "is past the limit of %d",
                       BM_MAX_CPUS - 1);
    return BINDMAP_OK;
}

int bm_machine_count_cores(const bindmap_machine_t *machine, hwloc_const_bitmap_t mask)
{
    int cores = 0, previous = BINDMAP_INVALID;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++) {
        if (hwloc_bitmap_isset(mask, (unsigned) cpu->os)) {
            cores += cpu->index[BINDMAP_CORE] < 0 || cpu->index[BINDMAP_CORE] != previous;
            previous = cpu->index[BINDMAP_CORE];
        }
    }
    return cores;
}
