# shellcheck shell=bash disable=SC2034
# Lists of Debian packages, and functions that install them and build bindmap. scripts/quickstart
# and scripts/test source this file.

build_packages=(gcc libc6-dev make autoconf automake libtool pkg-config
    libhwloc-dev libpmix-dev libjansson-dev libscotch-dev mpich libmpich-dev)

# The packages for the quick tests, which scripts/test runs by default. Keep them few and small.
test_packages=("${build_packages[@]}"
    openmpi-bin libopenmpi-dev g++ gfortran
    libcmocka-dev hwloc-nox jq libxml2-utils iproute2 procps abigail-tools groff-base
    python3 python3-mpi4py python3-numpy python3-pytest)

# The additional packages for every other stage of scripts/test.
slow_packages=(
    # Linters, the compiler of the fuzzers, and the model checker
    clang clang-format clang-tidy libclang-rt-dev libomp-dev shellcheck mypy spin
    # A machine with two sockets, and Slurm
    qemu-system-x86 busybox-static cpio kmod numactl slurmctld slurmd slurm-client munge
    # A terminal for bindmap top
    tmux
    # Installation
    cmake git lmod python3-pip python3-setuptools python3-venv python3-wheel
    # The benchmarks' tools
    strace time valgrind libfftw3-dev libfftw3-mpi-dev
    # A PMPI tracer
    eztrace otf2-tools
    # Real programs
    hpcc lammps lammps-examples nwchem-openmpi scalapack-mpi-test)

say() { printf '\n== %s\n' "$*"; }

# Install those of the packages named that are missing, through sudo unless we are root.
install_packages() {
    local package missing=() root=()
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt-get. Going on as if it had its versions of: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing with apt-get: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "That needs root, and there is no sudo: run this as root." >&2
            return 1
        }
        root=(sudo)
    fi
    "${root[@]}" apt-get -qq update
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y install --no-install-recommends "${missing[@]}" >/dev/null
}

# Run autogen.sh unless configure exists, as in a tarball. From then on, make keeps it up to date.
generate_configure() { [[ -x configure && -f Makefile.in ]] || ./autogen.sh; }

# configure_in FOLDER [CONFIGURE-ARGUMENT...]
configure_in() { mkdir -p "$1" && (cd "$1" && ../configure --quiet "${@:2}"); }

# build FOLDER [CONFIGURE-ARGUMENT...]: configure and compile in FOLDER.
build() { configure_in "$@" && make -s -C "$1" -j"$(nproc)"; }
