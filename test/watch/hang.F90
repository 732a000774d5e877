! Each rank receives from its neighbour, and none sends. The call is made twice, as the first use of
! an MPI function takes another path. Build with -DMPIF_H or -DUSE_MPI_F08.
program hang
#ifdef MPIF_H
  implicit none
  include 'mpif.h'
#else
  use mpi_f08
  implicit none
#endif
  integer :: rank, error, number

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Recv(number, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Recv(number, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! receive
  call MPI_Finalize(error)
end program
