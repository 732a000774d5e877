/* Random nested datatypes from MPI's constructors, to be run under `bindmap run`. Whether bindmap
 * finds a type to be contiguous must agree with MPI_Pack, and broadcasts of it must be right. */
#include "coll/data/types.h"
#include "coll/job.h"

#define ROOM (1 << 16)
#define MOST_BLOCKS 3

static uint64_t seed;

static int up_to(int most)
{
    return (int) below(&seed, (size_t) most + 1);
}

/* The offset of the next block. It is mostly end, where the last one ended, so that many types have
 * no gaps. */
static int next_offset(int end)
{
    return up_to(7) ? end : end + up_to(4) - 2;
}

struct blocks {
    int count, length, lengths[MOST_BLOCKS], places[MOST_BLOCKS], even_places[MOST_BLOCKS];
    MPI_Aint bytes[MOST_BLOCKS], even_bytes[MOST_BLOCKS], fields[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
};

static struct blocks pick_blocks(MPI_Datatype inner, MPI_Aint extent)
{
    struct blocks blocks = {.count = 1 + up_to(MOST_BLOCKS - 1), .length = 1 + up_to(2)};
    for (int i = 0, end = 0, field_end = 0; i < blocks.count; i++) {
        blocks.lengths[i] = up_to(3);
        end = (blocks.places[i] = next_offset(end)) + blocks.lengths[i];
        blocks.even_places[i] = next_offset(i * blocks.length);
        blocks.bytes[i] = blocks.places[i] * extent;
        blocks.even_bytes[i] = blocks.even_places[i] * extent;
        blocks.types[i] = up_to(1) ? inner : MPI_CHAR;
        blocks.fields[i] = next_offset(field_end);
        field_end = (int) (blocks.fields[i] +
                           blocks.lengths[i] * (blocks.types[i] == MPI_CHAR ? 1 : extent));
    }
    /* Swapped blocks leave no gap, and yet cannot be copied as plain memory. */
    if (blocks.count > 1 && !up_to(5)) {
        blocks.even_places[0] = blocks.even_places[1];
        blocks.even_places[1] = 0;
    }
    return blocks;
}

/* Build a type from inner, with a random constructor. */
static MPI_Datatype build_on(MPI_Datatype inner)
{
    MPI_Aint lower, extent;
    MPI_Datatype type;
    MPI_Type_get_extent(inner, &lower, &extent);
    struct blocks b = pick_blocks(inner, extent);
    int sizes[] = {b.count + 1, b.length + !up_to(3)}, parts[] = {b.count, b.length};
    int stride = next_offset(b.length);
    stride -= stride == -1; /* Open MPI misreads a stride of -1 byte */
    /* clang-format off */
    switch (up_to(10)) {
    case 0: MPI_Type_contiguous(b.count, inner, &type); break;
    case 1: MPI_Type_vector(b.count, b.length, stride, inner, &type); break;
    case 2: MPI_Type_create_hvector(b.count, b.length, stride * extent, inner, &type); break;
    case 3: MPI_Type_indexed(b.count, b.lengths, b.places, inner, &type); break;
    case 4: MPI_Type_create_hindexed(b.count, b.lengths, b.bytes, inner, &type); break;
    case 5: MPI_Type_create_indexed_block(b.count, b.length, b.even_places, inner, &type); break;
    case 6: MPI_Type_create_hindexed_block(b.count, b.length, b.even_bytes, inner, &type); break;
    case 7: MPI_Type_create_struct(b.count, b.lengths, b.fields, b.types, &type); break;
    case 8: MPI_Type_create_subarray(2, sizes, parts, (int[]){up_to(1), 0}, MPI_ORDER_C,
                                     inner, &type); break;
    case 9: MPI_Type_create_resized(inner, lower, extent + !up_to(2), &type); break;
    default: MPI_Type_dup(inner, &type);
    }
    /* clang-format on */
    return type;
}

static MPI_Datatype random_type(void)
{
    MPI_Datatype type = build_on(up_to(1) ? MPI_CHAR : MPI_SHORT);
    for (int depth = up_to(2), size = 0; depth > 0 && !MPI_Type_size(type, &size) && size;
         depth--) {
        MPI_Datatype inner = type;
        type = build_on(inner);
        MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    return type;
}

/* Whether MPI_Pack takes consecutive bytes, in order. To find where each packed byte came from,
 * pack twice: memory first holds the low byte of each offset, and then the high byte. */
static bool packs_in_order(MPI_Datatype type, int size)
{
    static unsigned char memory[ROOM], packed[2][ROOM];
    for (int half = 0, position = 0; half < 2; half++, position = 0) {
        for (int i = 0; i < ROOM; i++)
            memory[i] = (unsigned char) (i >> 8 * half);
        MPI_Pack(memory + ROOM / 2, 1, type, packed[half], ROOM, &position, WORLD);
    }
    for (int i = 1; i < size; i++)
        if (packed[0][i] + 256 * packed[1][i] != packed[0][0] + 256 * packed[1][0] + i)
            return false;
    return true;
}

/* Rank 0 broadcasts two elements. The others receive them as MPI_PACKED, and must get the bytes
 * that MPI_Pack produces. */
static void check_broadcast(MPI_Datatype type, int size)
{
    static char memory[ROOM], packed[ROOM], got[ROOM];
    int position = 0;
    for (int i = 0; i < ROOM; i++)
        memory[i] = (char) (i % 251);
    MPI_Pack(memory + ROOM / 2, 2, type, packed, ROOM, &position, WORLD);
    if (rank_in(WORLD) == 0)
        SERVED(Bcast, memory + ROOM / 2, 2, type, 0, WORLD);
    else
        SERVED(Bcast, got, 2 * size, MPI_PACKED, 0, WORLD);
    CHECK(rank_in(WORLD) == 0 || memcmp(got, packed, 2 * (size_t) size) == 0);
}

/* A large buffer is served only if it is contiguous, so bindmap must see that this struct is. */
static void check_long_struct(void)
{
    MPI_Datatype particle;
    MPI_Type_create_struct(2, (int[]){3, 2}, (MPI_Aint[]){8, 32},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &particle);
    MPI_Type_commit(&particle);
    char *data = allocate_filled((8 << 20) + 8, rank_in(WORLD) + 1);
    for (int call = 0; call < 2; call++)
        SERVED(Bcast, data, (8 << 20) / 32, particle, 0, WORLD);
    CHECK(data[7] == rank_in(WORLD) + 1 && data[8] == 1 && data[(8 << 20) + 7] == 1);
    free(data);
    MPI_Type_free(&particle);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bm_types_init();
    int found[2] = {0};
    for (int round = 0; round < 3000; round++) {
        int size;
        MPI_Datatype type = random_type();
        MPI_Type_size(type, &size);
        if (size > 0) {
            struct bm_type_layout layout;
            CHECK(bm_type_find_layout(type, &layout) == MPI_SUCCESS && layout.size == size);
            bool is_one_run = packs_in_order(type, size);
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40000000
            /* On MPICH 3, a few types without gaps are not recognised, and are safely packed. */
            is_one_run &= layout.is_contiguous;
#endif
            if (layout.is_contiguous != is_one_run)
                fprintf(stderr, "round %d: MPI_Pack says %d\n", round, is_one_run);
            CHECK(layout.is_contiguous == is_one_run);
            check_broadcast(type, size);
            found[is_one_run]++;
        }
        MPI_Type_free(&type);
    }
    CHECK(found[false] > 500 && found[true] > 500);
    check_long_struct();
    return MPI_Finalize();
}
