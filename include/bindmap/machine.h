/* The hardware of a node. Part of <bindmap.h>, whose rules for queries hold here.
 * A bad argument gives BINDMAP_INVALID, or BINDMAP_ERR_ARGUMENT where a status is returned. */
#ifndef BINDMAP_MACHINE_H
#define BINDMAP_MACHINE_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bindmap_machine bindmap_machine_t;

typedef enum {
    BINDMAP_CORE_UNKNOWN = 0, /* also where all cores are alike */
    BINDMAP_CORE_PERFORMANCE = 1,
    BINDMAP_CORE_EFFICIENCY = 2
} bindmap_core_type_t;

/* For bindmap_machine_levels: leave out the levels that divide nothing. */
#define BINDMAP_LEVELS_REDUCED 1U

/* The machine of node, or NULL for a bad argument. */
const bindmap_machine_t *bindmap_machine(const bindmap_t *map, int node);

/* Count the machine's levels below the node, and write the first capacity of them to levels,
 * outermost first. flags is 0 or BINDMAP_LEVELS_REDUCED. */
int bindmap_machine_levels(const bindmap_machine_t *machine, unsigned flags,
                           bindmap_level_t *levels, int capacity);

/* The number of objects at level that hold a CPU. NUMA nodes over the same CPUs count once. */
int bindmap_machine_count(const bindmap_machine_t *machine, bindmap_level_t level);

/* The number of objects at level inner that share a CPU with object index of level outer. */
int bindmap_machine_count_under(const bindmap_machine_t *machine, bindmap_level_t outer, int index,
                                bindmap_level_t inner);

/* 1 if every CPU has every level and all objects of a level hold as many CPUs, else 0. */
int bindmap_machine_is_uniform(const bindmap_machine_t *machine);

/* The logical index of the object at level that holds the CPU with OS number cpu, or
 * BINDMAP_ABSENT. */
int bindmap_machine_index(const bindmap_machine_t *machine, int cpu, bindmap_level_t level);

/* The address of the CPU with OS number cpu: its package in the machine, its core in that
 * package and its thread in that core. Without Package objects the machine is package 0; without
 * Core objects each CPU is a core. */
bindmap_status_t bindmap_machine_address(const bindmap_machine_t *machine, int cpu, int *package,
                                         int *core, int *thread);

/* The number of CPU kinds: at least 1. */
int bindmap_machine_kind_count(const bindmap_machine_t *machine);

/* Describe a CPU kind. *efficiency is hwloc's rank, from 0 for the kind that uses least power up
 * to the fastest, or -1 if unknown. Either output can be NULL. */
bindmap_status_t bindmap_machine_kind(const bindmap_machine_t *machine, int kind, int *efficiency,
                                      bindmap_core_type_t *type);

#ifdef __cplusplus
}
#endif

#endif
