/* The words in which calls.def is written, and the means to make code from its rows. */
#ifndef BM_PRELOAD_CALLS_H
#define BM_PRELOAD_CALLS_H

#include <mpi.h>
#include <stddef.h>

/* clang-format off */

/* ---- Parameters: the type in C and in a large-count call, how fortran.c converts the parameter,
 * and where it goes in struct bm_args or in the profile's struct bm_aim. ---- */

#define BM_P_send            BM_ALWAYS(const void *),         BUFFER,      args.send.address = send
#define BM_P_send_count      int, MPI_Count,                  INTEGER,     args.send.count = send_count
#define BM_P_send_counts     const int *, const MPI_Count *,  SAME,        args.send.counts = send_counts
#define BM_P_send_offsets    const int *, const MPI_Aint *,   SAME,        args.send.offsets = send_offsets
#define BM_P_send_type       BM_ALWAYS(MPI_Datatype),         TYPE,        args.send.type = send_type
#define BM_P_send_types      BM_ALWAYS(const MPI_Datatype *), SEND_TYPES,  args.send.types = send_types
#define BM_P_receive         BM_ALWAYS(void *),               BUFFER,      args.receive.address = receive
#define BM_P_receive_count   int, MPI_Count,                  INTEGER,     args.receive.count = receive_count
#define BM_P_receive_counts  const int *, const MPI_Count *,  SAME,        args.receive.counts = receive_counts
#define BM_P_receive_offsets const int *, const MPI_Aint *,   SAME,        args.receive.offsets = receive_offsets
#define BM_P_receive_type    BM_ALWAYS(MPI_Datatype),         TYPE,        args.receive.type = receive_type
#define BM_P_receive_types   BM_ALWAYS(const MPI_Datatype *), TYPES,       args.receive.types = receive_types
#define BM_P_buffer          BM_ALWAYS(void *),               BUFFER,      BM_BOTH(address, buffer)
#define BM_P_count           int, MPI_Count,                  INTEGER,     BM_BOTH(count, count)
#define BM_P_type            BM_ALWAYS(MPI_Datatype),         TYPE,        BM_BOTH(type, type)
#define BM_P_op              BM_ALWAYS(MPI_Op),               OP,          args.op = op
#define BM_P_root            BM_ALWAYS(int),                  INTEGER,     args.root = root
#define BM_P_comm            BM_ALWAYS(MPI_Comm),             COMM,        args.comm = comm
#define BM_P_out_offsets     BM_ALWAYS(const MPI_Aint *),     ADDRESSES,
#define BM_P_out_types       BM_ALWAYS(const MPI_Datatype *), OUT_TYPES,   args.send.types = out_types
#define BM_P_in_offsets      BM_ALWAYS(const MPI_Aint *),     ADDRESSES,
#define BM_P_in_types        BM_ALWAYS(const MPI_Datatype *), IN_TYPES,

#define BM_P_peer            BM_ALWAYS(int),                  INTEGER,     aim.peer = peer
#define BM_P_source          BM_ALWAYS(int),                  INTEGER,
#define BM_P_tag             BM_ALWAYS(int),                  INTEGER,
#define BM_P_receive_tag     BM_ALWAYS(int),                  INTEGER,
#define BM_P_partitions      BM_ALWAYS(int),                  INTEGER,
#define BM_P_partition_count BM_ALWAYS(MPI_Count),            BY_HAND,     args.send.count = partitions * partition_count
#define BM_P_status          BM_ALWAYS(MPI_Status *),         STATUS,
#define BM_P_statuses        BM_ALWAYS(MPI_Status *),         STATUSES,
#define BM_P_new_message     BM_ALWAYS(MPI_Message *),        NEW_MESSAGE,
#define BM_P_old_message     BM_ALWAYS(MPI_Message *),        OLD_MESSAGE,
#define BM_P_request         BM_ALWAYS(MPI_Request),          REQUEST,
#define BM_P_new_request     BM_ALWAYS(MPI_Request *),        NEW_REQUEST, aim.requests = new_request
#define BM_P_old_request     BM_ALWAYS(MPI_Request *),        OLD_REQUEST, aim.requests = old_request
#define BM_P_requests        BM_ALWAYS(MPI_Request *),        REQUESTS,    aim.requests = requests
#define BM_P_request_count   BM_ALWAYS(int),                  INTEGER,     aim.request_count = request_count
#define BM_P_flag            BM_ALWAYS(int *),                SAME,
#define BM_P_index           BM_ALWAYS(int *),                INDEX,
#define BM_P_done_count      BM_ALWAYS(int *),                ZEROED,
#define BM_P_indices         BM_ALWAYS(int *),                INDICES,

