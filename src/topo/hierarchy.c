/* The public queries about a machine's levels, CPUs and CPU kinds. */
#include "topo/machine.h"
#include "util/error.h"

/* Whether the level at depth separates two neighbouring CPUs that no outer level separates. */
static bool divides(const bindmap_machine_t *machine, int depth)
{
    for (int position = 1; position < machine->cpu_count; position++) {
        int outermost = 0;
        while (outermost <= depth &&
               !bm_machine_starts_object(machine, position, machine->order[outermost]))
            outermost++;
        if (outermost == depth)
            return true;
    }
    return false;
}

int bindmap_machine_levels(const bindmap_machine_t *machine, unsigned flags,
                           bindmap_level_t *levels, int capacity)
{
    if (!machine || flags & ~BINDMAP_LEVELS_REDUCED || (capacity > 0 && !levels))
        return BINDMAP_INVALID;
    int count = 0;
    for (int depth = 0; depth < machine->level_count; depth++) {
        if (flags & BINDMAP_LEVELS_REDUCED && !divides(machine, depth))
            continue;
        if (count < capacity)
            levels[count] = (bindmap_level_t) machine->order[depth];
        count++;
    }
    return count;
}

int bindmap_machine_count(const bindmap_machine_t *machine, bindmap_level_t level)
{
    return machine && bm_level_is_valid(level) ? machine->count[level] : BINDMAP_INVALID;
}

int bindmap_machine_is_uniform(const bindmap_machine_t *machine)
{
    if (!machine)
        return BINDMAP_INVALID;
    for (int depth = 0; depth < machine->level_count; depth++) {
        int level = machine->order[depth];
        if (machine->count[level] == 0 || machine->cpu_count % machine->count[level])
            return 0;
        int width = machine->cpu_count / machine->count[level];
        for (int i = 0; i < machine->cpu_count; i++)
            if (machine->cpu[i].index[level] < 0 ||
                bm_machine_starts_object(machine, i, level) != (i % width == 0))
                return 0;
    }
    return 1;
}

int bindmap_machine_index(const bindmap_machine_t *machine, int cpu, bindmap_level_t level)
{
    const struct bm_cpu *found = machine ? bm_machine_find_cpu(machine, cpu) : NULL;
    return found && bm_level_is_valid(level) ? found->index[level] : BINDMAP_INVALID;
}

bindmap_status_t bindmap_machine_address(const bindmap_machine_t *machine, int cpu, int *package,
                                         int *core, int *thread)
{
    if (!machine || !package || !core || !thread)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_machine_address: an argument is null");
    const struct bm_cpu *found = bm_machine_find_cpu(machine, cpu);
    if (!found)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "this machine has no CPU %d", cpu);

    int its_package = found->index[BINDMAP_PACKAGE];
    *package = its_package < 0 ? 0 : its_package;
    *core = -1;
    *thread = 0;
    for (int i = 0; i <= found - machine->cpu; i++) {
        if (machine->cpu[i].index[BINDMAP_PACKAGE] != its_package)
            continue;
        bool is_new_core = machine->cpu[i].index[BINDMAP_CORE] < 0 ||
                           bm_machine_starts_object(machine, i, BINDMAP_CORE);
        *core += is_new_core;
        *thread = is_new_core ? 0 : *thread + 1;
    }
    return BINDMAP_OK;
}

int bindmap_machine_kind_count(const bindmap_machine_t *machine)
{
    return machine ? machine->kind_count : BINDMAP_INVALID;
}

bindmap_status_t bindmap_machine_kind(const bindmap_machine_t *machine, int kind, int *efficiency,
                                      bindmap_core_type_t *type)
{
    if (!machine || kind < 0 || kind >= machine->kind_count)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "this machine has no CPU kind %d", kind);
    if (efficiency)
        *efficiency = machine->kind[kind].efficiency;
    if (type)
        *type = (bindmap_core_type_t) machine->kind[kind].core_type;
    return BINDMAP_OK;
}
