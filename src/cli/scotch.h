/* The graph partitioner built on Scotch. Only the command links Scotch, so the library takes this
 * as a function pointer. */
#ifndef BM_CLI_SCOTCH_H
#define BM_CLI_SCOTCH_H

#include "order/partition.h"

/* NULL in a build without Scotch. */
extern bm_partitioner *const cli_scotch;

#endif
