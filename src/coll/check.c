/* Checking the arguments of a call, and choosing who serves it.
 *
 * A call that is passed for a bad argument leaves no trace, since only one rank may have made it.
 * Every other decision rests on what all ranks share. */
#include <stdlib.h>

#include "coll/call.h"
#include "coll/data/gpu.h"

/* The helpers that return bool say whether to go on. If not, they have set the call's code. */

static int pass_on(enum bm_collective collective, enum bm_outcome outcome)
{
    bm_count(collective, outcome);
    return BM_COLL_PASS;
}

static bool pass(struct bm_call *call, enum bm_outcome outcome)
{
    call->code = pass_on(call->collective, outcome);
    return false;
}

static bool begin(struct bm_call *call, enum bm_collective collective, MPI_Comm comm, int root)
{
    struct bm_state *state = bm_state_of(comm);
    *call = (struct bm_call){.collective = collective, .comm = comm, .state = state, .root = root};
    if (state->closed)
        return pass(call, state->closed);
    return (unsigned) root < (unsigned) state->size || pass(call, BM_PASSED_ARGUMENT);
}

static bool is_root(const struct bm_call *call)
{
    return call->state->rank == call->root;
}

static bool describe(struct bm_call *call, struct bm_buffer *buffer, const void *address,
                     MPI_Count count, MPI_Datatype type, int blocks)
{
    const struct bm_type *known = bm_type_entry(type);
    size_t element = known->size, block, bytes;
    bool dense = known->size == known->extent;
    if (count < 0 || (count > 0 && address == MPI_IN_PLACE))
        return pass(call, BM_PASSED_ARGUMENT);
    if (element == 0 && type != MPI_DATATYPE_NULL && type) {
        struct bm_buffer derived = {.type = type};
        call->code = bm_buffer_inspect(&derived, call->comm);
        if (call->code)
            return false;
        element = derived.element;
        dense = derived.dense;
    } else if (element == 0) {
        return pass(call, BM_PASSED_ARGUMENT);
    }
    if (__builtin_mul_overflow((size_t) count, element, &block) ||
        __builtin_mul_overflow(block, (size_t) blocks, &bytes) || (!address && dense && bytes > 0))
        return pass(call, BM_PASSED_ARGUMENT);
    *buffer = (struct bm_buffer){(char *) address, type, element, block, bytes, dense};
    return true;
}

static bool choose(struct bm_call *call)
{
    call->algorithm = bm_engine_choose(call->state->engine, call->collective, call->bytes);
    return call->algorithm != BM_ALGORITHM_HOST || pass(call, BM_PASSED_RULE);
}

/* Describe the buffer that gives the call its size, and leave at once if that is the host's. */
static bool measure(struct bm_call *call, struct bm_buffer *buffer, const void *address,
                    MPI_Count count, MPI_Datatype type, int blocks)
{
    if (!describe(call, buffer, address, count, type, blocks))
        return false;
    call->bytes = buffer->block;
    return call->bytes == 0 || !call->state->engine || choose(call);
}

static bool check_op(struct bm_call *call, MPI_Op op, MPI_Datatype type)
{
    call->op = op;
    call->known_op = bm_op_of(op);
    if (call->known_op != BM_OPS)
        return bm_type_entry(type)->ops >> call->known_op & 1 || pass(call, BM_PASSED_OPERATION);
    return (op && op != MPI_OP_NULL && op != MPI_REPLACE && op != MPI_NO_OP) ||
           pass(call, BM_PASSED_ARGUMENT);
}

/* The host adds in another order than we do, and the same sum must not change as a communicator
 * grows older. */
static bool depends_on_order(const struct bm_call *call)
{
    if (!bm_reduces(call->collective) || call->state->size == 2)
        return false;
    return call->known_op == BM_OPS ||
           (bm_type_entry(call->in.bytes ? call->in.type : call->out.type)->rounds &&
            (call->known_op == BM_OP_SUM || call->known_op == BM_OP_PROD));
}

static int finish(struct bm_call *call)
{
    struct bm_state *state = call->state;
    if (call->bytes == 0 && call->collective != BM_BARRIER) {
        bm_count(call->collective, BM_SERVED);
        return MPI_SUCCESS;
    }
    if (!state->engine) {
        enum bm_outcome outcome = bm_state_age(state, call->bytes, depends_on_order(call));
        if (outcome != BM_SERVED)
            return pass_on(call->collective, outcome);
        if (!choose(call))
            return call->code;
    }
    return bm_call_serve(call);
}

int bm_checked_barrier(MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_BARRIER, comm, 0) || (call.state->engine && !choose(&call)))
        return call.code;
    return finish(&call);
}

int bm_checked_bcast(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_BCAST, comm, root) || !measure(&call, &call.out, buffer, count, type, 1))
        return call.code;
    if (is_root(&call)) {
        call.in = call.out;
        call.out = (struct bm_buffer){0};
    }
    return finish(&call);
}

