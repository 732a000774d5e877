! bindmap for Fortran. Each name has the arguments and the contract that the C headers give it,
! and ranks, nodes and indices count from 0. The differences:
!
! - A communicator is an integer (mpif.h, use mpi) or a type(MPI_Comm) (use mpi_f08).
! - A string is returned as an allocatable character value, empty where C gives NULL.
! - The strings of a device are C's: read them as bindmap_string(gpu%pci).
! - BINDMAP_NODE is BINDMAP_NODE_LEVEL, since Fortran cannot tell it from bindmap_node.
module bindmap
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: bindmap_t, bindmap_create, bindmap_derive, bindmap_refresh, bindmap_free
    public :: bindmap_version, bindmap_strerror, bindmap_last_error, bindmap_level_name
    public :: bindmap_size, bindmap_rank, bindmap_node_count, bindmap_node, bindmap_local_rank
    public :: bindmap_node_size, bindmap_node_leader, bindmap_node_name, bindmap_node_ranks
    public :: bindmap_object_ranks, bindmap_index, bindmap_locality, bindmap_cpu_kind, bindmap_cpus
    public :: bindmap_split, bindmap_split_cpu_kind, bindmap_split_next, bindmap_split_leaders
    public :: bindmap_device_t, bindmap_gpus, bindmap_gpus_collective, bindmap_nic
    public :: bindmap_device_slice, bindmap_string

    integer(c_int), parameter, public :: &
        BINDMAP_OK = 0, BINDMAP_ERR_ARGUMENT = 1, BINDMAP_ERR_MEMORY = 2, BINDMAP_ERR_SYSTEM = 3, &
        BINDMAP_ERR_INPUT = 4, BINDMAP_ERR_MPI = 5, BINDMAP_ERR_LAUNCHER = 6, &
        BINDMAP_ERR_PROTOCOL = 7, BINDMAP_ERR_NO_FIT = 8

    integer(c_int), parameter, public :: &
        BINDMAP_NO_LEVEL = -1, BINDMAP_REMOTE = 0, BINDMAP_NODE_LEVEL = 1, BINDMAP_PACKAGE = 2, &
        BINDMAP_DIE = 3, BINDMAP_GROUP0 = 4, BINDMAP_GROUP1 = 5, BINDMAP_GROUP2 = 6, &
        BINDMAP_GROUP3 = 7, BINDMAP_NUMA = 8, BINDMAP_L5 = 9, BINDMAP_L4 = 10, BINDMAP_L3 = 11, &
        BINDMAP_L2 = 12, BINDMAP_L1 = 13, BINDMAP_CORE = 14, BINDMAP_PU = 15

    integer(c_int), parameter, public :: &
        BINDMAP_SPANS = -1, BINDMAP_ABSENT = -2, BINDMAP_INVALID = -3

    ! Linux's 64-bit calling conventions pass a structure of one pointer as they pass the pointer.
    type, bind(c) :: bindmap_t
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c) :: bindmap_device_t
        character(kind=c_char) :: pci(24), name(48), uuid(64)
        integer(c_int) :: vendor, number, is_near, sharer, sharers, reserved(9)
    end type

    ! Two interoperable types with the same name and components are one type, so this is
    ! mpi_f08's own, and the module needs none of the MPI's.
    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type

    interface
        integer(c_int) function bindmap_size(map) bind(c)
            import
            type(bindmap_t), value :: map
        end function

        integer(c_int) function bindmap_rank(map) bind(c)
            import
            type(bindmap_t), value :: map
        end function

        integer(c_int) function bindmap_node_count(map) bind(c)
            import
            type(bindmap_t), value :: map
        end function

        integer(c_int) function bindmap_node(map, rank) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank
        end function

        integer(c_int) function bindmap_local_rank(map, rank) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank
        end function

        integer(c_int) function bindmap_node_size(map, node) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: node
        end function

        integer(c_int) function bindmap_node_leader(map, node) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: node
        end function

        integer(c_int) function bindmap_index(map, rank, level) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank, level
        end function

        integer(c_int) function bindmap_locality(map, rank, other) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank, other
        end function

        integer(c_int) function bindmap_cpu_kind(map, rank) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank
        end function

        integer(c_int) function bindmap_cpus(map, rank, cpus, capacity) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: rank, capacity
            integer(c_int), intent(inout) :: cpus(*)
        end function

        integer(c_int) function bindmap_node_ranks(map, node, ranks, capacity) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: node, capacity
            integer(c_int), intent(inout) :: ranks(*)
        end function

        integer(c_int) function bindmap_object_ranks(map, node, level, index, ranks, capacity) &
            bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: node, level, index, capacity
            integer(c_int), intent(inout) :: ranks(*)
        end function

        integer(c_int) function bindmap_refresh(map) bind(c)
            import
            type(bindmap_t), value :: map
        end function

        integer(c_int) function bindmap_gpus(map, ranks_per_gpu, max_ranks, gpus, &
                                             capacity, count) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: ranks_per_gpu, max_ranks, capacity
            type(bindmap_device_t), intent(inout) :: gpus(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function bindmap_gpus_collective(map, ranks_per_gpu, max_ranks, gpus, &
                                                        capacity, count) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: ranks_per_gpu, max_ranks, capacity
            type(bindmap_device_t), intent(inout) :: gpus(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function bindmap_nic(map, nic) bind(c)
            import
            type(bindmap_t), value :: map
            type(bindmap_device_t), intent(inout) :: nic
        end function

        integer(c_int) function bindmap_device_slice(device, units, offset, count) bind(c)
            import
            type(bindmap_device_t), intent(in) :: device
            integer(c_int64_t), value :: units
            integer(c_int64_t), intent(out) :: offset, count
        end function

        subroutine bindmap_free(map) bind(c)
            import
            type(bindmap_t), intent(inout) :: map
        end subroutine

        type(c_ptr) function c_version() bind(c, name='bindmap_version')
            import
        end function

        type(c_ptr) function c_last_error() bind(c, name='bindmap_last_error')
            import
        end function

        type(c_ptr) function c_strerror(status) bind(c, name='bindmap_strerror')
            import
            integer(c_int), value :: status
        end function

        type(c_ptr) function c_level_name(level) bind(c, name='bindmap_level_name')
            import
            integer(c_int), value :: level
        end function

        type(c_ptr) function c_node_name(map, node) bind(c, name='bindmap_node_name')
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: node
        end function

        integer(c_size_t) function strlen(string) bind(c)
            import
            type(c_ptr), value :: string
        end function
    end interface

    interface bindmap_create
        integer(c_int) function bindmap_fortran_create(comm, flags, map) bind(c)
            import
            integer(c_int), value :: comm, flags
            type(bindmap_t), intent(inout) :: map
        end function
        module procedure create_f08
    end interface

    interface bindmap_derive
        integer(c_int) function bindmap_fortran_derive(parent, comm, map) bind(c)
            import
            type(bindmap_t), value :: parent
            integer(c_int), value :: comm
            type(bindmap_t), intent(inout) :: map
        end function
        module procedure derive_f08
    end interface

    interface bindmap_split
        integer(c_int) function bindmap_fortran_split(map, level, group) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: level
            integer(c_int), intent(out) :: group
        end function
        module procedure split_f08
    end interface

    interface bindmap_split_cpu_kind
        integer(c_int) function bindmap_fortran_split_cpu_kind(map, group) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), intent(out) :: group
        end function
        module procedure split_cpu_kind_f08
    end interface

    interface bindmap_split_next
        integer(c_int) function bindmap_fortran_split_next(map, level, group) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), intent(out) :: level, group
        end function
        module procedure split_next_f08
    end interface

    interface bindmap_split_leaders
        integer(c_int) function bindmap_fortran_split_leaders(map, level, leaders) bind(c)
            import
            type(bindmap_t), value :: map
            integer(c_int), value :: level
            integer(c_int), intent(out) :: leaders
        end function
        module procedure split_leaders_f08
    end interface

