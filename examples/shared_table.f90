! Keep one copy of a table on each node. Rank 0 fills it, and every rank reads it.
!
!   mpifort shared_table.f90 $(pkg-config --cflags --libs bindmap-fortran) -o shared_table
!   mpiexec -n 4 ./shared_table
program shared_table
    use, intrinsic :: iso_fortran_env
    use mpi_f08
    use bindmap
    implicit none
    type(bindmap_t) :: map
    type(bindmap_array_t) :: array
    real(real64), pointer :: table(:, :)
    integer :: i, j

    call MPI_Init()
    call check(bindmap_create(MPI_COMM_WORLD, 0, map))
    call check(bindmap_array_create(map, BINDMAP_NODE_LEVEL, [1000, 1000], 0, array, table))

    if (bindmap_rank(map) == 0) then
        do concurrent(i=1:1000, j=1:1000)
            table(i, j) = (j - 1) * 1000 + i - 1
        end do
    end if
    call check(bindmap_array_bcast(array, 0))

    print '(3(a, i0))', 'rank ', bindmap_rank(map), ': sum ', nint(sum(table), int64), &
        ', sharers ', bindmap_array_sharers(array)

    call bindmap_array_free(array)
    call bindmap_free(map)
    call MPI_Finalize()
contains
    subroutine check(status)
        integer, intent(in) :: status
        if (status == BINDMAP_OK) return
        write (error_unit, '(2a)') 'shared_table: ', bindmap_last_error()
        call MPI_Abort(MPI_COMM_WORLD, 1)
    end subroutine
end program
