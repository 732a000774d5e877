# shellcheck shell=bash disable=SC2034,SC2154
# Helpers for tests that run the programs in examples/. PYTHON names an interpreter with mpi4py.
python=${PYTHON:-/usr/bin/python3}
export PYTHONDONTWRITEBYTECODE=1

# Print the name and major version of the MPI that mpi4py was built for, such as openmpi-4.
python_mpi() {
    "$python" -c 'import mpi4py, numpy
mpi4py.rc.initialize = False
from mpi4py import MPI
name, version = MPI.get_vendor()
print(name.lower().replace(" ", ""), version[0], sep="-")'
}

# shares_table NAME COMMAND...: on two ranks, the command prints what every version of
# examples/shared_table should print.
shares_table() {
    run launch 2 "${@:2}"
    is "$1" "$(grep -o 'rank [01]: sum [0-9]*, sharers [0-9]' <<<"$out" | sort)" \
        "rank 0: sum 499999500000, sharers 2
rank 1: sum 499999500000, sharers 2"
}
