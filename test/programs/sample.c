/* Builds one rank's buffers for a planned call, makes the call, and checks the result. */
#include "programs/sample.h"

#include "support/random.h"

/* The rank that a block of the receive buffer comes from. */
static int sender_of(const struct sample *sample, int block)
{
    const struct plan *plan = &sample->plan;
    return plan_has(plan, FROM_ROOT) ? plan->root : block;
}

static void put_own_values(const struct sample *sample, const struct buffer *buffer, int block,
                           int to)
{
    char *values = plan_values(&sample->plan, sample->rank, to, buffer->block[block].elements);
    buffer_put(buffer, block, values, buffer->block[block].elements);
    free(values);
}

static void create_input(const struct sample *sample, struct buffer *buffer, uint64_t seed)
{
    const struct plan *plan = &sample->plan;
    int counts[MOST_BLOCKS] = {0}, blocks = plan_has(plan, SENDS_EACH) ? plan->ranks : 1;
    for (int to = 0; to < blocks; to++)
        counts[to] = plan_sent(plan, sample->rank, to);
    buffer_create(buffer, plan, blocks, counts, seed);
    for (int to = 0; to < blocks; to++)
        put_own_values(sample, buffer, to, to);
}

static void create_output(const struct sample *sample, struct buffer *buffer, uint64_t seed)
{
    const struct plan *plan = &sample->plan;
    int counts[MOST_BLOCKS] = {0}, blocks = plan_has(plan, RECEIVES_EACH) ? plan->ranks : 1;
    for (int block = 0; block < blocks; block++)
        counts[block] = plan_room(plan, sender_of(sample, block), sample->rank);
    buffer_create(buffer, plan, blocks, counts, seed);
    for (int block = 0; block < blocks && sample->in_place; block++)
        if (block == sample->rank || plan_has(plan, SENDS_EACH))
            put_own_values(sample, buffer, block, block);
}

struct sample *sample_create(const struct plan *plan, MPI_Comm comm)
{
    struct sample *sample = allocate(sizeof *sample);
    *sample = (struct sample){.plan = *plan, .comm = comm, .rank = rank_in(comm)};
    bool is_root = sample->rank == plan->root, reduces = plan_has(plan, REDUCES);
    sample->in_place = plan->in_place && (is_root || !plan_has(plan, FROM_ROOT | TO_ROOT));
    uint64_t seed = scramble(plan->seed ^ (uint64_t) sample->rank << 32);

    if ((sample->in_place && reduces) || (plan->collective == BCAST && is_root)) {
        create_input(sample, &sample->out, seed);
        return sample;
    }
    if (plan_has(plan, FROM_ROOT) ? is_root : !sample->in_place)
        create_input(sample, &sample->in, seed);
    if (plan_has(plan, TO_ROOT) ? is_root : !(sample->in_place && plan_has(plan, FROM_ROOT)))
        create_output(sample, &sample->out, reduces ? seed : ~seed);
    return sample;
}

void sample_free(struct sample *sample)
{
    buffer_free(&sample->out);
    buffer_free(&sample->in);
    free(sample);
}

bool sample_is_truncated(const struct sample *sample)
{
    const struct plan *plan = &sample->plan;
    for (int block = 0; block < sample->out.blocks; block++)
        if (plan_sent(plan, sender_of(sample, block), sample->rank) >
            sample->out.block[block].elements)
            return true;
    return false;
}

static void expect_blocks(const struct sample *sample)
{
    for (int block = 0; block < sample->out.blocks; block++) {
        int from = sender_of(sample, block), count = plan_sent(&sample->plan, from, sample->rank);
        if (count > sample->out.block[block].elements)
            count = sample->out.block[block].elements;
        char *values = plan_values(&sample->plan, from, sample->rank, count);
        buffer_expect(&sample->out, block, values, count);
        free(values);
    }
}

static void expect_reduction(const struct sample *sample)
{
    const struct plan *plan = &sample->plan;
    int rank = sample->rank, count = plan_room(plan, 0, rank);
    int ranks = plan->collective == SCAN     ? rank + 1
                : plan->collective == EXSCAN ? rank
                                             : plan->ranks;
    if (ranks == 0)
        return;
    char *result = plan_values(plan, ranks - 1, rank, count);
    for (int from = ranks - 2; from >= 0; from--) {
        char *values = plan_values(plan, from, rank, count);
        PMPI_Reduce_local(values, result, count, plan->element->type, plan->element->op);
        free(values);
    }
    buffer_expect(&sample->out, 0, result, count);
    free(result);
}

bool sample_is_right(const struct sample *sample, int code)
{
    const struct plan *plan = &sample->plan;
    bool is_undefined = sample->in_place ? plan_has(plan, REDUCES) && plan_has(plan, SENDS_EACH)
                                         : plan->collective == EXSCAN && sample->rank == 0;
    for (int block = 0; block < sample->out.blocks && (code || is_undefined); block++)
        buffer_accept(&sample->out, block);
    if (code == MPI_SUCCESS && sample->out.blocks)
        (plan_has(plan, REDUCES) ? expect_reduction : expect_blocks)(sample);
    if (buffer_is_right(&sample->out, "receive") && buffer_is_right(&sample->in, "send"))
        return true;
    fprintf(stderr, "rank %d, with code %d from ", sample->rank, code);
    plan_print(plan, stderr);
    return false;
}

int sample_try(const struct plan *plan, MPI_Comm comm, enum form form)
{
    struct sample *sample = sample_create(plan, comm);
    int code = sample_call(sample, form);
    bool is_right = sample_is_right(sample, code);
    if (!is_right && form == PROFILING)
        fputs("  That call went straight to the MPI.\n", stderr);
    CHECK(is_right);
    sample_free(sample);
    return code;
}

