#include "cli/scotch.h"

bm_partitioner *const cli_scotch = NULL;
