#!/bin/bash
# Time a matrix product in NumPy on unbound ranks, with OpenBLAS's default threads, without and with
# `bindmap run --place`. The runs alternate. Prints each pair in seconds, and then the median times
# and the median ratio. Run it from a build folder for the MPI of mpi4py. PYTHON must have a NumPy
# on OpenBLAS, such as PyPI's.
#
#   [PYTHON=python3] numpy.sh [PAIRS [RANKS [ORDER [PRODUCTS]]]]          (default 7 2 1000 100)
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"
pairs=${1:-7} ranks=${2:-2}
unset "${!OMP_@}" {OPENBLAS,GOTO}_NUM_THREADS

cat >"$scratch/product.py" <<'SCRIPT'
import pathlib, sys
import numpy
from mpi4py import MPI

order, products = map(int, sys.argv[1:])
matrix = numpy.random.default_rng(1).random((order, order))
result = matrix @ matrix
if "openblas" not in pathlib.Path("/proc/self/maps").read_text():
    sys.exit("this NumPy does not use OpenBLAS; set PYTHON")
MPI.COMM_WORLD.Barrier()
start = MPI.Wtime()
for _ in range(products):
    numpy.matmul(matrix, matrix, out=result)
seconds = MPI.COMM_WORLD.reduce(MPI.Wtime() - start, MPI.MAX)
if MPI.COMM_WORLD.rank == 0:
    print(f"{seconds:.3f}")
SCRIPT
program=("${PYTHON:-python3}" "$scratch/product.py" "${3:-1000}" "${4:-100}")
job() { limited "$tools/isolate" "$MPIEXEC" --bind-to none -n "$ranks" "$@" "${program[@]}"; }

echo "unbound placed ratio"
for ((pair = 0; pair < pairs; pair++)); do
    unbound=$(job) && placed=$(job "$bindmap" run --place --) || exit
    awk -v a="$unbound" -v b="$placed" 'BEGIN { printf "%s %s %.2f\n", a, b, a / b }' |
        tee -a "$scratch/times"
done
median() { cut -d' ' -f"$1" "$scratch/times" | sort -g | sed -n "$(((pairs + 1) / 2))p"; }
echo "median: $(median 1) s unbound, $(median 2) s with --place, ratio $(median 3)"
