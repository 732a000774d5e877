#!/bin/bash
# Test an installation: install to a prefix, delete the source, and use what was installed. The
# build and the jobs run as a user who is not root.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=test/support/examples.sh
. "$srcdir/test/support/examples.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL
cd "$scratch" || exit

# When run as root, use the user "nobody", unless the MPI is in a folder that only root can read.
as_user=()
nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups env "HOME=$scratch" \
    PATH=/usr/bin:/bin)
if ((EUID == 0)) && chown nobody: . && "${nobody[@]}" test -x "$MPICC"; then
    as_user=("${nobody[@]}")
    printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "${as_user[@]}" "$MPIEXEC")" >mpiexec
    chmod +x mpiexec
    MPIEXEC=$scratch/mpiexec
fi
cp -r "$srcdir/examples" .

from_tarball() {
    local name=bindmap-$PACKAGE_VERSION-test
    make -C "$builddir" dist-gzip distdir="$name" && mv "$builddir/$name.tar.gz" . &&
        tar -xf "$name.tar.gz" && mv "$name" source
}

# tarball_faults: print the files of the clone that the tarball lacks, and its compiled files.
tarball_faults() {
    git -c safe.directory='*' -C "$srcdir" ls-files ':!.ci' ':!.gitignore' | sort |
        comm -23 - <(find source -type f -printf '%P\n' | sort)
    find source -name '*.o' -o -name '*.lo'
}

from_clone() { git -c safe.directory='*' clone "$srcdir" source; }

