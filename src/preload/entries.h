/* Every MPI function that is intercepted, as ENTRY(NAME, PARAMETERS, ARGUMENTS) for C and
 * FORTRAN_ENTRY(NAME, PARAMETERS, ARGUMENTS) for the subroutines NAME_ and NAME_f08_.
 * A file defines those two macros and expands ALL_ENTRIES. */
#ifndef BM_PRELOAD_ENTRIES_H
#define BM_PRELOAD_ENTRIES_H

#include <mpi.h>
#include <stddef.h>

/* clang-format off */

#define BLOCK_PARAMETERS(COUNT) \
    const void *send, COUNT send_count, MPI_Datatype send_type, \
    void *recv, COUNT recv_count, MPI_Datatype recv_type
#define BLOCK_ARGUMENTS send, send_count, send_type, recv, recv_count, recv_type

#define REDUCE_PARAMETERS(COUNT) \
    const void *send, void *recv, COUNT count, MPI_Datatype type, MPI_Op op
#define REDUCE_ARGUMENTS send, recv, count, type, op

/* The collectives that can be served and take a count. */
#define SERVED_ENTRIES(X, COUNT) \
    X(MPI_Bcast, (void *buffer, COUNT count, MPI_Datatype type, int root, MPI_Comm comm), \
      (buffer, count, type, root, comm)) \
    X(MPI_Reduce, (REDUCE_PARAMETERS(COUNT), int root, MPI_Comm comm), \
      (REDUCE_ARGUMENTS, root, comm)) \
    X(MPI_Allreduce, (REDUCE_PARAMETERS(COUNT), MPI_Comm comm), (REDUCE_ARGUMENTS, comm)) \
    X(MPI_Reduce_scatter_block, (REDUCE_PARAMETERS(COUNT), MPI_Comm comm), \
      (REDUCE_ARGUMENTS, comm)) \
    X(MPI_Gather, (BLOCK_PARAMETERS(COUNT), int root, MPI_Comm comm), \
      (BLOCK_ARGUMENTS, root, comm)) \
    X(MPI_Scatter, (BLOCK_PARAMETERS(COUNT), int root, MPI_Comm comm), \
      (BLOCK_ARGUMENTS, root, comm)) \
    X(MPI_Allgather, (BLOCK_PARAMETERS(COUNT), MPI_Comm comm), (BLOCK_ARGUMENTS, comm)) \
    X(MPI_Alltoall, (BLOCK_PARAMETERS(COUNT), MPI_Comm comm), (BLOCK_ARGUMENTS, comm))

#if MPI_VERSION >= 4
#define LARGE_COUNT_ENTRIES(X) SERVED_ENTRIES(X, MPI_Count)
#else
#define LARGE_COUNT_ENTRIES(X)
#endif

#define SEND_VECTOR const void *send, const int send_counts[], const int send_offsets[]
#define RECV_VECTOR void *recv, const int recv_counts[], const int recv_offsets[]

/* The other blocking collectives, which are only counted. */
#define COUNTED_ENTRIES(X) \
    X(MPI_Gatherv, (const void *send, int count, MPI_Datatype send_type, RECV_VECTOR, \
                    MPI_Datatype recv_type, int root, MPI_Comm comm), \
      (send, count, send_type, recv, recv_counts, recv_offsets, recv_type, root, comm)) \
    X(MPI_Scatterv, (SEND_VECTOR, MPI_Datatype send_type, void *recv, int count, \
                     MPI_Datatype recv_type, int root, MPI_Comm comm), \
      (send, send_counts, send_offsets, send_type, recv, count, recv_type, root, comm)) \
    X(MPI_Allgatherv, (const void *send, int count, MPI_Datatype send_type, RECV_VECTOR, \
                       MPI_Datatype recv_type, MPI_Comm comm), \
      (send, count, send_type, recv, recv_counts, recv_offsets, recv_type, comm)) \
    X(MPI_Alltoallv, (SEND_VECTOR, MPI_Datatype send_type, RECV_VECTOR, MPI_Datatype recv_type, \
                      MPI_Comm comm), \
      (send, send_counts, send_offsets, send_type, recv, recv_counts, recv_offsets, recv_type, \
       comm)) \
    X(MPI_Alltoallw, (SEND_VECTOR, const MPI_Datatype send_types[], RECV_VECTOR, \
                      const MPI_Datatype recv_types[], MPI_Comm comm), \
      (send, send_counts, send_offsets, send_types, recv, recv_counts, recv_offsets, recv_types, \
       comm)) \
    X(MPI_Reduce_scatter, (const void *send, void *recv, const int counts[], MPI_Datatype type, \
                           MPI_Op op, MPI_Comm comm), \
      (send, recv, counts, type, op, comm)) \
    X(MPI_Scan, (REDUCE_PARAMETERS(int), MPI_Comm comm), (REDUCE_ARGUMENTS, comm)) \
    X(MPI_Exscan, (REDUCE_PARAMETERS(int), MPI_Comm comm), (REDUCE_ARGUMENTS, comm))

