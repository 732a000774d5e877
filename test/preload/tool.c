/* A PMPI tool that counts the starts of MPI. With -DCOLLECTIVES it also counts MPI_Allreduce and
 * MPI_Comm_dup, and with -DFORTRAN the start from mpif.h. With -DBY_NAME it finds the MPI's
 * functions with dlsym, as Darshan does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef BY_NAME
#define REAL(NAME) ((__typeof__(NAME) *) dlsym(RTLD_NEXT, "P" #NAME))
#else
#define REAL(NAME) P##NAME
#endif

static int starts, allreduces, dups;

int MPI_Init(int *argc, char ***argv)
{
    starts++;
    return REAL(MPI_Init)(argc, argv);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    starts++;
    return REAL(MPI_Init_thread)(argc, argv, required, provided);
}

#ifdef FORTRAN
/* MPICH 3 finds the addresses of Fortran's constants in this function, which its own mpi_init_
 * would call. */
__attribute__((weak)) void mpirinitf_(void);

void mpi_init_(MPI_Fint *error)
{
    if (mpirinitf_)
        mpirinitf_();
    starts++;
    *error = REAL(MPI_Init)(NULL, NULL);
}
#endif

#ifdef COLLECTIVES
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    allreduces++;
    return REAL(MPI_Allreduce)(in, out, count, type, op, comm);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy)
{
    dups++;
    return REAL(MPI_Comm_dup)(comm, copy);
}
#endif

__attribute__((destructor)) static void print_counts(void)
{
    if (starts)
        printf("tool: %d %d %d\n", starts, allreduces, dups);
}
