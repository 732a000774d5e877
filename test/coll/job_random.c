/* Seeded random calls beside the host MPI's, with each algorithm forced in turn.
 *
 *   job_random ROUNDS [SEED]
 *
 * Each rank picks its own datatypes and alignment. Prints the number of calls that were served. */
#include "bindmap_mpi.h"
#include "coll/job.h"

#define GAP 0xEE

enum kind {
    INTEGER,
    REAL,
    PAIR,
    MAP
};

static struct family {
    MPI_Datatype type;
    enum kind kind;
    int size, extent;
    MPI_Op ops[4];
} families[9];

/* Items of one family in a buffer with guard bytes round it. */
struct buffer {
    char *memory, *data;
    MPI_Datatype type;
    int count; /* of type, for one block */
    size_t items, pitch;
};

struct call {
    enum bm_collective collective;
    const struct family *family;
    MPI_Op op;
    int items, root;
};

static int rank, size;
static MPI_Op location_op, location_stand_in;
static uint64_t shared_seed, own_seed;

static void compose_maps(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*type, &lower, &extent);
    for (MPI_Aint at = 0; at < *count * extent; at += extent)
        *(uint64_t *) ((char *) inout + at) =
            compose(*(uint64_t *) ((char *) in + at), *(uint64_t *) ((char *) inout + at));
}

static void add_words(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*type, &lower, &extent);
    for (MPI_Aint at = 0; at < *count * extent; at += extent)
        *(uint64_t *) ((char *) inout + at) += *(uint64_t *) ((char *) in + at);
}

static void keep_greatest(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void) type;
    const struct {
        double value;
        int index;
    } *x = in;
    for (int i = 0; i < *count; i++) {
        __typeof__(*x) *y = (__typeof__(x)) inout + i;
        double lead = (x[i].value - y->value) * (location_op == MPI_MAXLOC ? 1 : -1);
        if (lead > 0 || (lead == 0 && x[i].index < y->index))
            memcpy((void *) y, &x[i], sizeof *x);
    }
}

static void make_families(MPI_Op ordered, MPI_Op free)
{
    const struct family all[] = {
        {MPI_INT, INTEGER, 4, 4, {MPI_SUM, MPI_MAX, MPI_LXOR, MPI_BOR}},
        {MPI_UNSIGNED_CHAR, INTEGER, 1, 1, {MPI_BXOR, MPI_MIN, MPI_LOR, MPI_BAND}},
        {MPI_LONG, INTEGER, 8, 8, {MPI_SUM, MPI_MIN, MPI_PROD, MPI_LAND}},
        {MPI_DOUBLE, REAL, 8, 8, {MPI_SUM, MPI_MAX, MPI_MIN, MPI_PROD}},
        {MPI_C_DOUBLE_COMPLEX, REAL, 16, 16, {MPI_SUM, MPI_SUM, MPI_SUM, MPI_SUM}},
        {MPI_DOUBLE_INT, PAIR, 12, 16, {MPI_MAXLOC, MPI_MINLOC, MPI_MAXLOC, MPI_MINLOC}},
        {MPI_2INT, INTEGER, 8, 8, {MPI_MAXLOC, MPI_MINLOC, MPI_MAXLOC, MPI_MINLOC}},
        {MPI_UINT64_T, MAP, 8, 8, {ordered, ordered, ordered, ordered}},
        {MPI_UINT64_T, MAP, 8, 8, {free, free, free, free}}};
    memcpy(families, all, sizeof families);
}

static bool reduces(const struct call *call)
{
    return call->collective == BM_REDUCE || call->collective == BM_ALLREDUCE ||
           call->collective == BM_REDUCE_SCATTER_BLOCK;
}

/* With is_varied, the type can be a derived one, with or without gaps. */
static struct buffer make_buffer(const struct call *call, int blocks, bool is_varied)
{
    const struct family *family = call->family;
    struct buffer buffer = {.type = family->type,
                            .count = call->items,
                            .items = (size_t) call->items * (size_t) blocks,
                            .pitch = (size_t) family->extent};
    bool is_small = (size_t) call->items * (size_t) family->size * (size_t) size < 4 << 20;
    size_t style = is_varied && (!reduces(call) || family->kind == MAP) ? below(&own_seed, 4) : 0;
    if (style == 1 && is_small) {
        buffer.pitch *= 3;
        MPI_Type_create_resized(family->type, 0, (MPI_Aint) buffer.pitch, &buffer.type);
    } else if (style == 2) {
        buffer.count = reduces(call) ? call->items : 1;
        MPI_Type_contiguous(reduces(call) ? 1 : call->items, family->type, &buffer.type);
    }
    if (buffer.type != family->type)
        MPI_Type_commit(&buffer.type);
    buffer.memory = filled(buffer.items * buffer.pitch + 64, GAP);
    buffer.data = buffer.memory + 16 + (family->size < 16 ? 8 * below(&own_seed, 4) : 0);
    return buffer;
}

