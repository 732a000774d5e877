/* From a loaded hwloc topology to a machine. */
#ifndef BM_TOPO_CONVERT_H
#define BM_TOPO_CONVERT_H

#include "topo/machine.h"

/* The topology is this machine's if is_real. Free *discovery with free(). */
bindmap_status_t bm_convert_topology(hwloc_topology_t topology, bool is_real,
                                     bindmap_machine_t **discovery);

#endif
