/* Makes floating-point reductions of every kind and many lengths, whose results depend on the order
 * of their terms.
 *
 *   job_bits [serial]
 *
 * Rank 0 prints a checksum of the bits of all ranks' results. With serial, each result must also be
 * that of a serial loop in the order that the manual gives for --reproducible. */
#include <math.h>

#include "support/program.h"
#include "support/random.h"

#define MOST_RANKS 32

enum kind {
    ALLREDUCE,
    REDUCE,
    SCAN,
    EXSCAN,
    SCATTER_BLOCK,
    SCATTER,
    KINDS
};

struct call {
    enum kind kind;
    int count, root;
    bool in_place, has_own_op, has_gaps;
};

static int rank, size;
static bool is_serial;
static uint64_t checksum;
static MPI_Op own_op;
static MPI_Datatype spaced; /* a double, and a gap of the same size */

static double term(int from, int i)
{
    uint64_t bits = scramble((uint64_t) from << 32 | (uint64_t) i);
    return ldexp((double) (bits % 2001) - 1000, (int) (bits >> 40 & 31)) / 3;
}

/* The user operation is neither commutative nor associative, so any other order shows. */
static double apply(const struct call *call, double left, double right)
{
    return call->has_own_op ? left / 2 + right : left + right;
}

static void apply_to_all(void *in, void *inout, int *count, MPI_Datatype *type)
{
    size_t step = *type == MPI_DOUBLE ? 1 : 2;
    for (size_t i = 0; i < (size_t) *count * step; i += step)
        ((double *) inout)[i] += ((double *) in)[i] / 2;
}

/* Reduce element i over the first ranks, with the loop that the manual gives for --reproducible. */
static double serial_sum(const struct call *call, int ranks, int i)
{
    double x[MOST_RANKS] = {0};
    for (int from = 0; from < ranks; from++)
        x[from] = term(from, i);
    for (int d = 1; d < ranks; d *= 2)
        for (int r = 0; r + d < ranks; r += 2 * d)
            x[r] = apply(call, x[r], x[r + d]);
    return x[0];
}

/* This rank's part of a result: count elements, starting at first, reduced over so many ranks. */
struct share {
    int first, count, ranks;
};

static struct share make_call(const struct call *call, const double *in, double *out, MPI_Comm comm)
{
    MPI_Datatype type = call->has_gaps ? spaced : MPI_DOUBLE;
    MPI_Op op = call->has_own_op ? own_op : MPI_SUM;
    const void *send =
        call->in_place && (call->kind != REDUCE || rank == call->root) ? MPI_IN_PLACE : in;
    int count = call->count, counts[MOST_RANKS], first = count * rank * rank / (size * size);
    switch (call->kind) {
    case ALLREDUCE:
        MPI_Allreduce(send, out, count, type, op, comm);
        return (struct share){0, count, size};
    case REDUCE:
        MPI_Reduce(send, out, count, type, op, call->root, comm);
        return (struct share){0, rank == call->root ? count : 0, size};
    case SCAN:
        MPI_Scan(send, out, count, type, op, comm);
        return (struct share){0, count, rank + 1};
    case EXSCAN:
        MPI_Exscan(send, out, count, type, op, comm);
        return (struct share){0, rank ? count : 0, rank};
    case SCATTER_BLOCK:
        MPI_Reduce_scatter_block(send, out, count / size, type, op, comm);
        return (struct share){count / size * rank, count / size, size};
    default:
        for (int r = 0; r < size; r++)
            counts[r] = count * (r + 1) * (r + 1) / (size * size) - count * r * r / (size * size);
        MPI_Reduce_scatter(send, out, counts, type, op, comm);
        return (struct share){first, counts[rank], size};
    }
}

static void check_call(const struct call *call, MPI_Comm comm)
{
    size_t step = call->has_gaps ? 2 : 1, bytes = (size_t) call->count * step * sizeof(double);
    double *in = allocate(bytes), *out = allocate(bytes);
    for (int i = 0; i < call->count; i++)
        (call->in_place ? out : in)[(size_t) i * step] = in[(size_t) i * step] = term(rank, i);
    struct share share = make_call(call, in, out, comm);
    for (int i = 0; i < share.count; i++) {
        uint64_t bits;
        memcpy(&bits, &out[(size_t) i * step], sizeof bits);
        checksum = scramble(checksum + bits);
        if (is_serial && out[(size_t) i * step] != serial_sum(call, share.ranks, share.first + i)) {
            fprintf(stderr, "rank %d, kind %d: element %d of %d differs\n", rank, call->kind, i,
                    call->count);
            CHECK(false);
        }
    }
    free(out);
    free(in);
}

/* Try every kind of reduction at every length. Without --reproducible some calls go to the MPI, so
 * the in-place calls that an MPI gets wrong are then left out. */
static void check_all(MPI_Comm comm, uint64_t seed)
{
    static const int counts[] = {1, 37, 700, 2100, 9001, 70000};
    for (size_t i = 0; i < LENGTH(counts) * KINDS; i++) {
        struct call call = {(enum kind)((i + REDUCE) % KINDS),
                            counts[i / KINDS],
                            (int) below(&seed, (size_t) size),
                            below(&seed, 2),
                            below(&seed, 2),
                            false};
        call.has_gaps = call.has_own_op && below(&seed, 2);
        call.in_place &= is_serial || (call.kind != REDUCE && call.kind != SCATTER);
        check_call(&call, comm);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD), size = size_of(WORLD), is_serial = argc > 1;
    CHECK(size <= MOST_RANKS);
    MPI_Op_create(apply_to_all, !is_serial, &own_op);
    MPI_Type_create_resized(MPI_DOUBLE, 0, 2 * sizeof(double), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup(WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_all(WORLD, 1);
    check_all(is_serial ? copy : WORLD, 1000);
    /* Without --reproducible, a large buffer with gaps would go to the MPI. */
    if (is_serial && size < 5)
        check_call(&(struct call){ALLREDUCE, 600000, 0, false, true, true}, copy);
    PMPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_BXOR, WORLD);
    if (rank == 0)
        printf("%llx\n", (unsigned long long) checksum);
    MPI_Comm_free(&copy);
    MPI_Type_free(&spaced);
    MPI_Op_free(&own_op);
    return MPI_Finalize();
}
