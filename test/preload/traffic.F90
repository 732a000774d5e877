! Point-to-point calls and new communicators from Fortran, through mpif.h or, with -DUSE_MPI_F08,
! the module. It checks what comes back, and prints its traffic as job_traffic does.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, n) type(MPI_Status) :: name(n)
#define TAG(status) status%MPI_TAG
#define TAG_AT(statuses, i) statuses(i)%MPI_TAG
#define IERR
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, n) integer :: name(MPI_STATUS_SIZE, n)
#define TAG(status) status(MPI_TAG)
#define TAG_AT(statuses, i) statuses(MPI_TAG, i)
#define IERR , ierr
#endif

program traffic
#ifdef USE_MPI_F08
  use mpi_f08
#endif
  implicit none
#ifndef USE_MPI_F08
  include 'mpif.h'
#endif
  integer :: ierr, me, ranks, next, previous, bytes = 0, messages = 0
  integer, volatile :: out(8), in(8, 2)
  HANDLE(MPI_Comm) :: comm

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, me IERR)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks IERR)
  ! In comm the ranks run backwards, and all traffic goes to its next rank.
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -me, comm IERR)
  next = modulo(ranks - me, ranks)
  previous = modulo(ranks - me - 2, ranks)
  out = me
  call use_requests()
  call use_probes()
  call use_graph()
  call use_window()
  call make_communicators()
  print '(i0, 3(1x, i0))', me, modulo(me - 1, ranks), bytes, messages
  call MPI_Finalize(ierr)

contains

  subroutine count_message(count)
    integer, intent(in) :: count
    bytes = bytes + 4 * count
    messages = messages + 1
  end subroutine

  subroutine use_requests()
    HANDLE(MPI_Request) :: requests(3)
    STATUS(status)
    STATUSES(statuses, 3)
    integer :: which, first, count, indices(3), round
    logical :: done

    requests = MPI_REQUEST_NULL
    call MPI_Irecv(in(1, 1), 8, MPI_INTEGER, previous, MPI_ANY_TAG, comm, requests(2) IERR)
    call MPI_Test(requests(2), done, MPI_STATUS_IGNORE IERR)
    if (done) stop 1
    call MPI_Barrier(comm IERR)
    call MPI_Ssend(out(1), 3, MPI_INTEGER, next, 5, comm IERR)
    call count_message(3)
    call MPI_Waitany(3, requests, which, status IERR)
    call MPI_Get_count(status, MPI_INTEGER, count IERR)
    ! The mpi_f08 of MPICH 4.0 counts these indices from 0, and bindmap must not change that.
    first = which - 1
    if (first < 0 .or. first > 1 .or. TAG(status) /= 5 .or. count /= 3) stop 2
    if (requests(2) /= MPI_REQUEST_NULL .or. in(3, 1) /= modulo(me + 1, ranks)) stop 3
    call MPI_Waitany(3, requests, which, status IERR)
    if (which >= 0) stop 4

    call MPI_Irecv(in(1, 1), 8, MPI_INTEGER, previous, 6, comm, requests(3) IERR)
    call MPI_Send(out(1), 2, MPI_INTEGER, next, 6, comm IERR)
    call count_message(2)
    call MPI_Waitsome(3, requests, count, indices, statuses IERR)
    if (count /= 1 .or. indices(1) /= first + 2 .or. TAG_AT(statuses, 1) /= 6) stop 5

    call MPI_Send_init(out(1), 7, MPI_INTEGER, next, 7, comm, requests(1) IERR)
    call MPI_Recv_init(in(1, 1), 8, MPI_INTEGER, previous, 7, comm, requests(2) IERR)
    do round = 1, 2
       call MPI_Startall(2, requests IERR)
       call count_message(7)
       if (round == 1) call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERR)
       if (round == 2) call MPI_Waitall(2, requests, statuses IERR)
    end do
    if (TAG_AT(statuses, 2) /= 7) stop 6
    call MPI_Request_free(requests(1) IERR)
    call MPI_Request_free(requests(2) IERR)
    if (requests(1) /= MPI_REQUEST_NULL) stop 7
  end subroutine

  subroutine use_probes()
    HANDLE(MPI_Request) :: request
    HANDLE(MPI_Message) :: message
    STATUS(status)

    call MPI_Isend(out(1), 4, MPI_INTEGER, next, 8, comm, request IERR)
    call count_message(4)
    call MPI_Probe(MPI_ANY_SOURCE, 8, comm, status IERR)
    if (TAG(status) /= 8) stop 8
    call MPI_Mprobe(previous, 8, comm, message, MPI_STATUS_IGNORE IERR)
    call MPI_Mrecv(in(1, 1), 8, MPI_INTEGER, message, status IERR)
    call MPI_Wait(request, MPI_STATUS_IGNORE IERR)
    if (message /= MPI_MESSAGE_NULL .or. request /= MPI_REQUEST_NULL) stop 9
    call MPI_Sendrecv(out(1), 1, MPI_INTEGER, next, 9, in(1, 2), 1, MPI_INTEGER, previous, 9, &
                      comm, status IERR)
    call count_message(1)
    if (TAG(status) /= 9 .or. in(1, 2) /= modulo(me + 1, ranks)) stop 10
  end subroutine

  subroutine use_graph()
    HANDLE(MPI_Comm) :: graph
    HANDLE(MPI_Request) :: request
    HANDLE(MPI_Datatype) :: types(0:ranks - 1)
    integer :: sources, targets, sent(0:ranks - 1), got(0:ranks - 1), at(0:ranks - 1)
    logical :: is_weighted

    call MPI_Dist_graph_create_adjacent(comm, 1, [previous], MPI_UNWEIGHTED, 1, [next], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph IERR)
    call MPI_Dist_graph_neighbors_count(graph, sources, targets, is_weighted IERR)
    if (is_weighted) stop 11
    call MPI_Neighbor_alltoall(out(1), 5, MPI_INTEGER, in(1, 1), 5, MPI_INTEGER, graph IERR)
    call count_message(5)
    call MPI_Comm_free(graph IERR)
