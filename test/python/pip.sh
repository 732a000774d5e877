#!/bin/bash
# Test that pip installs the package into a fresh virtual environment, from a git URL or the
# tarball.
# shellcheck source=test/python/common.sh
. "$(dirname "$0")/common.sh"
# pip runs make, which must not inherit the options of the make that runs the tests.
unset MAKEFLAGS MFLAGS MAKELEVEL

if [[ $mpi4py_mpi != "$MPI_NAME-$MPI_MAJOR" ]]; then
    skip "pip" "mpi4py is built on $mpi4py_mpi"
    done_testing
fi

# install_from NAME SOURCE: install SOURCE, a URL or a tarball, into the new virtual environment
# NAME, and run an example. mpi4py, NumPy and setuptools are the system's, so no package index is
# needed.
install_from() {
    "$python" -m venv --system-site-packages --without-pip "$1"
    MPICC=$MPICC CC=$CC CFLAGS=-O0 ok "$1: installs" "$1/bin/python" -m pip install --no-index \
        --no-build-isolation --no-cache-dir "$2" || return
    cp "$srcdir/examples/shared_table.py" .
    shares_table "$1: the example runs" "$1/bin/python" shared_table.py
    is "$1: the package has its version and its types" \
        "$(cd "$1"/lib/python*/site-packages && ls -d bindmap-* bindmap/py.typed)" \
        "bindmap-$PACKAGE_VERSION.dist-info"$'\n'bindmap/py.typed
    is "$1: the command is an executable, and no script" "$(head -c 4 "$1/bin/bindmap")" $'\177ELF'
    run launch 2 "$1/bin/bindmap" run --profile "$1.json" -- "$1/bin/python" -c \
        'from mpi4py import MPI; MPI.COMM_WORLD.Barrier()'
    is "$1: the command profiles mpi4py, with its preload and its watcher" \
        "$status $err$(jq '.calls[] | select(.name == "MPI_Barrier").count' "$1.json")" "0 2"
    "$1/bin/python" -m pip uninstall -qy bindmap 2>&1 | sed 's/^/# /'
    is "$1: uninstalling leaves no file" "$(find "$1" -path '*bindmap*' ! -type d)" ""
}

if [[ -e $srcdir/.git ]] && need_program git; then
    git -c safe.directory='*' clone -q --bare "$srcdir" bindmap.git
    install_from git "git+file://$scratch/bindmap.git"
fi
if [[ ! -e $srcdir/.git || ${BINDMAP_TEST_LONG:-} == 1 ]]; then
    name=bindmap-$PACKAGE_VERSION-pip
    ok "make dist" make -C "$builddir" dist-gzip distdir="$name" && mv "$builddir/$name.tar.gz" . &&
        install_from tarball "$name.tar.gz"
fi
done_testing
