! Give each NUMA node a communicator and each rank its nearest GPU.
!
!   mpifort placement.f90 $(pkg-config --cflags --libs bindmap-fortran) -o placement
!   mpiexec -n 4 --bind-to core ./placement
program placement
    use mpi_f08
    use bindmap
    implicit none
    type(bindmap_t) :: map
    type(MPI_Comm) :: numa
    type(bindmap_device_t) :: gpus(1)
    integer :: rank, position, count

    call MPI_Init()
    call check(bindmap_create(MPI_COMM_WORLD, 0, map))
    rank = bindmap_rank(map)

    call check(bindmap_split(map, BINDMAP_NUMA, numa))
    if (numa == MPI_COMM_NULL) then
        print '(a, i0, a)', 'rank ', rank, ' spans NUMA nodes'
    else
        call MPI_Comm_rank(numa, position)
        print '(3(a, i0))', 'rank ', rank, ' is number ', position, ' on NUMA node ', &
            bindmap_index(map, rank, BINDMAP_NUMA)
        call MPI_Comm_free(numa)
    end if

    call check(bindmap_gpus(map, 0, 0, gpus, size(gpus), count))
    if (count > 0) print '(2(a, i0), 2a)', 'rank ', rank, ' uses GPU ', gpus(1)%number, ' at ', &
        bindmap_string(gpus(1)%pci)

    call bindmap_free(map)
    call MPI_Finalize()

contains

    subroutine check(status)
        use, intrinsic :: iso_fortran_env, only: error_unit
        integer, intent(in) :: status
        if (status == BINDMAP_OK) return
        write (error_unit, '(2a)') 'placement: ', bindmap_last_error()
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine

end program placement
