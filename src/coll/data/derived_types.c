/* Finding out from its constructors whether a derived datatype has gaps, and remembering that. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "coll/data/types.h"
#include "comm/mpi4.h"

/* These two use the large-count queries if the MPI has them, since the plain ones refuse a type
 * that a large-count constructor has made. lengths counts the integers, addresses, large counts and
 * datatypes that the type's constructor was given. */
static int get_envelope(MPI_Datatype type, MPI_Count lengths[4], int *combiner)
{
    if (PMPI_Type_get_envelope_c)
        return PMPI_Type_get_envelope_c(type, &lengths[0], &lengths[1], &lengths[2], &lengths[3],
                                        combiner);
    int integers = 0, addresses = 0, types = 0;
    int code = PMPI_Type_get_envelope(type, &integers, &addresses, &types, combiner);
    memcpy(lengths, (MPI_Count[]){integers, addresses, 0, types}, 4 * sizeof *lengths);
    return code;
}

static int get_contents(MPI_Datatype type, const MPI_Count lengths[4], int *integers,
                        MPI_Aint *addresses, MPI_Count *counts, MPI_Datatype *types)
{
    if (PMPI_Type_get_envelope_c)
        return PMPI_Type_get_contents_c(type, lengths[0], lengths[1], lengths[2], lengths[3],
                                        integers, addresses, counts, types);
    return PMPI_Type_get_contents(type, (int) lengths[0], (int) lengths[1], (int) lengths[3],
                                  integers, addresses, types);
}

/* The constructors that put blocks at positions of the program's choice. Their numeric arguments
 * are the number of blocks, then one block length or a list of them, then one stride or a list of
 * displacements. */
static const struct constructor {
    int combiner;
    bool lists_lengths, lists_displacements, is_in_bytes;
} constructors[] = {
    {MPI_COMBINER_VECTOR, false, false, false},
    {MPI_COMBINER_HVECTOR, false, false, true},
    {MPI_COMBINER_INDEXED_BLOCK, false, true, false},
    {MPI_COMBINER_HINDEXED_BLOCK, false, true, true},
    {MPI_COMBINER_INDEXED, true, true, false},
    {MPI_COMBINER_HINDEXED, true, true, true},
    {MPI_COMBINER_STRUCT, true, true, true},
};

/* Whether each block starts where the one before it ends. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nested its types
static bool are_adjacent(const struct constructor *constructor, const MPI_Count *numbers,
                         const MPI_Datatype *types)
{
    MPI_Count count = numbers[0], end = 0;
    const MPI_Count *displacements = numbers + 1 + (constructor->lists_lengths ? count : 1);
    struct bm_type_layout part = {0};
    for (MPI_Count i = 0, found = 0; i < count && (constructor->lists_displacements || i < 2);
         i++) {
        if (i == 0 || (constructor->combiner == MPI_COMBINER_STRUCT && types[i] != types[i - 1]))
            bm_type_find_layout(types[i], &part);
        MPI_Count elements = numbers[1 + (constructor->lists_lengths ? i : 0)];
        MPI_Count displacement =
            constructor->lists_displacements ? displacements[i] : i * displacements[0];
        MPI_Count start = displacement * (constructor->is_in_bytes ? 1 : part.extent) + part.start;
        if (elements == 0 || part.size == 0)
            continue;
        if (!part.is_contiguous || (elements > 1 && part.extent != part.size) ||
            (found++ && start != end))
            return false;
        end = start + elements * part.size;
    }
    return true;
}

/* Whether a type's parts follow one another in order and without gaps. A constructor that is not in
 * the table puts elements of one type at ascending multiples of its extent, and the caller has
 * checked that they span no more than their size. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool is_in_order(int combiner, MPI_Count size, const MPI_Count *numbers,
                        const MPI_Datatype *types)
{
    for (size_t i = 0; i < sizeof constructors / sizeof *constructors; i++)
        if (constructors[i].combiner == combiner)
            return are_adjacent(&constructors[i], numbers, types);
    struct bm_type_layout part;
    return !bm_type_find_layout(types[0], &part) && part.is_contiguous &&
           (part.size == size || part.extent == part.size);
}

/* Free a type that MPI_Type_get_contents returned. A predefined type, which is made of no other
 * types, must not be freed. */