#define BM_P_win             BM_ALWAYS(MPI_Win),              WIN,         aim.win = win
#define BM_P_old_win         BM_ALWAYS(MPI_Win *),            OLD_WIN,
#define BM_P_offset          BM_ALWAYS(MPI_Aint),             ADDRESS,
#define BM_P_target_count    int, MPI_Count,                  INTEGER,     args.send.count = target_count
#define BM_P_target_type     BM_ALWAYS(MPI_Datatype),         TYPE,        args.send.type = target_type
#define BM_P_scalar_type     BM_ALWAYS(MPI_Datatype),         TYPE,        args.send.type = scalar_type; args.send.count = 1
#define BM_P_expected        BM_ALWAYS(const void *),         BUFFER,
#define BM_P_mode            BM_ALWAYS(int),                  INTEGER,

#define BM_P_new_comm        BM_ALWAYS(MPI_Comm *),           NEW_COMM,
#define BM_P_old_comm        BM_ALWAYS(MPI_Comm *),           OLD_COMM,
#define BM_P_group           BM_ALWAYS(MPI_Group),            GROUP,
#define BM_P_info            BM_ALWAYS(MPI_Info),             INFO,
#define BM_P_handler         BM_ALWAYS(MPI_Errhandler),       HANDLER,
#define BM_P_text            BM_ALWAYS(const char *),         TEXT,
#define BM_P_colour          BM_ALWAYS(int),                  INTEGER,
#define BM_P_key             BM_ALWAYS(int),                  INTEGER,
#define BM_P_reorder         BM_ALWAYS(int),                  INTEGER,
#define BM_P_size            BM_ALWAYS(int),                  INTEGER,
#define BM_P_sizes           BM_ALWAYS(const int *),          SAME,
#define BM_P_flags           BM_ALWAYS(const int *),          SAME,
#define BM_P_source_count    BM_ALWAYS(int),                  INTEGER,
#define BM_P_sources         BM_ALWAYS(const int *),          SAME,
#define BM_P_source_weights  BM_ALWAYS(const int *),          WEIGHTS,
#define BM_P_degrees         BM_ALWAYS(const int *),          SAME,
#define BM_P_targets         BM_ALWAYS(const int *),          SAME,
#define BM_P_weights         BM_ALWAYS(const int *),          WEIGHTS,

#define BM_P_argc            BM_ALWAYS(int *),                ABSENT,
#define BM_P_argv            BM_ALWAYS(char ***),             ABSENT,
#define BM_P_required        BM_ALWAYS(int),                  INTEGER,
#define BM_P_provided        BM_ALWAYS(int *),                SAME,
#define BM_P_session         BM_ALWAYS(MPI_Session *),        BY_HAND,
#define BM_P_command         BM_ALWAYS(const char *),         BY_HAND,
#define BM_P_commands        BM_ALWAYS(char **),              BY_HAND,
#define BM_P_arguments       BM_ALWAYS(char **),              BY_HAND,
#define BM_P_argvs           BM_ALWAYS(char ***),             BY_HAND,
#define BM_P_infos           BM_ALWAYS(const MPI_Info *),     BY_HAND,
#define BM_P_errors          BM_ALWAYS(int *),                BY_HAND,

#define BM_ALWAYS(TYPE)       TYPE, TYPE
#define BM_BOTH(FIELD, VALUE) args.send.FIELD = args.receive.FIELD = VALUE

