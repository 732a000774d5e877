/* Wrappers for the calls that differ between versions of hwloc, from 2.2 to 3. */
#ifndef BM_TOPO_HWLOC_COMPAT_H
#define BM_TOPO_HWLOC_COMPAT_H

#include <hwloc.h>
#include <stdbool.h>

#include "bindmap.h"

#define BM_HWLOC_HAS_KINDS (HWLOC_API_VERSION >= 0x00020400)

/* Fail with BINDMAP_ERR_SYSTEM if the hwloc that our calls reach has another major version than
 * bindmap was compiled with, or is too old to have all the functions that it calls. An MPI can
 * bring such an hwloc into the process, and any other call of it may then crash. */
bindmap_status_t bm_hwloc_check(void);

/* Whether object is an OS device for RDMA verbs. */
bool bm_hwloc_is_verbs(const struct hwloc_obj *object);
/* Whether object is a network interface, and not a verbs device. */
bool bm_hwloc_is_interface(const struct hwloc_obj *object);

/* The bandwidth between pu and numa in MiB/s, or 0 if the firmware or hwloc does not report it. */
hwloc_uint64_t bm_hwloc_bandwidth(hwloc_topology_t topology, hwloc_obj_t numa, hwloc_obj_t pu);

/* The number of CPU kinds, which is 0 if hwloc knows of none. */
int bm_hwloc_kind_count(hwloc_topology_t topology);
/* The kind that all of cpus have, or -1. */
int bm_hwloc_kind_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus);
/* hwloc's efficiency ranking of a CPU kind, or -1 if it is unknown. */
int bm_hwloc_kind_efficiency(hwloc_topology_t topology, int kind);
/* The value of the info attribute name of a CPU kind, or NULL. */
const char *bm_hwloc_kind_info(hwloc_topology_t topology, int kind, const char *name);

/* Make topology load from the string xml. Returns 0, or -1 on failure. */
int bm_hwloc_set_xml_text(hwloc_topology_t topology, const char *xml);

#endif
