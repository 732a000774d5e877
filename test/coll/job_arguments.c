/* Collectives with unusual and invalid arguments, to be run under `bindmap run`. The command line
 * names the cases to run. */
#include "coll/job.h"

static int rank, size;

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

/* Broadcast count ints. Rank 1 keeps them in every other int of its buffer, and the other ranks
 * keep them contiguous. */
static void bcast_to_strided(int count, int root, bool is_served)
{
    MPI_Datatype vector;
    MPI_Type_vector(count, 1, 2, MPI_INT, &vector);
    vector = committed(vector);
    int step = rank == 1 ? 2 : 1, *data = allocate_filled(2 * sizeof(int) * (size_t) count, 0xff);
    for (int i = 0; rank == root && i < count; i++)
        data[i * step] = i;
    int items = rank == 1 ? 1 : count;
    MPI_Datatype type = rank == 1 ? vector : MPI_INT;
    CHECK(IS_SERVED(Bcast, data, items, type, root, WORLD) == is_served);
    for (int i = 0; i < 2 * count; i++)
        CHECK(data[i] == (i % step == 0 && i / step < count ? i / step : -1));
    free(data);
    MPI_Type_free(&vector);
}

static void strided(void)
{
    bcast_to_strided(100, 0, true);
    bcast_to_strided(100, 1, true);
    bcast_to_strided(1100000, 0, false);

    /* This type has no gaps, but lists its ints in another order than memory does. */
    MPI_Datatype swapped;
    MPI_Type_create_indexed_block(2, 1, (int[]){1, 0}, MPI_INT, &swapped);
    swapped = committed(swapped);
    int pair[2] = {rank ? 0 : 7, rank ? 0 : 9};
    SERVED(Bcast, pair, rank ? 1 : 2, rank ? swapped : MPI_INT, 0, WORLD);
    CHECK(pair[rank != 0] == 7 && pair[rank == 0] == 9);
    MPI_Type_free(&swapped);
}

/* Calls without data, where some ranks give a count of 0 and others an empty type. */
static void empty(void)
{
    MPI_Datatype nothing;
    MPI_Type_contiguous(0, MPI_INT, &nothing);
    nothing = committed(nothing);
    MPI_Comm unseen = unseen_dup(WORLD);
    int count = rank % 2, in = 0, out = 0;
    MPI_Datatype type = count ? nothing : MPI_INT;
    for (int i = 0; i < 2; i++) {
        MPI_Comm comm = i ? unseen : WORLD;
        SERVED(Bcast, &in, count, type, 0, comm);
        SERVED(Gather, &in, count, type, &out, count, type, 1, comm);
        SERVED(Scatter, &in, count, type, &out, count, type, 1, comm);
        SERVED(Allgather, &in, count, type, &out, count, type, comm);
        SERVED(Alltoall, &in, count, type, &out, count, type, comm);
        SERVED(Allreduce, NULL, NULL, 0, MPI_INT, MPI_SUM, comm);
    }
    MPI_Comm_free(&unseen);
    MPI_Type_free(&nothing);
}

static void in_place(void)
{
    int count = 2500000, root = size - 1, *data = allocate(sizeof(int) * (size_t) count);
    for (int i = 0; i < count; i++)
        data[i] = i + rank;
    SERVED(Reduce, rank == root ? MPI_IN_PLACE : data, rank == root ? data : NULL, count, MPI_INT,
           MPI_SUM, root, WORLD);
    for (int i = 0; rank == root && i < count; i++)
        CHECK(data[i] == size * i + size * (size - 1) / 2);
    free(data);
}