#define JOB_ENTRIES(X) \
    X(MPI_Init, (int *argc, char ***argv), (argc, argv)) \
    X(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided), \
      (argc, argv, required, provided)) \
    X(MPI_Comm_free, (MPI_Comm *comm), (comm)) \
    X(MPI_Comm_disconnect, (MPI_Comm *comm), (comm)) \
    X(MPI_Comm_spawn, (const char *command, char *argv[], int size, MPI_Info info, int root, \
                       MPI_Comm comm, MPI_Comm *children, int errors[]), \
      (command, argv, size, info, root, comm, children, errors)) \
    X(MPI_Comm_spawn_multiple, (int count, char *commands[], char **argvs[], const int sizes[], \
                                const MPI_Info infos[], int root, MPI_Comm comm, \
                                MPI_Comm *children, int errors[]), \
      (count, commands, argvs, sizes, infos, root, comm, children, errors))

/* Open MPI 5 has sessions, but not all of MPI 4. */
#ifdef MPI_SESSION_NULL
#define SESSION_ENTRIES(X) \
    X(MPI_Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session), \
      (info, handler, session)) \
    X(MPI_Session_finalize, (MPI_Session *session), (session))
#else
#define SESSION_ENTRIES(X)
#endif

/* Fortran passes everything by reference, and the lengths of strings at the end. error is NULL
 * where a caller of mpi_f08 leaves it out. */
#define F_END const MPI_Fint *comm, MPI_Fint *error
#define F_ROOT_END const MPI_Fint *root, F_END
#define F_BLOCK_PARAMETERS \
    void *send, const MPI_Fint *send_count, const MPI_Fint *send_type, \
    void *recv, const MPI_Fint *recv_count, const MPI_Fint *recv_type
#define F_REDUCE_PARAMETERS \
    void *send, void *recv, const MPI_Fint *count, const MPI_Fint *type, const MPI_Fint *op
#define F_SPAWN_PARAMETERS \
    const char *commands, const char *argvs, const MPI_Fint *sizes, const MPI_Fint *infos, \
    const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *children, MPI_Fint *errors, \
    MPI_Fint *error, size_t command_width, size_t argument_width
#define F_SPAWN_ARGUMENTS \
    commands, argvs, sizes, infos, root, comm, children, errors, error, command_width, \
    argument_width

/* MPICH's Fortran bindings call the C functions above, except that mpi_f08 does not for these. */
#define COMMON_FORTRAN_ENTRIES(X) \
    X(mpi_init, (MPI_Fint *error), (error)) \
    X(mpi_init_thread, (const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error), \
      (required, provided, error)) \
    X(mpi_comm_free, (MPI_Fint *comm, MPI_Fint *error), (comm, error)) \
    X(mpi_comm_disconnect, (MPI_Fint *comm, MPI_Fint *error), (comm, error)) \
    X(mpi_barrier, (F_END), (comm, error))

/* Open MPI's all go straight to PMPI. */
#ifdef BM_MPI_OPENMPI
#define FORTRAN_ENTRIES(X) \
    COMMON_FORTRAN_ENTRIES(X) \
    X(mpi_bcast, (void *buffer, const MPI_Fint *count, const MPI_Fint *type, F_ROOT_END), \
      (buffer, count, type, root, comm, error)) \
    X(mpi_reduce, (F_REDUCE_PARAMETERS, F_ROOT_END), (REDUCE_ARGUMENTS, root, comm, error)) \
    X(mpi_allreduce, (F_REDUCE_PARAMETERS, F_END), (REDUCE_ARGUMENTS, comm, error)) \
    X(mpi_reduce_scatter_block, (F_REDUCE_PARAMETERS, F_END), (REDUCE_ARGUMENTS, comm, error)) \
    X(mpi_gather, (F_BLOCK_PARAMETERS, F_ROOT_END), (BLOCK_ARGUMENTS, root, comm, error)) \
    X(mpi_scatter, (F_BLOCK_PARAMETERS, F_ROOT_END), (BLOCK_ARGUMENTS, root, comm, error)) \
    X(mpi_allgather, (F_BLOCK_PARAMETERS, F_END), (BLOCK_ARGUMENTS, comm, error)) \
    X(mpi_alltoall, (F_BLOCK_PARAMETERS, F_END), (BLOCK_ARGUMENTS, comm, error)) \
    X(mpi_comm_spawn, (F_SPAWN_PARAMETERS), (F_SPAWN_ARGUMENTS)) \
    X(mpi_comm_spawn_multiple, (const MPI_Fint *count, F_SPAWN_PARAMETERS), \
      (count, F_SPAWN_ARGUMENTS))
#else
#define FORTRAN_ENTRIES(X) COMMON_FORTRAN_ENTRIES(X)
#endif

#define LARGE_COUNT_ENTRY(NAME, PARAMETERS, ARGUMENTS) ENTRY(NAME##_c, PARAMETERS, ARGUMENTS)

#define ALL_ENTRIES \
    JOB_ENTRIES(ENTRY) \
    ENTRY(MPI_Barrier, (MPI_Comm comm), (comm)) \
    SERVED_ENTRIES(ENTRY, int) \
    LARGE_COUNT_ENTRIES(LARGE_COUNT_ENTRY) \
    SESSION_ENTRIES(ENTRY) \
    COUNTED_ENTRIES(ENTRY) \
    FORTRAN_ENTRIES(FORTRAN_ENTRY)

/* clang-format on */

#endif
