#!/bin/bash
# The bits of a reduction's result do not depend on whether there is shared memory. With
# --reproducible they depend only on the number of ranks. Calls between nodes that have a fabric go
# to the MPI, unless rules or that option say otherwise.
# shellcheck source=test/programs/common.sh
. "$(dirname "$0")/common.sh"

# same_without_queues WHERE VARIABLE=VALUE: with a setting that leaves no shared memory for queues,
# the sums are still served, and have the same bits.
same_without_queues() {
    can_use "$1" || return
    under "$1" programs/job_bits
    local expected
    expected="0 $out $(served allreduce)"
    local -x "${2?}"
    under "$1" programs/job_bits
    is "the same bits with ${2%%=*} $(setting "$1")" "$status $out $(served allreduce)" "$expected"
}

same_without_queues 2 BINDMAP_SHM_BUDGET=0
same_without_queues 5 BINDMAP_SHM_DIR=/nonexistent
two_sockets with tree same_without_queues 7 BINDMAP_SHM_BUDGET=0
with slices same_without_queues 6 BINDMAP_SHM_BUDGET=0
same_without_queues 0,0,0,1,1,2 BINDMAP_SHM_BUDGET=0

# reproducible WHERE [VARIABLE=VALUE]: with --reproducible, every result equals that of a serial
# loop.
reproducible() {
    can_use "$1" || return
    run_at "$1" env "${@:2}" "$bindmap" run --reproducible -- "$programs/job_bits" serial
    check "--reproducible $(setting "$1") ${*:2}" "$(served allreduce) > 0 && $(passed allreduce) == 0"
}

reproducible 2
with host reproducible 3
reproducible 4 BINDMAP_COLLECTIVES=0
reproducible 11
reproducible 6 BINDMAP_SHM_BUDGET=0
first=$out
for layout in 0,1,2,3,4,5 0,1,0,1,2,2; do
    reproducible "$layout" && is "... with the same checksum" "$out" "$first"
done
run "$bindmap" run --reproducible --no-collectives -- true
like "--reproducible is refused with --no-collectives" \
    "$status $err" "^2 bindmap: run: --reproducible needs"
BINDMAP_REPRODUCIBLE=1 BINDMAP_RULES=/nonexistent LD_PRELOAD=$builddir/.libs/libbindmap-preload.so \
    run launch 2 "$programs/job_bits"
is "one line warns if some reductions cannot be reproducible" \
    "$status $(grep -c 'reproducible: some reductions are left' <<<"$err")" "0 1"

# Fabrics. Only node1 has one, which is imitated by the files that its driver would put in /sys.

need_root || done_testing
# with_fabric FILE TEXT COMMAND...: run the command on $layout, with TEXT in node1's
# /sys/class/FILE.
with_fabric() {
    rm -rf "$scratch/class"
    mkdir -p "$scratch/class/net" "$scratch/class/${1%/*}" && echo "$2" >"$scratch/class/$1"
    # shellcheck disable=SC2016
    run launch_on "${layout:-0,0,1,1}" unshare -m sh -c '[ "$(hostname)" != node1 ] || {
        mount --rbind /sys/class/net "$0/net" && mount --rbind "$0" /sys/class; }; exec "$@"' \
        "$scratch/class" "${@:3}"
}
layout=''
calls=("$bindmap" run -- "$builddir/test/preload/job_calls")
port=infiniband/mlx5_0/ports/1/state
with_fabric $port "4: ACTIVE" "${calls[@]}"
like "InfiniBand: the MPI gets every call, and the statistics say why" "$status $(served total) $err" \
    "^0 0 .*allreduce +0 +400 +between nodes with a fabric: 400"
with_fabric cxi/cxi0/dev "" "$bindmap" explain --collective allreduce
like "Slingshot: explain says that the MPI gets the calls" \
    "$out" "allreduce +any +host +on a fabric"
with_fabric $port "1: DOWN" "${calls[@]}"
check "a link that is down is no fabric" "$(passed total) == 0 && $(served total) > 0"
layout=1,1 with_fabric $port "4: ACTIVE" "${calls[@]}"
check "calls inside a node are served" "$(passed total) == 0 && $(served total) > 0"
with doubling with_fabric $port "4: ACTIVE" "${calls[@]}"
check "rules turn bindmap's algorithms on" "$(served allreduce) == 400 && $(passed bcast) == 400"
with_fabric $port "4: ACTIVE" "$bindmap" tune --collective allreduce --max-size 8 --rounds 1
like "tune times bindmap's algorithms on a fabric" \
    "$status $out" "^0 format 1.*allreduce +[a-z]+ +nodes=2"
done_testing
