/* Calls the MPI's own collective with the arguments in a struct bm_args. */
#include "coll/call/args.h"

/* The MPI arguments that describe one buffer, for each value of enum bm_blocks. */
#define SIDE_ONE(side) (void *) args->side.address, (int) args->side.count, args->side.type
#define SIDE_EACH SIDE_ONE
#define LISTS(side) (void *) args->side.address, args->side.counts, args->side.offsets
#define SIDE_LISTED(side) LISTS(side), args->side.type
#define SIDE_TYPED(side) LISTS(side), args->side.types

/* The arguments before the root, for each FORM in collectives.def. */
#define NOTHING(SEND, RECEIVE)
#define BUFFER(SEND, RECEIVE) SIDE_ONE(receive),
#define SIDES(SEND, RECEIVE) SIDE_##SEND(send), SIDE_##RECEIVE(receive),
#define REDUCTION(SEND, RECEIVE) args->send.address, SIDE_ONE(receive), args->op,
#define COUNTS(SEND, RECEIVE)                                                                      \
    args->send.address, (void *) args->receive.address, args->receive.counts, args->receive.type,  \
        args->op,

/* The root argument, for each FLOW in collectives.def. It is empty if the flow has no root. */
#define ROOT_NOTHING
#define ROOT_ALL_TO_ALL
#define ROOT_UPWARD
#define ROOT_TO_HIGHER
#define ROOT_ROOT_TO_ALL args->root,
#define ROOT_ALL_TO_ROOT args->root,

int bm_call_mpi(enum bm_collective collective, const struct bm_args *args)
{
    switch (collective) {
#define COLLECTIVE(ID, NAME, FUNCTION, FORM, FLOW, SEND, RECEIVE, ...)                             \
    case BM_##ID:                                                                                  \
        return PMPI_##FUNCTION(FORM(SEND, RECEIVE) ROOT_##FLOW args->comm);
#include "coll/collectives.def"
    default:
        return MPI_ERR_INTERN;
    }
}
