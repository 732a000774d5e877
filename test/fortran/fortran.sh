#!/bin/bash
# The Fortran module, with each of MPI's three Fortran interfaces.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$scratch" || exit

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "Fortran" "a build with sanitizers leaves it out"
    done_testing
fi
$HAVE_FORTRAN || unmet "needs a Fortran compiler" || done_testing
need_program lstopo-no-graphics || done_testing

compile() {
    # shellcheck disable=SC2086
    "$MPIFC" "$@" -I"$builddir" -L"$builddir/.libs" -lbindmap-fortran -lbindmap-mpi -lbindmap $RPATH_LDFLAGS
}

# The GPUs' order is the reverse of their packages'.
device() { echo "<object type=\"PCIDev\" pci_busid=\"0000:$1:00.0\" pci_type=\"$2 [$3] [0000:0000] 00\"/>"; }
lstopo-no-graphics -i 'pack:2 numa:1 core:2 pu:2' --of xml - 2>/dev/null | sed "
    /type=.Package. os_index=.0/a $(device 90 0302 10de:2330) $(device 91 0207 15b3:1021)
    /type=.Package. os_index=.1/a $(device 10 0302 10de:2330)" >machine.xml
unset CUDA_VISIBLE_DEVICES
export LD_LIBRARY_PATH=$builddir/.libs BINDMAP_TOPOLOGY=$PWD/machine.xml BINDMAP_CPUS=0:1:4-5:3-4

constants() { grep -ohE 'BINDMAP_[A-Z0-9_]+ = -?[0-9]+' "$@" | sed 's/NODE_LEVEL/NODE/' | sort | something; }
is "the constants are those of bindmap.h" "$(constants "$srcdir/src/fortran/bindmap.f90")" \
    "$(constants "$srcdir/include/bindmap.h" | grep -v _FORM_)"

try() {
    ok "$1: builds" compile -D"$1" -DVERSION="'$PACKAGE_VERSION'" \
        "$srcdir/test/fortran/job_fortran.F90" -o job && ok "$1: right answers" launch 4 ./job
}
try HEADER
need_mpi_modules || done_testing
try MODULE
try F08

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
