#!/bin/bash
# Measure what `run --place --lend` gains on 2 ranks. Each figure is the time with --place over the
# time with --place --lend, as the median of alternating pairs, whose results must be equal. Run it
# from a build folder. LMP names a LAMMPS with the OPENMP package, such as conda-forge's, for the
# build's MPI. CP2K and GROMACS are timed on Open MPI, if Debian's packages of them are installed.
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
cp2k() {
    job "$1" -- cp2k.psmp -i "$srcdir/bench/atom.cp2k" |
        awk '/ENERGY\| Total/ { energy = sprintf("%.7f", $NF) } $1 == "CP2K" && $2 == 1 { print $7, energy }'
}

# Water that fills the lower 60% of its box. The arguments are those of mdrun.
gromacs() {
    if [[ ! -f topol.tpr ]]; then
        cp "$srcdir/bench/water.top" topol.top
        printf '%s\n' nsteps=400 dt=0.001 coulombtype=reaction-field >grompp.mdp
        gmx solvate -cs spc216 -box 5 5 6 -p topol.top -o water.gro &&
            gmx editconf -f water.gro -box 5 5 10 -noc -o conf.gro && gmx grompp -maxwarn 2
    fi &>prepare.log
    rm -f md.log # so that a failed run is not read as the one before
    job "$1" -- gmx_mpi mdrun -dd 1 1 2 -noconfout -nobackup "${@:2}" &>mdrun.log
    awk '$1 == "Time:" { printf "%s %.4g\n", $3, energy } / Potential / && !energy { getline; energy = $3 }' md.log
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
if [[ $MPI_NAME == openmpi ]]; then
    ! type -P cp2k.psmp >/dev/null || compare cp2k
    ! type -P gmx_mpi >/dev/null || { compare gromacs -dlb no && compare gromacs -dlb auto; }
fi

[[ wake =~ $wanted ]] || exit 0
echo "Microseconds from a send to the end of the wait: median, 90th percentile, and median for 16 MiB"
echo "--place:                $(job -- ./wake)"
echo "--lend:                 $(job --lend -- ./wake)"
echo "--lend, sender unseen:  $(job --lend -- ./wake unseen)"
