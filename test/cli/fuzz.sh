#!/bin/bash
# Fuzz the readers of CPU lists and of reports, in short seeded libFuzzer runs. BINDMAP_TEST_LONG=1
# makes the runs 50 times as long.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "fuzzing" "it brings its own sanitizers"
    done_testing
fi
need_program clang || done_testing
scale=1
[[ ${BINDMAP_TEST_LONG:-} == 1 ]] && scale=50
cd "$scratch" || exit
read -ra flags <<<"$(pkg-config --cflags --libs hwloc jansson)"

# build NAME SOURCE...: compile fuzz_NAME.c and the sources with coverage. All other code is linked
# from the build's library, without coverage.
build() {
    clang -g -D_GNU_SOURCE -I"$srcdir/include" -I"$srcdir/src" -fsanitize=fuzzer,address,undefined \
        -fno-sanitize-recover=all -o "$1" "$srcdir/test/cli/fuzz_$1.c" "${@:2}" \
        "$builddir/.libs/libcore.a" "${flags[@]}" -lm
}

# fuzz NAME RUNS MAX-BYTES: run a fuzzer that was built here. This replaces the fuzz of lib.sh.
fuzz() {
    ok "$(($2 * scale)) runs of $1" "./$1" -seed=1 -runs=$(($2 * scale)) -max_len="$3" \
        -timeout=20 "$1.corpus"
}

mkdir cpulist.corpus report.corpus
echo '0-3:4-7: 8,10 :65535' >cpulist.corpus/masks
ok "the CPU list fuzzer builds" build cpulist "$srcdir"/src/{topo/cpulist,audit/text}.c &&
    fuzz cpulist 20000 64

"$bindmap" show --json --topology "$laptop" --cpus 0:1:2-5:4-7 | tr -d ' \n' >report.corpus/laptop
"$bindmap" show --json --topology "$gpu_machine" --cpus 0:1:3-4 | tr -d ' \n' >report.corpus/gpus
OMP_PLACES='{0:2}:2:2,4' OMP_PROC_BIND=close "$bindmap" show --json --topology "$gpu_machine" \
    --cpus 0-3:2-7 |
    jq -c '.machines[0].devices[0].parts = 2 | .ranks[0].memory = "bind:1"
        | .nodes[0].usable_cpus = "0-6"' >report.corpus/settings
jq -c 'del(.machines)' report.corpus/gpus >report.corpus/bare
jq -c . "$srcdir/test/order/profile1.json" >report.corpus/profile
"$bindmap" show --json --topology 'core:3 pu:1' --cpus 0:1:2 | many_nodes 3 |
    edit 'profile | .ranks[0] |= spent(10; 2; 1; 5; "own_threads") | running | matrix(3; 8; 1)
        | .ranks[1] |= waits("MPI_Recv"; [0]) | .ranks[6:][] |= missing
        | .run.faulty_parts = [{node: 2, why: "is missing"}]' >report.corpus/running
ok "the report fuzzer builds" build report "$srcdir"/src/{audit,report}/*.c \
    "$srcdir"/src/cli/{profile_order,scotch_missing,top/fold}.c \
    "$srcdir"/src/cli/{read,group,render/answer}/*.c \
    "$srcdir"/src/cli/render/{phrases,table,strip,svg,boxes,canvas,matrix,time_chart}.c \
    "$srcdir"/src/cli/render/{profile,suggest,top,waits}.c &&
    fuzz report 4000 8192
done_testing
