! Every function of the Fortran module, through the MPI interface that the macro F08, MODULE or
! HEADER picks. Four ranks on "pack:2 numa:1 core:2 pu:2", with the masks 0:1:4-5:3-4;
! fortran.sh adds a GPU to each package, and a NIC.
program job_fortran
#if defined F08
    use mpi_f08
#elif defined MODULE
    use mpi
#endif
    use bindmap
    implicit none
#if defined HEADER
    include 'mpif.h'
#endif
#if defined F08
    type(MPI_Comm) :: group
#else
    integer :: group
#endif
    type(bindmap_t) :: map, part
    integer :: error, rank, level, list(4), i

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call expect('a null map', [bindmap_size(map)], [BINDMAP_INVALID])
    call succeeds('create', bindmap_create(MPI_COMM_WORLD, 0, map))
    call succeeds('refresh', bindmap_refresh(map))
    call check_queries()
    call check_strings()
    call check_splits()
    call check_devices()
    call bindmap_free(map)
    call expect('a freed map', [bindmap_size(map)], [BINDMAP_INVALID])
    call MPI_Finalize(error)

contains

    subroutine check_queries()
        call expect('job', [bindmap_size(map), bindmap_rank(map), bindmap_node_count(map)], &
                    [4, rank, 1])
        call expect('node', [bindmap_node(map, 3), bindmap_local_rank(map, 3), &
                             bindmap_node_size(map, 0), bindmap_node_leader(map, 0)], [0, 3, 4, 0])
        call expect('index', [(bindmap_index(map, i, BINDMAP_CORE), i=0, 3)], &
                    [0, 0, 2, BINDMAP_SPANS])
        call expect('locality', [(bindmap_locality(map, 0, i), i=0, 2)], &
                    [BINDMAP_PU, BINDMAP_CORE, BINDMAP_NODE_LEVEL])
        call expect('kind', [bindmap_cpu_kind(map, 0)], [0])
        i = bindmap_cpus(map, 2, list, size(list))
        call expect('cpus', list(:i), [4, 5])
        i = bindmap_node_ranks(map, 0, list, size(list))
        call expect('node ranks', list(:i), [0, 1, 2, 3])
        i = bindmap_object_ranks(map, 0, BINDMAP_PACKAGE, 1, list, size(list))
        call expect('object ranks', list(:i), [2])
    end subroutine

    subroutine check_strings()
        if (bindmap_version() /= VERSION) error stop 'version'
        if (bindmap_level_name(BINDMAP_L3) /= 'L3Cache') error stop 'level name'
        if (bindmap_node_name(map, 0) /= 'localhost') error stop 'node name'
        if (len(bindmap_node_name(map, 7)) /= 0) error stop 'the name of no node'
        if (bindmap_strerror(BINDMAP_ERR_MPI) == bindmap_strerror(BINDMAP_OK)) error stop 'strerror'
        call expect('a bad level', [bindmap_split(map, 99, group)], [BINDMAP_ERR_ARGUMENT])
        if (index(bindmap_last_error(), 'level') == 0) error stop 'last error'
    end subroutine

    subroutine check_splits()
        call succeeds('split', bindmap_split(map, BINDMAP_PACKAGE, group))
        if (group /= MPI_COMM_NULL) then
            call succeeds('derive', bindmap_derive(map, group, part))
            call expect('derived', [bindmap_index(part, 0, BINDMAP_PACKAGE)], [rank / 2])
            call bindmap_free(part)
        end if
        call group_sizes('split', [2, 2, 1, 0])
        call succeeds('leaders', bindmap_split_leaders(map, BINDMAP_PACKAGE, group))
        call group_sizes('leaders', [2, 0, 2, 0])
        call succeeds('kinds', bindmap_split_cpu_kind(map, group))
        call group_sizes('kinds', [4, 4, 4, 4])
        call succeeds('next', bindmap_split_next(map, level, group))
        call expect('next level', [level], [BINDMAP_PACKAGE])
        call group_sizes('next', [2, 2, 1, 0])
    end subroutine

    subroutine check_devices()
        use, intrinsic :: iso_fortran_env, only: int64
        type(bindmap_device_t) :: gpus(2), nic
        integer(int64) :: offset, units
        integer :: count

        call succeeds('gpus', bindmap_gpus(map, 0, 0, gpus, size(gpus), count))
        call expect('gpu', [count, gpus(1)%vendor, gpus(1)%number, gpus(1)%sharer, gpus(1)%sharers], &
                    [1, int(z'10de'), 1 - rank / 2, mod(rank, 2), 2])
        if (bindmap_string(gpus(1)%pci) /= merge('0000:90:00.0', '0000:10:00.0', rank < 2)) &
            error stop 'PCI address'
        call succeeds('slice', bindmap_device_slice(gpus(1), 10_int64, offset, units))
        call expect('slice', int([offset, units]), [5 * mod(rank, 2), 5])

        call succeeds('collective', bindmap_gpus_collective(map, 2, 0, gpus, size(gpus), count))
        call expect('collective', [count, gpus(1)%number], [1, 1 - rank / 2])
        call expect('too few', [bindmap_gpus(map, 1, 0, gpus, 2, count)], [BINDMAP_ERR_NO_FIT])
        call succeeds('nic', bindmap_nic(map, nic))
        if (bindmap_string(nic%pci) /= '0000:91:00.0') error stop 'NIC'
    end subroutine

    subroutine group_sizes(what, sizes)
        character(*), intent(in) :: what
        integer, intent(in) :: sizes(0:)
        integer :: members
        members = 0
        if (group /= MPI_COMM_NULL) then
            call MPI_Comm_size(group, members, error)
            call MPI_Comm_free(group, error)
        end if
        call expect(what, [members], [sizes(rank)])
    end subroutine

    subroutine succeeds(what, status)
        character(*), intent(in) :: what
        integer, intent(in) :: status
        call expect(what, [status], [BINDMAP_OK])
    end subroutine

    subroutine expect(what, got, expected)
        character(*), intent(in) :: what
        integer, intent(in) :: got(:), expected(:)
        if (size(got) == size(expected)) then
            if (all(got == expected)) return
        end if
        print *, 'rank', rank, what, ': got', got, 'expected', expected
        error stop 1
    end subroutine

end program job_fortran
