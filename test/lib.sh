# shellcheck shell=bash disable=SC2034
# Helpers for test scripts, which source this file first and call done_testing last.
# docs/development.md describes them.
set -u -o pipefail

# shellcheck source=test/config.sh.in
. "${builddir:-$PWD}/test/config.sh" || {
    echo "Bail out! run this from a build folder, or set builddir to one"
    exit 99
}
bindmap=$builddir/bindmap
tools=$srcdir/test/tools
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out='' err='' status=0

MPI_CAN_SPAWN=true
[[ $MPI_NAME == mpich && $MPI_MAJOR -lt 5 ]] && MPI_CAN_SPAWN=false
is_mvapich() { [[ $("${MPICC%/*}/mpichversion" 2>/dev/null) == MVAPICH* ]]; }

export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Open MPI otherwise sleeps for seconds between the signals that end a failed job.
export OMPI_MCA_odls_base_sigkill_timeout=0
# conda-forge's wrappers otherwise call compilers of its own.
export MPICH_CC=gcc MPICH_CXX=g++ MPICH_FC=gfortran OMPI_CC=gcc OMPI_CXX=g++ OMPI_FC=gfortran
export ASAN_OPTIONS=verify_asan_link_order=0:${ASAN_OPTIONS:-}
export LSAN_OPTIONS=suppressions=$tools/lsan.supp:print_suppressions=0:${LSAN_OPTIONS:-}
export UBSAN_OPTIONS=print_stacktrace=1
# hwloc's plug-ins leak memory, and are unloaded before LeakSanitizer could match a suppression to
# them, so builds with sanitizers run without them.
[[ -z $SANITIZER_FLAGS ]] || export HWLOC_PLUGINS_PATH=/nonexistent

# Results, which are printed in the Test Anything Protocol (TAP)

tap_count=0 tap_failed=0

diag() { printf '%s\n' "$@" | sed 's/^/# /'; }

pass() { echo "ok $((++tap_count)) - $1"; }

