/* The words in which calls.def is written, and the means to make code from its rows. */
#ifndef BM_PRELOAD_CALLS_H
#define BM_PRELOAD_CALLS_H

#include <mpi.h>
#include <stddef.h>

/* clang-format off */

/* ---- Parameters: the type in C and in a large-count call, how fortran.c converts the parameter,
 * and where it goes in struct bm_args. ---- */

#define BM_P_send            const void *,         const void *,         BUFFER,   args.send.address = send
#define BM_P_send_count      int,                  MPI_Count,            INTEGER,  args.send.count = send_count
#define BM_P_send_counts     const int *,          const MPI_Count *,    SAME,     args.send.counts = send_counts
#define BM_P_send_offsets    const int *,          const MPI_Aint *,     SAME,     args.send.offsets = send_offsets
#define BM_P_send_type       MPI_Datatype,         MPI_Datatype,         TYPE,     args.send.type = send_type
#define BM_P_send_types      const MPI_Datatype *, const MPI_Datatype *, TYPES_IN, args.send.types = send_types
#define BM_P_receive         void *,               void *,               BUFFER,   args.receive.address = receive
#define BM_P_receive_count   int,                  MPI_Count,            INTEGER,  args.receive.count = receive_count
#define BM_P_receive_counts  const int *,          const MPI_Count *,    SAME,     args.receive.counts = receive_counts
#define BM_P_receive_offsets const int *,          const MPI_Aint *,     SAME,     args.receive.offsets = receive_offsets
#define BM_P_receive_type    MPI_Datatype,         MPI_Datatype,         TYPE,     args.receive.type = receive_type
#define BM_P_receive_types   const MPI_Datatype *, const MPI_Datatype *, TYPES,    args.receive.types = receive_types
#define BM_P_buffer          void *,               void *,               BUFFER,   BM_BOTH(address, buffer)
#define BM_P_count           int,                  MPI_Count,            INTEGER,  BM_BOTH(count, count)

#define BM_P_type            BM_ALIKE(MPI_Datatype,     TYPE,     BM_BOTH(type, type))
#define BM_P_op              BM_ALIKE(MPI_Op,           OP,       args.op = op)
#define BM_P_root            BM_ALIKE(int,              INTEGER,  args.root = root)
#define BM_P_comm            BM_ALIKE(MPI_Comm,         COMM,     args.comm = comm)
#define BM_P_new_comm        BM_ALIKE(MPI_Comm *,       NEW_COMM)
#define BM_P_old_comm        BM_ALIKE(MPI_Comm *,       OLD_COMM)
#define BM_P_argc            BM_ALIKE(int *,            ABSENT)
#define BM_P_argv            BM_ALIKE(char ***,         ABSENT)
#define BM_P_required        BM_ALIKE(int,              INTEGER)
#define BM_P_provided        BM_ALIKE(int *,            SAME)
#define BM_P_size            BM_ALIKE(int,              INTEGER)
#define BM_P_sizes           BM_ALIKE(const int *,      SAME)
#define BM_P_errors          BM_ALIKE(int *,            BY_HAND)
#define BM_P_command         BM_ALIKE(const char *,     BY_HAND)
#define BM_P_commands        BM_ALIKE(char **,          BY_HAND)
#define BM_P_arguments       BM_ALIKE(char **,          BY_HAND)
#define BM_P_argvs           BM_ALIKE(char ***,         BY_HAND)
#define BM_P_info            BM_ALIKE(MPI_Info,         BY_HAND)
#define BM_P_infos           BM_ALIKE(const MPI_Info *, BY_HAND)
#define BM_P_handler         BM_ALIKE(MPI_Errhandler,   BY_HAND)
#define BM_P_new_session     BM_ALIKE(MPI_Session *,    BY_HAND)
#define BM_P_old_session     BM_ALIKE(MPI_Session *,    BY_HAND)

#define BM_ALIKE(TYPE, KIND, ...) TYPE, TYPE, KIND, __VA_ARGS__
#define BM_BOTH(FIELD, VALUE)     args.send.FIELD = args.receive.FIELD = VALUE

#define BM_SEND      send, send_count, send_type
#define BM_SEND_V    send, send_counts, send_offsets, send_type
#define BM_SEND_W    send, send_counts, send_offsets, send_types
#define BM_RECEIVE   receive, receive_count, receive_type
#define BM_RECEIVE_V receive, receive_counts, receive_offsets, receive_type
#define BM_RECEIVE_W receive, receive_counts, receive_offsets, receive_types
#define BM_REDUCTION send, receive, count, type, op
#define BM_SPAWNING  root, comm, new_comm, errors

/* ---- Forms: whether a call has a large-count form, and whether its Fortran forms pass our C
 * wrapper by. Open MPI's all do; MPICH's do in mpi_f08, if they take no buffer. ---- */

