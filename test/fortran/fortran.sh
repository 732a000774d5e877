#!/bin/bash
# Test the Fortran module with each of MPI's three Fortran interfaces: mpif.h, mpi and mpi_f08.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$scratch" || exit

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "Fortran" "a build with sanitizers leaves it out"
    done_testing
fi
need_mpi_fortran || done_testing
$HAVE_FORTRAN || unmet "needs a Fortran compiler" || done_testing
need_program lstopo-no-graphics || done_testing

compile() {
    # shellcheck disable=SC2086
    "$MPIFC" "$@" -I"$builddir" -L"$builddir/.libs" -lbindmap-fortran -lbindmap-mpi \
        -lbindmap $RPATH_LDFLAGS
}

# shellcheck source=test/support/gpu_node.sh
. "$srcdir/test/support/gpu_node.sh"
export LD_LIBRARY_PATH=$builddir/.libs

# public REGEX: print the matching names in the public headers, after the C preprocessor.
public() {
    "$MPICC" -E -dD -I"$srcdir/include" "$srcdir/include/bindmap_mpi.h" | grep -oP "$1" |
        sort -u | something
}

public '\bbindmap_\w+(?=\()' | sed 's/^/use bindmap, only: /; $a end' >names.f90
ok "every function of C has a Fortran form" compile -fsyntax-only names.f90

public '\bBINDMAP_\w+(?<!_H)\b' >constants
{
    printf '#include <bindmap_mpi.h>\n#include <stdio.h>\nint main(void) {\n'
    sed 's/.*/printf("%d\\n", (int) &);/; $a }' constants
} >constants.c
sed "s/_NODE$/&_LEVEL/; s/^/print '(i0)', /" constants | sed '1i use bindmap
$a end' >constants.f90
"$MPICC" -I"$srcdir/include" constants.c -o c && compile constants.f90 -o fortran
is "every constant has the same value as in C" "$(./fortran | something)" "$(./c | something)"

# test_interface MACRO: build and run job_fortran.F90 with the MPI interface that MACRO selects.
test_interface() {
    ok "$1: builds" compile -D"$1" -DVERSION="'$PACKAGE_VERSION'" \
        "$srcdir/test/fortran/job_fortran.F90" -o job && ok "$1: right answers" launch 4 ./job
}
test_interface HEADER
need_mpi_modules || done_testing
test_interface MODULE
test_interface F08

ok "the example builds" compile "$srcdir/examples/placement.f90" -o placement
run launch 4 ./placement
is "the example runs" "$(sort <<<"$out")" "rank 0 is number 0 on NUMA node 0
rank 0 uses GPU 1 at 0000:90:00.0
rank 1 is number 1 on NUMA node 0
rank 1 uses GPU 1 at 0000:90:00.0
rank 2 is number 0 on NUMA node 1
rank 2 uses GPU 0 at 0000:10:00.0
rank 3 spans NUMA nodes
rank 3 uses GPU 0 at 0000:10:00.0"

done_testing
