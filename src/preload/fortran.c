/* The Fortran wrappers, one for each row of calls.def whose bindings pass the C wrapper by. */
#include "preload/fortran.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "preload/dictionary.h"
#include "preload/peers.h"

/* ---- Constants that Fortran passes as addresses. They are weak, since an MPI can be built
 * without Fortran. ---- */

#ifdef BM_MPI_OPENMPI
#define CONSTANT(NAME, NAME_IN_MPICH) extern int NAME __attribute__((weak))
#else
#define CONSTANT(NAME, NAME_IN_MPICH) extern int NAME __asm__(NAME_IN_MPICH) __attribute__((weak))
#endif

CONSTANT(mpi_fortran_in_place_, "MPIR_F08_MPI_IN_PLACE");
CONSTANT(mpi_fortran_bottom_, "MPIR_F08_MPI_BOTTOM");
CONSTANT(mpi_fortran_status_ignore_, "MPIR_F08_MPI_STATUS_IGNORE_OBJ");
CONSTANT(mpi_fortran_statuses_ignore_, "MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
CONSTANT(mpi_fortran_unweighted_, "__mpi_f08_link_constants_MOD_mpi_unweighted");
CONSTANT(mpi_fortran_weights_empty_, "__mpi_f08_link_constants_MOD_mpi_weights_empty");

#define HELPER __attribute__((unused)) static

HELPER void *buffer_of(void *address)
{
    if (address == &mpi_fortran_in_place_)
        return MPI_IN_PLACE;
    return address == &mpi_fortran_bottom_ ? MPI_BOTTOM : address;
}

/* Both MPIs lay a status out alike in C and in Fortran. */
HELPER MPI_Status *status_of(void *status, MPI_Status *ignored)
{
    return status == &mpi_fortran_status_ignore_ || status == &mpi_fortran_statuses_ignore_
               ? ignored
               : status;
}

HELPER const int *weights_of(const MPI_Fint *weights)
{
    if (weights == &mpi_fortran_unweighted_)
        return MPI_UNWEIGHTED;
    return weights == &mpi_fortran_weights_empty_ ? MPI_WEIGHTS_EMPTY : weights;
}

/* ---- Arrays ---- */

/* Those that one call has converted. */
struct scratch {
    void *arrays[2];
    int count;
    bool has_failed;
};

static void *allocate(struct scratch *scratch, int count, size_t size)
{
    void *array = calloc(count > 0 ? (size_t) count : 1, size);
    scratch->has_failed |= !array;
    return scratch->arrays[scratch->count++] = array;
}

static void empty(struct scratch *scratch)
{
    while (scratch->count)
        free(scratch->arrays[--scratch->count]);
}

/* A request may read its arrays until it ends, which is sure when its handle is used again. */
HELPER void keep_for(MPI_Fint request, struct scratch *scratch)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct bm_dictionary kept;
    if (!scratch->count)
        return;
    pthread_mutex_lock(&lock);
    struct scratch *arrays = bm_dictionary_get(&kept, (uintptr_t) request, sizeof *arrays);
    if (arrays) {
        empty(arrays);
        *arrays = *scratch;
    }
    pthread_mutex_unlock(&lock);
    scratch->count = 0;
}

HELPER MPI_Datatype *types_of(struct scratch *scratch, const MPI_Fint *types, int count)
{
    MPI_Datatype *converted = allocate(scratch, count, sizeof(MPI_Datatype));
    for (int i = 0; converted && i < count; i++)
        converted[i] = PMPI_Type_f2c(types[i]);
    return converted;
}

HELPER MPI_Request *requests_of(struct scratch *scratch, const MPI_Fint *requests, int count)
{
    MPI_Request *converted = allocate(scratch, count, sizeof(MPI_Request));
    for (int i = 0; converted && i < count; i++)
        converted[i] = PMPI_Request_f2c(requests[i]);
    return converted;
}

HELPER void return_requests(MPI_Fint *requests, const MPI_Request *converted, int count)
{
    for (int i = 0; i < count; i++)
        requests[i] = PMPI_Request_c2f(converted[i]);
}

HELPER void count_from_one(MPI_Fint *indices, int count)
{
    for (int i = 0; i < count; i++)
        indices[i] += indices[i] != MPI_UNDEFINED;
}

HELPER const char *text_of(struct scratch *scratch, const char *text, size_t width)
{
    while (width > 0 && text[width - 1] == ' ')
        width--;
    for (; width > 0 && *text == ' '; width--)
        text++;
    char *converted = allocate(scratch, 1, width + 1);
    return converted ? memcpy(converted, text, width) : NULL;
}

/* ---- The wrappers ---- */

/* clang-format off */

