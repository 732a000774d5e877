#!/bin/bash
# Jobs that spawn or connect to others under the preload.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

if ! $MPI_CAN_SPAWN; then
    skip "spawning" "this MPI cannot spawn"
    done_testing
fi
need_root || done_testing

# Only the parents get the variable, so the children's statistics show that settings are passed on.
unset BINDMAP_STATS
preloaded() { run launch_on "$1" env BINDMAP_STATS=1 "$bindmap" run "${@:2}"; }
calls=900 # on each rank

preloaded 0,0 --report "$scratch/report.json" -- "$built/job_spawn" once
serves "parents and children share memory after a merge" $((4 * calls))
is "the report is the parents'" "$(jq '.ranks | length' "$scratch/report.json")" 2
PATH=$built:$PATH preloaded 0 -- job_spawn multiple
serves "MPI_Comm_spawn_multiple, of a program in PATH" $((3 * calls))
cd "$built" || exit
preloaded 0 -- ./job_spawn twice
serves "spawn, merge, spawn again, by a relative path" $((3 * calls))

if [[ $MPI_NAME == openmpi && $MPI_MAJOR -ge 5 ]]; then
    skip "children of two spawns" "Open MPI 5 hangs on joining them, without bindmap too"
else
    preloaded 0 -- ./job_spawn siblings
    is "children of two spawns are left to the MPI by all ranks" "$status $(counts total)" \
        "0 0 $((3 * calls))"
fi
preloaded 0,0 -- ./job_spawn foreign
is "calls with a connected job that lacks bindmap are passed on, but not the others" \
    "$status $out $(counts total)" \
    "0 done $((2 * calls)) $((2 * calls))"
like "... and the statistics give the reason" "$err" "barrier +200 +200 +foreign job: 200"

preloaded 0,0 -- ./job_spawn without-preload
is "calls with a child whose command drops the preload are passed on" \
    "$status $out $(counts total)" "0 done 0 $((2 * calls))"
if [[ $MPI_NAME == openmpi && $MPI_MAJOR -lt 5 ]]; then
    preloaded 0 -- ./job_spawn without-mpi
    is "a child without MPI" "$status $out" "0 done"
fi

if need_mpi_fortran; then
    build "$MPIFC" calls.F90 fortran -fallow-argument-mismatch
    preloaded 0 -- "$scratch/fortran" "$built/job_spawn"
    serves "spawning from Fortran" $((5 * 100))
fi
done_testing
