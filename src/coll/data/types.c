/* Fills the table of MPI's predefined datatypes. */
#include "coll/data/types.h"

/* Fortran's sized types are optional, and an Open MPI without Fortran does not define them. */
#ifndef MPI_INTEGER1
#define MPI_INTEGER1 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER2
#define MPI_INTEGER2 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER4
#define MPI_INTEGER4 MPI_DATATYPE_NULL
#endif
#ifndef MPI_INTEGER8
#define MPI_INTEGER8 MPI_DATATYPE_NULL
#endif
#ifndef MPI_REAL4
#define MPI_REAL4 MPI_DATATYPE_NULL
#endif
#ifndef MPI_REAL8
#define MPI_REAL8 MPI_DATATYPE_NULL
#endif
#ifndef MPI_COMPLEX8
#define MPI_COMPLEX8 MPI_DATATYPE_NULL
#endif
#ifndef MPI_COMPLEX16
#define MPI_COMPLEX16 MPI_DATATYPE_NULL
#endif

struct bm_type bm_types[1 << BM_TYPE_BITS];

/* Sets of operations, with a bit for each enum bm_op. */
enum {
    ARITHMETIC = 1 << BM_OP_SUM | 1 << BM_OP_PROD,
    NUMBER = ARITHMETIC | 1 << BM_OP_MAX | 1 << BM_OP_MIN,
    LOGIC = 1 << BM_OP_LAND | 1 << BM_OP_LOR | 1 << BM_OP_LXOR,
    BITS = 1 << BM_OP_BAND | 1 << BM_OP_BOR | 1 << BM_OP_BXOR,
    LOCATION = 1 << BM_OP_MAXLOC | 1 << BM_OP_MINLOC
};

/* Returns the kernels' element for a type of size bytes. family is the narrowest element of the
 * type's kind, such as BM_I8 for signed integers. */
static enum bm_element element_of(enum bm_element family, int size)
{
    if (family == BM_I8 || family == BM_U8)
        return size <= 8 ? family + (unsigned) __builtin_ctz((unsigned) size) : BM_NO_ELEMENT;
    if (family == BM_F32)
        return size == 4 ? BM_F32 : size == 8 ? BM_F64 : BM_NO_ELEMENT;
    if (family == BM_COMPLEX_F32)
        return size == 8 ? BM_COMPLEX_F32 : size == 16 ? BM_COMPLEX_F64 : BM_NO_ELEMENT;
    return size == 12 ? family : BM_NO_ELEMENT;
}

/* Add predefined types to the table. An MPI that was built without Fortran or C++ has null or empty
 * types for those languages, which are skipped. */
static void add(enum bm_element family, int ops, const MPI_Datatype *handles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int size = 0;
        MPI_Aint lower, extent;
        if (handles[i] == MPI_DATATYPE_NULL || PMPI_Type_size(handles[i], &size) || size <= 0 ||
            PMPI_Type_get_extent(handles[i], &lower, &extent))
            continue;
        *bm_type_entry(handles[i]) = (struct bm_type){handles[i],
                                                      (uint8_t) size,
                                                      (uint8_t) extent,
                                                      (uint8_t) element_of(family, size),
                                                      (ops & (BITS | LOGIC)) != 0,
                                                      (uint16_t) ops};
    }
}

#define ADD(family, ops, ...)                                                                      \
    add(family, ops, (MPI_Datatype[]){__VA_ARGS__},                                                \
        sizeof((MPI_Datatype[]){__VA_ARGS__}) / sizeof(MPI_Datatype))

void bm_types_init(void)
{
    /* The commonest types come first, so that no hash collision displaces them. */
    ADD(BM_F32, NUMBER, MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION, MPI_REAL, MPI_REAL8, MPI_REAL4,
        MPI_LONG_DOUBLE);
    ADD(BM_U8, BITS, MPI_BYTE);
    ADD(BM_NO_ELEMENT, 0, MPI_CHAR, MPI_CHARACTER, MPI_WCHAR, MPI_PACKED);
    ADD(BM_I8, NUMBER | BITS | LOGIC, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR,
        MPI_INT64_T, MPI_INT32_T, MPI_INT16_T, MPI_INT8_T);
    ADD(BM_U8, NUMBER | BITS | LOGIC, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG,
        MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR, MPI_UINT64_T, MPI_UINT32_T, MPI_UINT16_T,
        MPI_UINT8_T);
    ADD(BM_I8, NUMBER | BITS, MPI_INTEGER, MPI_INTEGER8, MPI_INTEGER4, MPI_INTEGER2, MPI_INTEGER1,
        MPI_AINT, MPI_OFFSET, MPI_COUNT);
    ADD(BM_U8, LOGIC, MPI_C_BOOL, MPI_CXX_BOOL);
    /* There is no kernel for this, since only the MPI knows the value of Fortran's .TRUE. */
    ADD(BM_NO_ELEMENT, LOGIC, MPI_LOGICAL);
    ADD(BM_COMPLEX_F32, ARITHMETIC, MPI_C_DOUBLE_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_COMPLEX,
        MPI_C_LONG_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_COMPLEX16, MPI_COMPLEX8,
        MPI_CXX_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX);
    ADD(BM_F64_INT, LOCATION, MPI_DOUBLE_INT);
    ADD(BM_I64_INT, LOCATION, MPI_LONG_INT);
    ADD(BM_NO_ELEMENT, LOCATION, MPI_2INT, MPI_FLOAT_INT, MPI_SHORT_INT, MPI_LONG_DOUBLE_INT,
        MPI_2INTEGER, MPI_2REAL, MPI_2DOUBLE_PRECISION);
}
