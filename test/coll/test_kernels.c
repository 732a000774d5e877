/* Compares the reduction and copy kernels of every instruction set that this CPU has with scalar
 * C. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "coll/data/kernel.h"
#include "support/random.h"

#include <cmocka.h>

#define ROOM 1024

/* The bytes in each type of element. A sum of complex numbers is checked as two sums of reals. */
static const size_t widths[BM_ELEMENTS] = {0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 4, 8, 12, 12};

static uint64_t apply_to_integers(enum bm_op op, uint64_t x, uint64_t y, bool is_less)
{
    const uint64_t results[BM_OPS] = {x + y,  is_less ? y : x, is_less ? x : y, x * y, x && y,
                                      x || y, !x != !y,        x & y,           x | y, x ^ y};
    return results[op];
}

#define APPLY_TO_REALS(type)                                                                       \
    {                                                                                              \
        type a, b;                                                                                 \
        memcpy(&a, left, sizeof a);                                                                \
        memcpy(&b, right, sizeof b);                                                               \
        type results[] = {a + b, a > b ? a : b, a < b ? a : b, a * b};                             \
        memcpy(out, &results[op], sizeof a);                                                       \
    }

static void apply_to_pairs(enum bm_element element, enum bm_op op, char *out, const char *left,
                           const char *right)
{
    union {
        double real;
        int64_t integer;
    } x, y;
    int i, j;
    memcpy(&x, left, 8), memcpy(&i, left + 8, 4), memcpy(&y, right, 8), memcpy(&j, right + 8, 4);
    int order = element == BM_F64_INT ? (x.real > y.real) - (x.real < y.real)
                                      : (x.integer > y.integer) - (x.integer < y.integer);
    memcpy(out, (order == 0 ? i < j : (order > 0) == (op == BM_OP_MAXLOC)) ? left : right, 12);
}

static void apply(enum bm_element element, enum bm_op op, char *out, const char *left,
                  const char *right)
{
    size_t width = widths[element];
    if (element == BM_F32 || element == BM_COMPLEX_F32)
        APPLY_TO_REALS(float)
    else if (element == BM_F64 || element == BM_COMPLEX_F64)
        APPLY_TO_REALS(double)
    else if (element > BM_F64)
        apply_to_pairs(element, op, out, left, right);
    else {
        uint64_t x = 0, y = 0, sign = element < BM_U8 ? (uint64_t) 1 << (8 * width - 1) : 0;
        memcpy(&x, left, width), memcpy(&y, right, width);
        uint64_t result = apply_to_integers(op, x, y, (x ^ sign) < (y ^ sign));
        memcpy(out, &result, width);
    }
}

/* Fill a buffer from a few byte values, chosen so that zeros and ties are common and no
 * floating-point number is a NaN. */
static void fill(char *bytes, uint64_t *seed)
{
    static const unsigned char values[] = {0, 0, 0x3f, 0xc1, 0x41};
    bool is_sparse = below(seed, 2);
    for (size_t i = 0; i < ROOM; i++)
        bytes[i] = (char) (is_sparse && below(seed, 12) ? 0 : values[below(seed, sizeof values)]);
}

/* Run the kernel on a random length and alignment. Its output may be one of its inputs. */
static void check_kernel(bm_kernel_fn *kernel, enum bm_element element, enum bm_op op,
                         uint64_t *seed)
{
    char left[ROOM], right[ROOM], out[ROOM], want[ROOM];
    size_t width = widths[element], at = below(seed, 64),
           bytes = below(seed, (ROOM - 64) / width) * width;
    fill(left, seed), fill(right, seed), fill(out, seed);
    char *target = (char *[]){out, left, right}[below(seed, 3)];
    memcpy(want, target, ROOM);
    for (size_t i = at; i < at + bytes; i += width)
        apply(element, op, want + i, left + i, right + i);
    kernel(target + at, left + at, right + at, bytes);
    assert_memory_equal(target, want, ROOM);
}

static void check_copy(bm_copy_fn *copy, uint64_t *seed)
{
    char in[ROOM], out[ROOM] = {0}, want[ROOM] = {0};
    size_t from = below(seed, 64), to = below(seed, 64), bytes = any_size(seed, ROOM - 64);
    for (size_t i = 0; i < ROOM; i++)
        in[i] = (char) below(seed, 256);
    memcpy(want + to, in + from, bytes);
    copy(out + to, in + from, bytes);
    assert_memory_equal(out, want, ROOM);
}

static void agrees_with_scalar_code(void **state)
{
    size_t width = *(size_t *) *state;
    const struct bm_kernels *kernels = bm_kernels_best(width);
    if (width > 16 && kernels == bm_kernels_best(width / 2)) {
        skip();
        return;
    }
    uint64_t seed = 0;
    int count = 0;
    for (enum bm_element element = BM_I8; element < BM_ELEMENTS; element++) {
        for (enum bm_op op = 0; op < BM_OPS; op++) {
            count += kernels->reduce[element][op] != NULL;
            for (int i = 0; kernels->reduce[element][op] && i < 40; i++)
                check_kernel(kernels->reduce[element][op], element, op, &seed);
        }
    }
    assert_int_equal(count, 8 * 10 + 2 * 4 + 2 + 2 * 2);
    for (int i = 0; i < 500; i++)
        check_copy(i % 2 ? kernels->copy : kernels->stream, &seed);
}

int main(void)
{
    static size_t sets[] = {16, 32, 64}; /* by the width of their vectors */
    const struct CMUnitTest tests[] = {
        {"portable", agrees_with_scalar_code, NULL, NULL, &sets[0]},
        {"AVX2", agrees_with_scalar_code, NULL, NULL, &sets[1]},
        {"AVX-512", agrees_with_scalar_code, NULL, NULL, &sets[2]},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
