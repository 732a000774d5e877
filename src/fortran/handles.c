/* The functions that take or give a communicator, with Fortran's handles. See bindmap.f90. */
#include <bindmap_mpi.h>

bindmap_status_t bindmap_fortran_create(MPI_Fint comm, int flags, bindmap_t **map)
{
    return bindmap_create(MPI_Comm_f2c(comm), (unsigned) flags, map);
}

bindmap_status_t bindmap_fortran_derive(const bindmap_t *parent, MPI_Fint comm, bindmap_t **map)
{
    return bindmap_derive(parent, MPI_Comm_f2c(comm), map);
}

static bindmap_status_t give(bindmap_status_t status, const MPI_Comm *comm, MPI_Fint *handle)
{
    *handle = MPI_Comm_c2f(status == BINDMAP_OK ? *comm : MPI_COMM_NULL);
    return status;
}

bindmap_status_t bindmap_fortran_split(const bindmap_t *map, bindmap_level_t level, MPI_Fint *group)
{
    MPI_Comm comm;
    return give(bindmap_split(map, level, &comm), &comm, group);
}

bindmap_status_t bindmap_fortran_split_cpu_kind(const bindmap_t *map, MPI_Fint *group)
{
    MPI_Comm comm;
    return give(bindmap_split_cpu_kind(map, &comm), &comm, group);
}

bindmap_status_t bindmap_fortran_split_next(const bindmap_t *map, bindmap_level_t *level,
                                            MPI_Fint *group)
{
    MPI_Comm comm;
    return give(bindmap_split_next(map, level, &comm), &comm, group);
}

bindmap_status_t bindmap_fortran_split_leaders(const bindmap_t *map, bindmap_level_t level,
                                               MPI_Fint *leaders)
{
    MPI_Comm comm;
    return give(bindmap_split_leaders(map, level, &comm), &comm, leaders);
}
