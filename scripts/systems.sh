# shellcheck shell=bash disable=SC2034,SC2154
# The stages of scripts/test for other systems: what each installs, and how it is configured.
# scripts/test sources this file. test/systems/Makefile.inc lists each stage's tests, and
# docs/systems.md says what they show.

# The Debian packages that each stage needs, beyond those of the quick tests.
declare -A system_packages=([minimal]=lld [versions]='' [rhel8]=''
    [aarch64]='gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user')

# These flags build fastest. Without optimisation, gcc warns of truncations that cannot happen.
unoptimised='-O0 -Wno-format-truncation'

# only_programs STAGE: print the argument of make that limits the test programs to the stage's.
only_programs() { echo "check_PROGRAMS=$(make -s -C "build-$1" "list-$1-programs" | xargs)"; }

# build_system STAGE CONFIGURE-ARGUMENT...: build bindmap and the stage's test programs.
build_system() {
    build "build-$1" --enable-werror --disable-fortran "${@:2}" &&
        make -s -C "build-$1" -j"$(nproc)" check TESTS= "$(only_programs "$1")"
}

# check_system STAGE: run the stage's tests.
check_system() {
    local make_arguments=("$(only_programs "$1")")
    check "$1" cat "$1"
}

# ---- minimal: lld, no PMIx, and an Open MPI without Fortran ----

# Imitate an Open MPI without Fortran, with a copy of Debian's mpi.h that says it has none. The
# copy keeps its date, so that make has nothing to compile again.
prepare_minimal() {
    local folder=$PWD/build-minimal/no-fortran header
    header=$(mpicc.openmpi --showme:incdirs | cut -d' ' -f1)/mpi.h
    mkdir -p "$folder" &&
        sed -E 's/^(#define OMPI_HAVE_FORTRAN_\w+) 1$/\1 0/' "$header" >"$folder/mpi.h" &&
        touch -r "$header" "$folder/mpi.h" || return
    cat >"$folder/mpicc" <<EOF
#!/bin/sh
[ "\$1" != -show ] || exec echo gcc -I$folder $(mpicc.openmpi -show | cut -d' ' -f2-)
exec mpicc.openmpi -I$folder "\$@"
EOF
    chmod +x "$folder/mpicc"
    build_system minimal --without-pmix CFLAGS="$unoptimised" LDFLAGS=-fuse-ld=lld \
        MPICC="$folder/mpicc" MPIEXEC="$(command -v mpiexec.openmpi)" \
        MPICXX="$(command -v mpicxx.openmpi)" MPIFC="$(command -v mpifort.openmpi)"
}

check_minimal() { check_system minimal; }

# ---- versions: a build for Debian's PMIx and hwloc, which finds others when it runs ----

prepare_versions() {
    from_conda openmpi5 "${conda_packages[openmpi5]}" && from_conda pmix6 libpmix=6 &&
        from_conda hwloc1 libhwloc=1.11 &&
        build_system versions --with-pmix CFLAGS="$unoptimised" MPICC=mpicc.openmpi
}

check_versions() {
    BINDMAP_TEST_OPENMPI5=${conda}openmpi5 BINDMAP_TEST_PMIX6=${conda}pmix6 \
        BINDMAP_TEST_HWLOC1=${conda}hwloc1 check_system versions
}

# ---- rhel8: glibc 2.28, the interface of hwloc 2.2, and no PMIx ----

# Imitate the headers of hwloc 2.2 in FOLDER: those of 2.4, without the two parts that were added
# since. hwloc 2.2 has the interface version 2.1.
imitate_hwloc_2_2() {
    mkdir -p "$1" && cp -a "${conda}rhel8"/include/{hwloc,hwloc.h} "$1" &&
        rm "$1"/hwloc/{memattrs,cpukinds}.h &&
        sed -i -E '/^#include "hwloc\/(memattrs|cpukinds).h"/d
            s/^(#define HWLOC_API_VERSION) .*/\1 0x00020100/' "$1/hwloc.h" &&
        touch -r "${conda}rhel8/include/hwloc.h" "$1/hwloc.h"
}

# Write a gcc and a cc into FOLDER that compile for the old glibc, and whose programs also run on
# it. Libraries get no run path to it, since they are preloaded into this system's shells too. They
# inherit the program's, which the dynamic linker allows only for the old kind of run path.
write_old_compiler() {
    local root=${conda}rhel8/x86_64-conda-linux-gnu/sysroot libraries=${conda}rhel8/lib
    local path=$root/lib64:$root/usr/lib64:$libraries
    mkdir -p "$1" && cat >"$1/gcc" <<EOF
#!/bin/sh
case " \$* " in
*" -c "* | *" -E "*) ;;
*" -shared "*) set -- "\$@" -Wl,--disable-new-dtags ;;
*) set -- "\$@" -Wl,--disable-new-dtags,--dynamic-linker="$root/lib64/ld-linux-x86-64.so.2" \\
    -Wl,-rpath,"$path",-rpath-link,"$path" ;;
