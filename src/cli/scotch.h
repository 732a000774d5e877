/* Scotch, which only the command links. */
#ifndef BM_CLI_SCOTCH_H
#define BM_CLI_SCOTCH_H

#include "order/partition.h"

/* NULL in a build without Scotch. */
extern bm_partitioner *const cli_scotch;

#endif
