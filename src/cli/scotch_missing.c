/* Replaces scotch.c in a build without Scotch. */
#include "cli/scotch.h"

bm_partitioner *const cli_scotch = NULL;
