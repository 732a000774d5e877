/* Counts the outcomes of collective calls, and names them for BINDMAP_STATS. */
#include "coll/outcome.h"

atomic_bool bm_counting;
_Atomic uint64_t bm_counts[BM_COLLECTIVES][BM_OUTCOMES];

void bm_coll_count_calls(void)
{
    bm_counting = true;
}

uint64_t bm_coll_calls(enum bm_collective collective, enum bm_outcome outcome)
{
    return bm_counts[collective][outcome];
}

const char *bm_outcome_name(enum bm_outcome outcome)
{
    static const char *const names[BM_OUTCOMES] = {
        [BM_SERVED] = "served",
        [BM_PASSED_OFF] = "turned off",
        [BM_PASSED_NOT_SET_UP] = "new communicator",
        [BM_PASSED_RULE] = "chosen by the table",
        [BM_PASSED_FABRIC] = "between nodes with a fabric",
        [BM_PASSED_ALONE] = "one rank",
        [BM_PASSED_INTER] = "intercommunicator",
        [BM_PASSED_FOREIGN] = "foreign job",
        [BM_PASSED_BUDGET] = "past the budget",
        [BM_PASSED_SETUP] = "set-up failed",
        [BM_PASSED_ARGUMENT] = "invalid argument",
        [BM_PASSED_OPERATION] = "operation not served",
        [BM_PASSED_BUFFER] = "large buffer with gaps or on a GPU",
    };
    return names[outcome];
}
