/* The entry points. A short call lasts a few dozen nanoseconds, so the commonest kind goes straight
 * to its algorithm: one node, one predefined type without gaps, and the CPU's memory. The rest take
 * the checked path, which does the same in such a case, so ranks need not agree on which they take.
 */
#include "coll/call.h"
#include "coll/node/algorithms.h"

#define INLINE static inline __attribute__((always_inline))

INLINE bool run(struct bm_engine *engine, enum bm_collective collective, const struct bm_task *task)
{
    enum bm_algorithm algorithm = bm_engine_choose(engine, collective, task->bytes);
    if (algorithm == BM_ALGORITHM_HOST)
        return false;
    bm_count(collective, BM_SERVED);
    bm_algorithms[collective][algorithm](&engine->team, task);
    return true;
}

INLINE const struct bm_state *on_one_node(MPI_Comm comm)
{
    const struct bm_state *state = bm_state_cached(comm);
    return state && state->engine && state->engine->nodes == 1 ? state : NULL;
}

/* A rank with only one buffer gives it as both. */
INLINE bool serve(enum bm_collective collective, const struct bm_state *state, const char *in,
                  const char *out, MPI_Count count, MPI_Datatype type, MPI_Op op, int root)
{
    const struct bm_type *known = bm_type_entry(type);
    if (!state || (unsigned) root >= (unsigned) state->size || (uint64_t) count >> 32 ||
        known->size != known->extent)
        return false;
    struct bm_engine *engine = state->engine;
    size_t bytes = (size_t) count * known->size;
    if (bytes == 0 || bm_volume(collective, bytes, state->size) >= engine->vote_from || !in ||
        !out || out == MPI_IN_PLACE)
        return false;
    if (in == MPI_IN_PLACE)
        in = collective == BM_GATHER || collective == BM_ALLGATHER
                 ? out + (size_t) state->rank * bytes
                 : out;

    struct bm_reducer reducer = {NULL, NULL, known->size, true};
    if (bm_reduces(collective)) {
        enum bm_op known_op = bm_op_of(op);
        if (!(known->ops >> known_op & 1))
            return false;
        reducer.kernel = engine->team.kernels->reduce[known->element][known_op];
    }
    return (reducer.kernel || !bm_reduces(collective)) &&
           bm_gpu_is_ruled_out(&engine->host_pages, in, out) &&
           run(engine, collective,
               &(struct bm_task){in, (char *) out, bytes, bytes, root,
                                 bm_reduces(collective) ? &reducer : NULL});
}

/* Likewise for a rank that sends and receives blocks. */
INLINE bool serve_blocks(enum bm_collective collective, const struct bm_state *state,
                         const void *send, MPI_Count send_count, MPI_Datatype send_type,
                         void *receive, MPI_Count receive_count, MPI_Datatype receive_type,
                         int root)
{
    bool is_in_place = send == MPI_IN_PLACE && collective != BM_SCATTER;
    return (is_in_place ||
            (send != MPI_IN_PLACE && send_count == receive_count && send_type == receive_type)) &&
           serve(collective, state, send, receive, receive_count, receive_type, MPI_OP_NULL, root);
}

int bm_coll_barrier(MPI_Comm comm)
{
    static const struct bm_task nothing;
    const struct bm_state *state = on_one_node(comm);
    if (state && run(state->engine, BM_BARRIER, &nothing))
        return MPI_SUCCESS;
    return bm_checked_barrier(comm);
}

int bm_coll_bcast(void *buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    if (serve(BM_BCAST, on_one_node(comm), buffer, buffer, count, type, MPI_OP_NULL, root))
        return MPI_SUCCESS;
    return bm_checked_bcast(buffer, count, type, root, comm);
}

int bm_coll_reduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                   int root, MPI_Comm comm)
{
    const struct bm_state *state = on_one_node(comm);
    if (state &&
        serve(BM_REDUCE, state, send, state->rank == root ? receive : send, count, type, op, root))
        return MPI_SUCCESS;
    return bm_checked_reduce(send, receive, count, type, op, root, comm);
}

int bm_coll_allreduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                      MPI_Op op, MPI_Comm comm)
{
    if (serve(BM_ALLREDUCE, on_one_node(comm), send, receive, count, type, op, 0))
        return MPI_SUCCESS;
    return bm_checked_allreduce(send, receive, count, type, op, comm);
}

int bm_coll_reduce_scatter_block(const void *send, void *receive, MPI_Count count,
                                 MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    if (serve(BM_REDUCE_SCATTER_BLOCK, on_one_node(comm), send, receive, count, type, op, 0))
        return MPI_SUCCESS;
    return bm_checked_reduce_scatter_block(send, receive, count, type, op, comm);
}

int bm_coll_gather(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                   MPI_Count receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm)
{
    const struct bm_state *state = on_one_node(comm);
    if (state && state->rank == root
            ? serve_blocks(BM_GATHER, state, send, send_count, send_type, receive, receive_count,
                           receive_type, root)
            : serve(BM_GATHER, state, send, send, send_count, send_type, MPI_OP_NULL, root))
        return MPI_SUCCESS;
    return bm_checked_gather(send, send_count, send_type, receive, receive_count, receive_type,
                             root, comm);
}

int bm_coll_scatter(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                    MPI_Count receive_count, MPI_Datatype receive_type, int root, MPI_Comm comm)
{
    const struct bm_state *state = on_one_node(comm);
    if (state && state->rank == root ? serve_blocks(BM_SCATTER, state, send, send_count, send_type,
                                                    receive, receive_count, receive_type, root)
                                     : serve(BM_SCATTER, state, receive, receive, receive_count,
                                             receive_type, MPI_OP_NULL, root))
        return MPI_SUCCESS;
    return bm_checked_scatter(send, send_count, send_type, receive, receive_count, receive_type,
                              root, comm);
}

INLINE int exchange(enum bm_collective collective, const void *send, MPI_Count send_count,
                    MPI_Datatype send_type, void *receive, MPI_Count receive_count,
                    MPI_Datatype receive_type, MPI_Comm comm)
{
    if (serve_blocks(collective, on_one_node(comm), send, send_count, send_type, receive,
                     receive_count, receive_type, 0))
        return MPI_SUCCESS;
    return bm_checked_exchange(collective, send, send_count, send_type, receive, receive_count,
                               receive_type, comm);
}

int bm_coll_allgather(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                      MPI_Count receive_count, MPI_Datatype receive_type, MPI_Comm comm)
{
    return exchange(BM_ALLGATHER, send, send_count, send_type, receive, receive_count, receive_type,
                    comm);
}

int bm_coll_alltoall(const void *send, MPI_Count send_count, MPI_Datatype send_type, void *receive,
                     MPI_Count receive_count, MPI_Datatype receive_type, MPI_Comm comm)
{
    return exchange(BM_ALLTOALL, send, send_count, send_type, receive, receive_count, receive_type,
                    comm);
}
