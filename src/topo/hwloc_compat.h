/* The calls that differ between hwloc 2 and hwloc 3. */
#ifndef BM_TOPO_HWLOC_COMPAT_H
#define BM_TOPO_HWLOC_COMPAT_H

#include <hwloc.h>
#include <stdbool.h>

/* Whether object is an OS device for RDMA verbs; or a network interface, and not such a device. */
bool bm_hwloc_is_verbs(const struct hwloc_obj *object);
bool bm_hwloc_is_interface(const struct hwloc_obj *object);

/* The rank of a CPU kind, or -1; and the value of one of its attributes, or NULL. */
int bm_hwloc_kind_efficiency(hwloc_topology_t topology, int kind);
const char *bm_hwloc_kind_info(hwloc_topology_t topology, int kind, const char *name);

/* Make topology load from the text xml. 0, or -1 on failure. */
int bm_hwloc_set_xml_text(hwloc_topology_t topology, const char *xml);

#endif
