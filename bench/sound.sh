#!/bin/bash
# Profile sound runs of real programs on 2 bound ranks, and fail if one gets a false alarm: any
# finding but uneven-work. The last run is LAMMPS with most atoms on one rank, and must get that
# one. Other busy processes cause a true cpu-contention, so use a quiet machine. Run it as root from
# a build folder for Debian's Open MPI; it installs the packages that it lacks.
#
#   [KEEP=FOLDER] sound.sh [lammps] [gromacs] [espresso] [numpy] [lammps-slab]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"
# shellcheck source=scripts/setup.sh
. "$srcdir/scripts/setup.sh"

[[ $MPI_NAME == openmpi ]] || { echo "Debian builds these programs for Open MPI" >&2 && exit 2; }
install_packages lammps gromacs quantum-espresso quantum-espresso-data python3-{mpi4py,numpy} || exit
keep=$(realpath "${KEEP:-$scratch}")
cd "$scratch" || exit

# A crystal that fills the box up to the height top, of 40.
cat >crystal.lammps <<'END'
units lj
processors 1 1 *
lattice fcc 0.8442
region box block 0 14 0 14 0 40
create_box 1 box
region filled block INF INF INF INF 0 ${top}
create_atoms 1 region filled
mass 1 1.0
velocity all create 0.7 1 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix move all nve
run 400
END

# A heat equation, with a matrix product in each step so that NumPy's BLAS takes part.
cat >heat.py <<'END'
import numpy as np
from mpi4py import MPI
world = MPI.COMM_WORLD
other = 1 - world.rank
field, matrix = np.ones((1000, 1000)), np.ones((200, 200))
for step in range(500):
    world.Sendrecv(field[1], other, recvbuf=field[0], source=other)
    field[1:-1] = 0.5 * (field[2:] + field[:-2])
    world.allreduce(float((matrix @ matrix).sum()))
END

# A higher cutoff makes the run long enough to be judged.
sed 's/ecutwfc = 20/ecutwfc = 60/' "$srcdir/bench/silicon.in" >silicon.in

# A box of water, with PME.
prepare_gromacs() {
    cp "$srcdir/bench/water.top" topol.top
    printf '%s\n' nsteps=800 dt=0.001 coulombtype=PME tcoupl=v-rescale tc-grps=System tau-t=0.1 \
        ref-t=300 >grompp.mdp
    gmx solvate -cs spc216 -box 4 -p topol.top -o conf.gro && gmx grompp
}

declare -A commands=(
    [lammps]="lmp -log none -var top 40 -in crystal.lammps"
    [gromacs]="gmx_mpi mdrun"
    [espresso]="pw.x -in silicon.in"
    [numpy]="/usr/bin/python3 heat.py"
    [lammps-slab]="lmp -log none -var top 24 -in crystal.lammps"
)
(($#)) || set -- lammps gromacs espresso numpy lammps-slab
for name; do
    [[ $name != gromacs ]] || ok "the input of GROMACS is made" prepare_gromacs
    read -ra command <<<"${commands[$name]}"
    LAUNCH_TIMEOUT=300 ok "$name runs" limited "$tools/isolate" "$MPIEXEC" -n 2 --bind-to core \
        "$bindmap" run --profile "$keep/$name.json" -- "${command[@]}" || continue
    diag "$("$bindmap" show --from "$keep/$name.json" | sed '/^2 ranks on/,$d')"
    findings=$("$bindmap" check --from "$keep/$name.json" --json | jq -c '[.findings[].id]')
    if [[ $name == lammps-slab ]]; then
        is "$name has uneven work, and no other finding" "$findings" '["uneven-work"]'
    else
        like "$name gets no false alarm" "$findings" '^\[("uneven-work")?\]$'
    fi
done
done_testing
