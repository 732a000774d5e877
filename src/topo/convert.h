/* Converting a loaded hwloc topology into a machine. */
#ifndef BM_TOPO_CONVERT_H
#define BM_TOPO_CONVERT_H

#include "topo/machine.h"

/* Convert topology into a discovery (see machine.h), which the caller frees with free(). is_real
 * says that the topology describes this machine, so that the device drivers can be consulted
 * too. */
bindmap_status_t bm_convert_topology(hwloc_topology_t topology, bool is_real,
                                     bindmap_machine_t **discovery);

#endif
