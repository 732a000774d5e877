/* Converts an hwloc topology into a bindmap_machine_t. */
#include "topo/convert.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topo/hwloc_compat.h"
#include "topo/kinds.h"
#include "util/error.h"

/* The bindmap level of an hwloc object, or BINDMAP_NO_LEVEL if it has none. */
static bindmap_level_t level_of(const struct hwloc_obj *object)
{
    switch (object->type) {
    case HWLOC_OBJ_MACHINE:
        return BINDMAP_NODE;
    case HWLOC_OBJ_PACKAGE:
        return BINDMAP_PACKAGE;
    case HWLOC_OBJ_DIE:
        return BINDMAP_DIE;
    case HWLOC_OBJ_GROUP:
        if (object->attr->group.depth > BINDMAP_GROUP3 - BINDMAP_GROUP0)
            return BINDMAP_NO_LEVEL;
        return (bindmap_level_t) (BINDMAP_GROUP0 + object->attr->group.depth);
    case HWLOC_OBJ_CORE:
        return BINDMAP_CORE;
    case HWLOC_OBJ_PU:
        return BINDMAP_PU;
    default:
        if (!hwloc_obj_type_is_dcache(object->type))
            return BINDMAP_NO_LEVEL;
        return (bindmap_level_t) (BINDMAP_L1 - (int) (object->type - HWLOC_OBJ_L1CACHE));
    }
}

/* The NUMA node of a PU: the one with the smallest cpuset that holds it, and the first on a tie. */
static hwloc_obj_t numa_of(hwloc_topology_t topology, const struct hwloc_obj *pu)
{
    hwloc_obj_t best = NULL;
    hwloc_obj_t numa = NULL;
    while ((numa = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, numa)))
        if (hwloc_bitmap_isset(numa->cpuset, pu->os_index) &&
            (!best || hwloc_bitmap_weight(numa->cpuset) < hwloc_bitmap_weight(best->cpuset)))
            best = numa;
    return best;
}

/* Whether the memory numa is faster than the memory than. GPU memory never is. Reported bandwidths
 * decide first, and then the subtype. With neither, an additional memory that is no larger than the
 * main memory counts as faster, because slow memory is only installed for its capacity. */
static bool is_faster(hwloc_topology_t topology, hwloc_obj_t numa, hwloc_obj_t than, hwloc_obj_t pu)
{
    hwloc_uint64_t own = bm_hwloc_bandwidth(topology, numa, pu);
    hwloc_uint64_t other = bm_hwloc_bandwidth(topology, than, pu);
    if (numa->subtype && strcmp(numa->subtype, "GPUMemory") == 0)
        return false;
    if (own && other)
        return own > other;
    if (numa->subtype)
        return strcmp(numa->subtype, "HBM") == 0 || strcmp(numa->subtype, "MCDRAM") == 0;
    hwloc_uint64_t size = numa->attr->numanode.local_memory;
    return !than->subtype && size > 0 && size <= than->attr->numanode.local_memory;
}

/* The fastest of the NUMA nodes that have the same CPUs as first. */
static hwloc_obj_t fastest_memory(hwloc_topology_t topology, hwloc_obj_t first, hwloc_obj_t pu)
{
    hwloc_obj_t best = first;
    for (hwloc_obj_t numa = first->next_cousin; numa; numa = numa->next_cousin)
        if (hwloc_bitmap_isequal(numa->cpuset, first->cpuset) &&
            is_faster(topology, numa, best, pu))
            best = numa;
    return best;
}

static unsigned first_pu(const struct hwloc_obj *object)
{
    while (object->first_child)
        object = object->first_child;
    return object->logical_index;
}

/* The logical index of object. Offline CPUs can leave objects of one type at two depths, such as
 * some cores above their L1 caches and some below. hwloc then numbers each depth from 0, so this
 * numbers all of those objects together, in order of their CPUs. */
static int32_t index_of(hwloc_topology_t topology, const struct hwloc_obj *object)
{
    if (object->type == HWLOC_OBJ_GROUP ||
        hwloc_get_type_depth(topology, object->type) != HWLOC_TYPE_DEPTH_MULTIPLE)
        return (int32_t) object->logical_index;
    int32_t index = 0;
    for (int depth = 0; depth < hwloc_topology_get_depth(topology); depth++)
        for (hwloc_obj_t other = hwloc_get_obj_by_depth(topology, depth, 0);
             other && other->type == object->type; other = other->next_cousin)
            index += first_pu(other) < first_pu(object);
    return index;
}

