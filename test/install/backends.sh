#!/bin/bash
# One installation serves the programs and launchers of every MPI. This build is installed, and the
# back ends of the builds in BINDMAP_TEST_OTHER_BUILDS are added. They are tried on the MPIs that
# they were built on, and on those in the prefixes that BINDMAP_TEST_OTHER_MPIS lists.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/../preload/common.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL
read -ra other_builds <<<"${BINDMAP_TEST_OTHER_BUILDS:?list the other build folders}"
cd "$scratch" || exit
declare -A titles=([mpich]=MPICH [openmpi]="Open MPI" [standard]="MPI 5's standard ABI")
setting_of() { sed -n "s/^$2='\(.*\)'/\1/p" "$1/test/config.sh"; }
# install_from BUILD TARGET: all builds have the same prefix.
install_from() { make -s -C "$1" "$2" DESTDIR="$scratch/root"; }
checksums() { find root -type f -exec cksum {} + | sort -k3; }

ok "make install" install_from "$builddir" install
bindmap=$(find "$scratch/root" -path '*/bin/bindmap')
prefix=${bindmap%/bin/*}
is "--version names its back end" "$("$bindmap" --version)" \
    "bindmap $PACKAGE_VERSION (for ${titles[$MPI_ABI]})"
for other in "${other_builds[@]}"; do
    abi=$(setting_of "$other" MPI_ABI)
    checksums >before
    ok "make install-backend for $abi" install_from "$other" install-backend
    is "... only adds a folder of its own" \
        "$(checksums | diff before - | sed -n 's|^\([<>]\).*/\(.*\)/[^/]*$|\1 \2|p' | uniq)" \
        "> $abi"
    like "... which --version lists" "$("$bindmap" --version)" "for .*${titles[$abi]}"
done

# try_mpi NAME TITLE COMPILER...: test the MPI whose launcher is $MPIEXEC. TITLE is the MPI's name in
# bindmap's messages, and the compiler's command builds a program for it.
try_mpi() {
    local name=$1 title=$2 flags=(-w -D_GNU_SOURCE -I"$srcdir/test") program alone
    "${@:3}" "${flags[@]}" "$here/job_calls.c" -o calls
    "${@:3}" "${flags[@]}" "$srcdir/test/install/looker.c" -o looker
    "${@:3}" "${flags[@]}" "$srcdir/test/install/looker.c" -o looker.so -shared -fPIC
    run launch 2 "$bindmap" run --profile job.json -- ./calls
    serves "$name: a program is served" 1800
    is "... and profiled" "$(jq -r '[.run.state, (.ranks | length)] | join(" ")' job.json)" "finished 2"
    rm job.json
    for program in ./looker "$built/plugin_loader ./looker.so"; do
        read -ra program <<<"$program"
        run launch 2 "${program[@]}"
        alone=$out
        run launch 2 env LD_PRELOAD="$prefix/lib/libbindmap-preload.so" "${program[@]}"
        is "... ${program[-1]#./} sees the same functions and MPI libraries as without the preload" \
            "$status $(counts allreduce) $out" "0 2 0 $(something <<<"$alone")"
    done
    if [[ $alone == *"weak "?" 1"* ]]; then
        run launch 2 "$bindmap" run -- ./calls session
        if [[ $title == Intel* ]]; then
            like "... a session is left to it" "$status $err" "^0 bindmap: this MPI's MPI_Session_init"
        else
            check "... a session is served" "$(served total) > 800"
        fi
    fi
    run launch 2 "$bindmap" check --json
    is "... check starts under its launcher" "$(jq '.ranks | length' <<<"$out")" 2
    run launch 2 "$bindmap" bench --collective barrier --rounds 1
    like "... and bench times that MPI" "$status $out" "^0 2 ranks .*the MPI is $title\."
}

for folder in "$builddir" "${other_builds[@]}"; do
    MPI_NAME=$(setting_of "$folder" MPI_NAME) MPIEXEC=$(setting_of "$folder" MPIEXEC)
    read -ra rpath <<<"$(setting_of "$folder" RPATH_LDFLAGS)"
    try_mpi "${folder##*/}" "${titles[$MPI_NAME]}" "$(setting_of "$folder" MPICC)" "${rpath[@]}"
done

# Under srun, the site's task prolog profiles the programs of both of Debian's MPIs, and the command
# goes by the interface that srun offers.
if need_root && need_program slurmctld slurmd srun munged; then
    for mpi in mpich openmpi; do "mpicc.$mpi" "$here/starter.c" -o "starter.$mpi"; done
    mkdir home
    TASK_PROLOG=$prefix/share/bindmap/slurm-task-prolog run limited "$tools/slurm" bash -c '
        for pair in mpich:pmi2 openmpi:pmix; do
            srun=(srun -O -n 2 "--mpi=${pair#*:}")
            HOME=$PWD/home "${srun[@]}" "./starter.${pair%:*}" true
            HOME=$PWD/home "${srun[@]}" "$0" bench --collective barrier --rounds 1
        done' "$bindmap"
    is "the task prolog profiles a step of each MPI" \
        "$status $(jq -r '.run.state, .run.command[0], (.ranks | length)' home/*/* | sed 's|.*/||' | xargs)" \
        "0 finished starter.mpich 2 finished starter.openmpi 2"
    is "under srun, the command picks MPICH for PMI 2, and Open MPI for PMIx" \
        "$(grep -oE '^2 ranks|the MPI is .*' <<<"$out" | xargs)" \
        "2 ranks the MPI is MPICH. 2 ranks the MPI is Open MPI."
fi

read -ra other_mpis <<<"${BINDMAP_TEST_OTHER_MPIS:-}"
for folder in "${other_mpis[@]}"; do
    MPI_NAME=mpich MPIEXEC=$folder/bin/mpiexec title=MPICH compiler=("$folder/bin/mpicc")
    case $folder in
    *openmpi*) MPI_NAME=openmpi title="Open MPI" ;;
    *mvapich*) title=MVAPICH ;;
    *intel*)
        # Intel's runtime has no headers, so the programs are compiled with MPICH's.
        read -ra compiler <<<"cc $(pkg-config --cflags mpich) -Wl,--no-as-needed $folder/lib/libmpi.so"
        title="Intel MPI"
        export I_MPI_ROOT=$folder I_MPI_FABRICS=shm
        ;;
    esac
    try_mpi "${folder##*/}" "$title" "${compiler[@]}" -Wl,-rpath,"$folder/lib"
    if [[ $title == Intel* ]]; then
        echo 'int main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }' |
            cc -w -x c - -x none "$folder/lib/libmpi_abi.so" -Wl,-rpath,"$folder/lib" -o draft
        run launch 2 "$bindmap" run -- ./draft
        like "... its draft of the standard ABI is left alone" "$status $err" "^0 .* only a draft"
    fi
done

# A copy of this build's MPI in which the file and its soname have another name
MPI_NAME=$(setting_of "$builddir" MPI_NAME) MPIEXEC=$(setting_of "$builddir" MPIEXEC)
file=$(mpi_library_of "$built/job_calls")
soname=${file##*/}
renamed=${soname/libmpi/libXYZ}
LC_ALL=C sed "s/$soname/$renamed/" "$file" >"$renamed"
LC_ALL=C sed "s/$soname/$renamed/" "$built/job_calls" >calls
run launch 2 env LD_LIBRARY_PATH=. "$bindmap" run -- ./calls
serves "an MPI library with an unknown name is served" 1800

ok "make uninstall-backend" install_from "${other_builds[-1]}" uninstall-backend
is "... restores the installation" "$(checksums)" "$(<before)"
done_testing
