#!/bin/bash
# Measure what `bindmap run --profile` costs on two bound ranks, in a ping-pong and, on Open MPI, in
# a whole run of LAMMPS. Each figure is the median of pairs of measurements without and with
# bindmap. Run it from a build folder after `make bench`.
#
#   [PAIRS=7] profile.sh
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

job() { limited "$tools/isolate" "$MPIEXEC" -n 2 --bind-to core "$@"; }
profiled=("$bindmap" run --profile "$scratch/job.json" --)

echo "MPI µs, bindmap µs, ratio"
echo "ping-pong:           $(job "$bindmap" run -- "$builddir/bench/ping")"
echo "ping-pong, profiled: $(job "${profiled[@]}" "$builddir/bench/ping")"

[[ $MPI_NAME == openmpi ]] && command -v lmp >/dev/null || exit 0
sed 's/^run.*/run 2000/' /usr/share/lammps/examples/melt/in.melt >"$scratch/in.melt"
melt() {
    local start=${EPOCHREALTIME/./}
    job "$@" lmp -log none -screen none -in "$scratch/in.melt" || exit
    echo $((${EPOCHREALTIME/./} - start))
}
for ((pair = 0; pair < ${PAIRS:-7}; pair++)); do
    melt
    melt "${profiled[@]}"
done | paste - - | awk '{ print $1, $2, $2 / $1 }' | sort -gk3 |
    awk '{ pair[NR] = $0 } END { print "LAMMPS, profiled:   ", pair[int((NR + 1) / 2)] }'
