/* Wrappers for the calls that differ between hwloc 2 and hwloc 3. */
#ifndef BM_TOPO_HWLOC_COMPAT_H
#define BM_TOPO_HWLOC_COMPAT_H

#include <hwloc.h>
#include <stdbool.h>

/* Whether object is an OS device for RDMA verbs. */
bool bm_hwloc_is_verbs(const struct hwloc_obj *object);
/* Whether object is a network interface, and not a verbs device. */
bool bm_hwloc_is_interface(const struct hwloc_obj *object);

/* hwloc's efficiency ranking of a CPU kind, or -1 if it is unknown. */
int bm_hwloc_kind_efficiency(hwloc_topology_t topology, int kind);
/* The value of the info attribute name of a CPU kind, or NULL. */
const char *bm_hwloc_kind_info(hwloc_topology_t topology, int kind, const char *name);

/* Make topology load from the string xml. Returns 0, or -1 on failure. */
int bm_hwloc_set_xml_text(hwloc_topology_t topology, const char *xml);

#endif
