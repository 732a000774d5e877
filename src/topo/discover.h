/* Discovering a machine with hwloc: this machine, or one that an XML file or a synthetic string
 * describes. */
#ifndef BM_TOPO_DISCOVER_H
#define BM_TOPO_DISCOVER_H

#include "topo/convert.h"

#define BM_MAX_XML_BYTES (64 << 20)
#define BM_MAX_SYNTHETIC_CPUS 16384

/* Discover this machine, including the CPUs that this process may not use. If description is not
 * NULL, load that XML file or synthetic description instead, and fail with BINDMAP_ERR_INPUT if it
 * is unusable. The caller frees *discovery with free(). */
bindmap_status_t bm_discover(const char *description, bindmap_machine_t **discovery);

/* Discover this machine without its GPUs and NICs, which are slow to find on a large machine. */
bindmap_status_t bm_discover_without_devices(bindmap_machine_t **discovery);

/* Configure a topology, before it is loaded, to include everything that bm_convert_topology
 * uses. */
void bm_discover_configure(hwloc_topology_t topology);

#endif