/* A reduction of blocks blocks in which this rank gets one of the result. */
static int reduce_here(struct bm_call *call, const void *send, void *receive, MPI_Count count,
                       MPI_Datatype type, MPI_Op op, int blocks)
{
    call->loads_out = send == MPI_IN_PLACE;
    if (!measure(call, &call->out, receive, count, type, call->loads_out ? blocks : 1) ||
        !check_op(call, op, type))
        return call->code;
    if (!call->loads_out) {
        if (!send && call->out.dense && call->bytes > 0)
            return pass_on(call->collective, BM_PASSED_ARGUMENT);
        call->in = call->out;
        call->in.address = (char *) send;
        call->in.bytes *= (size_t) blocks;
    }
    return finish(call);
}

/* MPICH 4.0 crashes on a long reduction in place to a root other than 0, so give it a copy. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
static int reduce_copy(void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op, int root,
                       MPI_Comm comm)
{
    const struct bm_state *state = bm_state_of(comm);
    const struct bm_type *known = bm_type_entry(type);
    if (state->closed == BM_PASSED_OFF || state->rank != root || count <= 0 || !receive ||
        !known->size || bm_gpu_holds(receive))
        return BM_COLL_PASS;
    MPI_Count lower, extent;
    PMPI_Type_get_true_extent_x(type, &lower, &extent);
    size_t bytes = (size_t) (count - 1) * known->extent + (size_t) extent;
    void *copy = malloc(bytes);
    if (!copy)
        return BM_COLL_PASS;
    int code = PMPI_Reduce_c(memcpy(copy, receive, bytes), receive, count, type, op, root, comm);
    free(copy);
    return code;
}
#else
#define reduce_copy(...) BM_COLL_PASS
#endif

int bm_checked_reduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                      MPI_Op op, int root, MPI_Comm comm)
{
    struct bm_call call;
    int code;
    if (!begin(&call, BM_REDUCE, comm, root))
        code = call.code;
    else if (is_root(&call))
        code = reduce_here(&call, send, receive, count, type, op, 1);
    else if (measure(&call, &call.in, send, count, type, 1) && check_op(&call, op, type))
        return finish(&call);
    else
        return call.code;
    if (code == BM_COLL_PASS && send == MPI_IN_PLACE && root != 0)
        return reduce_copy(receive, count, type, op, root, comm);
    return code;
}

int bm_checked_allreduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                         MPI_Op op, MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_ALLREDUCE, comm, 0))
        return call.code;
    return reduce_here(&call, send, receive, count, type, op, 1);
}

int bm_checked_reduce_scatter_block(const void *send, void *receive, MPI_Count count,
                                    MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_REDUCE_SCATTER_BLOCK, comm, 0))
        return call.code;
    return reduce_here(&call, send, receive, count, type, op, call.state->size);
}

/* At a root, whose peers will not go to the host: it may receive into more room than it needs. */
static bool check_room(struct bm_call *call)
{
    if (call->out.block < call->in.block) {
        call->code = bm_raise(call->comm, MPI_ERR_TRUNCATE);
        return false;
    }
    call->loads_out = call->out.block > call->in.block;
    return true;
}

int bm_checked_gather(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                      MPI_Count receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_GATHER, comm, root))
        return call.code;
    int size = call.state->size;
    call.loads_out = is_root(&call) && send == MPI_IN_PLACE;
    bool is_sound = call.loads_out
                        ? measure(&call, &call.out, receive, receive_count, receive_type, size)
                        : measure(&call, &call.in, send, send_count, send_type, 1) &&
                              (!is_root(&call) || (describe(&call, &call.out, receive,
                                                            receive_count, receive_type, size) &&
                                                   check_room(&call)));
    return is_sound ? finish(&call) : call.code;
}

int bm_checked_scatter(const void *send, MPI_Count send_count, MPI_Datatype send_type,
                       void *receive, MPI_Count receive_count, MPI_Datatype receive_type, int root,
                       MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, BM_SCATTER, comm, root))
        return call.code;
    bool is_sound =
        !is_root(&call)
            ? measure(&call, &call.out, receive, receive_count, receive_type, 1)
            : measure(&call, &call.in, send, send_count, send_type, call.state->size) &&
                  (receive == MPI_IN_PLACE ||
                   (describe(&call, &call.out, receive, receive_count, receive_type, 1) &&
                    check_room(&call)));
    return is_sound ? finish(&call) : call.code;
}

int bm_checked_exchange(enum bm_collective collective, const void *send, MPI_Count send_count,
                        MPI_Datatype send_type, void *receive, MPI_Count receive_count,
                        MPI_Datatype receive_type, MPI_Comm comm)
{
    struct bm_call call;
    if (!begin(&call, collective, comm, 0) ||
        !measure(&call, &call.out, receive, receive_count, receive_type, call.state->size))
        return call.code;
    call.loads_out = send == MPI_IN_PLACE;
    if (call.loads_out)
        return finish(&call);
    int blocks = collective == BM_ALLTOALL ? call.state->size : 1;
    if (!describe(&call, &call.in, send, send_count, send_type, blocks))
        return call.code;
    return call.in.block == call.bytes ? finish(&call) : pass_on(collective, BM_PASSED_ARGUMENT);
}
