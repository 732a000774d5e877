! The Fortran module of bindmap. Each function has the same arguments and behaviour as in the C
! headers, from which generate.awk writes the two included files. docs/fortran.md lists the
! differences.
module bindmap
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    implicit none
    private

    public :: bindmap_string

    type, bind(c), public :: bindmap_device_t
        character(kind=c_char) :: pci(24), name(48), uuid(64)
        integer(c_int) :: vendor, number, is_near, sharer, sharers, reserved(9)
    end type

    type, bind(c), public :: bindmap_upid_t
        integer(c_int64_t) :: job(2), rank
    end type

    ! In Fortran, two bind(c) types with the same name and components are the same type. These
    ! are therefore the handle types of mpi_f08, and this module need not use any MPI module.
    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type

    type, bind(c) :: MPI_Datatype
        integer(c_int) :: MPI_VAL
    end type

    type, bind(c) :: MPI_Op
        integer(c_int) :: MPI_VAL
    end type

    interface
        integer(c_size_t) function strlen(string) bind(c)
            import
            type(c_ptr), value :: string
        end function
    end interface

    include 'declarations.inc'

contains

    include 'procedures.inc'

    ! Create a shared array of the given shape, whose elements have bits bits each. If the size
    ! overflows, the largest size is passed instead, which the library refuses.
    integer(c_int) function create_shaped(map, level, shape, bits, flags, array) result(status)
        type(bindmap_t), intent(in) :: map
        integer(c_int), intent(in) :: level, flags
        integer(int64), intent(in) :: shape(:)
        integer, intent(in) :: bits
        type(bindmap_array_t), intent(inout) :: array
        integer(c_size_t) :: bytes
        bytes = huge(bytes)
        if (product(real(max(shape, 0_int64), real64)) * bits < real(bytes, real64)) &
            bytes = product(max(shape, 0_int64)) * (bits / 8)
        status = bindmap_array_create(map, level, bytes, flags, array)
    end function

    ! Convert a C string in a character array, such as gpu%pci, to a Fortran string.
    function bindmap_string(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: text
        text = transfer(letters, repeat(' ', size(letters))) // c_null_char
        text = text(:index(text, c_null_char) - 1)
    end function

    ! Copy a C string to text. A null pointer becomes the empty string.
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
