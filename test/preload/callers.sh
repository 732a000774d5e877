#!/bin/bash
# Where modules have MPI stubs or bindings of their own, each caller reaches the function that it
# would reach without the preload.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

need_mpi_fortran || done_testing
cd "$scratch" || exit
module=(-shared -fPIC -O2)
build "$MPICC" callers/main.c main
build "$MPIFC" callers/sum.F90 parallel.so "${module[@]}"
build gfortran callers/sum.F90 sequential.so "${module[@]}" -DSTUB
build gcc callers/stubs.c stubs.so "${module[@]}"

# as_alone MODULE...: the modules compute the same sums under bindmap as on the MPI alone.
as_alone() {
    run launch 2 ./main "${@/#/./}"
    local alone="$status $out"
    run launch 2 "$bindmap" run -- ./main "${@/#/./}"
    is "$*" "$status $out" "0 ${alone#0 }"
}

as_alone sequential.so parallel.so
is "... of which the parallel module's are served" "$(counts allreduce)" "4 0"
as_alone parallel.so sequential.so
[[ $MPI_NAME != openmpi ]] || is "... and each is right" "$(xargs <<<"$out")" "10 5 10 5"

# If the main program does not link MPI, the MPI's functions do not override a module's C stubs.
build "$MPICC" callers/main.c main.so "${module[@]}" -DEARLY
for modules in "stubs.so parallel.so" "parallel.so stubs.so"; do
    read -r first second <<<"$modules"
    run launch 2 "$bindmap" run -- "$built/plugin_loader" ./main.so "./$first" "./$second"
    is "$modules, with MPI in a module too" "$status $(sort -n <<<"$out" | xargs) $(counts allreduce)" \
        "0 6 6 10 10 4 0"
done

build gcc plugin_loader.c gprof-loader -pg -rdynamic -ldl
run launch 2 "$bindmap" run -- ./gprof-loader ./main.so ./stubs.so ./parallel.so
is "... in a program built with -pg, which still writes its profile" \
    "$status $(sort -n <<<"$out" | xargs) $(counts allreduce) $(ls gmon.out)" "0 6 6 10 10 4 0 gmon.out"

build "$MPICC" job_calls.c bare.so "${module[@]}" -nostartfiles
run launch 2 "$bindmap" run -- "$built/plugin_loader" ./bare.so
serves "MPI in a module without the compiler's start code" 1800

build "$MPICC" callers/binding.c binding.so "${module[@]}"
build "$MPICC" callers/mixed.c mixed -Wl,--no-as-needed "$scratch/binding.so"
run launch 3 "$bindmap" run -- ./mixed
is "a binding with other names and constants takes the same path as C" "$status $(counts allreduce)" \
    "0 300 0"
done_testing
