/* The macros in which calls.def is written, and those that generate code from its rows. This
 * file does not include mpi.h, since libbindmap-preload is the same for every MPI. */
#ifndef BM_PRELOAD_CALLS_H
#define BM_PRELOAD_CALLS_H

#include <stddef.h>

/* clang-format off */

/* ---- Parameters ----
 *
 * For a parameter x of calls.def, BM_P_x has three fields: its type in the plain call, its type in
 * the large-count call, and a statement that stores it in args (struct bm_args) or in extra (the
 * profile's struct bm_extra_args). The statement is empty if nothing needs the parameter. */

#define BM_P_send            BM_ALWAYS(const void *),          args.send.address = send
#define BM_P_send_count      int, MPI_Count,                   args.send.count = send_count
#define BM_P_send_counts     const int *, const MPI_Count *,   args.send.counts = send_counts
#define BM_P_send_offsets    const int *, const MPI_Aint *,    args.send.offsets = send_offsets
#define BM_P_send_type       BM_ALWAYS(MPI_Datatype),          args.send.type = send_type
#define BM_P_send_types      BM_ALWAYS(const MPI_Datatype *),  args.send.types = send_types
#define BM_P_receive         BM_ALWAYS(void *),                args.receive.address = receive
#define BM_P_receive_count   int, MPI_Count,                   args.receive.count = receive_count
#define BM_P_receive_counts  const int *, const MPI_Count *,   args.receive.counts = receive_counts
#define BM_P_receive_offsets const int *, const MPI_Aint *,    args.receive.offsets = receive_offsets
#define BM_P_receive_type    BM_ALWAYS(MPI_Datatype),          args.receive.type = receive_type
#define BM_P_receive_types   BM_ALWAYS(const MPI_Datatype *),  args.receive.types = receive_types
#define BM_P_buffer          BM_ALWAYS(void *),                BM_BOTH(address, buffer)
#define BM_P_count           int, MPI_Count,                   BM_BOTH(count, count)
#define BM_P_type            BM_ALWAYS(MPI_Datatype),          BM_BOTH(type, type)
#define BM_P_op              BM_ALWAYS(MPI_Op),                args.op = op
#define BM_P_root            BM_ALWAYS(int),                   args.root = root
#define BM_P_comm            BM_ALWAYS(MPI_Comm),              args.comm = comm
#define BM_P_out_offsets     BM_ALWAYS(const MPI_Aint *),
#define BM_P_out_types       BM_ALWAYS(const MPI_Datatype *),  args.send.types = out_types
#define BM_P_in_offsets      BM_ALWAYS(const MPI_Aint *),
#define BM_P_in_types        BM_ALWAYS(const MPI_Datatype *),

#define BM_P_peer            BM_ALWAYS(int),                   extra.peer = peer
#define BM_P_source          BM_ALWAYS(int),                    extra.source = source
#define BM_P_tag             BM_ALWAYS(int),
#define BM_P_receive_tag     BM_ALWAYS(int),
#define BM_P_partitions      BM_ALWAYS(int),
#define BM_P_partition_count BM_ALWAYS(MPI_Count),             args.send.count = partitions * partition_count
#define BM_P_status          BM_ALWAYS(MPI_Status *),
#define BM_P_statuses        BM_ALWAYS(MPI_Status *),
#define BM_P_new_message     BM_ALWAYS(MPI_Message *),
#define BM_P_old_message     BM_ALWAYS(MPI_Message *),
#define BM_P_request         BM_ALWAYS(MPI_Request),
#define BM_P_new_request     BM_ALWAYS(MPI_Request *),          extra.requests = new_request; extra.makes_request = true
#define BM_P_old_request     BM_ALWAYS(MPI_Request *),         extra.requests = old_request
#define BM_P_requests        BM_ALWAYS(MPI_Request *),         extra.requests = requests
#define BM_P_request_count   BM_ALWAYS(int),                   extra.request_count = request_count
#define BM_P_on_query        BM_ALWAYS(MPI_Grequest_query_function *),
#define BM_P_on_free         BM_ALWAYS(MPI_Grequest_free_function *),
#define BM_P_on_cancel       BM_ALWAYS(MPI_Grequest_cancel_function *),
#define BM_P_state           BM_ALWAYS(void *),
#define BM_P_flag            BM_ALWAYS(int *),
#define BM_P_index           BM_ALWAYS(int *),
#define BM_P_done_count      BM_ALWAYS(int *),
#define BM_P_indices         BM_ALWAYS(int *),

#define BM_P_win             BM_ALWAYS(MPI_Win),                extra.win = win; extra.handle = (uintptr_t) win
#define BM_P_old_win         BM_ALWAYS(MPI_Win *),              extra.handle = BM_HANDLE_AT(old_win)
#define BM_P_new_win         BM_ALWAYS(MPI_Win *),
#define BM_P_base            BM_ALWAYS(void *),
#define BM_P_length          BM_ALWAYS(MPI_Aint),
#define BM_P_unit            BM_ALWAYS(int),
#define BM_P_offset          BM_ALWAYS(MPI_Aint),
#define BM_P_target_count    int, MPI_Count,                   args.send.count = target_count
#define BM_P_target_type     BM_ALWAYS(MPI_Datatype),          args.send.type = target_type
#define BM_P_scalar_type     BM_ALWAYS(MPI_Datatype),          args.send.type = scalar_type; args.send.count = 1
#define BM_P_expected        BM_ALWAYS(const void *),
#define BM_P_mode            BM_ALWAYS(int),

