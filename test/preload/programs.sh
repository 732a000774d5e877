#!/bin/bash
# Debian's own HPC Challenge, LAMMPS, NWChem and mpi4py, with and without bindmap run. Results must
# agree; the share of calls served and the ratio of the whole runs' times are printed.
#
#   programs.sh [PROGRAM...]
#
# BINDMAP_TEST_LONG=1 adds hpcc, and three hosts for all. PAIRS=N takes the median over N pairs of
# runs, and LAYOUTS=one or three picks the hosts.
# shellcheck source=test/preload/common.sh disable=SC2317
. "$(dirname "$0")/common.sh"

if [[ $MPI_NAME != openmpi || $MPICC != /usr/bin/* || -n $SANITIZER_FLAGS ]]; then
    skip "real programs" "they are built for Debian's Open MPI, without sanitizers"
    done_testing
fi
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LAUNCH_TIMEOUT=${LAUNCH_TIMEOUT:-120}
cd "$scratch" || exit

# For each program, NAME_setup RANKS sets its command and tolerance, and NAME_result prints the
# numbers of the last run.

hpcc_setup() {
    command=(hpcc) tolerance=0
    # The packaged input, with a small matrix and a grid of all ranks.
    awk -v q=$(($1 / 2)) '$2 == "Ns" { $1 = 600 } $2 == "Qs" { $1 = q } 1' \
        /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    rm -f hpccoutf.txt
}
# hpcc checks its own results. Print its norms only if it reports success and no errors.
hpcc_result() {
    awk -F= '$1 == "Success" { ok = $2 } /^MPIRandomAccess.*_Errors=/ { bad += $2 }
        $1 == "MPIFFT_maxErr" { bad += ($2 > 1e-13) } /FAILED/ { bad++ }
        /^HPL_(Anorm1|AnormI|Xnorm1|XnormI)=/ { norms = norms " " $2 }
        END { if (ok == 1 && !bad) print norms }' hpccoutf.txt
}

lammps_setup() { command=(lmp -log none -in /usr/share/lammps/examples/melt/in.melt) tolerance=1e-6; }
lammps_result() { sed -n '/^ *Step/,/^Loop/{//!p}' <<<"$out"; }

nwchem_setup() {
    command=(nwchem.openmpi "$here/programs/water.nw") tolerance=1e-8
    rm -f water.*
}
nwchem_result() { awk '/Total SCF energy/ { print $NF }' <<<"$out"; }

mpi4py_setup() { command=(/usr/bin/python3 "$here/programs/poisson.py") tolerance=1e-9; }
mpi4py_result() { awk '$1 == "peak" { print $2 }' <<<"$out"; }

# Here each rank has a core, so Open MPI may spin, which is its fastest setting.
on_one() { LAUNCH_OPTIONS='--bind-to core:overload-allowed' launch 2 env OMPI_MCA_mpi_yield_when_idle=0 "$@"; }
# Debian turns off the only one-sided component that works over TCP, and NWChem needs one.
on_three() { OMPI_MCA_osc=pt2pt launch_on 0,0,1,2 "$@"; }
on_crowded() { launch 4 "$@"; }
declare -A ranks=([one]=2 [three]=4 [crowded]=4)

# attempt PROGRAM LAYOUT [WRAPPER...]: set $result and $microseconds.
attempt() {
    "$1_setup" "${ranks[$2]}"
    local start=${EPOCHREALTIME/./}
    run "on_$2" "${@:3}" "${command[@]}"
    microseconds=$((${EPOCHREALTIME/./} - start)) result=''
    if ((status == 0)); then result=$("$1_result" | xargs); else diag "$1: status $status"; fi
}

# agree NUMBERS NUMBERS: the lists are not empty, and each pair is within the relative tolerance.
agree() {
    awk -v a="$1" -v b="$2" -v tolerance="$tolerance" 'BEGIN {
        if (!(n = split(a, x)) || n != split(b, y)) exit 1
        for (i = 1; i <= n; i++) if ((x[i] - y[i]) ^ 2 > (tolerance * x[i]) ^ 2) exit 1 }'
}

compare() {
    local name="$1 on $2" pair plain before ratios=() served passed
    for ((pair = 0; pair < ${PAIRS:-1}; pair++)); do
        attempt "$1" "$2"
        plain=$result before=$microseconds
        attempt "$1" "$2" "$bindmap" run --
        ratios+=($((1000 * microseconds / before)))
        agree "$plain" "$result" || fail "$name: results agree" "without: $plain" "with: $result" "$err" || return
    done
    pass "$name: results agree"
    read -r served passed < <(counts total)
    ok "$name: calls are served" test "$served" -gt 0
    diag "$err"
    printf '%s\n' "${ratios[@]}" | sort -n | awk -v name="$name" -v s="$served" -v p="$passed" '
        { r[NR] = $1 / 1000 }
        END { printf "# %s: %.1f%% of %d calls served; time with / without %.2f (%.2f to %.2f)\n",
                  name, s ? 100 * s / (s + p) : 0, s + p, r[int((NR + 1) / 2)], r[1], r[NR] }'
}

programs=(lammps nwchem mpi4py) layouts=one
[[ ${BINDMAP_TEST_LONG:-} == 1 ]] && programs+=(hpcc) layouts='one three'
(($# == 0)) || programs=("$@")
for layout in ${LAYOUTS:-$layouts}; do
    [[ $layout == one ]] || need_root || continue
    for program in "${programs[@]}"; do
        "${program}_setup" 2 2>/dev/null
        if [[ $program == mpi4py ]] && ! "${command[0]}" -c 'import mpi4py' 2>/dev/null; then
            unmet "needs python3-mpi4py"
        elif need_program "${command[0]}"; then
            compare "$program" "$layout"
        fi
    done
done
if (($# == 0)) && need_program lmp; then compare lammps crowded; fi
done_testing
