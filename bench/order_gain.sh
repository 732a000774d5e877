#!/bin/bash
# Measure what `bindmap order` gains for whole programs. The hosts are simulated with Linux
# namespaces, and have links of 100 Mbit/s. Each program is profiled, and then timed in its starting
# order and in the order computed from its profile, both times on the MPI alone. The program "grid"
# is instead timed without and with `bindmap run --reorder`. The starting order is round-robin
# ("turns") or consecutive ranks on each host ("blocks").
#
# Run it as root, from a build for Debian's Open MPI after `make check TESTS=`. It installs the
# packages that it lacks.
#
#   [ROUNDS=3] [STARTS='turns blocks'] order_gain.sh [grid] [melt] [bar] [crack] [gromacs] [openfoam]
# shellcheck source=test/lib.sh disable=SC2317
. "$(dirname "$0")/../test/lib.sh"
# shellcheck source=scripts/setup.sh
. "$srcdir/scripts/setup.sh"

[[ $MPI_NAME == openmpi ]] || { echo "Debian builds these programs for Open MPI" >&2 && exit 2; }
install_packages lammps lammps-examples gromacs openfoam openfoam-examples || exit
cd "$scratch" || exit
export HOSTS_RATE=${HOSTS_RATE:-100mbit} LAUNCH_TIMEOUT=300 OMP_NUM_THREADS=1

# For each program, NAME_setup sets its hosts, ranks and command. NAME_read prints the seconds that
# the last run reported for its own steps, and then a value, such as an energy, that should not
# depend on the order.

grid_setup() { hosts=8 ranks=64 command=("$builddir/test/order/job_grid" 10 65536 1 8 8); }
grid_read() { echo "${out% *}"; }

# lammps_setup EXAMPLE SED-SCRIPT
lammps_setup() {
    hosts=4 ranks=36 command=(lmp -log none -in input)
    sed "$2" "/usr/share/lammps/examples/$1/in.$1" >input
}
melt_read() { awk '/^Loop time/ { print $4, energy } { energy = $5 }' <<<"$out"; }

# Three shapes in LAMMPS: its example melt (a cube), melt made three times as long (a bar), and its
# example crack (a sheet).
melt_setup() { lammps_setup melt ''; }
bar_setup() { lammps_setup melt 's/block 0 10/block 0 30/; s/^run.*/run 100/'; }
bar_read() { melt_read; }
crack_setup() { lammps_setup crack 's/^run.*/run 400/'; }
crack_read() { melt_read; }

# A box of 7,000 water molecules, with a reaction field in place of PME.
gromacs_setup() {
    hosts=4 ranks=32 command=(gmx_mpi mdrun -ntomp 1 -pin off -dlb no -noconfout -notunepme -nobackup)
    cp "$srcdir/bench/water.top" topol.top
    printf '%s\n' nsteps=100 dt=0.002 coulombtype=reaction-field nstcalcenergy=100 >grompp.mdp
    gmx solvate -cs spc216 -box 6 6 6 -p topol.top -o conf.gro && gmx grompp -maxwarn 2
}
gromacs_read() { awk '$1 == "Time:" { print $3, energy } $0 ~ / Potential / && !energy { getline; energy = $3 }' md.log; }

# Flow over a step. OpenFOAM's clock counts only whole seconds, so the whole run is timed instead.
openfoam_setup() {
    hosts=4 ranks=16 command=(simpleFoam -parallel)
    export WM_PROJECT_DIR=/usr/share/openfoam
    cp -r /usr/share/doc/openfoam-examples/examples/incompressible/simpleFoam/pitzDaily/* . &&
        find . -name '*.gz' -exec gunzip {} + &&
        sed -i '/^functions/,$d; s/^endTime .*/endTime 10;/' system/controlDict || return
    echo "FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }
        numberOfSubdomains $ranks; method hierarchical; coeffs { n (4 4 1); }" >system/decomposeParDict
    blockMesh && decomposePar -force
}
openfoam_read() { awk '/Solving for p,/ { residual = $8 + 0 } END { print wall / 1e6, residual }' wall="$microseconds" <<<"$out"; }

# start HOSTFILE [WRAPPER...]: run the program, and set microseconds to the time that it took.
start() {
    local began=${EPOCHREALTIME/./}
    run limited "$tools/hosts" "$hosts" "$MPIEXEC" -n "$ranks" --map-by seq --bind-to none \
        --hostfile "$1" "${@:2}" "${command[@]}"
    microseconds=$((${EPOCHREALTIME/./} - began))
    ((status == 0)) || { echo "$out$err" >&2 && exit 1; }
}

median() { cut -d' ' -f1 "$1" | sort -g | awk '{ t[NR] = $1 } END { print t[int((NR + 1) / 2)] }'; }

# compare PROGRAM START: print one line of the table. BYTES is the traffic between nodes in the new
# order, as a fraction of that in the starting order.
compare() {
    local round rank after=(order.txt) share=-
    for ((rank = 0; rank < ranks; rank++)); do
        if [[ $2 == turns ]]; then echo "node$((rank % hosts))"; else echo "node$((rank * hosts / ranks))"; fi
    done >present.txt
    if [[ $1 == grid ]]; then
        after=(present.txt "$bindmap" run --reorder --)
    else
        start present.txt "$bindmap" run --profile job.json --
        share=$("$bindmap" order --from job.json --emit openmpi -o order.txt 2>&1 |
            awk '/^between nodes/ { printf "%.2f", $4 / $3 }')
    fi
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        start present.txt && "$1_read" >&3
        start "${after[@]}" && "$1_read" >&4
    done 3>before 4>after
    printf '%-9s %-7s %5s %8.3f %8.3f %6.2f  %s\n' "$1" "$2" "$share" "$(median before)" "$(median after)" \
        "$(awk "BEGIN { print $(median before) / $(median after) }")" "$(cut -d' ' -f2- before after | sort -u | xargs)"
}

printf '%-9s %-7s %5s %8s %8s %6s  %s\n' PROGRAM START BYTES BEFORE AFTER GAIN 'RESULTS (ONE IF ALL AGREE)'
(($#)) || set -- grid melt bar crack gromacs openfoam
for program; do
    "${program}_setup" &>setup.log || { cat setup.log >&2 && exit 1; }
    for how in ${STARTS:-turns blocks}; do compare "$program" "$how"; done
done
