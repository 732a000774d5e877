/* The kernels of one instruction set. kernel.c includes this once for each, with NAME(x), TARGET,
 * WIDTH (the bytes of a vector) and STREAM(address, vector) defined. */

/* Apply expression to vectors x and y of width bytes, up to the offset end. A kernel handles the
 * elements before and after its main loop as vectors of one element, so that they go through the
 * very same expression. */
#define LOOP(type, width, end, expression)                                                         \
    for (; at + (width) <= (end); at += (width)) {                                                 \
        typedef type vector __attribute__((vector_size(width), aligned(1), may_alias));            \
        vector x = *(const vector *) (left + at), y = *(const vector *) (right + at);              \
        *(vector *) (out + at) = (vector) (expression);                                            \
    }

#define KERNEL(name, type, expression)                                                             \
    static TARGET void NAME(name)(char *out, const char *left, const char *right, size_t bytes)    \
    {                                                                                              \
        size_t at = 0, head = bytes >= 1024 ? before_line(out, bytes) : 0;                         \
        LOOP(type, sizeof(type), head, expression)                                                 \
        _Pragma("GCC unroll 4") LOOP(type, WIDTH, bytes, expression)                               \
            LOOP(type, sizeof(type), bytes, expression)                                            \
    }

/* Select x in the elements where mask is set, and y in the others. */
#define X_IF(mask) (((mask) & (__typeof__(mask)) x) | (~(mask) & (__typeof__(mask)) y))

#define ORDER(name, type)                                                                          \
    KERNEL(max_##name, type, X_IF(x > y)) KERNEL(min_##name, type, X_IF(x < y))
#define NUMBER(name, type)                                                                         \
    ORDER(name, type) KERNEL(sum_##name, type, x + y) KERNEL(prod_##name, type, (x * y))

/* Signed integers wrap round like unsigned ones, so they need only their own maximum and
 * minimum. */
#define INTEGER(bits)                                                                              \
    ORDER(i##bits, int##bits##_t)                                                                  \
    NUMBER(u##bits, uint##bits##_t)                                                                \
    KERNEL(land_##bits, uint##bits##_t, (x != 0) & (y != 0) & 1)                                   \
    KERNEL(lor_##bits, uint##bits##_t, ((x | y) != 0) & 1)                                         \
    KERNEL(lxor_##bits, uint##bits##_t, ((x != 0) ^ (y != 0)) & 1)

INTEGER(8)
INTEGER(16)
INTEGER(32)
INTEGER(64)
NUMBER(f32, float)
NUMBER(f64, double)
KERNEL(band, uint8_t, (x & y))
KERNEL(bor, uint8_t, x | y)
KERNEL(bxor, uint8_t, x ^ y)

typedef long long NAME(block) __attribute__((vector_size(WIDTH), aligned(1), may_alias));

#define STORE(address, vector) (*(NAME(block) *) (address) = (vector))

#define COPY_LINE(store, at)                                                                       \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < CACHE_LINE; i += WIDTH)                         \
        store((void *) (out + (at) + i), *(const NAME(block) *) (in + (at) + i))

/* This beats memcpy on cache lines that another core holds. From a few KiB on, memcpy also uses
 * "rep movsb", which on some CPUs is ten times slower when the addresses differ by a few bytes
 * modulo the page size. */
static TARGET void NAME(copy)(char *out, const char *in, size_t bytes)
{
    if (bytes < CACHE_LINE) {
        memcpy(out, in, bytes);
        return;
    }
    /* The first and the last copy are unaligned, and overlap the aligned lines between them. */
    COPY_LINE(STORE, 0);
    for (size_t at = 1 + before_line(out + 1, bytes); at + CACHE_LINE < bytes; at += CACHE_LINE)
        COPY_LINE(STORE, at);
    COPY_LINE(STORE, bytes - CACHE_LINE);
}

static TARGET void NAME(stream)(char *out, const char *in, size_t bytes)
{
    size_t at = before_line(out, bytes);
    memcpy(out, in, at);
    for (; at + CACHE_LINE <= bytes; at += CACHE_LINE)
        COPY_LINE(STREAM, at);
    memcpy(out + at, in + at, bytes - at);
    STREAM_FENCE();
}

#define ORDER_ROW(name) [BM_OP_MAX] = NAME(max_##name), [BM_OP_MIN] = NAME(min_##name)
#define NUMBER_ROW(name) [BM_OP_SUM] = NAME(sum_##name), [BM_OP_PROD] = NAME(prod_##name)
#define INTEGER_ROW(sign, bits)                                                                    \
    ORDER_ROW(sign##bits),                                                                         \
        NUMBER_ROW(u##bits), [BM_OP_LAND] = NAME(land_##bits), [BM_OP_LOR] = NAME(lor_##bits),     \
                             [BM_OP_LXOR] = NAME(lxor_##bits), [BM_OP_BAND] = NAME(band),          \
                             [BM_OP_BOR] = NAME(bor), [BM_OP_BXOR] = NAME(bxor)

static const struct bm_kernels NAME(kernels) = {
    .reduce =
        {
            [BM_I8] = {INTEGER_ROW(i, 8)},
            [BM_I16] = {INTEGER_ROW(i, 16)},
            [BM_I32] = {INTEGER_ROW(i, 32)},
            [BM_I64] = {INTEGER_ROW(i, 64)},
            [BM_U8] = {INTEGER_ROW(u, 8)},
            [BM_U16] = {INTEGER_ROW(u, 16)},
            [BM_U32] = {INTEGER_ROW(u, 32)},
            [BM_U64] = {INTEGER_ROW(u, 64)},
            [BM_F32] = {ORDER_ROW(f32), NUMBER_ROW(f32)},
            [BM_F64] = {ORDER_ROW(f64), NUMBER_ROW(f64)},
            [BM_COMPLEX_F32] = {[BM_OP_SUM] = NAME(sum_f32)},
            [BM_COMPLEX_F64] = {[BM_OP_SUM] = NAME(sum_f64)},
            [BM_F64_INT] = {[BM_OP_MAXLOC] = maxloc_f64, [BM_OP_MINLOC] = minloc_f64},
            [BM_I64_INT] = {[BM_OP_MAXLOC] = maxloc_i64, [BM_OP_MINLOC] = minloc_i64},
        },
    .copy = NAME(copy),
    .stream = NAME(stream),
};

#undef NAME
#undef TARGET
#undef WIDTH
#undef STREAM
