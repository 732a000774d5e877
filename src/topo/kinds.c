/* Reads hwloc's CPU kinds, and classifies them as performance or efficiency cores. */
#include "topo/kinds.h"

#include <stdlib.h>
#include <string.h>

#include "topo/hwloc_compat.h"

/* A kind is slow if it has less than this share of the fastest kind's speed. The margin is needed
 * because cores of one design differ by a few percent in top speed, and hwloc makes separate kinds
 * of those too. */
#define SLOW_PERCENT 85

/* Whether kind is much slower than the kind fastest. If no speed is reported, only the
 * lowest-ranked kind counts as slow. */
static bool is_slow(hwloc_topology_t topology, int kind, int fastest)
{
    static const char *const measures[] = {"LinuxCapacity", "FrequencyMaxMHz"};
    bool is_measured = false;
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++) {
        const char *own = bm_hwloc_kind_info(topology, kind, measures[i]);
        const char *best = bm_hwloc_kind_info(topology, fastest, measures[i]);
        if (own && best && strtod(own, NULL) * 100 < strtod(best, NULL) * SLOW_PERCENT)
            return true;
        is_measured |= own && best;
    }
    return !is_measured && kind == 0;
}

/* Set the core type of each kind to the one that the hardware reports, or else by comparing the
 * kind with the fastest. If all kinds get the same type, it becomes BINDMAP_CORE_UNKNOWN. */
static void set_core_types(hwloc_topology_t topology, struct bm_kind *kinds, int count)
{
    bool is_hybrid = false;
    for (int kind = 0; kind < count; kind++) {
        const char *stated = bm_hwloc_kind_info(topology, kind, "CoreType");
        bool is_ranked = count > 1 && kinds[kind].efficiency >= 0;
        bool is_efficient = stated ? strstr(stated, "Atom") || strstr(stated, "LowPower") ||
                                         strstr(stated, "Efficien")
                                   : is_ranked && is_slow(topology, kind, count - 1);
        kinds[kind].core_type = is_efficient ? BINDMAP_CORE_EFFICIENCY : BINDMAP_CORE_PERFORMANCE;
        is_hybrid |= kinds[kind].core_type != kinds[0].core_type;
    }
    for (int kind = 0; kind < count && !is_hybrid; kind++)
        kinds[kind].core_type = BINDMAP_CORE_UNKNOWN;
}

void bm_kinds_read(hwloc_topology_t topology, bindmap_machine_t *machine)
{
    /* The last entry is reserved for CPUs that have no kind in hwloc, or a kind beyond our
     * limit. */
    int count = bm_hwloc_kind_count(topology);
    count = count < BM_MAX_KINDS ? count : BM_MAX_KINDS - 1;
    for (int kind = 0; kind < count; kind++)
        machine->kind[kind].efficiency = bm_hwloc_kind_efficiency(topology, kind);
    set_core_types(topology, machine->kind, count);

    machine->kind_count = count;
    for (int i = 0; i < machine->cpu_count; i++) {
        hwloc_obj_t pu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned) i);
        int kind = bm_hwloc_kind_of(topology, pu->cpuset);
        if (kind < 0 || kind >= count) {
            kind = count;
            machine->kind[kind].efficiency = -1;
            machine->kind_count = count + 1;
        }
        machine->cpu[i].kind = (uint8_t) kind;
    }
}
