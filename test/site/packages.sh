#!/bin/bash
# The module file, under Lmod and Environment Modules, and the CMake package.
# shellcheck source=test/site/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
modules=$prefix/share/modulefiles

# with_module PROGRAM FOLDER SCRIPT [NAME=VALUE...]: run the script in a fresh shell, whose function
# module calls that program, after `module load bindmap` from the folder.
with_module() {
    run limited env -i HOME="$scratch" PATH=/usr/bin:/bin MODULEPATH="$2" "${@:4}" bash -c \
        'module() { eval "$("$0" bash "$@")"; }; module load bindmap; '"$3" "$1"
}

# test_module NAME PROGRAM
test_module() {
    with_module "$2" "$modules" 'command -v bindmap; bindmap --version | head -n 1
        pkg-config --variable=pcfiledir bindmap; ls "$PYTHONPATH/bindmap/__init__.py"
        echo "${MANPATH-no MANPATH} ${LD_PRELOAD-no preload} $LOADEDMODULES"
        module unload bindmap; echo "$PATH ${PKG_CONFIG_PATH-}${CMAKE_PREFIX_PATH-}${PYTHONPATH-}"'
    like "$1: load finds the moved prefix, and unload undoes it" "$status $err$out" "^0 $prefix/bin/bindmap
bindmap ${PACKAGE_VERSION}[^/]*
$libdir/pkgconfig
$libdir/bindmap/python/bindmap/__init__.py
no MANPATH no preload bindmap/$PACKAGE_VERSION
/usr/bin:/bin $"
    with_module "$2" "$scratch/linked" 'echo "$MANPATH"; module help bindmap' MANPATH=/own
    like "$1: a link to the file works, and adds to MANPATH" "$out $err" \
        "^$prefix/share/man:/own .*bindmap --help"
    with_module "$2" "$scratch/copied" 'echo "$PATH"'
    is "$1: a copy uses the configured prefix" "$out" "$(configured prefix)/bin:/usr/bin:/bin"
}

mkdir -p {linked,copied}/bindmap
ln -s "$modules/bindmap/$PACKAGE_VERSION" linked/bindmap
cp "$modules/bindmap/$PACKAGE_VERSION" copied/bindmap
lmod=/usr/share/lmod/lmod/libexec/lmod
need_program $lmod && test_module Lmod $lmod
if modulecmd=$(PATH=$PATH:/usr/lib:/usr/share/Modules/libexec command -v modulecmd.tcl); then
    test_module "Environment Modules" "$modulecmd"
else
    skip "Environment Modules" "modulecmd.tcl is not in PATH; Debian cannot install it beside Lmod"
fi

need_program cmake g++ $lmod || done_testing
cp -r "$srcdir/test/site/project" .
cp "$srcdir/examples/hello.c" project/hello.cpp
version=$PACKAGE_VERSION
requests=("0.0.1: 1" "$version EXACT: 1" "0.0.1 EXACT: 0" "$version.1: 0" "0.0.1...99: 1"
    "0.0.1...$version: 1" "0.0.1...<$version: 0" "0.0.1...0.0.2: 0")
with_module $lmod "$modules" 'cmake -S project -B build "-DREQUESTS=$REQUESTS" && cmake --build build' \
    REQUESTS="$(printf '%s;' "${requests[@]%:*}")" CFLAGS="$SANITIZER_FLAGS" CXXFLAGS="$SANITIZER_FLAGS"
like "after module load, CMake builds a project in C and C++" "$status $out" \
    "^0 .*built for $MPI_NAME $MPI_MAJOR"
is "the package meets the right requests for a version" "$(sed -n 's/^-- request //p' <<<"$out")" \
    "$(printf '%s\n' "${requests[@]}")"
is "bindmap::bindmap links the moved library, and no MPI" \
    "$(build/version) $(ldd build/version | grep -oE '\S*/lib(bindmap|mpi)\S*')" \
    "$version $(echo "$libdir"/libbindmap.so.?)"
BINDMAP_TOPOLOGY='pack:2 numa:1 core:2 pu:1' BINDMAP_CPUS=0:2 run launch 2 build/hello
is "bindmap::mpi brings its MPI" "$out" "rank 0: node 0, NUMA 0, shares PU with rank 0
rank 1: node 0, NUMA 1, shares Node with rank 0"
done_testing
