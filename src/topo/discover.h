/* From hwloc to a machine. */
#ifndef BM_TOPO_DISCOVER_H
#define BM_TOPO_DISCOVER_H

#include "topo/machine.h"

#define BM_MAX_XML_BYTES (64 << 20)
#define BM_MAX_SYNTHETIC_CPUS 16384

/* A discovery is a machine with one label for each device behind it, in one block. */
static inline size_t bm_discovery_size(const bindmap_machine_t *machine)
{
    return machine->size + (size_t) machine->device_count * sizeof(struct bm_device_label);
}

static inline const struct bm_device_label *bm_discovery_labels(const bindmap_machine_t *machine)
{
    return (const struct bm_device_label *) ((const char *) machine + machine->size);
}

/* Discover the whole of this machine or, if description is not NULL, of the one in that XML file
 * or synthetic description (BINDMAP_ERR_INPUT if it is unusable). Free *discovery with free(). */
bindmap_status_t bm_discover(const char *description, bindmap_machine_t **discovery);

/* The same from a loaded topology, which is this machine's if is_real. */
bindmap_status_t bm_discover_from(hwloc_topology_t topology, bool is_real,
                                  bindmap_machine_t **discovery);

/* Ask a topology that is not loaded yet for all that bm_discover_from uses. */
void bm_discover_configure(hwloc_topology_t topology);

#endif
