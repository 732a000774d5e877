#!/bin/bash
# Measure what `run --place --lend` gains on 2 ranks. Each figure is the time with --place over the
# time with --place --lend, as the median of alternating pairs, whose results must be equal. Run it
# from a build folder. LMP names a LAMMPS with the OPENMP package, such as conda-forge's, for the
# build's MPI.
#
#   [PAIRS=7] [LMP=PATH] lend.sh [REGEX]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

wanted=${1:-.}
unset "${!OMP_@}"
cd "$scratch" || exit
read -ra flags <<<"$RPATH_LDFLAGS"
for program in uneven wake; do "$MPICC" -O2 -fopenmp "${flags[@]}" -o $program "$srcdir/bench/$program.c" -lm; done

job() { LAUNCH_TIMEOUT=300 limited "$tools/isolate" "$MPIEXEC" -n 2 "$bindmap" run --place "$@"; }

# These turn a program's output into its seconds and its result.
uneven() { job "$1" -- ./uneven "${@:2}"; }
lammps() {
    job "$1" -- "$LMP" -sf omp -log none -in "$srcdir/bench/slab.lammps" "${@:2}" |
        awk '$1 == 80 { energy = sprintf("%.5f", $5) } /^Loop time/ { print $4, energy }'
}

# compare PROGRAM [ARG...]
compare() {
    [[ $* =~ $wanted ]] || return 0
    local pair
    for ((pair = 0; pair < ${PAIRS:-7}; pair++)); do
        echo "$("$1" --place "${@:2}") $("$1" --lend "${@:2}")"
    done | awk '{ print $1 / $3, $1, $3, NF == 4 && $2 == $4 ? "" : "RESULTS DIFFER" }' | sort -g |
        awk -v name="$*" '{ row[NR] = $0; ratio[NR] = $1; if ($4) note = " RESULTS DIFFER" }
            END { split(row[int((NR + 1) / 2)], median)
                printf "%-26s %7.3f %7.3f %6.2f  %.2f to %.2f%s\n", name, median[2], median[3], median[1],
                    ratio[1], ratio[NR], note }'
}

printf '%-26s %7s %7s %6s  %s\n' CASE PLACE LEND GAIN RANGE
compare uneven 40 2000 5
compare uneven 400 200 5 moving
compare uneven 400 200 1
compare uneven 4000 20 1
if [[ -n ${LMP:-} ]]; then
    compare lammps -var top 24
    compare lammps -var top 40
fi

[[ wake =~ $wanted ]] || exit 0
echo "Microseconds from a send to the end of the wait: median, 90th percentile, and median for 16 MiB"
echo "--place:                $(job -- ./wake)"
echo "--lend:                 $(job --lend -- ./wake)"
echo "--lend, sender unseen:  $(job --lend -- ./wake unseen)"
