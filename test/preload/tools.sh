#!/bin/bash
# bindmap works beside PMPI tools, however they are loaded, and under AddressSanitizer.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

library=$builddir/.libs/libbindmap-preload.so
report=$scratch/report.json
calls=1800 # on two ranks; 200 are allreduces
cd "$scratch" || exit

build "$MPICC" tool.c start.so -shared -fPIC
build "$MPICC" tool.c by-name.so -shared -fPIC -DBY_NAME
build "$MPICC" tool.c tracer.so -shared -fPIC -DCOLLECTIVES -Wl,-z,now,-z,relro
build "$MPICC" job_calls.c linked -Wl,--no-as-needed "$scratch/tracer.so"
build "$MPICC" job_calls.c inside -DCOLLECTIVES "$here/tool.c"
build "$MPICC" job_calls.c plugin.so -shared -fPIC -Wl,--no-as-needed "$scratch/tracer.so"

# job BEFORE PROGRAM...: two ranks, with BEFORE preloaded into bindmap run.
job() {
    rm -f "$report"
    run launch 2 sh -c 'LD_PRELOAD=$0${0:+${LD_PRELOAD:+:}}$LD_PRELOAD exec "$@"' "$1" \
        "$bindmap" run --report "$report" -- "${@:2}"
}

# both_work NAME TOOL-COUNTS CALLS LINE: the tool printed those counts of starts, allreduces and
# dups; bindmap saw CALLS calls and served them; and LINE, if any, names what it left to the tool.
both_work() {
    serves "$1: bindmap serves the rest" "$3"
    is "... the tool sees its calls, the report is written, and what is left is said once" \
        "$(sort -u <<<"$out") $(jq '.ranks | length' "$report") $(grep 'left to' <<<"$err")" \
        "tool: $2 2 ${4:+bindmap: left to $4}"
}
left() { echo "$1, which wraps them: $2"; }

job "$scratch/start.so" "$built/job_calls" threads
both_work "a preloaded tool that only starts" "1 0 0" $calls ""
job "$scratch/by-name.so" "$built/job_calls"
both_work "a tool that finds the MPI by name" "1 0 0" $calls ""
job "$scratch/tracer.so" "$built/job_calls" dup
both_work "a preloaded tracer" "1 100 1" $((calls - 200)) "$(left tracer.so MPI_Allreduce)"
job "" ./linked dup
both_work "a linked tracer" "1 100 1" $((calls - 200)) "$(left tracer.so MPI_Allreduce)"
job "" "$built/plugin_loader" "$scratch/plugin.so"
both_work "a tracer linked to a plug-in" \
    "1 100 0" $((calls - 200)) "$(left tracer.so "MPI_Comm_dup, MPI_Allreduce")"
job "$scratch/tracer.so:$library" "$built/job_calls" threads
both_work "a tracer preloaded ahead of bindmap" \
    "1 100 0" $((calls - 200)) "$(left tracer.so "MPI_Comm_dup, MPI_Allreduce")"
job "" ./inside dup
both_work "a tracer inside the program" \
    "1 100 1" $((calls - 200)) "$(left inside "MPI_Comm_dup, MPI_Allreduce")"

run launch 2 sh -c '[ "${PMI_RANK:-$PMIX_RANK}" = 0 ] || shift; exec "$0" run -- "$1" dup' \
    "$bindmap" "$built/job_calls" ./inside
serves "a tool on one rank alone: all leave its calls" $((calls - 200))
like "... and rank 0 says so" "$out $err" "^tool: 1 100 1 bindmap: left to another rank's tool"

job "$scratch/by-name.so:$library" "$built/job_calls"
is "a start that bindmap cannot see is reported once" \
    "$status $(grep -c 'first in LD_PRELOAD' <<<"$err")" "0 1"

run launch 2 "$bindmap" run --profile profile.json -- ./linked
is "a profile has the calls that go on to a tool" \
    "$(sort -u <<<"$out") $(jq '.calls[] | select(.name == "MPI_Allreduce").count' profile.json)" \
    "tool: 1 100 0 200"

if need_mpi_fortran; then
    build "$MPICC" tool.c fortran.so -shared -fPIC -DFORTRAN
    build "$MPIFC" calls.F90 fortran -fallow-argument-mismatch
    job "$scratch/fortran.so" ./fortran
    both_work "a Fortran tool" "1 0 0" $calls ""
    job "$scratch/fortran.so:$library" ./fortran
    both_work "a Fortran tool ahead of bindmap" "1 0 0" $calls ""
fi

if ! echo 'int main(void) {}' | gcc -fsanitize=address -x c - -o "$scratch/asan" 2>/dev/null; then
    skip "a program with AddressSanitizer" "gcc cannot link its library"
    done_testing
fi
# ASan refuses to start behind a preload unless told otherwise. lib.sh tells it so, which would hide
# whether bindmap run does. Two checks are off because the MPIs themselves leak, and MPICH 5 copies
# from beyond a buffer in MPI_Init.
build "$MPICC" job_calls.c asan -fsanitize=address
ASAN_OPTIONS=detect_leaks=0:replace_intrin=0${SANITIZER_FLAGS:+:verify_asan_link_order=0} run launch 2 "$bindmap" run -- ./asan
serves "a program with AddressSanitizer" $calls
done_testing
