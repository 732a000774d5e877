/* Loading an hwloc topology: this machine's, a file's or a synthetic one. */
#ifndef BM_TOPO_DISCOVER_H
#define BM_TOPO_DISCOVER_H

#include "topo/convert.h"

#define BM_MAX_XML_BYTES (64 << 20)
#define BM_MAX_SYNTHETIC_CPUS 16384

/* Discover the whole of this machine or, if description is not NULL, of the one in that XML file
 * or synthetic description (BINDMAP_ERR_INPUT if it is unusable). Free *discovery with free(). */
bindmap_status_t bm_discover(const char *description, bindmap_machine_t **discovery);

/* This machine without its devices, which take long to find on a large one. */
bindmap_status_t bm_discover_without_devices(bindmap_machine_t **discovery);

/* Ask a topology that is not loaded yet for all that bm_convert_topology uses. */
void bm_discover_configure(hwloc_topology_t topology);

#endif