static void free_if_derived(MPI_Datatype type)
{
    MPI_Count lengths[4] = {0};
    int combiner;
    if (get_envelope(type, lengths, &combiner) ? !bm_type_entry(type)->size : lengths[3] > 0)
        PMPI_Type_free(&type);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool decode(MPI_Datatype type, MPI_Count size)
{
    MPI_Count lengths[4] = {0}; /* of the integers, addresses, large counts and types */
    int combiner;
    if (get_envelope(type, lengths, &combiner))
        return false;
    if (lengths[3] == 0) /* a predefined type */
        return true;
    size_t integer_count = (size_t) lengths[0], small = integer_count + (size_t) lengths[1];
    MPI_Count *numbers = calloc(small + (size_t) lengths[2] + 1, sizeof *numbers);
    int *integers = calloc(integer_count + 1, sizeof *integers);
    MPI_Datatype *types = calloc((size_t) lengths[3], sizeof(MPI_Datatype));
    _Static_assert(sizeof(MPI_Aint) == sizeof *numbers, "addresses go straight among the numbers");
    bool is_contiguous = false;
    if (numbers && integers && types &&
        !get_contents(type, lengths, integers, (MPI_Aint *) (numbers + integer_count),
                      numbers + small, types)) {
        for (size_t i = 0; i < integer_count; i++)
            numbers[i] = integers[i];
        is_contiguous = is_in_order(combiner, size, numbers, types);
        for (MPI_Count i = 0; i < lengths[3]; i++)
            free_if_derived(types[i]);
    }
    free(types);
    free(integers);
    free(numbers);
    return is_contiguous;
}

// NOLINTNEXTLINE(misc-no-recursion)
int bm_type_find_layout(MPI_Datatype type, struct bm_type_layout *layout)
{
    MPI_Aint lower;
    MPI_Count span;
    *layout = (struct bm_type_layout){.size = 1};
    int code = PMPI_Type_size_x(type, &layout->size);
    code = code ? code : PMPI_Type_get_extent(type, &lower, &layout->extent);
    layout->is_contiguous = !code && !PMPI_Type_get_true_extent_x(type, &layout->start, &span) &&
                            span == layout->size && decode(type, layout->size);
    return code;
}

static int forget_layout(MPI_Datatype type, int key, void *layout, void *extra)
{
    (void) type, (void) key, (void) extra;
    free(layout);
    return MPI_SUCCESS;
}

/* An attribute key becomes invalid when the session in which it was created ends. So scopes share
 * one key only between MPI_Init and MPI_Finalize. */
int bm_type_layout_key(void)
{
    static atomic_int shared = MPI_KEYVAL_INVALID;
    int key = bm_world_is_running() ? shared : MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID &&
        !PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget_layout, &key, NULL) &&
        bm_world_is_running())
        shared = key;
    return key;
}

/* Returns the layout in the type's attribute with that key, or NULL if it has none. */
static inline const struct bm_type_layout *cached_layout(MPI_Datatype type, int key)
{
    const struct bm_type_layout *layout;
    int is_known = 0;
    return key != MPI_KEYVAL_INVALID && !PMPI_Type_get_attr(type, key, &layout, &is_known) &&
                   is_known
               ? layout
               : NULL;
}

/* Replacing an attribute would free it while another thread may be reading it, so it is set only
 * once. If the lock is busy, the layout is not cached this time. */
static void cache_layout(MPI_Datatype type, int key, const struct bm_type_layout *layout)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (key == MPI_KEYVAL_INVALID || pthread_mutex_trylock(&lock) != 0)
        return;
    struct bm_type_layout *copy = cached_layout(type, key) ? NULL : malloc(sizeof *copy);
    if (copy && PMPI_Type_set_attr(type, key, memcpy(copy, layout, sizeof *copy)))
        free(copy);
    pthread_mutex_unlock(&lock);
}

int bm_type_check(MPI_Datatype type, MPI_Comm comm, int key, struct bm_type_layout *layout)
{
    /* MPI_Pack_size reports a bad handle through the error handler of comm. If the handler is the
     * program's own, MPICH 5 then returns MPI_SUCCESS, but has not set the size. */
    int packed = -1, position = 0, code = PMPI_Pack_size(0, type, comm, &packed);
    if (code || packed < 0)
        return code ? code : MPI_ERR_TYPE;
    const struct bm_type_layout *cached = cached_layout(type, key);
    if (cached) {
        *layout = *cached;
        return MPI_SUCCESS;
    }
    /* Packing zero elements makes the MPI report an uncommitted type in the same way. */
    char in = 0, out;
    code = PMPI_Pack(&in, 0, type, &out, 1, &position, comm);
    if (!code && !(code = bm_type_find_layout(type, layout)))
        cache_layout(type, key, layout);
    return code;
}