/* Fill in cpu from a PU. Returns the depth of the object that its NUMA node is attached to. */
static int read_cpu(hwloc_topology_t topology, hwloc_obj_t pu, struct bm_cpu *cpu)
{
    for (int level = 0; level < BM_LEVELS; level++)
        cpu->index[level] = BINDMAP_ABSENT;
    for (hwloc_obj_t object = pu; object; object = object->parent)
        if (level_of(object) != BINDMAP_NO_LEVEL)
            cpu->index[level_of(object)] = index_of(topology, object);
    cpu->os = (int32_t) pu->os_index;
    cpu->allowed =
        hwloc_bitmap_isset(hwloc_topology_get_allowed_cpuset(topology), pu->os_index) != 0;
    cpu->numa_os = cpu->fast_numa_os = -1;
    cpu->numa_parent = BINDMAP_NODE;

    hwloc_obj_t numa = numa_of(topology, pu);
    if (!numa)
        return 0;
    cpu->index[BINDMAP_NUMA] = (int32_t) numa->logical_index;
    cpu->numa_os = (int32_t) numa->os_index;
    cpu->fast_numa_os = (int32_t) fastest_memory(topology, numa, pu)->os_index;
    hwloc_obj_t parent = numa->parent;
    while (level_of(parent) == BINDMAP_NO_LEVEL || parent == pu)
        parent = parent->parent;
    cpu->numa_parent = (uint8_t) level_of(parent);
    return parent->depth;
}

/* List the machine's levels, outermost first. The NUMA level goes just inside the level at
 * numa_depth. */
static void read_levels(hwloc_topology_t topology, int numa_depth, bindmap_machine_t *machine)
{
    unsigned seen = 1U << BINDMAP_NODE;
    for (int depth = 0; depth < hwloc_topology_get_depth(topology); depth++) {
        hwloc_obj_t first = hwloc_get_obj_by_depth(topology, depth, 0);
        bindmap_level_t level = level_of(first);
        if (level != BINDMAP_NO_LEVEL && !(seen >> level & 1)) {
            seen |= 1U << level;
            machine->order[machine->level_count++] = (uint8_t) level;
            if (hwloc_obj_type_is_dcache(first->type))
                machine->cache_kib[level] = (uint32_t) (first->attr->cache.size >> 10);
        }
        if (depth == numa_depth)
            machine->order[machine->level_count++] = BINDMAP_NUMA;
    }
}

static void read_processors(hwloc_topology_t topology, bindmap_machine_t *machine)
{
    int numa_depth = 0;
    for (int i = 0; i < machine->cpu_count; i++) {
        hwloc_obj_t pu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned) i);
        int depth = read_cpu(topology, pu, &machine->cpu[i]);
        numa_depth = depth > numa_depth ? depth : numa_depth;
    }
    read_levels(topology, numa_depth, machine);
    bm_kinds_read(topology, machine);

    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model =
        hwloc_obj_get_info_by_name(package ? package : hwloc_get_root_obj(topology), "CPUModel");
    snprintf(machine->model, sizeof machine->model, "%s", model ? model : "");
}

bindmap_status_t bm_convert_topology(hwloc_topology_t topology, bool is_real,
                                     bindmap_machine_t **discovery)
{
    struct bm_device *devices = NULL;
    struct bm_device_label *labels = NULL;
    int count = 0;
    bindmap_status_t status = bm_devices_find(topology, is_real, &devices, &labels, &count);
    if (status)
        return status;

    bindmap_machine_t *without_labels =
        bm_machine_alloc(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), count);
    bindmap_machine_t *machine =
        without_labels ? realloc(without_labels, bm_discovery_size(without_labels)) : NULL;
    if (machine && count > 0) {
        memcpy((void *) bm_machine_devices(machine), devices, (size_t) count * sizeof *devices);
        memcpy((void *) bm_discovery_labels(machine), labels, (size_t) count * sizeof *labels);
    }
    free(labels);
    free(devices);
    if (!machine) {
        free(without_labels);
        return bm_fail_memory();
    }

    read_processors(topology, machine);
    status = bm_machine_finish(machine);
    if (status)
        free(machine);
    else
        *discovery = machine;
    return status;
}