static void free_buffer(const struct call *call, struct buffer *buffer)
{
    if (buffer->type != call->family->type)
        MPI_Type_free(&buffer->type);
    free(buffer->memory);
}

/* Values so small that every order of reduction gives the same result. */
static void fill(const struct family *family, const struct buffer *buffer)
{
    for (size_t i = 0; i < buffer->items; i++) {
        uint64_t bits = scramble(++own_seed);
        double reals[2] = {(double) (bits & 1) + 1, (double) (bits >> 8 & 7)};
        if (family->kind == INTEGER)
            bits &= family->type == MPI_2INT ? 0x300000003 : 3;
        memcpy(buffer->data + i * buffer->pitch,
               family->kind == REAL || family->kind == PAIR ? (void *) reals : &bits,
               (size_t) family->size);
        if (family->kind == PAIR)
            memcpy(buffer->data + i * buffer->pitch + 8, &rank, sizeof rank);
    }
}

static void copy_items(const struct family *family, const struct buffer *to, size_t first,
                       const struct buffer *from)
{
    for (size_t i = 0; i < from->items; i++)
        memcpy(to->data + (first + i) * to->pitch, from->data + i * from->pitch,
               (size_t) family->size);
}

static int invoke(const struct call *call, bool ours, void *send, const struct buffer *in,
                  void *receive, const struct buffer *out)
{
#define BOTH(name, host, ...) return ours ? bm_coll_##name(__VA_ARGS__) : PMPI_##host(__VA_ARGS__)
    int root = call->root;
    switch (call->collective) {
    case BM_BARRIER:
        BOTH(barrier, Barrier, WORLD);
    case BM_BCAST:
        BOTH(bcast, Bcast, receive, out->count, out->type, root, WORLD);
    case BM_REDUCE:
        BOTH(reduce, Reduce, send, receive, out->count, out->type, call->op, root, WORLD);
    case BM_ALLREDUCE:
        BOTH(allreduce, Allreduce, send, receive, out->count, out->type, call->op, WORLD);
    case BM_GATHER:
        BOTH(gather, Gather, send, in->count, in->type, receive, out->count, out->type, root,
             WORLD);
    case BM_SCATTER:
        BOTH(scatter, Scatter, send, in->count, in->type, receive, out->count, out->type, root,
             WORLD);
    case BM_ALLGATHER:
        BOTH(allgather, Allgather, send, in->count, in->type, receive, out->count, out->type,
             WORLD);
    case BM_ALLTOALL:
        BOTH(alltoall, Alltoall, send, in->count, in->type, receive, out->count, out->type, WORLD);
    default:
        BOTH(reduce_scatter_block, Reduce_scatter_block, send, receive, out->count, out->type,
             call->op, WORLD);
    }
}

/* MPICH 4.0 truncates long messages of MPI_DOUBLE_INT, so the host gets a stand-in without gaps. */
static void ask_host(struct call call, struct buffer in, struct buffer out)
{
    if (call.family->kind == PAIR) {
        in.type = out.type = MPI_C_DOUBLE_COMPLEX;
        location_op = call.op;
        call.op = location_stand_in;
    }
    invoke(&call, false, in.data, &in, out.data, &out);
}

/* The first items of got are those of want, and nothing but items has been written. */
static void compare(const struct family *family, const struct buffer *got,
                    const struct buffer *want, size_t items)
{
    for (size_t i = 0; i < got->items; i++) {
        char *item = got->data + i * got->pitch;
        CHECK(i >= items || memcmp(item, want->data + i * want->pitch, (size_t) family->size) == 0);
        memset(item, GAP, (size_t) family->size);
    }
    size_t room = got->items * got->pitch + 64;
    CHECK(got->memory[0] == (char) GAP && memcmp(got->memory, got->memory + 1, room - 1) == 0);
}

