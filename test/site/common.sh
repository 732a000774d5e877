# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in this folder, which source this file in place of lib.sh. It installs the
# build under $scratch, which is not the configured prefix, so all tests here use a moved prefix.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
cd "$scratch" || exit
unset MAKEFLAGS MFLAGS MAKELEVEL

# `starter COMMAND` calls MPI_Barrier twice. In between, its last rank runs the shell command.
starter=$builddir/test/site/starter

configured() { pkg-config --variable="$1" "$builddir/pkgconfig/bindmap.pc"; }
prefix=$scratch/moved$(configured prefix)
libdir=$scratch/moved$(configured libdir)
preload=$libdir/libbindmap-preload.so

# To install a library, libtool links it again in the build folder, where other tests may be using
# it. So the libraries are copied here, and test/install/prefix.sh tests their real installation.
install_build() {
    make -s -C "$builddir" install DESTDIR="$scratch/moved" lib_LTLIBRARIES= &&
        cp -P "$builddir"/.libs/libbindmap{,-mpi}.so{,.*[0-9]} "$builddir/.libs/${preload##*/}" "$libdir"
}
ok "the build installs" install_build || done_testing

# summary FILE...: print the state, the number of ranks and the count of barriers of each profile.
summary() {
    jq -r '"\(.run.state) \(.ranks | length) \(.calls[] | select(.name == "MPI_Barrier").count)"' \
        "$@" 2>&1 | paste -sd,
}
