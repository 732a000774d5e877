#!/bin/bash
# Measure what `bindmap run` costs a program that it cannot speed up. Each case of costs.c runs on
# two bound ranks, without and with bindmap in turn, and the median times and ratio are printed.
# Run it from a build folder after `make bench`.
#
#   [PAIRS=7] costs.sh [CASE...]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

(($#)) || set -- hello 'churn 1' 'churn 17' helper ping

# measure CASE [WRAPPER...]: print microseconds. The launcher is used as a user would, with none of
# the tests' settings.
measure() {
    local start=${EPOCHREALTIME/./} arguments
    read -ra arguments <<<"$1"
    run limited "$tools/isolate" "$MPIEXEC" -n 2 --bind-to core "${@:2}" "$builddir/bench/costs" "${arguments[@]}"
    ((status == 0)) || { echo "$1: status $status: $err" >&2 && exit 1; }
    if [[ $1 == hello ]]; then echo $((${EPOCHREALTIME/./} - start)); else echo "$out"; fi
}

median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }

printf '%-10s %12s %12s %7s\n' case MPI bindmap ratio
for name; do
    for ((pair = 0; pair < ${PAIRS:-7}; pair++)); do
        measure "$name"
        measure "$name" "$bindmap" run --
    done | paste - - >"$scratch/pairs" || exit
    printf '%-10s %12.2f %12.2f %7.2f\n' "$name" "$(cut -f1 "$scratch/pairs" | median)" \
        "$(cut -f2 "$scratch/pairs" | median)" \
        "$(awk '{ print $2 / $1 }' "$scratch/pairs" | median)"
done
