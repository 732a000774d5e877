#!/bin/bash
# Fuzz the readers of CPU lists, reports and parts, in short seeded libFuzzer runs.
# BINDMAP_TEST_LONG=1 makes the runs 50 times as long.
# shellcheck source=test/cli/common.sh disable=SC2016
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

mkdir cpulist.corpus report.corpus part.corpus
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

# part AWAITS...: a part whose ranks wait, each for one of the arguments.
part() {
    jq -nc --jsonargs '{format: 1, parts: 1, node: 0, size: 3, hostname: "a", saved: 99, period: 1,
        ranks: [$ARGS.positional | to_entries[] | {rank: .key, sampled: 99, seconds: 30, mpi_seconds: 20,
            now: {state: "running", call: "MPI_Wait", quiet_seconds: 20, cpu_use: 1, bytes: 1},
            waiting: {call: "MPI_Wait", seconds: 20}, sent: [{to: 1, bytes: 8, messages: 1}],
            entered: [[5, 1]], blocked: {receives: true, receiving: 4, file: "app", base: 1,
                address: 2, awaits: .value}}],
        groups: [{id: 3, bytes: 8, messages: 1, runs: [[0, 2, 1], [2, 1, 1]]}],
        calls: [{name: "MPI_Wait", count: 3, bytes: 0, seconds: 60}]}' "$@"
}
part '[{"rank": 1}]' '[{"rank": 2}]' '[{"rank": 0}]' >part.corpus/ring
part '[{"group": 3}]' '[{"group": 3, "comm": 5, "number": 2, "call": 9}]' '[{"rank": 3}, {}]' \
    >part.corpus/mixed
ok "the part fuzzer builds" build part "$srcdir"/src/{report/{hang,profile},watch/{groups,waits}}.c \
    "$srcdir"/src/cli/{read/{join,part,profile,scan,source_line},render/{phrases,waits}}.c &&
    fuzz part 20000 4096
done_testing
