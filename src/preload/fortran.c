/* The Fortran wrappers, one for each row of calls.def whose bindings pass the C wrapper by. */
#include "preload/fortran.h"

#include <stdbool.h>
#include <stdlib.h>

/* The arrays that one call has converted. */
struct scratch {
    void *arrays[2];
    int count;
    bool has_failed;
};

static inline void *allocate(struct scratch *scratch, int count, size_t size)
{
    void *array = calloc(count > 0 ? (size_t) count : 1, size);
    scratch->has_failed |= !array;
    return scratch->arrays[scratch->count++] = array;
}

#ifdef BM_MPI_OPENMPI
/* Fortran's MPI_IN_PLACE and MPI_BOTTOM are these common blocks, known by their addresses. */
extern int mpi_fortran_in_place_, mpi_fortran_bottom_;

static void *buffer_of(void *address)
{
    if (address == &mpi_fortran_in_place_)
        return MPI_IN_PLACE;
    return address == &mpi_fortran_bottom_ ? MPI_BOTTOM : address;
}

/* One type for each rank that comm addresses. */
static MPI_Datatype *types_of(struct scratch *scratch, const MPI_Fint *types, MPI_Comm comm)
{
    int is_inter = 0, count = 0;
    if (comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS)
        (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &count);
    MPI_Datatype *converted = allocate(scratch, count, sizeof(MPI_Datatype));
    for (int i = 0; converted && i < count; i++)
        converted[i] = PMPI_Type_f2c(types[i]);
    return converted;
}
#endif

/* clang-format off */

/* For each kind of parameter: its value in C, given Fortran's F; and what gives C's back. */
#define ABSENT(F, C)   NULL,
#define SAME(F, C)     F,
#define INTEGER(F, C)  *F,
#define BUFFER(F, C)   buffer_of(F),
#define OP(F, C)       PMPI_Op_f2c(*F),
#define TYPE(F, C)     PMPI_Type_f2c(*F),
#define TYPES(F, C)    types_of(&scratch, F, PMPI_Comm_f2c(*comm)),
#define TYPES_IN(F, C) c_send == MPI_IN_PLACE ? NULL : TYPES(F, C)
#define COMM(F, C)     PMPI_Comm_f2c(*F),
#define OLD_COMM(F, C) &(MPI_Comm){PMPI_Comm_f2c(*F)}, *F = PMPI_Comm_c2f(*C)

#define TO_C(NAME, C_TYPE, LARGE, KIND, ...)   C_TYPE c_##NAME = BM_APPLY(BM_FIRST, KIND(NAME, c_##NAME));
#define FROM_C(NAME, C_TYPE, LARGE, KIND, ...) BM_APPLY(BM_SECOND, KIND(NAME, c_##NAME), );
#define C_NAME(NAME, ...)                      , c_##NAME

#define CONVERT(NAME, FORTRAN_NAME, FORMS, ...)                                                    \
    SUBROUTINE(mpi_##FORTRAN_NAME, BM_FORTRAN_PARAMETERS(FORMS, __VA_ARGS__))                      \
    {                                                                                              \
        struct scratch scratch = {0};                                                              \
        BM_EACH(TO_C, __VA_ARGS__)                                                                 \
        int code = MPI_ERR_NO_MEM;                                                                 \
        if (scratch.has_failed)                                                                    \
            PMPI_Comm_call_errhandler(MPI_COMM_WORLD, code);                                       \
        else if ((code = MPI_##NAME(BM_TAIL(BM_EACH(C_NAME, __VA_ARGS__)))) == MPI_SUCCESS) {      \
            BM_EACH(FROM_C, __VA_ARGS__)                                                           \
        }                                                                                          \
        while (scratch.count)                                                                      \
            free(scratch.arrays[--scratch.count]);                                                 \
        bm_fortran_return(error, code);                                                            \
    }

#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, ...) \
    BM_IF_FORTRAN(FORMS)(BM_IF_GENERATED(FORMS)(CONVERT(NAME, FORTRAN_NAME, FORMS, __VA_ARGS__)))
#include "preload/calls.def"

/* clang-format on */