/* MPI ignores some arguments on some ranks, so these may be invalid there. */
static void ignored_arguments(void)
{
    void *nowhere = (void *) 8;
    int own = rank, *all = allocate_filled(2 * sizeof(int) * (size_t) size, 0xff);
    if (rank == 1)
        SERVED(Gather, &own, 1, MPI_INT, all, 2, MPI_INT, 1, WORLD);
    else
        SERVED(Gather, &own, 1, MPI_INT, nowhere, -5, MPI_DATATYPE_NULL, 1, WORLD);
    for (int i = 0; rank == 1 && i < 2 * size; i++)
        CHECK(all[i] == (i % 2 ? -1 : i / 2));
    if (rank == 1)
        SERVED(Scatter, all, 1, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, 1, WORLD);
    else
        SERVED(Scatter, nowhere, -5, MPI_DATATYPE_NULL, &own, 1, MPI_INT, 1, WORLD);
    CHECK(rank == 1 || own == (rank % 2 ? -1 : rank / 2));
    SERVED(Reduce, &rank, rank ? nowhere : &own, 1, MPI_INT, MPI_MAX, 0, WORLD);
    CHECK(rank || own == size - 1);
    all[rank] = rank;
    SERVED(Allgather, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, 1, MPI_INT, WORLD);
    for (int i = 0; i < size; i++)
        CHECK(all[i] == i);
    free(all);
}

/* A type of absolute addresses, used with MPI_BOTTOM. */
static void bottom(void)
{
    static double real;
    int integer = rank ? 0 : 42;
    real = rank ? 0 : 0.5;
    MPI_Aint addresses[2];
    MPI_Get_address(&integer, &addresses[0]);
    MPI_Get_address(&real, &addresses[1]);
    MPI_Datatype both;
    MPI_Type_create_struct(2, (int[]){1, 1}, addresses, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
                           &both);
    both = committed(both);
    SERVED(Bcast, MPI_BOTTOM, 1, both, 0, WORLD);
    CHECK(integer == 42 && real == 0.5);
    MPI_Type_free(&both);
}

