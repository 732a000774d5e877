/* Compiles the loops of kernel_loops.h for each instruction set, and picks a set at run time. */
#include "coll/data/kernel.h"

#include <stdint.h>
#include <string.h>

#define CACHE_LINE 64

/* How many of the bytes at address come before the start of a cache line. */
static inline size_t before_line(const char *address, size_t bytes)
{
    size_t gap = -(uintptr_t) address % CACHE_LINE;
    return gap < bytes ? gap : bytes;
}

/* Define a kernel for MPI_MAXLOC or MPI_MINLOC on packed pairs. On a tie, the lower index wins. */
#define LOCATION(name, type, beats)                                                                \
    static void name(char *out, const char *left, const char *right, size_t bytes)                 \
    {                                                                                              \
        typedef struct __attribute__((packed, may_alias)) {                                        \
            type value;                                                                            \
            int index;                                                                             \
        } pair;                                                                                    \
        for (size_t at = 0; at < bytes; at += sizeof(pair)) {                                      \
            pair x = *(const pair *) (left + at), y = *(const pair *) (right + at);                \
            bool first = x.value beats y.value || (x.value == y.value && x.index < y.index);       \
            *(pair *) (out + at) = first ? x : y;                                                  \
        }                                                                                          \
    }

LOCATION(maxloc_f64, double, >)
LOCATION(minloc_f64, double, <)
LOCATION(maxloc_i64, int64_t, >)
LOCATION(minloc_i64, int64_t, <)

#ifdef __x86_64__
#include <immintrin.h>

/* Streaming stores are not ordered by a later release store. */
#define STREAM_FENCE _mm_sfence

#define NAME(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq")))
#define WIDTH 64
#define STREAM _mm512_stream_si512
#include "coll/data/kernel_loops.h"

#define NAME(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#define WIDTH 32
#define STREAM _mm256_stream_si256
#include "coll/data/kernel_loops.h"

/* Returns the widest kernels beyond the portable ones that this CPU has, or NULL. */
static const struct bm_kernels *extension(size_t max_width)
{
    if (max_width >= 64 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &kernels_avx512;
    return max_width >= 32 && __builtin_cpu_supports("avx2") ? &kernels_avx2 : NULL;
}

#define STREAM _mm_stream_si128
#else
#define extension(max_width) ((void) (max_width), NULL)
#define STREAM STORE
#define STREAM_FENCE() ((void) 0)
#endif

#define NAME(name) name##_portable
#define TARGET
#define WIDTH 16
#include "coll/data/kernel_loops.h"

const struct bm_kernels *bm_kernels_best(size_t max_width)
{
    const struct bm_kernels *wider = extension(max_width);
    return wider ? wider : &kernels_portable;
}
