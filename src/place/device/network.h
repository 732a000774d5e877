/* Passing the choice of a NIC to the network libraries. */
#ifndef BM_PLACE_DEVICE_NETWORK_H
#define BM_PLACE_DEVICE_NETWORK_H

#include "place/device/assign.h"

/* Set the variables that keep this process, which is rank among the count ranks of its node, to its
 * NIC. Those that the user has set stay. False if memory ran out. */
bool bm_network_export(const bindmap_machine_t *machine, const struct bm_rank_devices *ranks,
                       int count, int rank);

#endif
