/* Pass the choice of a NIC on to the network libraries. */
#ifndef BM_PLACE_DEVICE_NETWORK_H
#define BM_PLACE_DEVICE_NETWORK_H

#include "place/device/assign.h"

/* Set the variables that make this process use the NIC in ranks[rank]. ranks describes all count
 * ranks of the node, and machine has its device labels. Variables that the user has set are kept.
 * Returns false if memory ran out. */
bool bm_network_export(const bindmap_machine_t *machine, const struct bm_rank_devices *ranks,
                       int count, int rank);

#endif
