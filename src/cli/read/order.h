/* Reads one rank's node and local rank from the JSON of `bindmap order`. */
#ifndef BM_CLI_READ_ORDER_H
#define BM_CLI_READ_ORDER_H

#include "map/layout.h"

/* Set *location to the node and local rank of rank. size is the number of ranks that the order must
 * have, or -1 for any. The file is streamed, and only one bit is kept for each rank. Fails with
 * BINDMAP_ERR_INPUT. */
bindmap_status_t cli_order_locate(const char *path, int rank, int size,
                                  struct bm_location *location);

#endif
