/* Queries about the hardware of a node. This header is part of <bindmap.h>, and the rules for
 * queries at the top of that file hold here. For a bad argument, a function returns
 * BINDMAP_INVALID, or BINDMAP_ERR_ARGUMENT if it returns a status. */
#ifndef BINDMAP_MACHINE_H
#define BINDMAP_MACHINE_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The hardware of one node. It belongs to the map that it came from. */
typedef struct bindmap_machine bindmap_machine_t;

/* The type of the cores of one CPU kind. */
typedef enum {
    BINDMAP_CORE_UNKNOWN = 0, /* also used if all cores are of one type */
    BINDMAP_CORE_PERFORMANCE = 1,
    BINDMAP_CORE_EFFICIENCY = 2
} bindmap_core_type_t;

/* A flag for bindmap_machine_levels: omit each level that divides the CPUs no further than the
 * levels outside it do. */
#define BINDMAP_LEVELS_REDUCED 1U

/* Return the hardware of node, or NULL for a bad argument. */
const bindmap_machine_t *bindmap_machine(const bindmap_t *map, int node);

/* Return the number of levels that the machine has below BINDMAP_NODE, and write at most capacity
 * of them to the array levels, outermost first. flags is 0 or BINDMAP_LEVELS_REDUCED. */
int bindmap_machine_levels(const bindmap_machine_t *machine, unsigned flags,
                           bindmap_level_t *levels, int capacity);

/* Return the number of objects at level that hold at least one CPU. NUMA nodes with the same CPUs
 * count as one. */
int bindmap_machine_count(const bindmap_machine_t *machine, bindmap_level_t level);

/* Return the number of objects at level inner that share a CPU with one given object. That object
 * is at level outer, and index is its logical index. */
int bindmap_machine_count_under(const bindmap_machine_t *machine, bindmap_level_t outer, int index,
                                bindmap_level_t inner);

/* Return 1 if every CPU is in an object of each of the machine's levels, and all objects of a level
 * hold the same number of CPUs. Otherwise return 0. */
int bindmap_machine_is_uniform(const bindmap_machine_t *machine);

/* Return the logical index of the object at level that holds the CPU with OS number cpu, or
 * BINDMAP_ABSENT if that CPU is in no object of the level. */
int bindmap_machine_index(const bindmap_machine_t *machine, int cpu, bindmap_level_t level);

/* Locate the CPU with OS number cpu. Sets *package to the position of its package in the machine,
 * *core to that of its core in the package, and *thread to its own position in the core. A machine
 * without Package objects counts as package 0. Without Core objects, each CPU counts as a core. */
bindmap_status_t bindmap_machine_address(const bindmap_machine_t *machine, int cpu, int *package,
                                         int *core, int *thread);

/* Return the number of CPU kinds, which is at least 1. */
int bindmap_machine_kind_count(const bindmap_machine_t *machine);

/* Describe a CPU kind; kinds are numbered from 0. *efficiency is set to hwloc's ranking of the
 * kind, which runs from 0 for the kind that uses the least power up to the fastest kind, or to -1
 * if that is unknown. *type is set to the type of its cores. Either output can be NULL. */
bindmap_status_t bindmap_machine_kind(const bindmap_machine_t *machine, int kind, int *efficiency,
                                      bindmap_core_type_t *type);

#ifdef __cplusplus
}
#endif

#endif