#if MPI_VERSION >= 4
#define BM_IF_MPI_4 BM_KEEP
#else
#define BM_IF_MPI_4 BM_DROP
#endif
#ifdef BM_MPI_OPENMPI
#define BM_IF_OPENMPI BM_KEEP
#else
#define BM_IF_OPENMPI BM_DROP
#endif

/*                      large        Fortran        generated  lengths of strings */
#define BM_FORMS_C_ONLY BM_DROP,     BM_DROP,       BM_DROP,   BM_DROP
#define BM_FORMS_PLAIN  BM_DROP,     BM_KEEP,       BM_KEEP,   BM_DROP
#define BM_FORMS_BUFFER BM_IF_MPI_4, BM_IF_OPENMPI, BM_KEEP,   BM_DROP
#define BM_FORMS_SPAWN  BM_DROP,     BM_IF_OPENMPI, BM_DROP,   BM_KEEP

#define BM_IF_LARGE(FORMS)     BM_APPLY(BM_FIRST, BM_FORMS_##FORMS)
#define BM_IF_FORTRAN(FORMS)   BM_APPLY(BM_SECOND, BM_FORMS_##FORMS)
#define BM_IF_GENERATED(FORMS) BM_APPLY(BM_THIRD, BM_FORMS_##FORMS)
#define BM_IF_STRINGS(FORMS)   BM_APPLY(BM_FOURTH, BM_FORMS_##FORMS)

/* ---- A row's parameters as code. Fortran passes all by reference, then the error code, which is
 * NULL where a caller of mpi_f08 leaves it out, and then the lengths of strings. ---- */

#define BM_PARAMETERS(...)       (BM_TAIL(BM_EACH(BM_DECLARE, __VA_ARGS__)))
#define BM_LARGE_PARAMETERS(...) (BM_TAIL(BM_EACH(BM_DECLARE_LARGE, __VA_ARGS__)))
#define BM_FORTRAN_PARAMETERS(FORMS, ...) \
    (BM_EACH(BM_DECLARE_FORTRAN, __VA_ARGS__) MPI_Fint *error \
     BM_IF_STRINGS(FORMS)(, size_t first_width, size_t second_width))
#define BM_FORTRAN_ARGUMENTS(FORMS, ...) \
    (BM_EACH(BM_NAME_FORTRAN, __VA_ARGS__) error BM_IF_STRINGS(FORMS)(, first_width, second_width))

#define BM_DECLARE(NAME, TYPE, ...)                      , TYPE NAME
#define BM_DECLARE_LARGE(NAME, TYPE, LARGE, ...)         , LARGE NAME
#define BM_DECLARE_FORTRAN(NAME, TYPE, LARGE, KIND, ...) BM_UNLESS_ABSENT(KIND)(MPI_Fint *NAME,)
#define BM_NAME_FORTRAN(NAME, TYPE, LARGE, KIND, ...)    BM_UNLESS_ABSENT(KIND)(NAME,)
#define BM_UNLESS_ABSENT(KIND) BM_APPLY(BM_SECOND, BM_IS_##KIND, BM_KEEP, )
#define BM_IS_ABSENT           , BM_DROP

/* F(NAME, TYPE, LARGE, KIND, ASSIGNMENT) for each of up to 13 parameters. */
#define BM_EACH(F, ...) BM_EACH_OF(F, __VA_ARGS__, _, _, _, _, _, _, _, _, _, _, _, _, _)
#define BM_EACH_OF(F, a, b, c, d, e, f, g, h, i, j, k, l, m, ...) \
    BM_ONE(F, a) BM_ONE(F, b) BM_ONE(F, c) BM_ONE(F, d) BM_ONE(F, e) BM_ONE(F, f) BM_ONE(F, g) \
    BM_ONE(F, h) BM_ONE(F, i) BM_ONE(F, j) BM_ONE(F, k) BM_ONE(F, l) BM_ONE(F, m)
#define BM_ONE(F, NAME)     BM_ONE_OF(BM_APPLY(BM_SECOND, BM_IS_##NAME, F, ), NAME, BM_P_##NAME)
#define BM_ONE_OF(F, ...)   F(__VA_ARGS__)
#define BM_IS__             , BM_DROP

#define BM_KEEP(...) __VA_ARGS__
#define BM_DROP(...)
#define BM_APPLY(F, ...)           F(__VA_ARGS__)
#define BM_FIRST(A, ...)           A
#define BM_SECOND(A, B, ...)       B
#define BM_THIRD(A, B, C, ...)     C
#define BM_FOURTH(A, B, C, D, ...) D
#define BM_REST(A, ...)            __VA_ARGS__
#define BM_TAIL(...)               BM_REST(__VA_ARGS__)

/* clang-format on */

enum bm_mpi_call {
#define CALL(NAME, ...) BM_MPI_##NAME,
#include "preload/calls.def"
    BM_MPI_CALLS
};

#endif
