# Generate the Fortran bindings from the public C headers, into the folder in the variable "out":
#
#   declarations.inc, procedures.inc    the two parts of the module that bindmap.f90 includes
#   shims.c                             C functions that convert MPI handles and buffers
#
# A function with a C type that the table below lacks is left out, with a warning.

BEGIN {
    # C type, without const     Fortran dummy argument
    dummy["int"] =              "integer(c_int), value"
    dummy["unsigned"] =         "integer(c_int), value"
    dummy["size_t"] =           "integer(c_size_t), value"
    dummy["int64_t"] =          "integer(c_int64_t), value"
    dummy["int*"] =             "integer(c_int)"
    dummy["size_t*"] =          "integer(c_size_t)"
    dummy["int64_t*"] =         "integer(c_int64_t)"
    dummy["cpu_set_t*"] =       "integer(c_long)"
    dummy["void*"] =            "type(*), dimension(..), contiguous, target"
    split("MPI_Comm MPI_Datatype MPI_Op", list)
    for (i in list)
        dummy[list[i]] = dummy[list[i] "*"] = "handle"

    # A pointer to numbers is an array if it is const or has one of these names.
    arrays = "^(ranks|cpus|levels|gpus|set|.*_partners)$"

    declarations = out "/declarations.inc"
    procedures = out "/procedures.inc"
    shims = out "/shims.c"
    print "#include \"fortran/buffer.h\"" >shims
}

function declare(text) { print text >declarations }

function add_constant(name, value) {
    gsub(/[(),U]/, "", value)
    # Fortran ignores letter case, so this constant would clash with the function bindmap_node.
    sub(/^BINDMAP_NODE$/, "&_LEVEL", name)
    declare("integer(c_int), parameter, public :: " name " = " value)
}

# Declare a handle type that wraps one pointer. Linux's 64-bit calling conventions pass such a
# structure exactly as they pass the pointer.
function add_opaque_type(name) {
    declare("type, bind(c), public :: " name "\ntype(c_ptr) :: handle = c_null_ptr\nend type")
    dummy[name "*"] = "type(" name "), value"
    dummy[name "**"] = "type(" name ")"
}

# Set type[i], name[i] and is_const[i] from a C declaration such as "const int *ranks".
function parse(text, i) {
    is_const[i] = sub(/^ *const /, "", text)
    if (sub(/\[\]$/, "", text))
        sub(/[a-z_0-9]+$/, "*&", text)
    match(text, /[a-z_0-9]+$/)
    name[i] = substr(text, RSTART)
    type[i] = substr(text, 1, RSTART - 1)
    gsub(/ /, "", type[i])
}

function is_handle(i) { return dummy[type[i]] == "handle" }
function is_buffer(i) { return type[i] == "void*" }
function is_pointer(i) { return type[i] ~ /\*$/ }

# The Fortran declaration of argument i. form is "c" for the interface to the C function, "int" for
# the wrapper that takes integer MPI handles, or "f08" for the one that takes mpi_f08's types.
function argument(i, form,    text) {
    text = dummy[type[i]]
    if (is_buffer(i) && form == "c")
        return "type(c_ptr), value :: " name[i]
    if (is_handle(i)) {
        text = form == "f08" ? "type(" type[i] ")" : "integer(c_int)"
        sub(/\*/, "", text)
        if (!is_pointer(i))
            text = text (form == "c" ? ", value" : ", intent(in)")
    }
    if (text !~ /value|intent/ && !is_buffer(i))
        text = text ", intent(" (is_const[i] ? "in" : "inout") ")"
    if (form != "c")
        sub(/value/, "intent(in)", text)
    if (is_pointer(i) && !is_buffer(i) && (name[i] ~ arrays || is_const[i] && text ~ /^integer/))
        return text " :: " name[i] "(*)"
    return text " :: " name[i]
}

# The first lines of a procedure with the current function's arguments.
function heading(start, suffix, form,    i, text) {
    text = start "("
    for (i = 1; i <= count; i++)
        text = text (i > 1 ? ", &\n" : "") name[i]
    text = text ") &\n" suffix (form == "c" ? "\nimport" : "")
    for (i = 1; i <= count; i++)
        text = text "\n" argument(i, form)
    return text
}

# A Fortran call of callee with the current function's arguments.
function call(callee, form,    i, text, actual) {
    for (i = 1; i <= count; i++) {
        actual = is_buffer(i) ? "c_loc(" name[i] ")" : name[i]
        text = text (i > 1 ? ", &\n" : "") actual (is_handle(i) && form == "f08" ? "%MPI_VAL" : "")
    }
    return callee "(" text ")"
}

function add_interface(fortran_name, c_name,    result, kind) {
    result = type[0] ~ /^(char|void)\*$/ ? "type(c_ptr)" : dummy[type[0]]
    sub(/, value/, "", result)
    kind = type[0] == "void" ? "subroutine" : "function"
    declare("interface\n" heading(result " " kind " " fortran_name, "bind(c, name='" c_name "')", "c"))
    declare("end " kind "\nend interface")
}

function add_string_function(stem) {
    add_interface("c_" stem, name[0])
    print heading("function " name[0], "result(text)", "int") >procedures
    print "character(:), allocatable :: text" >procedures
    print "call copy_string(" call("c_" stem) ", text)\nend function" >procedures
}