/* is_due says that the call must be served; otherwise it must be passed. */
static void check_call(const struct call *call, bool is_due)
{
    enum bm_collective collective = call->collective;
    const struct family *family = call->family;
    bool gathers = collective == BM_GATHER || collective == BM_ALLGATHER,
         is_root = rank == call->root;
    bool is_rooted = collective == BM_REDUCE || collective == BM_GATHER;
    int in_blocks = collective == BM_SCATTER || collective == BM_ALLTOALL ||
                            collective == BM_REDUCE_SCATTER_BLOCK
                        ? size
                        : 1;
    int out_blocks = gathers || collective == BM_ALLTOALL ? size : 1;
    bool in_place = below(&shared_seed, 3) == 0 && is_due &&
                    (is_root || !(is_rooted || collective == BM_SCATTER));

    struct buffer source = make_buffer(call, in_blocks, false),
                  want = make_buffer(call, out_blocks, false);
    uint64_t style_seed = own_seed;
    struct buffer in = make_buffer(call, in_blocks, true);
    if (reduces(call))
        own_seed = style_seed;
    struct buffer out =
        make_buffer(call, in_place && in_blocks > out_blocks ? in_blocks : out_blocks, true);
    fill(family, &source);
    copy_items(family, &in, 0, &source);
    if (collective == BM_BCAST && is_root)
        copy_items(family, &want, 0, &source);
    if (collective == BM_BCAST ? is_root : in_place)
        copy_items(family, &out, gathers ? (size_t) rank * source.items : 0, &source);

    bool stays = in_place && collective == BM_SCATTER;
    int code = invoke(call, true, in_place && !stays ? MPI_IN_PLACE : in.data, &in,
                      stays ? MPI_IN_PLACE : out.data, &out);
    CHECK(code == (is_due ? MPI_SUCCESS : BM_COLL_PASS));
    ask_host(*call, source, want);
    bool has_result =
        code == MPI_SUCCESS && !stays && collective != BM_BARRIER && (is_root || !is_rooted);
    compare(family, &out, &want, has_result ? want.items : 0);
    compare(family, &in, &source, source.items);
    struct buffer *buffers[] = {&source, &want, &in, &out};
    for (size_t i = 0; i < 4; i++)
        free_buffer(call, buffers[i]);
}

static bool is_in_blocks(void)
{
    bindmap_t *map;
    CHECK(bindmap_create(WORLD, 0, &map) == BINDMAP_OK);
    bool in_blocks = true;
    for (int other = 1; other < size; other++)
        in_blocks &= bindmap_node(map, other) >= bindmap_node(map, other - 1);
    bindmap_free(&map);
    return in_blocks;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bm_coll_start(NULL);
    rank = rank_in(WORLD), size = size_of(WORLD);
    shared_seed = (argc > 2 ? strtoul(argv[2], NULL, 10) : (uint64_t) size) << 32;
    own_seed = scramble(shared_seed + (uint64_t) rank + 1);
    MPI_Op ordered, unordered;
    MPI_Op_create(compose_maps, 0, &ordered);
    MPI_Op_create(add_words, 1, &unordered);
    MPI_Op_create(keep_greatest, 1, &location_stand_in);
    make_families(ordered, unordered);
    CHECK((bm_coll_prepare(WORLD) == BINDMAP_OK) == (size > 1));
    bool in_blocks = is_in_blocks();

    long served = 0, rounds = strtol(argv[1], NULL, 10);
    for (long turn = 0; turn < rounds * BM_COLLECTIVES * BM_ALGORITHMS; turn++) {
        struct call call = {.collective = (unsigned) turn / BM_ALGORITHMS % BM_COLLECTIVES};
        enum bm_algorithm algorithm = (unsigned) turn % BM_ALGORITHMS;
        if (size > 1 &&
            (algorithm == BM_ALGORITHM_HOST || !bm_coll_force(WORLD, call.collective, algorithm)))
            continue;
        call.family = &families[below(&shared_seed, sizeof families / sizeof *families)];
        call.op = call.family->ops[below(&shared_seed, 4)];
        call.root = (int) below(&shared_seed, (size_t) size);
        size_t limit = (call.family->kind == PAIR ? 1000000 : 2400000) / (size_t) size;
        call.items = (int) any_size(&shared_seed, limit / (size_t) call.family->size);
        bool is_due = size > 1 && (in_blocks || !reduces(&call) || call.op != ordered);
        check_call(&call, is_due);
        served += is_due;
    }
    if (rank == 0)
        printf("%ld\n", served);
    MPI_Op_free(&location_stand_in);
    MPI_Op_free(&unordered);
    MPI_Op_free(&ordered);
    return MPI_Finalize();
}
