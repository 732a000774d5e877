! An MPI program that tests the Fortran module, on the four ranks of test/support/gpu_node.sh. The
! macro F08, MODULE or HEADER selects the MPI interface: mpi_f08, mpi or mpif.h.
program job_fortran
#if defined F08
    use mpi_f08
#elif defined MODULE
    use mpi
#endif
    use, intrinsic :: iso_c_binding
    use bindmap
    implicit none
#if defined HEADER
    include 'mpif.h'
#endif
#if defined F08
    type(MPI_Comm) :: group, intercomm, merged
    type(MPI_Datatype) :: absolute
#else
    integer :: group, intercomm, merged, absolute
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
    call check_machine()
    call check_identities()
    call check_threads()
    call check_collectives()
    call check_inter()
    call check_arrays()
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
        do i = 1, 4
            call succeeds('cart', bindmap_cart_rank(map, i - 1, 2, [2, 2], [1, 0], 0, list(i)))
        end do
        call expect('cart', [sum(2**list)], [15])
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

    subroutine check_machine()
        type(bindmap_machine_t) :: machine
        machine = bindmap_machine(map, 0)
        i = bindmap_machine_levels(machine, BINDMAP_LEVELS_REDUCED, list, size(list))
        call expect('levels', list(:i), [BINDMAP_PACKAGE, BINDMAP_CORE, BINDMAP_PU])
        call expect('counts', [bindmap_machine_count(machine, BINDMAP_PU), &
                               bindmap_machine_count_under(machine, BINDMAP_PACKAGE, 1, BINDMAP_CORE), &
                               bindmap_machine_is_uniform(machine), bindmap_machine_kind_count(machine), &
                               bindmap_machine_index(machine, 7, BINDMAP_CORE)], [8, 2, 1, 1, 3])
        call succeeds('address', bindmap_machine_address(machine, 5, list(1), list(2), list(3)))
        call succeeds('kind', bindmap_machine_kind(machine, 0, i, list(4)))
        call expect('address and kind', list, [1, 0, 1, BINDMAP_CORE_UNKNOWN])
    end subroutine

    subroutine check_identities()
        type(bindmap_upid_t) :: upid
        integer(c_size_t) :: bytes
        call succeeds('upid', bindmap_upid(map, 2, upid))
        call succeeds('form', bindmap_form(map, i, bytes))
        call expect('identities', [int(upid%rank), bindmap_upid_rank(map, upid), &
                                   int(bindmap_lupid(map, 3)), i], [2, 2, 3, BINDMAP_FORM_DIRECT])
        if (bindmap_segment_error(map) /= '') error stop 'segment error'
    end subroutine

    subroutine check_threads()
        character(*), parameter :: omp(0:3) = ['{0}    ', '{1}    ', '{4},{5}', '{3},{4}']
        integer, parameter :: masks(0:3) = [1, 2, 48, 24]
        type(bindmap_places_t) :: places
        integer(c_long) :: set(16)
        call succeeds('mask', bindmap_mask(map, rank, c_sizeof(set), set))
        call expect('mask', [int(set(1))], [masks(rank)])
        call succeeds('places', bindmap_places_create(map, 0, BINDMAP_PU, BINDMAP_ANY_KIND, &
                                                      BINDMAP_PLACES_COMPACT, places))
        if (bindmap_places_omp(places) /= omp(rank)) error stop 'OMP_PLACES'
        call succeeds('place', bindmap_places_mask(places, 0, c_sizeof(set), set))
        call expect('places', [bindmap_places_count(places), int(set(1))], &
                    [popcnt(masks(rank)), 2**trailz(masks(rank))])
        call succeeds('bind', bindmap_places_bind(places, 0))
        call bindmap_places_free(places)

        call succeeds('active', bindmap_choose_active(map, BINDMAP_PACKAGE, 1, i))
        call expect('active', [i], [merge(rank / 2, BINDMAP_ABSENT, mod(rank, 2) == 0)])
        call succeeds('push', bindmap_push_binding(map, BINDMAP_NODE_LEVEL, 0))
        call succeeds('pop', bindmap_pop_binding())
        call succeeds('sleep', bindmap_sleep_barrier(MPI_COMM_WORLD))
    end subroutine

    ! The buffers here are scalars, arrays, sections with gaps, MPI_IN_PLACE and MPI_BOTTOM.
    subroutine check_collectives()
        integer, volatile :: one, four(4), grid(2, 4)
        integer(MPI_ADDRESS_KIND) :: address(1)
        call succeeds('barrier', bindmap_barrier(map))
        grid = rank
        call succeeds('bcast', bindmap_bcast(map, grid(2, :), 4, MPI_INTEGER, 3))
        call expect('bcast', [grid], [(rank, 3, i=1, 4)])
        call succeeds('reduce', bindmap_reduce(map, rank + 1, one, 1, MPI_INTEGER, MPI_PROD, 0))
        if (rank == 0) call expect('reduce', [one], [24])
        grid = rank
        call succeeds('in place', bindmap_allreduce(map, MPI_IN_PLACE, grid, 8, MPI_INTEGER, MPI_SUM))
        call expect('in place', [grid], [(6, i=1, 8)])
        call succeeds('reduce_scatter_block', &
                      bindmap_reduce_scatter_block(map, [1, 2, 3, 4], one, 1, MPI_INTEGER, MPI_SUM))
        call expect('reduce_scatter_block', [one], [4 * rank + 4])
        call succeeds('gather', bindmap_gather(map, rank, 1, MPI_INTEGER, four, 1, MPI_INTEGER, 1))
        call succeeds('scatter', bindmap_scatter(map, four, 1, MPI_INTEGER, one, 1, MPI_INTEGER, 1))
        call expect('gather and scatter', [one], [rank])
        call succeeds('allgather', bindmap_allgather(map, -rank, 1, MPI_INTEGER, four, 1, MPI_INTEGER))
        call succeeds('alltoall', bindmap_alltoall(map, four + 10 * [0, 1, 2, 3] + 100 * rank, 1, &
                                                   MPI_INTEGER, list, 1, MPI_INTEGER))
        call expect('allgather and alltoall', list, 9 * rank + [0, 100, 200, 300])
        one = rank + 5
        call succeeds('node_bcast', bindmap_node_bcast(map, one, c_sizeof(one)))
        call expect('node_bcast', [one], [5])

        one = rank
        call MPI_Get_address(one, address(1), error)
        call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, error)
        call MPI_Type_commit(absolute, error)
        call succeeds('bottom', bindmap_bcast(map, MPI_BOTTOM, 1, absolute, 2))
        call expect('bottom', [one], [2])
        call MPI_Type_free(absolute, error)
    end subroutine

    ! The intercommunicator here joins the even ranks to the odd ones.
    subroutine check_inter()
        type(bindmap_inter_t) :: inter
        type(bindmap_t) :: whole
        call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), 0, group, error)
        call succeeds('derive', bindmap_derive(map, group, part))
        call succeeds('inter', bindmap_inter_create(part, 0, MPI_COMM_WORLD, 1 - mod(rank, 2), 7, &
                                                    intercomm, inter))
        call bindmap_inter_free(inter)
        call succeeds('attach', bindmap_inter_attach(part, intercomm, inter))
        call expect('inter', [bindmap_size(bindmap_inter_remote(inter)), bindmap_inter_node(inter, 1), &
                              bindmap_inter_locality(inter, 0, 0), bindmap_inter_nearest(inter, 0)], &
                    [2, 0, BINDMAP_CORE, 0])
        call succeeds('pair', bindmap_inter_pair(inter, list(1:2), list(3:4)))
        call expect('pair', list, [0, 1, 0, 1])
        call succeeds('merge', bindmap_inter_merge(inter, mod(rank, 2), merged, whole))
        call MPI_Comm_rank(merged, i, error)
        call expect('merge', [i, bindmap_rank(whole)], [1, 1] * (2 * mod(rank, 2) + rank / 2))
        call bindmap_free(whole)
        call bindmap_inter_free(inter)
        call bindmap_free(part)
        call MPI_Comm_free(merged, error)
        call MPI_Comm_free(intercomm, error)
        call MPI_Comm_free(group, error)
    end subroutine

    subroutine check_arrays()
        type(bindmap_array_t) :: array
        integer, pointer :: marks(:)
        complex(c_double), pointer :: cube(:, :, :)
        call succeeds('array', bindmap_array_create(map, BINDMAP_PACKAGE, [4], 0, array, marks))
        marks(rank + 1) = 1
        call succeeds('sync', bindmap_array_sync(array))
        call expect('marks', marks, [(merge(1, 0, i == rank .or. max(i, rank) < 2), i=0, 3)])
        call expect('sharers', [bindmap_array_sharer(array), bindmap_array_sharers(array)], &
                    [merge(1, 0, rank == 1), sum(marks)])
        call bindmap_array_free(array)

        call succeeds('cube', bindmap_array_create(map, BINDMAP_NUMA, [20_c_int64_t, 30_c_int64_t, &
                                                                       40_c_int64_t], 0, array, cube))
        if (rank == 2) cube = (1, 2)
        call succeeds('fill', bindmap_array_bcast(array, 2))
        call expect('cube', [shape(cube), nint(aimag(sum(cube)))], [20, 30, 40, 48000])
        call bindmap_array_free(array)

        call expect('overflow', [bindmap_array_create(map, BINDMAP_NUMA, [2**30, 2**30, 2**30], 0, &
                                                      array, cube)], [BINDMAP_ERR_MEMORY])
        if (associated(cube)) error stop 'a pointer without an array'
        call succeeds('bytes', bindmap_array_create(map, BINDMAP_NUMA, 16_c_size_t, 0, array))
        call c_f_pointer(bindmap_array_data(array), marks, [4])
        call expect('bytes', marks, [0, 0, 0, 0])
        call bindmap_array_free(array)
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
