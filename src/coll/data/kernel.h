/* The inner loops: reductions and copies, for each instruction set. */
#ifndef BM_COLL_KERNEL_H
#define BM_COLL_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

/* MPI's predefined reduction operations. BM_OPS also stands for any other operation. */
enum bm_op {
    BM_OP_SUM,
    BM_OP_MAX,
    BM_OP_MIN,
    BM_OP_PROD,
    BM_OP_LAND,
    BM_OP_LOR,
    BM_OP_LXOR,
    BM_OP_BAND,
    BM_OP_BOR,
    BM_OP_BXOR,
    BM_OP_MAXLOC,
    BM_OP_MINLOC,
    BM_OPS
};

/* The machine types that the kernels work on. */
enum bm_element {
    BM_NO_ELEMENT, /* has no kernels */
    BM_I8,
    BM_I16,
    BM_I32,
    BM_I64,
    BM_U8,
    BM_U16,
    BM_U32,
    BM_U64,
    BM_F32,
    BM_F64,
    BM_COMPLEX_F32, /* these two only have sums */
    BM_COMPLEX_F64,
    BM_F64_INT, /* a value and an int, packed in 12 bytes */
    BM_I64_INT,
    BM_ELEMENTS
};

/* out = left op right, element by element, at any alignment. out can be left or right. */
typedef void bm_kernel_fn(char *out, const char *left, const char *right, size_t bytes);

/* Copy between buffers that do not overlap. */
typedef void bm_copy_fn(char *out, const char *in, size_t bytes);

struct bm_kernels {
    bm_kernel_fn *reduce[BM_ELEMENTS][BM_OPS]; /* NULL where there is none */
    bm_copy_fn *copy;
    bm_copy_fn *stream; /* a copy with non-temporal stores, which bypass the caches */
};

/* Returns the kernels for the widest instruction set that this CPU has, among those whose vectors
 * have at most max_width bytes, or else the portable ones. All sets compute the same bits. */
const struct bm_kernels *bm_kernels_best(size_t max_width);

#endif
