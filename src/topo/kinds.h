/* Reading the kinds of CPU of a machine from hwloc. */
#ifndef BM_TOPO_KINDS_H
#define BM_TOPO_KINDS_H

#include "topo/machine.h"

/* Fill in the machine's list of kinds and the kind of each CPU. The machine's CPUs must already
 * have been read from topology. */
void bm_kinds_read(hwloc_topology_t topology, bindmap_machine_t *machine);

#endif