contains

    integer(c_int) function create_f08(comm, flags, map)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), intent(in) :: flags
        type(bindmap_t), intent(inout) :: map
        create_f08 = bindmap_create(comm%MPI_VAL, flags, map)
    end function

    integer(c_int) function derive_f08(parent, comm, map)
        type(bindmap_t), intent(in) :: parent
        type(MPI_Comm), intent(in) :: comm
        type(bindmap_t), intent(inout) :: map
        derive_f08 = bindmap_derive(parent, comm%MPI_VAL, map)
    end function

    integer(c_int) function split_f08(map, level, group)
        type(bindmap_t), intent(in) :: map
        integer(c_int), intent(in) :: level
        type(MPI_Comm), intent(out) :: group
        split_f08 = bindmap_split(map, level, group%MPI_VAL)
    end function

    integer(c_int) function split_cpu_kind_f08(map, group)
        type(bindmap_t), intent(in) :: map
        type(MPI_Comm), intent(out) :: group
        split_cpu_kind_f08 = bindmap_split_cpu_kind(map, group%MPI_VAL)
    end function

    integer(c_int) function split_next_f08(map, level, group)
        type(bindmap_t), intent(in) :: map
        integer(c_int), intent(out) :: level
        type(MPI_Comm), intent(out) :: group
        split_next_f08 = bindmap_split_next(map, level, group%MPI_VAL)
    end function

    integer(c_int) function split_leaders_f08(map, level, leaders)
        type(bindmap_t), intent(in) :: map
        integer(c_int), intent(in) :: level
        type(MPI_Comm), intent(out) :: leaders
        split_leaders_f08 = bindmap_split_leaders(map, level, leaders%MPI_VAL)
    end function

    function bindmap_version() result(text)
        character(:), allocatable :: text
        call copy_string(c_version(), text)
    end function

    function bindmap_last_error() result(text)
        character(:), allocatable :: text
        call copy_string(c_last_error(), text)
    end function

    function bindmap_strerror(status) result(text)
        integer(c_int), intent(in) :: status
        character(:), allocatable :: text
        call copy_string(c_strerror(status), text)
    end function

    function bindmap_level_name(level) result(text)
        integer(c_int), intent(in) :: level
        character(:), allocatable :: text
        call copy_string(c_level_name(level), text)
    end function

    function bindmap_node_name(map, node) result(text)
        type(bindmap_t), intent(in) :: map
        integer(c_int), intent(in) :: node
        character(:), allocatable :: text
        call copy_string(c_node_name(map, node), text)
    end function

    function bindmap_string(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: text
        text = transfer(letters, repeat(' ', size(letters))) // c_null_char
        text = text(:index(text, c_null_char) - 1)
    end function

    subroutine copy_string(string, text)
        type(c_ptr), intent(in) :: string
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        text = ''
        if (.not. c_associated(string)) return
        call c_f_pointer(string, letters, [strlen(string)])
        text = bindmap_string(letters)
    end subroutine

end module bindmap
