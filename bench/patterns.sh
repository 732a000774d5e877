#!/bin/bash
# Run bench/patterns on two bound ranks, and then run its long calls while busy processes compete
# for the CPUs. Run it from a build folder after `make bench`.
#
#   [BUSY=4] patterns.sh
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

job() { limited "$tools/isolate" "$MPIEXEC" -n 2 --bind-to core "$bindmap" run -- "$builddir/bench/patterns" "$@"; }

printf '%-18s %9s %10s %10s %7s\n' pattern bytes MPI bindmap ratio
job
echo "Beside ${BUSY:-4} busy processes:"
busy=()
for ((i = 0; i < ${BUSY:-4}; i++)); do
    timeout 120 sh -c 'while :; do :; done' &
    busy+=($!)
done
job long
kill "${busy[@]}"