fail() {
    echo "not ok $((++tap_count)) - $1"
    tap_failed=1
    (($# == 1)) || diag "${@:2}"
    return 1
}

skip() { echo "ok $((++tap_count)) - $1 # SKIP $2"; }

# ok NAME COMMAND...: the command succeeds. Its output is shown if not.
ok() {
    if "${@:2}" >"$scratch/.ok" 2>&1; then
        pass "$1"
    else
        fail "$1" "status $? from: ${*:2}" "$(tail -n 100 "$scratch/.ok")"
    fi
}

# is NAME GOT EXPECTED
is() {
    if [[ $2 == "$3" ]]; then
        pass "$1"
    else
        fail "$1" "got:      $2" "expected: $3" ${err:+"last stderr: $err"}
    fi
}

# like NAME GOT EXTENDED-REGEX
like() {
    if [[ $2 =~ $3 ]]; then
        pass "$1"
    else
        fail "$1" "got:      $2" "to match: $3" ${err:+"last stderr: $err"}
    fi
}

# run COMMAND...: set $out, $err and $status.
run() {
    "$@" >"$scratch/.out" 2>"$scratch/.err" && status=0 || status=$?
    out=$(<"$scratch/.out") err=$(<"$scratch/.err")
}

# COMMAND | something: copy the input, or print a line that says there was none. A check that
# expects an empty list, or two equal lists, then cannot pass just because the command crashed.
something() { grep '' || echo "nothing came ($BASHPID)"; }

done_testing() {
    diag "took $SECONDS s"
    echo "1..$tap_count"
    exit "$tap_failed"
}

# Requirements. If one is not met, it records a skip and returns 1. With CI=true it records a
# failure instead.

unmet() {
    if [[ ${CI:-} == true ]]; then fail "$1"; else skip "requirement" "$1"; fi
    return 1
}

need_root() { ((EUID == 0)) || unmet "needs root"; }

need_program() {
    local program
    for program; do
        command -v "$program" >/dev/null || unmet "needs $program" || return 1
    done
}

need_mpi_fortran() {
    [[ $MPI_ABI == standard ]] || { need_program gfortran; return; }
    skip "Fortran" "the standard ABI is for C only"
    return 1
}

# An MPI's Fortran modules suit only the compiler that made them, so this one skips even in CI.
need_mpi_modules() {
    printf 'use mpi_f08\nend\n' | "$MPIFC" -fsyntax-only -ffree-form -x f95 - 2>/dev/null && return
    skip "Fortran with MPI's modules" "$MPIFC cannot read its own mpi_f08"
    return 1
}

# Jobs

# limited COMMAND...: run the command with no input, and end it after LAUNCH_TIMEOUT seconds.
limited() { timeout -k 5 "${LAUNCH_TIMEOUT:-60}" "$@" </dev/null; }

# Set the caller's array mpiexec to the launcher and the options that every job gets.
mpiexec_command() {
    local extra
    read -ra extra <<<"${LAUNCH_OPTIONS:-}"
    mpiexec=("$MPIEXEC" "${extra[@]}")
    # Hydra, MPICH's launcher, does not bind by default, and cannot spawn if given --bind-to.
    [[ $MPI_NAME == mpich || ${LAUNCH_OPTIONS:-} == *bind-to* ]] || mpiexec+=(--bind-to none)
    [[ $MPI_NAME == mpich ]] || mpiexec+=(--oversubscribe)
}

# launch N PROGRAM [ARG...]: N ranks on one host.
launch() {
    local mpiexec settings
    mpiexec_command
    # Ranks may outnumber the CPUs, so both MPIs are made to yield the CPU while they wait.
    if [[ $MPI_NAME == mpich ]]; then
        local shim=$scratch/.shim.so
        [[ -f $shim ]] || cc -O2 -shared -fPIC -o "$shim" "$tools/mpich-shim.c"
        settings=("LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$shim")
    else
        # Naming the transport saves each start a search for network hardware.
        settings=(OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 "OMPI_MCA_btl=self,vader"
            "OMPI_MCA_orte_tmpdir_base=$scratch" "PRTE_MCA_prte_tmpdir_base=$scratch")
    fi
    limited "$tools/isolate" env "${settings[@]}" "${mpiexec[@]}" -n "$@"
}

# Print "nodeH:COUNT" for each run of ranks on one host in the arguments.
layout_runs() { printf '%s\n' "$@" | uniq -c | awk '{print "node" $2 ":" $1}'; }

# Hydra starts one proxy for each entry of its host list, and goes round the list again if there are
# more ranks. Print the shortest list that gives the layout, so that round-robin ranks on one host
# share a proxy.
hydra_hosts() {
    local layout=("$@") period rank
    for ((period = 1; period < $#; period++)); do
        for ((rank = period; rank < $#; rank++)); do
            ((layout[rank] == layout[rank - period])) || continue 2
        done
        ((layout[period - 1] == layout[0])) || break
    done
    layout_runs "${@:1:period}" | paste -sd,
}

# launch_on HOST,HOST,... PROGRAM [ARG...]: one rank on each host listed, by number. Needs root.
launch_on() {
    local mpiexec layout host hosts=0 spare='' entry
    IFS=, read -ra layout <<<"$1"
    shift
    for host in "${layout[@]}"; do ((host < hosts)) || hosts=$((host + 1)); done
    for (( ; hosts < ${LAUNCH_HOSTS:-0}; hosts++)); do spare+=,node$hosts:256; done
    mpiexec_command
    if [[ $MPI_NAME == mpich && -n $spare ]]; then
        mpiexec+=(-hosts "$(layout_runs "${layout[@]}" | paste -sd,)$spare" -n ${#layout[@]} "$@")
    elif [[ $MPI_NAME == mpich ]]; then
        mpiexec+=(-hosts "$(hydra_hosts "${layout[@]}")" -n ${#layout[@]} "$@")
    else
        local hostfile
        hostfile=$(mktemp -p "$scratch" .hosts.XXXXXX)
        for ((host = 0; host < hosts; host++)); do echo "node$host slots=256"; done >"$hostfile"
        mpiexec=(env "OMPI_MCA_orte_default_hostfile=$hostfile"
            "PRTE_MCA_prte_default_hostfile=$hostfile" "${mpiexec[@]}")
        for entry in $(layout_runs "${layout[@]}"); do
            mpiexec+=(--host "${entry%:*}:256$spare" -n "${entry#*:}" "$@" :)
            spare='' # Named once, so that the launcher starts a daemon there.
        done
        unset 'mpiexec[-1]'
    fi
    limited "$tools/hosts" "$hosts" "${mpiexec[@]}"
}

# fuzz NAME RUNS MAX-BYTES SOURCE...: a seeded libFuzzer run from the files in $corpus, 50 times as
# long with BINDMAP_TEST_LONG=1. The sources are compiled for coverage; the rest comes from the build.
corpus=$scratch/.corpus
fuzz() {
    local runs=$2 flags libraries
    [[ ${BINDMAP_TEST_LONG:-} != 1 ]] || ((runs *= 50))
    if [[ -n $SANITIZER_FLAGS ]]; then
        skip "$1" "the fuzzer brings its own sanitizers"
        return
    fi
    need_program clang || return
    read -ra libraries < <(sed -n "s/^dependency_libs='\(.*\)'/\1/p" "$builddir"/lib{comm,core}.la | xargs)
    read -ra flags <<<"$RPATH_LDFLAGS $(pkg-config --cflags --libs jansson)"
    mkdir -p "$corpus"
    (cd "$srcdir" && clang -g -O1 -D_GNU_SOURCE -DPACKAGE_VERSION='"0"' -Iinclude -Isrc -Itest \
        -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o "$scratch/.fuzz" "${@:4}" \
        "$builddir"/.libs/lib{comm,core}.a -Wl,--as-needed "${libraries[@]}" "${flags[@]}" -lm)
    CORPUS=$corpus ok "$1: $runs runs" "$scratch/.fuzz" -seed=1 -runs="$runs" -max_len="$3" -timeout=10 \
        -artifact_prefix="$scratch/" "$corpus"
    rm -rf "$corpus" "$scratch/.fuzz"
}
