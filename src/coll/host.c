#include "coll/host.h"

#define SIDE(side) (void *) args->side.address, (int) args->side.count, args->side.type

#define NOTHING
#define BUFFER SIDE(receive),
#define SIDES SIDE(send), SIDE(receive),
#define REDUCTION args->send.address, SIDE(receive), args->op,

#define END_NOTHING args->comm
#define END_ALL_TO_ALL args->comm
#define END_ROOT_TO_ALL args->root, args->comm
#define END_ALL_TO_ROOT args->root, args->comm

int bm_host_call(enum bm_collective collective, const struct bm_args *args)
{
    switch (collective) {
#define COLLECTIVE(ID, NAME, HOST, ARGUMENTS, FLOW, ...)                                           \
    case BM_##ID:                                                                                  \
        return PMPI_##HOST(ARGUMENTS END_##FLOW);
#include "coll/collectives.def"
    default:
        return MPI_ERR_INTERN;
    }
}