/* For each kind of parameter: its value in C, given Fortran's F; and what gives C's back. */
#define ABSENT(F, C)      NULL,
#define SAME(F, C)        F,
#define ZEROED(F, C)      (*F = 0, F),
#define INTEGER(F, C)     *F,
#define INDEX(F, C)       F, count_from_one(F, 1)
#define INDICES(F, C)     F, count_from_one(F, *done_count)
#define ADDRESS(F, C)     *(MPI_Aint *) F,
#define ADDRESSES(F, C)   (MPI_Aint *) F,
#define BUFFER(F, C)      buffer_of(F),
#define WEIGHTS(F, C)     weights_of(F),
#define STATUS(F, C)      status_of(F, MPI_STATUS_IGNORE),
#define STATUSES(F, C)    status_of(F, MPI_STATUSES_IGNORE),
#define TEXT(F, C)        text_of(&scratch, (char *) F, width),
#define COMM(F, C)        PMPI_Comm_f2c(*F),
#define GROUP(F, C)       PMPI_Group_f2c(*F),
#define HANDLER(F, C)     PMPI_Errhandler_f2c(*F),
#define INFO(F, C)        PMPI_Info_f2c(*F),
#define OP(F, C)          PMPI_Op_f2c(*F),
#define REQUEST(F, C)     PMPI_Request_f2c(*F),
#define TYPE(F, C)        PMPI_Type_f2c(*F),
#define WIN(F, C)         PMPI_Win_f2c(*F),
#define TYPES(F, C)       types_of(&scratch, F, bm_peer_count(PMPI_Comm_f2c(*comm))),
#define SEND_TYPES(F, C)  c_send == MPI_IN_PLACE ? NULL : TYPES(F, C)
#define OUT_TYPES(F, C)   types_of(&scratch, F, bm_neighbour_counts(PMPI_Comm_f2c(*comm)).out),
#define IN_TYPES(F, C)    types_of(&scratch, F, bm_neighbour_counts(PMPI_Comm_f2c(*comm)).in),
#define REQUESTS(F, C)    requests_of(&scratch, F, *request_count), return_requests(F, C, *request_count)
#define NEW_COMM(F, C)    &(MPI_Comm){MPI_COMM_NULL},           *F = PMPI_Comm_c2f(*C)
#define OLD_COMM(F, C)    &(MPI_Comm){PMPI_Comm_f2c(*F)},       *F = PMPI_Comm_c2f(*C)
#define NEW_MESSAGE(F, C) &(MPI_Message){MPI_MESSAGE_NULL},     *F = PMPI_Message_c2f(*C)
#define OLD_MESSAGE(F, C) &(MPI_Message){PMPI_Message_f2c(*F)}, *F = PMPI_Message_c2f(*C)
#define NEW_REQUEST(F, C) &(MPI_Request){MPI_REQUEST_NULL},     keep_for(*F = PMPI_Request_c2f(*C), &scratch)
#define OLD_REQUEST(F, C) &(MPI_Request){PMPI_Request_f2c(*F)}, *F = PMPI_Request_c2f(*C)
#define OLD_WIN(F, C)     &(MPI_Win){PMPI_Win_f2c(*F)},         *F = PMPI_Win_c2f(*C)

#define TO_C(NAME, C_TYPE, LARGE, KIND, ...)   C_TYPE c_##NAME = BM_APPLY(BM_FIRST, KIND(NAME, c_##NAME));
#define FROM_C(NAME, C_TYPE, LARGE, KIND, ...) BM_APPLY(BM_SECOND, KIND(NAME, c_##NAME), );
#define C_NAME(NAME, ...)                      , c_##NAME

#define CONVERT(NAME, FORTRAN_NAME, FORMS, ...)                                                    \
    static void bm_fortran_##FORTRAN_NAME BM_FORTRAN_PARAMETERS(FORMS, __VA_ARGS__)                \
    {                                                                                              \
        struct scratch scratch = {0};                                                              \
        BM_EACH(TO_C, __VA_ARGS__)                                                                 \
        int code = MPI_ERR_NO_MEM;                                                                 \
        if (scratch.has_failed) {                                                                  \
            PMPI_Comm_call_errhandler(MPI_COMM_WORLD, code);                                       \
        } else {                                                                                   \
            code = BM_UNDER(fortran, MPI_##NAME, BM_MPI_##NAME, false)(                            \
                BM_TAIL(BM_EACH(C_NAME, __VA_ARGS__)));                                            \
            BM_EACH(FROM_C, __VA_ARGS__)                                                           \
        }                                                                                          \
        empty(&scratch);                                                                           \
        bm_fortran_return(error, code);                                                            \
    }

#define CALL(NAME, FORTRAN_NAME, FORMS, ACTION, PAYLOAD, ...) \
    BM_IF_FORTRAN(FORMS)(BM_IF_GENERATED(FORMS)(CONVERT(NAME, FORTRAN_NAME, FORMS, __VA_ARGS__)))
#include "preload/calls.def"

void *const bm_fortran_wrappers[BM_MPI_CALLS] = {
#define CALL(NAME, FORTRAN_NAME, FORMS, ...) \
    BM_IF_FORTRAN(FORMS)([BM_MPI_##NAME] = (void *) bm_fortran_##FORTRAN_NAME,)
#include "preload/calls.def"
};

/* clang-format on */
