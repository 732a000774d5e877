! Every served collective from Fortran, with its MPI_IN_PLACE and MPI_BOTTOM, through mpif.h or,
! with -DUSE_MPI or -DUSE_MPI_F08, a module. Given the path of job_spawn, it spawns that instead.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define IERR
#else
#define HANDLE(kind) integer
#define IERR , ierr
#endif

program calls
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_MPI) && !defined(USE_MPI_F08)
  include 'mpif.h'
#endif
  integer, parameter :: rounds = 100
  integer :: ierr, rank, ranks, round, i
  HANDLE(MPI_Comm) :: comm

  call MPI_Init(ierr)
  if (ierr /= MPI_SUCCESS) stop 1
  comm = MPI_COMM_WORLD
  call MPI_Comm_rank(comm, rank IERR)
  call MPI_Comm_size(comm, ranks IERR)
  if (command_argument_count() > 0) then
     call spawn()
  else
     do round = 1, rounds
        call rooted(mod(round, ranks))
        call unrooted()
     end do
     call MPI_Comm_dup(MPI_COMM_WORLD, comm IERR)
     call MPI_Comm_free(comm IERR)
     if (comm /= MPI_COMM_NULL) stop 2
  end if
  call MPI_Finalize(ierr)

contains

  subroutine rooted(root)
    integer, intent(in) :: root
    integer, volatile :: value
    integer :: one, blocks(ranks)
    integer(MPI_ADDRESS_KIND) :: address(1)
    HANDLE(MPI_Datatype) :: absolute

    value = merge(round, -1, rank == root)
    call MPI_Get_address(value, address(1) IERR)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute IERR)
    call MPI_Type_commit(absolute IERR)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, root, comm IERR)
    call MPI_Type_free(absolute IERR)
    if (value /= round) stop 3

    one = rank + 1
    blocks = -1
    if (rank == root) then
       blocks(rank + 1) = one
       call MPI_Gather(MPI_IN_PLACE, 1, MPI_INTEGER, blocks, 1, MPI_INTEGER, root, comm IERR)
       if (any(blocks /= [(i, i = 1, ranks)])) stop 4
       blocks = 2 * blocks
       call MPI_Scatter(blocks, 1, MPI_INTEGER, MPI_IN_PLACE, 1, MPI_INTEGER, root, comm IERR)
       one = 2 * one
       call MPI_Reduce(MPI_IN_PLACE, one, 1, MPI_INTEGER, MPI_SUM, root, comm IERR)
       if (one /= ranks * (ranks + 1)) stop 5
    else
       call MPI_Gather(one, 1, MPI_INTEGER, blocks, 1, MPI_INTEGER, root, comm IERR)
       call MPI_Scatter(blocks, 1, MPI_INTEGER, one, 1, MPI_INTEGER, root, comm IERR)
       call MPI_Reduce(one, blocks, 1, MPI_INTEGER, MPI_SUM, root, comm IERR)
    end if
  end subroutine

  subroutine unrooted()
    double precision :: x(2)
    integer :: one, blocks(ranks), outgoing(ranks)

    x = [dble(rank), dble(round)]
    call MPI_Allreduce(MPI_IN_PLACE, x, 2, MPI_DOUBLE_PRECISION, MPI_SUM, comm IERR)
    if (any(nint(x) /= [ranks * (ranks - 1) / 2, ranks * round])) stop 6

    blocks(rank + 1) = rank + round
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, blocks, 1, MPI_INTEGER, comm IERR)
    if (any(blocks /= [(i + round, i = 0, ranks - 1)])) stop 7

    outgoing = [(100 * rank + i, i = 0, ranks - 1)]
    call MPI_Alltoall(outgoing, 1, MPI_INTEGER, blocks, 1, MPI_INTEGER, comm IERR)
    if (any(blocks /= [(100 * i + rank, i = 0, ranks - 1)])) stop 8

    call MPI_Reduce_scatter_block(outgoing, one, 1, MPI_INTEGER, MPI_MAX, comm IERR)
    if (one /= 100 * (ranks - 1) + rank) stop 9
    call MPI_Barrier(comm IERR)
  end subroutine

  ! The children, in C, check their arguments, and join in the barriers.
  subroutine spawn()
    character(len=1024) :: commands(2)
    character(len=12) :: argv(5), argvs(2, 5)
    HANDLE(MPI_Comm) :: inter

    call get_command_argument(1, commands(1))
    commands(2) = commands(1)
    argv = [character(len=12) :: 'barriers', ' two words', 'A=b', '--', ' ']
    argvs = spread(argv, 1, 2)
    call MPI_Comm_spawn(commands(1), argv, 1, MPI_INFO_NULL, 0, comm, inter, &
                        MPI_ERRCODES_IGNORE IERR)
    call meet(inter)
    call MPI_Comm_spawn_multiple(2, commands, argvs, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                 comm, inter, MPI_ERRCODES_IGNORE IERR)
    call meet(inter)
  end subroutine

  subroutine meet(inter)
    HANDLE(MPI_Comm) :: inter, merged

    call MPI_Intercomm_merge(inter, .false., merged IERR)
    do round = 1, rounds
       call MPI_Barrier(merged IERR)
    end do
    call MPI_Comm_free(merged IERR)
    call MPI_Comm_disconnect(inter IERR)
  end subroutine
end program
