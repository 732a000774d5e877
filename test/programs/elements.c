/* The datatypes and operations of the planned calls, and the generators of their values. */
#include "programs/elements.h"

#include "support/random.h"

struct element elements[ELEMENTS];

static void make_bits(void *values, size_t count, size_t extent, uint64_t key)
{
    for (size_t i = 0; i < (count * extent + 7) / 8; i++)
        ((uint64_t *) values)[i] = scramble(key + i);
}

static void make_truths(void *values, size_t count, size_t extent, uint64_t key)
{
    for (size_t i = 0; i < count * extent / sizeof(int); i++)
        ((int *) values)[i] = (int) (scramble(key + i) & 1);
}

static void make_floats(void *values, size_t count, size_t extent, uint64_t key)
{
    for (size_t i = 0; i < count * extent / sizeof(float); i++)
        ((float *) values)[i] = (float) (int) (scramble(key + i) & 0xffff);
}

static void make_doubles(void *values, size_t count, size_t extent, uint64_t key)
{
    for (size_t i = 0; i < count * extent / sizeof(double); i++)
        ((double *) values)[i] = (int) scramble(key + i);
}

static void make_located(void *values, size_t count, size_t extent, uint64_t key)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = scramble(key + i);
        char *pair = (char *) values + i * extent;
        *(double *) pair = (int) (bits & 3);
        *(int *) (pair + sizeof(double)) = (int) (bits >> 40);
    }
}

/* The body of both user operations, on 64-bit words that the type may space out or shift. */
static void combine(char *in, char *inout, int count, MPI_Datatype type, bool is_ordered)
{
    MPI_Aint lower, extent, first, width;
    MPI_Type_get_extent(type, &lower, &extent);
    MPI_Type_get_true_extent(type, &first, &width);
    for (MPI_Aint at = first; at < first + count * extent; at += extent) {
        uint64_t left = *(uint64_t *) (in + at), *right = (uint64_t *) (inout + at);
        *right = is_ordered ? compose(left, *right) : left + *right;
    }
}

static void compose_maps(void *in, void *inout, int *count, MPI_Datatype *type)
{
    combine(in, inout, *count, *type, true);
}

static void add_words(void *in, void *inout, int *count, MPI_Datatype *type)
{
    combine(in, inout, *count, *type, false);
}

void elements_create(void)
{
    MPI_Op ordered, unordered;
    MPI_Op_create(compose_maps, 0, &ordered);
    MPI_Op_create(add_words, 1, &unordered);
    const struct element all[ELEMENTS] = {
        {"unsigned sum", MPI_UNSIGNED, MPI_SUM, 4, 4, make_bits, false},
        {"ordered user", MPI_UINT64_T, ordered, 8, 8, make_bits, true},
        {"unordered user", MPI_UINT64_T, unordered, 8, 8, make_bits, true},
        {"double-int maxloc", MPI_DOUBLE_INT, MPI_MAXLOC, 12, 16, make_located, false},
        {"byte bxor", MPI_BYTE, MPI_BXOR, 1, 1, make_bits, false},
        {"short min", MPI_SHORT, MPI_MIN, 2, 2, make_bits, false},
        {"int lxor", MPI_INT, MPI_LXOR, 4, 4, make_truths, false},
        {"2int minloc", MPI_2INT, MPI_MINLOC, 8, 8, make_truths, false},
        {"long max", MPI_LONG, MPI_MAX, 8, 8, make_bits, false},
        {"float sum", MPI_FLOAT, MPI_SUM, 4, 4, make_floats, false},
        {"double sum", MPI_DOUBLE, MPI_SUM, 8, 8, make_doubles, false},
        {"double min", MPI_DOUBLE, MPI_MIN, 8, 8, make_doubles, false},
        {"complex sum", MPI_C_DOUBLE_COMPLEX, MPI_SUM, 16, 16, make_doubles, false}};
    memcpy(elements, all, sizeof all);
}

void elements_free(void)
{
    MPI_Op_free(&elements[ELEMENT_ORDERED].op);
    MPI_Op_free(&elements[ELEMENT_UNORDERED].op);
}
