#!/bin/bash
# Test the Python package, from a copy of its sources with the library from the build.
# shellcheck source=test/python/common.sh
. "$(dirname "$0")/common.sh"

cp -r "$srcdir/src/python" package
cp "$builddir/.libs/libbindmap-python.so" package/bindmap
export PYTHONPATH=$scratch/package

if [[ $mpi4py_mpi == "$MPI_NAME-$MPI_MAJOR" ]]; then
    shares_table "the example runs" "$python" "$srcdir/examples/shared_table.py"
    if need_root; then
        run launch_on 0,1 "$bindmap" run -- "$python" -c 'import bindmap
from mpi4py import MPI
where = bindmap.Map(MPI.COMM_WORLD)
table = where.shared_array(3, int)
table[:] = where.rank + 5
bindmap.bcast(table, root=1)
MPI.Finalize()
if where.rank == 0:
    print(where.locality(0, 1), where.node(1), table)
where.close()'
        is "two hosts, under bindmap run, and past MPI_Finalize" "$status $out" "0 remote 1 [6 6 6]"
    fi
    # shellcheck source=test/support/gpu_node.sh
    . "$srcdir/test/support/gpu_node.sh"
    # With -m mpi4py, a rank that fails ends the others.
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ok "pytest, on four ranks" launch 4 "$python" -m mpi4py \
        -m pytest -qx -p no:cacheprovider -W error "$srcdir/test/python"
elif is_mvapich; then
    # It needs a newer OpenSSL than the one that Debian's Python has loaded.
    run limited "$tools/isolate" "$python" -c 'import bindmap'
    like "an MPI that cannot be loaded gives an error" "$status $err" \
        '^1 .*ImportError: .*; mpi4py runs on .*, and bindmap must be installed for it'
elif [[ $mpi4py_mpi != "$MPI_NAME"-* ]]; then
    run limited "$tools/isolate" "$python" -c 'import bindmap'
    like "an mpi4py on another MPI gives an error" "$status $err" \
        '^1 .*ImportError: mpi4py runs on .*, but bindmap was built on another MPI .*MPICC'
else
    skip "Python" "mpi4py is built on $mpi4py_mpi"
fi
done_testing