function add_wrapper(stem, form) {
    declare("interface " name[0] "\nmodule procedure " stem "_" form "\nend interface")
    print heading("integer(c_int) function " stem "_" form, "result(status)", form) >procedures
    print "status = " call("c_" stem, form) "\nend function" >procedures
}

# Write the C function that converts Fortran handles and buffers, and calls the current function.
# If that call fails, an output communicator is set to MPI_COMM_NULL.
function add_shim(shim,    i, formal, actual, formals, actuals, before, after) {
    for (i = 1; i <= count; i++) {
        formal = (is_const[i] ? "const " : "") type[i]
        actual = is_buffer(i) ? "bm_fortran_buffer(" name[i] ")" : name[i]
        if (is_handle(i) && is_pointer(i)) {
            formal = "MPI_Fint *"
            actual = "&c_" name[i]
            before = before "    MPI_Comm c_" name[i] " = MPI_COMM_NULL;\n"
            after = after "    *" name[i] " = MPI_Comm_c2f(c_" name[i] ");\n"
        } else if (is_handle(i)) {
            formal = "MPI_Fint"
            actual = (type[i] == "MPI_Datatype" ? "MPI_Type" : type[i]) "_f2c(" name[i] ")"
        }
        formals = formals (i > 1 ? ", " : "") formal " " name[i]
        actuals = actuals (i > 1 ? ", " : "") actual
    }
    print "\nbindmap_status_t " shim "(" formals ")\n{\n" before >shims
    print "    bindmap_status_t status = " name[0] "(" actuals ");" >shims
    print after "    return status;\n}" >shims
}

# Write the bindings of one C prototype. Index 0 of type[] and name[] is the function itself.
function add_function(prototype,    part, i, handles, buffers, stem) {
    count = split(prototype, part, /[(,)]/) - 2
    if (part[2] == "void")
        count = 0
    for (i = 0; i <= count; i++) {
        parse(part[i + 1], i)
        if (i ? !dummy[type[i]] || type[i] ~ /^MPI_[DO].*\*/ : type[0] !~ /^(void|char)/ && !dummy[type[0]]) {
            print "warning: " name[0] " gets no Fortran form for its " type[i] >"/dev/stderr"
            return
        }
        handles += i && is_handle(i)
        buffers += i && is_buffer(i)
    }
    stem = substr(name[0], length("bindmap_") + 1)
    declare("public :: " name[0])
    if (type[0] == "char*") {
        add_string_function(stem)
    } else if (handles || buffers) {
        add_shim("bindmap_fortran_" stem)
        add_interface("c_" stem, "bindmap_fortran_" stem)
        add_wrapper(stem, "int")
        if (handles)
            add_wrapper(stem, "f08")
    } else {
        add_interface(name[0], name[0])
    }
}

# Write the form of bindmap_array_create that takes a shape and sets a Fortran pointer, for one
# element type and array rank. The shape's integers are of kind shape_kind.
function add_pointer_form(element, rank, shape_kind,    specific, colons) {
    specific = "array_create_" (++pointer_forms)
    colons = substr(":,:,:,:,:,:,:", 1, 2 * rank - 1)
    declare("module procedure " specific)
    print "integer(c_int) function " specific "(map, level, shape, flags, array, data) result(status)\n" \
          "type(bindmap_t), intent(in) :: map\n" \
          "integer(c_int), intent(in) :: level, flags\n" \
          "integer(" shape_kind "), intent(in) :: shape(" rank ")\n" \
          "type(bindmap_array_t), intent(inout) :: array\n" \
          element ", pointer, intent(out) :: data(" colons ")\n" \
          "nullify (data)\n" \
          "status = create_shaped(map, level, int(shape, int64), storage_size(data), flags, array)\n" \
          "if (status == BINDMAP_OK) call c_f_pointer(bindmap_array_data(array), data, max(shape, 0_" \
          shape_kind "))\nend function" >procedures
}

/^ +BINDMAP_[A-Z0-9_]+ = / { add_constant($1, $3) }
/^#define BINDMAP_[A-Z0-9_]+ / { add_constant($2, $3) }
/^typedef struct [a-z_]+ [a-z_]+;/ { add_opaque_type(substr($4, 1, length($4) - 1)) }

# Note the names of enum and struct types. The structs themselves are declared in bindmap.f90.
/^typedef (enum|struct) \{/ { is_enum = $2 == "enum" }
/^\} bindmap_[a-z_]+;/ {
    defined = substr($2, 1, length($2) - 1)
    dummy[defined] = is_enum ? dummy["int"] : ""
    dummy[defined "*"] = is_enum ? dummy["int*"] : "type(" defined ")"
}

# Collect the prototypes. They are translated at the end, when the types of all headers are known.
/^[a-z].*[ *]bindmap_[a-z0-9_]+\(/ { prototypes[++prototype_count] = ""; is_open = 1 }
is_open {
    prototypes[prototype_count] = prototypes[prototype_count] $0
    is_open = $0 !~ /;$/
}

END {
    for (p = 1; p <= prototype_count; p++)
        add_function(prototypes[p])
    declare("interface bindmap_array_create\nprocedure bindmap_array_create")
    split("real(real32) real(real64) complex(real32) complex(real64) integer(int32) integer(int64)", list)
    for (e = 1; e in list; e++)
        for (rank = 1; rank <= 7; rank++) {
            add_pointer_form(list[e], rank, "int32")
            add_pointer_form(list[e], rank, "int64")
        }
    declare("end interface")
}