#define BM_P_file            BM_ALWAYS(MPI_File),               extra.handle = (uintptr_t) file
#define BM_P_old_file        BM_ALWAYS(MPI_File *),             extra.handle = BM_HANDLE_AT(old_file)
#define BM_P_new_file        BM_ALWAYS(MPI_File *),
#define BM_P_position        BM_ALWAYS(MPI_Offset),
#define BM_P_element_type    BM_ALWAYS(MPI_Datatype),
#define BM_P_view_type       BM_ALWAYS(MPI_Datatype),

#define BM_P_new_comm        BM_ALWAYS(MPI_Comm *),
#define BM_P_old_comm        BM_ALWAYS(MPI_Comm *),
#define BM_P_bridge          BM_ALWAYS(MPI_Comm),
#define BM_P_leader          BM_ALWAYS(int),
#define BM_P_remote_leader   BM_ALWAYS(int),
#define BM_P_group           BM_ALWAYS(MPI_Group),
#define BM_P_info            BM_ALWAYS(MPI_Info),
#define BM_P_handler         BM_ALWAYS(MPI_Errhandler),
#define BM_P_text            BM_ALWAYS(const char *),
#define BM_P_colour          BM_ALWAYS(int),
#define BM_P_key             BM_ALWAYS(int),
#define BM_P_reorder         BM_ALWAYS(int),
#define BM_P_size            BM_ALWAYS(int),
#define BM_P_sizes           BM_ALWAYS(const int *),
#define BM_P_flags           BM_ALWAYS(const int *),
#define BM_P_source_count    BM_ALWAYS(int),
#define BM_P_sources         BM_ALWAYS(const int *),
#define BM_P_source_weights  BM_ALWAYS(const int *),
#define BM_P_degrees         BM_ALWAYS(const int *),
#define BM_P_targets         BM_ALWAYS(const int *),
#define BM_P_weights         BM_ALWAYS(const int *),

#define BM_P_argc            BM_ALWAYS(int *),
#define BM_P_argv            BM_ALWAYS(char ***),
#define BM_P_required        BM_ALWAYS(int),
#define BM_P_provided        BM_ALWAYS(int *),
#define BM_P_session         BM_ALWAYS(MPI_Session *),
#define BM_P_command         BM_ALWAYS(const char *),
#define BM_P_commands        BM_ALWAYS(char **),
#define BM_P_arguments       BM_ALWAYS(char **),
#define BM_P_argvs           BM_ALWAYS(char ***),
#define BM_P_infos           BM_ALWAYS(const MPI_Info *),
#define BM_P_errors          BM_ALWAYS(int *),
#define BM_P_level           BM_ALWAYS(int),
#define BM_P_word_1          BM_ALWAYS(void *),
#define BM_P_word_2          BM_ALWAYS(void *),
#define BM_P_word_3          BM_ALWAYS(void *),
#define BM_P_word_4          BM_ALWAYS(void *),
#define BM_P_word_5          BM_ALWAYS(void *),

/* The same type in both forms of a call, and a value that belongs to both of its buffers. */
#define BM_ALWAYS(TYPE)       TYPE, TYPE
#define BM_BOTH(FIELD, VALUE) args.send.FIELD = args.receive.FIELD = VALUE
#define BM_HANDLE_AT(POINTER) (POINTER ? (uintptr_t) *POINTER : 0)

/* Lists of parameters that many calls share. */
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
/* Whatever else a program gives MPI_Pcontrol, such as the name of a region for another tool. */
#define BM_VARIADIC     word_1, word_2, word_3, word_4, word_5

/* ---- Forms: a LARGE call also has a large-count form, MPI_X_c. ---- */

#define BM_IF_PLAIN    BM_DROP
#define BM_IF_VARIADIC BM_DROP
#define BM_IF_LARGE    BM_KEEP

/* A definition of CALL that expands to FUNCTION(NAME, PARAMETER...) for each form of a call. */
#define BM_EACH_FUNCTION(NAME, FORMS, ACTION, PAYLOAD, WAITS, ...) \
    FUNCTION(MPI_##NAME, __VA_ARGS__) BM_IF_##FORMS(FUNCTION(MPI_##NAME##_c, __VA_ARGS__))

/* ---- A row's parameters as code ---- */

#define BM_PARAMETERS(...)       (BM_TAIL(BM_EACH(BM_DECLARE, __VA_ARGS__)))
#define BM_LARGE_PARAMETERS(...) (BM_TAIL(BM_EACH(BM_DECLARE_LARGE, __VA_ARGS__)))
#define BM_ASSIGNMENTS(...)      BM_EACH(BM_ASSIGN, __VA_ARGS__)

#define BM_ASSIGN(NAME, TYPE, LARGE, ASSIGNMENT) ASSIGNMENT;
#define BM_DECLARE(NAME, TYPE, ...)              , TYPE NAME
#define BM_DECLARE_LARGE(NAME, TYPE, LARGE, ...) , LARGE NAME

/* Expand to F(NAME, TYPE, LARGE, ASSIGNMENT) for each of up to 13 parameters. The list is padded
 * with "_", for which BM_ONE uses BM_DROP in place of F: only that name makes BM_IS_##NAME a macro,
 * whose comma moves BM_DROP into second place. */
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
#define BM_REST(A, ...)            __VA_ARGS__
#define BM_TAIL(...)               BM_REST(__VA_ARGS__)

/* clang-format on */

/* A number for each row of calls.def. */
enum bm_mpi_call {
#define CALL(NAME, ...) BM_MPI_##NAME,
#include "preload/calls.def"
    BM_MPI_CALLS
};

/* This counts the functions, of which a row has one for each form. */
enum {
#define FUNCTION(NAME, ...) BM_FUNCTION_##NAME,
#define CALL BM_EACH_FUNCTION
#include "preload/calls.def"
#undef FUNCTION
    BM_MPI_FUNCTIONS
};

#endif