# install_to PREFIX [TARGET]
install_to() (
    ((${#as_user[@]} == 0)) || chown -R nobody: source
    cd source || exit
    [[ -x configure ]] || "${as_user[@]}" ./autogen.sh || exit
    "${as_user[@]}" ./configure --prefix="$1" --disable-dependency-tracking \
        --without-scotch MPICC="$MPICC" CC="$CC" \
        CFLAGS=-O0 FCFLAGS=-O0 && "${as_user[@]}" make -j"$(nproc)" "${2:-install}"
)

# greets NAME PROGRAM: the program prints what examples/hello.c should.
greets() {
    BINDMAP_TOPOLOGY='pack:2 numa:1 core:2 pu:1' BINDMAP_CPUS=0:2 run launch 2 "$2"
    is "$1" "$out" "rank 0: node 0, NUMA 0, shares PU with rank 0
rank 1: node 0, NUMA 1, shares Node with rank 0"
}

headers_stand_alone() {
    local header
    for header in "$prefix"/include/*.h "$prefix"/include/bindmap/*.h; do
        cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only "${flags[@]}" "$header" || return
    done
}

# runs_preloaded NAME PREFIX: `bindmap run` from that prefix finds and loads its preload library.
runs_preloaded() {
    BINDMAP_STATS=1 run launch 2 "$2/bin/bindmap" run -- ./hello-c
    like "$1" "$status $out $err" '^0 rank 0: .*served'
}

# add_open_mpi NAME PREFIX: configure the same source again, and add the back end for Open MPI.
add_open_mpi() {
    MPICC=mpicc.openmpi ok "$1: the same tree installs a second back end" install_to "$2" install-backend
    mpicc.openmpi "$srcdir/test/preload/starter.c" -o starter
    MPI_NAME=openmpi MPIEXEC=mpiexec.openmpi BINDMAP_STATS=1 run launch 2 "$2/bin/bindmap" run -- ./starter true
    like "$1: which serves Open MPI" "$status $err" "^0 .*total +4 +0 "
}

# test_installation ORIGIN: install from a "tarball" or a "clone", and test the result.
test_installation() {
    local prefix=$scratch/$1 flags core_flags
    ok "$1: unpacks" "from_$1" || return
    if [[ $1 == tarball && -e $srcdir/.git ]]; then
        is "$1: has all of the source, and nothing compiled" "$(tarball_faults 2>&1)" ""
    fi
    ok "$1: installs" install_to "$prefix" || return
    [[ $MPICC != */mpicc.mpich ]] || add_open_mpi "$1" "$prefix"
    rm -rf source cmake
    local -x PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    read -ra flags <<<"$(pkg-config --cflags --libs bindmap-mpi)"
    read -ra core_flags <<<"$(pkg-config --cflags --libs bindmap)"

    run launch 2 "$prefix/bin/bindmap" show --json
    is "$1: the command shows a job" "$(jq '.ranks | length' <<<"$out")" 2
    ok "$1: the manual and the completion are there" ls \
        "$prefix"/share/{man/man1/bindmap.1,man/man3/bindmap.3,bash-completion/completions/bindmap}
    like "$1: the task prolog names the installed preload" \
        "$(env -i SLURM_JOB_ID=1 BINDMAP_PROFILE= "$prefix/share/bindmap/slurm-task-prolog")" \
        "export LD_PRELOAD=$prefix/lib/libbindmap-preload.so"
    ok "$1: each header compiles alone as C99" headers_stand_alone

    printf \
        '#include <bindmap.h>\n#include <stdio.h>\nint main(void) { puts(bindmap_version()); }\n' \
        >core.c
    ok "$1: a program with no MPI builds" cc core.c "${core_flags[@]}" -o core
    is "$1: it has the version of bindmap.pc" "$(./core)" "$(pkg-config --modversion bindmap)"

    ok "$1: C builds" cc examples/hello.c "${flags[@]}" -o hello-c &&
        greets "$1: C runs" ./hello-c
    ok "$1: C++ builds" "$MPICXX" -x c++ examples/hello.c "${flags[@]}" -o hello-c++ &&
        greets "$1: C++ runs" ./hello-c++
    ok "$1: CMake configures" cmake -S examples/cmake -B cmake -DCMAKE_PREFIX_PATH="$prefix" &&
        ok "$1: CMake builds" cmake --build cmake && greets "$1: CMake's program runs" cmake/hello
    ok "$1: the table in C builds" cc examples/shared_table.c "${flags[@]}" -o table-c &&
        shares_table "$1: the table in C runs" ./table-c
    if $HAVE_FORTRAN && need_mpi_modules; then
        read -ra flags <<<"$(pkg-config --cflags --libs bindmap-fortran)"
        ok "$1: Fortran builds" "$MPIFC" examples/placement.f90 "${flags[@]}" -o placement &&
            ok "$1: Fortran runs" launch 2 ./placement
        ok "$1: the table in Fortran builds" "$MPIFC" examples/shared_table.f90 "${flags[@]}" \
            -o table-f &&
            shares_table "$1: the table in Fortran runs" ./table-f
    fi

    ok "$1: run writes a profile" launch 2 "$prefix/bin/bindmap" run --profile "$1.json" \
        -- ./table-c
    is "$1: the profile is the user's" "$(stat -c %U "$1.json")" "$("${as_user[@]}" id -un)"
    run "${as_user[@]}" "$prefix/bin/bindmap" order --grid 4x4 --ranks-per-node 4 --json
    is "$1: order gives tiles" \
        "$(jq -c '[.ranks[].node] | [.[0] == .[5], .[0] == .[2]]' <<<"$out")" "[true,false]"
    run "$prefix/bin/bindmap" order --traffic - \
        --ranks-per-node 2 < <(printf '%s 9\n' '0 5' '1 6' '2 7' '3 4')
    like "$1: built without Scotch, it names the package for other traffic" "$status $err" \
        "^3 .*libscotch-dev"

    runs_preloaded "$1: bindmap run finds its library" "$prefix"
    mv "$prefix" "$prefix-moved"
    LD_LIBRARY_PATH=$prefix-moved/lib runs_preloaded \
        "$1: bindmap run finds its library after the prefix has moved" "$prefix-moved"
    if [[ $(python_mpi) == "$MPI_NAME-$MPI_MAJOR" ]]; then
        PYTHONPATH=$prefix-moved/lib/bindmap/python \
            shares_table "$1: the table in Python runs" "$python" examples/shared_table.py
    fi
}

need_program cmake g++ jq || done_testing

# Each origin costs a whole build. So MPICH tests the tarball and Open MPI tests the clone, unless
# the long tests are on.
if [[ ! -e $srcdir/.git ]]; then
    test_installation tarball
elif [[ ${BINDMAP_TEST_LONG:-} == 1 ]]; then
    test_installation tarball
    test_installation clone
elif [[ $MPI_NAME == mpich ]]; then
    test_installation tarball
else
    test_installation clone
fi
done_testing
