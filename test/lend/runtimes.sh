#!/bin/bash
# Lending with the threads of GCC's and LLVM's OpenMP runtimes and of OpenBLAS, on several hosts, and
# in a profile. Each job is launched on the MPI under test.
# shellcheck source=test/lend/common.sh
. "$(dirname "$0")/common.sh"

[[ -z $SANITIZER_FLAGS ]] || { skip "runtimes" "these programs are built without sanitizers" && done_testing; }
read -ra flags <<<"$RPATH_LDFLAGS"
for compiler in gcc clang; do
    need_program $compiler || continue
    MPICH_CC=$compiler OMPI_CC=$compiler "$MPICC" -O2 -fopenmp "${flags[@]}" -o $compiler "$srcdir/bench/uneven.c" -lm
    run launch 2 ./$compiler 20 2000 5 moving
    alone=${out#* }
    run launch 2 "${lend[@]}" -- ./$compiler 20 2000 5 moving
    is "$compiler's OpenMP has the result of the MPI alone, and gets loans" "$status ${out#* } $(($(loans) > 0))" "0 $alone 1"
done

# Installing OpenBLAS would make it the BLAS of every other test's program, so it is only unpacked.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bindmap-openblas
if [[ ! -d $cache ]] && apt-get -qq download libopenblas0-pthread 2>/dev/null; then
    mkdir -p "${cache%/*}" && dpkg-deb -x libopenblas0-pthread_*.deb "$cache.$$" && mv -T "$cache.$$" "$cache"
fi
openblas=$(echo "$cache"/usr/lib/*/openblas-pthread)
if [[ -f $openblas/libopenblas.so.0 ]] || unmet "needs the package libopenblas0-pthread"; then
    build "$MPICC" openblas.c openblas -Wl,--no-as-needed "$openblas/libopenblas.so.0" "-Wl,-rpath,$openblas"
    run launch 2 "${lend[@]}" -- ./openblas
    is "OpenBLAS starts two threads on one core, and gets loans" "$status $out $(($(loans) > 0))" "0 2 1600 1"
    ln -s "$openblas/libopenblas.so.0" libblas.so
    LD_PRELOAD=$PWD/libblas.so run launch 2 "${lend[@]}" -- ./openblas
    is "... also if it is loaded through a link with another name" "$status $out" "0 2 1600"
fi

mkdir with-openblas
echo 'int sched_getaffinity(); int ask(void) { char mask[1024]; return sched_getaffinity(0, 1024L, mask); }' |
    gcc -shared -fPIC -xc -o with-openblas/libask.so -
echo 'int ask(void); int main(void) { return ask(); }' | gcc -o ask -xc - -xnone "$PWD/with-openblas/libask.so"
run "${lend[@]}" -- ./ask
is "another library can read its mask, whatever the name of its folder" "$status" 0

run launch 2 "${lend[@]}" -- "$bindmap" check --json
is "check does not fault the threads of a lending job" "$(jq -c '[.ranks[].threads, .findings[].id] - ["idle-cores", "imbalance"]' <<<"$out")" "[2,2]"
run launch 2 "${lend[@]}" --profile job.json -- ./gcc 60 2000 5
is "nor does a profile, which has the time lent" \
    "$(jq -c '[.ranks[1].lent_seconds > 0.1, .ranks[1].lent_seconds >= .ranks[1].lent_used_seconds,
        ([.findings[].id] | any(. == "overlap" or . == "too-many-threads"))]' job.json)" "[true,true,false]"

if $MPI_CAN_IDLE && need_root; then
    run launch_on 0,0,1,1 "${lend[@]}" -- "$job" in_allreduce in_receive in_wait
    is "on two hosts" "$status $(xargs <<<"$out")" "0 in_allreduce in_receive in_wait"
fi
done_testing
