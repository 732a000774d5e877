/* CPU kinds, from hwloc's. */
#ifndef BM_TOPO_KINDS_H
#define BM_TOPO_KINDS_H

#include "topo/machine.h"

/* Fill in the kinds of machine, whose CPUs are the topology's, and the kind of each CPU. */
void bm_kinds_read(hwloc_topology_t topology, bindmap_machine_t *machine);

#endif
