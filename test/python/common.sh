# shellcheck shell=bash
# Common set-up for the scripts that test the Python package. It sets $mpi4py_mpi to the MPI that
# mpi4py was built on, as NAME-MAJOR.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=test/support/examples.sh
. "$srcdir/test/support/examples.sh"
cd "$scratch" || exit

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "Python" "the interpreter has no sanitizers"
    done_testing
fi
# shellcheck disable=SC2034
mpi4py_mpi=$(python_mpi) || unmet "needs mpi4py and NumPy" || done_testing