#define BM_SEND         send, send_count, send_type
#define BM_SEND_V       send, send_counts, send_offsets, send_type
#define BM_SEND_W       send, send_counts, send_offsets, send_types
#define BM_RECEIVE      receive, receive_count, receive_type
#define BM_RECEIVE_V    receive, receive_counts, receive_offsets, receive_type
#define BM_RECEIVE_W    receive, receive_counts, receive_offsets, receive_types
#define BM_NEIGHBOURS_W send, send_counts, out_offsets, out_types, receive, receive_counts, in_offsets, in_types
#define BM_REDUCTION    send, receive, count, type, op
#define BM_MESSAGE      BM_SEND, peer, tag, comm
#define BM_ENVELOPE     source, receive_tag, comm
#define BM_SWAP         BM_SEND, peer, tag, BM_RECEIVE, BM_ENVELOPE
#define BM_REPLACE      buffer, count, type, peer, tag, BM_ENVELOPE
#define BM_REQUESTS     request_count, requests
#define BM_TARGET       peer, offset, target_count, target_type
#define BM_SPAWNING     root, comm, new_comm, errors

/* ---- Forms: whether a call has a large-count form, and whether its Fortran forms pass our C
 * wrapper by. Open MPI's all do; MPICH's do in mpi_f08, if they take no buffer. ---- */

#ifdef HAVE_PMPI_SEND_C
#define BM_IF_COUNTS BM_KEEP
#else
#define BM_IF_COUNTS BM_DROP
#endif
#ifdef BM_MPI_OPENMPI
#define BM_IF_OPENMPI BM_KEEP
#else
#define BM_IF_OPENMPI BM_DROP
#endif

/*                      large         Fortran        generated  widths of strings */
#define BM_FORMS_C_ONLY BM_DROP,      BM_DROP,       BM_DROP,   BM_DROP
#define BM_FORMS_PLAIN  BM_DROP,      BM_KEEP,       BM_KEEP,   BM_DROP
#define BM_FORMS_BUFFER BM_IF_COUNTS, BM_IF_OPENMPI, BM_KEEP,   BM_DROP
#define BM_FORMS_SCALAR BM_DROP,      BM_IF_OPENMPI, BM_KEEP,   BM_DROP
#define BM_FORMS_TEXT   BM_DROP,      BM_KEEP,       BM_KEEP,   BM_ONE_WIDTH
#define BM_FORMS_SPAWN  BM_DROP,      BM_IF_OPENMPI, BM_DROP,   BM_TWO_WIDTHS

#define BM_IF_LARGE(FORMS)     BM_APPLY(BM_FIRST, BM_FORMS_##FORMS)
#define BM_IF_FORTRAN(FORMS)   BM_APPLY(BM_SECOND, BM_FORMS_##FORMS)
#define BM_IF_GENERATED(FORMS) BM_APPLY(BM_THIRD, BM_FORMS_##FORMS)
#define BM_WIDTHS(FORMS)       BM_APPLY(BM_FOURTH, BM_FORMS_##FORMS)
#define BM_ONE_WIDTH(TYPE)     , TYPE width
#define BM_TWO_WIDTHS(TYPE)    , TYPE width, TYPE other_width

/* ---- A row's parameters as code. Fortran passes all by reference, then the error code, which is
 * NULL where a caller of mpi_f08 leaves it out, and then the widths of strings. ---- */

#define BM_PARAMETERS(...)       (BM_TAIL(BM_EACH(BM_DECLARE, __VA_ARGS__)))
#define BM_LARGE_PARAMETERS(...) (BM_TAIL(BM_EACH(BM_DECLARE_LARGE, __VA_ARGS__)))
#define BM_FORTRAN_PARAMETERS(FORMS, ...) \
    (BM_EACH(BM_DECLARE_FORTRAN, __VA_ARGS__) MPI_Fint *error BM_WIDTHS(FORMS)(size_t))
#define BM_FORTRAN_ARGUMENTS(FORMS, ...) \
    (BM_EACH(BM_NAME_FORTRAN, __VA_ARGS__) error BM_WIDTHS(FORMS)())
#define BM_ASSIGNMENTS(...) BM_EACH(BM_ASSIGN, __VA_ARGS__)

#define BM_ASSIGN(NAME, TYPE, LARGE, KIND, ASSIGNMENT)   ASSIGNMENT;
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