/* MPI_MAXLOC on pairs of a value and an index. Their padding must stay as it is. */
static void pairs(void)
{
    struct {
        short value;
        int index;
    } shorts[2] = {{(short) (rank % 2), rank}, {(short) rank, rank}};
    SERVED(Allreduce, MPI_IN_PLACE, shorts, 2, MPI_SHORT_INT, MPI_MAXLOC, WORLD);
    CHECK(shorts[0].value == 1 && shorts[0].index == 1 && shorts[1].index == size - 1);
    struct {
        double value;
        int index, gap;
    } reals[2] = {{rank / 2 == 0, rank, -rank}, {-rank, rank, -rank}};
    SERVED(Allreduce, MPI_IN_PLACE, reals, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
    CHECK(reals[0].index == 0 && reals[1].value == 0 && reals[0].gap == -rank &&
          reals[1].gap == -rank);
}

/* Print a digest of floating-point sums that depend on the order of their terms. The ranks arrive
 * in another order in each run, and the script checks that the digest stays the same. */
static void same_bits(void)
{
    uint64_t digest = 0, seed = (uint64_t) rank << 32, delay = (uint64_t) (MPI_Wtime() * 1e9);
    MPI_Comm unseen = unseen_dup(WORLD);
    for (int count = 1; count < 300000; count *= 7) {
        double *data = allocate_filled(8 * (size_t) count, 0);
        for (int i = 0; i < count; i++)
            data[i] = 1.0 / (double) any_size(&seed, 1 << 30);
        usleep((useconds_t) below(&delay, 2000));
        SERVED(Allreduce, MPI_IN_PLACE, data, count, MPI_DOUBLE, MPI_SUM,
               size > 2 ? unseen : WORLD);
        for (int i = 0; i < count; i++)
            digest = scramble(digest + ((uint64_t *) data)[i]);
        free(data);
    }
    uint64_t first = digest;
    PMPI_Bcast(&first, 1, MPI_UINT64_T, 0, WORLD);
    CHECK(first == digest);
    if (rank == 0)
        printf("digest %llx\n", (unsigned long long) digest);
    MPI_Comm_free(&unseen);
}

static int handled_class;

static void record_error(MPI_Comm *comm, int *code, ...)
{
    (void) comm;
    MPI_Error_class(*code, &handled_class);
}

/* Once a program's own error handler has run, MPICH 4.1 and later return MPI_SUCCESS. */
#ifdef MPICH_NUMVERSION
#define HIDES_CODE (MPICH_NUMVERSION >= 40100000)
#else
#define HIDES_CODE false
#endif

#define FAILS(class, call)                                                                         \
    CHECK((handled_class = 0, ((call) != MPI_SUCCESS || HIDES_CODE) && handled_class == (class)))

/* Only rank 0 makes the invalid calls, and then joins the others in a valid one. A refused call
 * must not put it out of step with them, either before the communicator is set up or after. */
static void invalid(void)
{
    MPI_Comm comm = unseen_dup(WORLD);
    MPI_Errhandler handler;
    MPI_Datatype uncommitted;
    MPI_Comm_create_errhandler(record_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    double in[2] = {0}, out[2];
    for (int round = 0; round < 2; round++) {
        if (rank == 0) {
            FAILS(MPI_ERR_ROOT, MPI_Bcast(in, 1, MPI_INT, size, comm));
            FAILS(MPI_ERR_ROOT, MPI_Reduce(in, out, 0, MPI_INT, MPI_SUM, -7, comm));
            FAILS(MPI_ERR_COUNT, MPI_Bcast(in, -1, MPI_INT, 0, comm));
            FAILS(MPI_ERR_COUNT, MPI_Alltoall(in, -1, MPI_INT, out, 1, MPI_INT, comm));
            FAILS(MPI_ERR_TYPE, MPI_Bcast(in, 1, MPI_DATATYPE_NULL, 0, comm));
            FAILS(MPI_ERR_TYPE, MPI_Bcast(in, 1, uncommitted, 0, comm));
            FAILS(MPI_ERR_OP, MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_BXOR, comm));
            FAILS(MPI_ERR_OP, MPI_Allreduce(in, out, 1, MPI_INT, MPI_OP_NULL, comm));
        }
        CHECK(MPI_Barrier(comm) == MPI_SUCCESS);
        CHECK(sum_ranks(comm));
    }
    MPI_Type_free(&uncommitted);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
}

/* Calls with more than 2 GiB. Most pages of the root's buffer are never written, and so take no
 * memory. */
static void huge(void)
{
    MPI_Count count = ((MPI_Count) 1 << 31) + 12344;
    unsigned char *data = calloc((size_t) count, 1);
    CHECK(data);
    for (MPI_Count i = count - 1; rank == 0 && i >= 0; i -= 1000003)
        data[i] = (unsigned char) (i % 255 + 1);
    void *send = rank ? MPI_IN_PLACE : data;
#if MPI_VERSION >= 4
    SERVED(Bcast_c, data, count, MPI_BYTE, 0, WORLD);
    SERVED(Reduce_c, send, data, count, MPI_UINT8_T, MPI_SUM, 1, WORLD);
#else
    SERVED(Bcast, data, (int) (count / 8), MPI_UINT64_T, 0, WORLD);
    SERVED(Reduce, send, data, (int) (count / 8), MPI_UINT64_T, MPI_SUM, 1, WORLD);
#endif
    for (MPI_Count i = count - 1; i > 0; i -= 1000003)
        CHECK(data[i] == (unsigned char) ((i % 255 + 1) * (rank + 1)) && data[i - 1] == 0);
    free(data);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(strided),           CASE(empty),   CASE(in_place),
                                             CASE(ignored_arguments), CASE(bottom),  CASE(pairs),
                                             CASE(same_bits),         CASE(invalid), CASE(huge)};
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD), size = size_of(WORLD);
    run_cases(cases, LENGTH(cases), argv + 1);
    return MPI_Finalize();
}
