#!/bin/bash
# Time whole runs of Debian's Quantum ESPRESSO and of FFTW's parallel transform, without and with
# bindmap. They run on 2 hosts of 2 ranks each, which are simulated with Linux namespaces. This
# prints the times, the energies, and the BINDMAP_STATS output of the last run.
# Run it as root from a build folder for Debian's Open MPI; it installs the packages that it lacks.
#
#   [PAIRS=3] [HOSTS_RATE=1gbit] [LAYOUT=0,0,1,1] programs.sh [espresso] [fft-small] [fft-large]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"
# shellcheck source=scripts/setup.sh
. "$srcdir/scripts/setup.sh"

[[ $MPI_NAME == openmpi ]] || { echo "Debian builds these programs for Open MPI" >&2 && exit 2; }
install_packages quantum-espresso quantum-espresso-data libfftw3-dev libfftw3-mpi-dev || exit
export HOSTS_RATE=${HOSTS_RATE:-1gbit} OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 BINDMAP_STATS=1
cd "$scratch" || exit
"$MPICC" -O2 -o fft "$srcdir/bench/fft.c" -lfftw3_mpi -lfftw3 || exit

# measure NAME [WRAPPER...]: print the seconds that the launcher ran, which leaves out the time to
# set up the hosts, and the energy that the program computed.
measure() {
    local -A commands=([espresso]="pw.x -in $srcdir/bench/silicon.in" [fft-small]="./fft 16 2000" [fft-large]="./fft 64 30")
    local command
    read -ra command <<<"${commands[$1]}"
    MPIEXEC=$scratch/timed run launch_on "${LAYOUT:-0,0,1,1}" "${@:2}" "${command[@]}"
    ((status == 0)) || { echo "$1: status $status: $out $err" >&2 && exit 1; }
    awk '/^seconds / { seconds = $2 } /^energy / { energy = $2 } /^! +total energy/ { energy = $5 }
        END { print seconds, energy }' <<<"$out"$'\n'"$err"
}
printf '#!/bin/bash\nTIMEFORMAT="seconds %%R"\ntime %q "$@"\n' "$MPIEXEC" >timed
chmod +x timed

(($#)) || set -- espresso fft-small fft-large
for name; do
    echo "$name: seconds and energy on the MPI alone, the same with bindmap, and the time ratio"
    for ((pair = 0; pair < ${PAIRS:-3}; pair++)); do
        measure "$name" >pair
        measure "$name" "$bindmap" run -- >>pair
        xargs <pair | awk '{ printf "  %s  %.2f\n", $0, $3 / $1; exit !($2 != 0 && ($2 - $4) ^ 2 <= (1e-9 * $2) ^ 2) }' ||
            { echo "$name: the energies differ" >&2 && exit 1; }
    done
    grep '^bindmap:' <<<"$err"
done
