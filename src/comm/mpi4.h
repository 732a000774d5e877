/* The functions of MPI 4 that bindmap itself calls. The MPI that runs can have them although the
 * one that bindmap was compiled with did not, or the reverse. So they are declared here, and as
 * weak symbols: each is NULL if the running MPI lacks it. */
#ifndef BM_COMM_MPI4_H
#define BM_COMM_MPI4_H

#include <mpi.h>

/* In each ABI, all handles but MPI_File have one representation. */
#ifndef MPI_SESSION_NULL
typedef MPI_Group MPI_Session;
#endif

#define BM_OPTIONAL __attribute__((weak))

/* NOLINTBEGIN(readability-redundant-declaration) */
BM_OPTIONAL int PMPI_Session_init(MPI_Info, MPI_Errhandler, MPI_Session *);
BM_OPTIONAL int PMPI_Session_finalize(MPI_Session *);
BM_OPTIONAL int PMPI_Group_from_session_pset(MPI_Session, const char *, MPI_Group *);

BM_OPTIONAL int PMPI_Isend_c(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm,
                             MPI_Request *);
BM_OPTIONAL int PMPI_Issend_c(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm,
                              MPI_Request *);
BM_OPTIONAL int PMPI_Irecv_c(void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
BM_OPTIONAL int PMPI_Sendrecv_replace_c(void *, MPI_Count, MPI_Datatype, int, int, int, int,
                                        MPI_Comm, MPI_Status *);

BM_OPTIONAL int PMPI_Type_get_envelope_c(MPI_Datatype, MPI_Count *, MPI_Count *, MPI_Count *,
                                         MPI_Count *, int *);
BM_OPTIONAL int PMPI_Type_get_contents_c(MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count,
                                         int *, MPI_Aint *, MPI_Count *, MPI_Datatype *);
/* NOLINTEND(readability-redundant-declaration) */

#endif