esac
exec $(command -pv gcc) --sysroot="$root" -B"$root/usr/lib64" -L"$root/lib64" -L"$libraries" "\$@"
EOF
    chmod +x "$1/gcc" && ln -sf gcc "$1/cc"
}

# Debian's MPIs need a newer glibc, so this build is on conda-forge's MPICH 3.4. configure sees only
# conda-forge's pkg-config files, and so has to go on without PMIx.
prepare_rhel8() {
    local folder=$PWD/build-rhel8/system prefix=${conda}rhel8
    from_conda mpich3 "${conda_packages[mpich3]}" &&
        from_conda rhel8 sysroot_linux-64=2.28 libhwloc=2.4 jansson cmocka &&
        imitate_hwloc_2_2 "$folder/include" && write_old_compiler "$folder/bin" &&
        build_system rhel8 --without-scotch CC="$folder/bin/gcc" CFLAGS="$unoptimised" \
            MPICC="${conda}mpich3/bin/mpicc" PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig" \
            HWLOC_CFLAGS="-I$folder/include" HWLOC_LIBS="-L$prefix/lib -lhwloc" \
            JANSSON_CFLAGS="-idirafter $prefix/include" \
            CMOCKA_CFLAGS="-idirafter $prefix/include -Wno-deprecated-declarations"
}

# What the tests compile for themselves must suit the old glibc too.
check_rhel8() { PATH=$PWD/build-rhel8/system/bin:$PATH check_system rhel8; }

# ---- aarch64: a cross build, which runs under qemu-user ----

# Unpack Debian's arm64 packages into FOLDER, unless they are there. apt gets lists and a status
# file of its own, so the system's packages and architectures stay as they are. The C library comes
# with the cross compiler.
unpack_arm64() {
    local root=$1 package
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::lists="$root/apt/lists" -o Dir::State::status="$root/apt/status"
        -o Dir::Cache="$root/apt" -o APT::Sandbox::User="$(id -un)")
    [[ ! -f $root/unpacked ]] || return 0
    mkdir -p "$root"/apt/lists/partial && touch "$root/apt/status" && "${apt[@]}" update &&
        (cd "$root/apt" && "${apt[@]}" download libhwloc{-dev,15} libudev1 libjansson{-dev,4} \
            libcmocka{-dev,0} libmpich{-dev,12} libucx0 libnuma1 zlib1g) || return
    for package in "$root"/apt/*.deb; do dpkg-deb -x "$package" "$root" || return; done
    rm -r "$root/apt" && touch "$root/unpacked"
}

arm64_root=${conda}aarch64
arm64_libraries=$arm64_root/usr/lib/aarch64-linux-gnu:$arm64_root/lib/aarch64-linux-gnu

prepare_aarch64() {
    local folder=$PWD/build-aarch64/system include=$arm64_root/usr/include
    local libraries=-L${arm64_libraries%:*}
    unpack_arm64 "$arm64_root" && mkdir -p "$folder" || return
    # The MPI's compiler wrapper, for the cross compiler and the unpacked MPICH.
    cat >"$folder/mpicc" <<EOF
#!/bin/sh
[ "\$1" != -show ] || { shift; run=echo; }
\$run aarch64-linux-gnu-gcc -I$include/aarch64-linux-gnu/mpich -isystem $include \\
    -isystem $include/aarch64-linux-gnu "\$@" $libraries -lmpich -Wl,-rpath-link,$arm64_libraries
EOF
    chmod +x "$folder/mpicc"
    build_system aarch64 --host=aarch64-linux-gnu --without-pmix --without-scotch CFLAGS=-O2 \
        MPICC="$folder/mpicc" MPIEXEC="$(command -v mpiexec.mpich)" \
        CPPFLAGS="-idirafter $include -idirafter $include/aarch64-linux-gnu" \
        LDFLAGS="$libraries -Wl,-rpath-link,$arm64_libraries" HWLOC_CFLAGS=' ' HWLOC_LIBS=-lhwloc \
        JANSSON_CFLAGS=' ' JANSSON_LIBS=-ljansson CMOCKA_CFLAGS=' ' CMOCKA_LIBS=-lcmocka
}

# A kernel fills the rest of a file's last page with zeros, where a library keeps variables. When
# qemu 7 imitates large pages it leaves that part unmapped, so the libraries are padded.
check_aarch64() {
    local page status=0
    local emulator="qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$arm64_libraries"
    find "$arm64_root" build-aarch64/.libs -type f -name 'lib*.so*' -exec truncate -s %64K {} +
    for page in 4096 65536; do
        echo "With pages of $page bytes"
        BINDMAP_TEST_EMULATOR="$emulator -p $page" check_system aarch64 || status=1
    done
    return $status
}