static void check_code(bool is_expected, int code, const struct plan *plan, MPI_Comm comm)
{
    if (!is_expected) {
        char text[MPI_MAX_ERROR_STRING];
        MPI_Error_string(code, text, &(int){0});
        fprintf(stderr, "rank %d got '%s' from ", rank_in(comm), text);
        plan_print(plan, stderr);
    }
    CHECK(is_expected);
}

void sample_run(const struct plan *plan, MPI_Comm comm, enum form form)
{
    int code = sample_try(plan, comm, form);
    check_code(code == MPI_SUCCESS, code, plan, comm);
}

int sample_run_later_calls(MPI_Comm comm)
{
    static const enum collective later[] = {ALLREDUCE, BCAST, GATHERV, ALLTOALL, BARRIER};
    int size = size_of(comm), first = MPI_SUCCESS;
    for (size_t i = 0; i < LENGTH(later); i++) {
        struct plan plan = plan_simple(later[i], size, 3);
        plan.seed = ~i;
        int code = sample_try(&plan, comm, BLOCKING);
        first = i == 0 ? code : first;
        check_code(total_of(code != MPI_SUCCESS) == (first ? size : 0), code, &plan, comm);
    }
    return first;
}

/* The macros below list the arguments of each collective. W is "small" or "large", and picks the
 * arrays of int or of MPI_Count. Arguments that MPI ignores on this rank are made invalid. */
/* MPICH 3 checks some types that only the root uses. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40000000
#define UNUSED_TYPE MPI_BYTE
#else
#define UNUSED_TYPE MPI_DATATYPE_NULL
#endif
#define TYPE(buffer) (buffer->memory ? buffer->types[0] : UNUSED_TYPE)
#define ARRAY(buffer, array) (buffer->memory ? buffer->array : NULL)
#define ONE(buffer, W) (buffer->memory ? buffer->W.counts[0] : -1), TYPE(buffer)
#define EACH(buffer, W) ARRAY(buffer, W.counts), ARRAY(buffer, W.displacements), TYPE(buffer)
#define TYPED(buffer, W)                                                                           \
    ARRAY(buffer, W.counts), ARRAY(buffer, W.displacements), ARRAY(buffer, types)
#define REDUCTION(W) send, receive, ONE(either, W), op
#define CALLS(X, W)                                                                                \
    X(BCAST, Bcast, bcast, receive, ONE(out, W), root, comm)                                       \
    X(REDUCE, Reduce, reduce, REDUCTION(W), root, comm)                                            \
    X(ALLREDUCE, Allreduce, allreduce, REDUCTION(W), comm)                                         \
    X(GATHER, Gather, gather, send, ONE(in, W), receive, ONE(out, W), root, comm)                  \
    X(SCATTER, Scatter, scatter, send, ONE(in, W), receive, ONE(out, W), root, comm)               \
    X(ALLGATHER, Allgather, allgather, send, ONE(in, W), receive, ONE(out, W), comm)               \
    X(ALLTOALL, Alltoall, alltoall, send, ONE(in, W), receive, ONE(out, W), comm)                  \
    X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, reduce_scatter_block, REDUCTION(W), comm)        \
    X(GATHERV, Gatherv, gatherv, send, ONE(in, W), receive, EACH(out, W), root, comm)              \
    X(SCATTERV, Scatterv, scatterv, send, EACH(in, W), receive, ONE(out, W), root, comm)           \
    X(ALLGATHERV, Allgatherv, allgatherv, send, ONE(in, W), receive, EACH(out, W), comm)           \
    X(ALLTOALLV, Alltoallv, alltoallv, send, EACH(in, W), receive, EACH(out, W), comm)             \
    X(ALLTOALLW, Alltoallw, alltoallw, send, TYPED(in, W), receive, TYPED(out, W), comm)           \
    X(REDUCE_SCATTER, Reduce_scatter, reduce_scatter, send, receive, either->W.counts,             \
      TYPE(either), op, comm)                                                                      \
    X(SCAN, Scan, scan, REDUCTION(W), comm)                                                        \
    X(EXSCAN, Exscan, exscan, REDUCTION(W), comm)

#define CALL_SMALL(ID, Name, name, ...)                                                            \
    case ID:                                                                                       \
        return form == NONBLOCKING ? MPI_I##name(__VA_ARGS__, &sample->request)                    \
                                   : (form == PROFILING ? PMPI_##Name : MPI_##Name)(__VA_ARGS__);
#if MPI_VERSION >= 4
#define CALL_LARGE(ID, Name, name, ...)                                                            \
    if (form == LARGE_COUNT && sample->plan.collective == ID)                                      \
        return MPI_##Name##_c(__VA_ARGS__);
#else
#define CALL_LARGE(...)
#endif

int sample_call(struct sample *sample, enum form form)
{
    const struct buffer *in = &sample->in, *out = &sample->out, *either = in->memory ? in : out;
    void *send = in->address, *receive = out->address;
    if (sample->in_place)
        *(plan_has(&sample->plan, FROM_ROOT) ? &receive : &send) = MPI_IN_PLACE;
    MPI_Op op = sample->plan.element->op;
    MPI_Comm comm = sample->comm;
    int root = sample->plan.root;
    CALLS(CALL_LARGE, large)
    switch (sample->plan.collective) {
        CALL_SMALL(BARRIER, Barrier, barrier, comm)
        CALLS(CALL_SMALL, small)
    default:
        abort();
    }
}
