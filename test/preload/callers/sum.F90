! A module's sum over all ranks. With -DSTUB the module is sequential, and has an MPI_Allreduce of
! its own, as the sequential build of MUMPS has.
#ifdef STUB
subroutine mpi_allreduce(send, receive, count, datatype, op, comm, error)
  integer :: send, receive, count, datatype, op, comm, error
  receive = send
  error = 0
end subroutine
#endif

subroutine sum(value) bind(c)
#ifdef STUB
  integer, parameter :: MPI_INTEGER = 13, MPI_SUM = 28, MPI_COMM_WORLD = 9
#else
  include 'mpif.h'
#endif
  integer :: value, total, error
  call mpi_allreduce(value, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  value = total
end subroutine
