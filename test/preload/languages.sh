#!/bin/bash
# Unmodified programs under the preload: every language, way of starting MPI, and variable.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

calls=$((9 * 100 * 3)) # collectives, rounds, ranks
sized=(bcast reduce allreduce gather scatter allgather alltoall reduce_scatter_block)
preloaded() { run launch 3 "$bindmap" run -- "$@"; }

preloaded "$built/job_calls"
for name in barrier "${sized[@]}"; do
    is "C: every $name is served" "$status $(counts "$name")" "0 300 0"
done
is "the statistics come once, on standard error" "$out$(grep -c 'total' <<<"$err")" 1

preloaded "$built/job_calls" threads
serves "MPI_Init_thread" $calls
preloaded "$built/job_calls" callback
serves "collectives in a callback of MPI_Finalize" $calls
run launch 2 "$bindmap" run -- "$built/job_calls" probes
serves "a message sent before an allreduce is found after it" 200
preloaded "$built/job_calls" others
is "the v-variants and scans are served" "$status $(counts total)" "0 24 0"

if [[ $MPI_HAS_SESSIONS == yes ]]; then
    preloaded "$built/job_calls" session
    serves "a session, with no MPI_COMM_WORLD" $((calls / 3))
fi
if [[ $MPI_HAS_LARGE_COUNTS == yes ]]; then
    build "$MPICC" job_calls.c large -DLARGE_COUNTS
    preloaded "$scratch/large"
    serves "large counts" $calls
fi
if need_program g++; then
    build "$MPICXX" job_calls.c c++ -x c++
    preloaded "$scratch/c++"
    serves "C++" $calls
fi
if need_mpi_fortran; then
    for binding in MPIF_H USE_MPI USE_MPI_F08; do
        [[ $binding == MPIF_H ]] || need_mpi_modules || continue
        build "$MPIFC" calls.F90 $binding -D$binding -fallow-argument-mismatch
        preloaded "$scratch/$binding"
        serves "Fortran, $binding" $calls
    done
fi

build "$MPICC" job_calls.c plugin.so -shared -fPIC
# shellcheck disable=SC2016
preloaded sh -c 'cd / && "$@"; exit' script "$built/plugin_loader" "$scratch/plugin.so"
serves "MPI loaded late, behind a script" $calls

library=$builddir/.libs/libbindmap-preload.so
LD_PRELOAD=$library run launch 3 "$built/job_calls" others
is "LD_PRELOAD without the command" "$status $(counts scan)" "0 3 0"

BINDMAP_RULES=/no/such/file LD_PRELOAD=$library run launch 3 "$built/job_calls"
like "... where bad rules give a warning, and the MPI's collectives" \
    "$status $(counts total) $err" \
    "^0 0 $calls bindmap: BINDMAP_RULES: /no/such/file: "

BINDMAP_COLLECTIVES=0 preloaded "$built/job_calls"
is "BINDMAP_COLLECTIVES=0" "$status $(counts total)" "0 0 $calls"
BINDMAP_STATS='' preloaded "$built/job_calls"
is "nothing is printed unasked" "$status$out$err" 0

# Every block of job_calls has 4 bytes.
with_rules() {
    printf '%s\n' "format 1" "${sized[@]/%/ host bytes=$1}" >"$scratch/rules"
    BINDMAP_RULES=$scratch/rules preloaded "$built/job_calls"
}
with_rules 5-
is "rules for other sizes change nothing" "$status $(counts total)" "0 $calls 0"
with_rules 4
is "rules for this size pass the calls on" "$status $(counts total)" "0 300 $((calls - 300))"
like "... and the statistics say so" "$err" "scatter +0 +300 +chosen by the table: 300"

# shellcheck disable=SC2016
run launch 3 sh -c 'case ${PMI_RANK:-$PMIX_RANK} in
    0) export BINDMAP_RULES=$0 ;;
    1) unset BINDMAP_STATS ;;
    esac; exec "$@"' "$scratch/rules" "$bindmap" run -- "$built/job_calls"
is "variables that differ between ranks" "$status $(counts total)" "0 300 $((calls - 300))"

# shellcheck disable=SC2016
run launch 3 "$bindmap" run --report "$scratch/report.json" -- sh -c 'cd /; "$0"' "$built/job_calls"
is "--report has the program's ranks" "$status $(jq -c '[.ranks[].rank]' "$scratch/report.json")" \
    "0 [0,1,2]"
is "... and adds no calls to the statistics" "$(counts total)" "$calls 0"
done_testing
