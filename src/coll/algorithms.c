#include "coll/algorithms.h"

bm_algorithm_fn *const bm_algorithms[BM_COLLECTIVES][BM_ALGORITHMS] = {
#define COLLECTIVE(ID, NAME, HOST, ARGUMENTS, FLOW, SEND, RECEIVE, REDUCES, ...)                   \
    {NULL, __VA_ARGS__},
#include "coll/collectives.def"
};