#ifndef USE_MPI_F08
    types = MPI_INTEGER
    sent = 0
    got = 0
    at = 0
    sent(next) = 6
    got(previous) = 6
    in = -1
    call MPI_Ialltoallw(out(1), sent, at, types, in(1, 1), got, at, types, comm, request IERR)
    call MPI_Wait(request, MPI_STATUS_IGNORE IERR)
    call count_message(6)
    if (in(6, 1) /= modulo(me + 1, ranks)) stop 12
#endif
  end subroutine

  subroutine use_window()
    HANDLE(MPI_Win) :: win

    in = -1
    call MPI_Win_create(in(1, 1), 64_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, comm, win IERR)
    call MPI_Win_fence(0, win IERR)
    call MPI_Put(out(1), 2, MPI_INTEGER, next, 8_MPI_ADDRESS_KIND, 2, MPI_INTEGER, win IERR)
    call count_message(2)
    call MPI_Win_fence(0, win IERR)
    call MPI_Win_free(win IERR)
    if (win /= MPI_WIN_NULL .or. in(2, 2) /= modulo(me + 1, ranks)) stop 13
  end subroutine

  ! Each new communicator gets one broadcast, which is served only if bindmap saw it being made.
  subroutine make_communicators()
    HANDLE(MPI_Comm) :: made(9)
    HANDLE(MPI_Group) :: group
    integer :: i, value

    call MPI_Comm_group(comm, group IERR)
    call MPI_Comm_dup(comm, made(1) IERR)
    call MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, made(2) IERR)
    call MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, made(3) IERR)
    call MPI_Comm_create(comm, group, made(4) IERR)
    call MPI_Comm_create_group(comm, group, 3, made(5) IERR)
    call MPI_Cart_create(comm, 2, [ranks, 1], [.true., .false.], .false., made(6) IERR)
    call MPI_Cart_sub(made(6), [.true., .false.], made(7) IERR)
    call MPI_Graph_create(comm, ranks, [(i, i = 1, ranks)], [(mod(i, ranks), i = 1, ranks)], &
                          .false., made(8) IERR)
    call MPI_Dist_graph_create(comm, 1, [previous], [1], [next], [2], MPI_INFO_NULL, .false., &
                               made(9) IERR)
    do i = 1, size(made)
       value = me
       call MPI_Bcast(value, 1, MPI_INTEGER, 0, made(i) IERR)
       if (value /= ranks - 1) stop 14
       call MPI_Comm_free(made(i) IERR)
    end do
  end subroutine
end program
