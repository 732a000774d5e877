#!/bin/bash
# Test `bindmap show` and `bindmap check` on real jobs: under mpiexec, on several hosts, and with no
# launcher.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

kind=openmpi other=mpiexec.mpich
[[ $MPI_NAME == mpich ]] && kind=hydra other=mpiexec.openmpi
own=$(by_rank "$probe")

run limited "$tools/isolate" "$bindmap" show --json
is "no launcher" "$status $(masks <<<"$out")" "0 none:false:$own"

LAUNCH_OPTIONS='--bind-to core' run launch 2 "$bindmap" show --json --svg "$scratch/live.svg"
is "bound ranks" "$status $(masks <<<"$out")" \
    "0 $kind:false:$(LAUNCH_OPTIONS='--bind-to core' by_rank launch 2 "$probe")"
is "a real job's report is read back unchanged" "$("$bindmap" show --json --from - <<<"$out")" \
    "${out:-a report}"
ok "rank 0 draws the picture" xmllint --noout "$scratch/live.svg"

first=${own%%[-,]*}
# shellcheck disable=SC2016
run launch 2 taskset -c "$first" sh -c '"$0" check; echo "status $?"' "$bindmap"
is "an error is printed once, and all ranks fail" \
    "$(grep -c '^error: overlap' <<<"$out") $(grep -c '^status 1' <<<"$out")" "1 2"
if [[ $MPI_NAME == openmpi && $own != "$first" ]]; then
    LAUNCH_OPTIONS='--bind-to core' run launch 2 taskset -c "$own" "$bindmap" check --json
    like "a mask outside the launcher's mask is found" \
        "$(masks <<<"$out") $(finding_ids <<<"$out")" "$own:$own launcher-mismatch:0,1"
fi

# Each rank's own environment counts: here a wrapper hands out the GPUs by rank.
# shellcheck disable=SC2016
BINDMAP_TOPOLOGY=$gpu_machine BINDMAP_CPUS=0-1:2-3:4-5:6-7 run launch 4 sh -c \
    'rank=${PMI_RANK:-$OMPI_COMM_WORLD_RANK}
     CUDA_VISIBLE_DEVICES=$rank OMP_NUM_THREADS=$((rank == 3 ? 3 : 2)) "$0" check --json' "$bindmap"
is "each rank's GPUs and threads" "$(finding_ids <<<"$out")" "too-many-threads:3 far-gpu:0,1,2,3"

# reported_once NAME STATUS REGEX: the last `run` exited with STATUS, and printed one error that
# matches.
reported_once() { like "$1" "$status $(grep -c ^bindmap: <<<"$err") $out$err" "^$2 1 .*$3"; }
run launch 3 "$bindmap" show --jsn
reported_once "bad usage is reported once" 2 "'--jsn' is not an option"
run launch 3 "$bindmap" show --topology nonsense
reported_once "a bad machine is reported once" 2 "--topology: 'nonsense'"
run launch 2 "$bindmap" show --topology "$plain" --cpus 0:1:2 --json
is "with --cpus, rank 0 alone prints" "$(masks <<<"$out")" "$kind:true:0:1:2"
if need_program $other; then
    [[ $other == *mpich ]] || export OMPI_MCA_rmaps_base_oversubscribe=1
    run limited "$tools/isolate" $other -n 3 "$bindmap" show
    reported_once "the other MPI's launcher" 3 "no back end for .*'s mpiexec is installed"
fi

if need_root; then
    BINDMAP_TOPOLOGY=$plain BINDMAP_CPUS=0-3:4-7 run launch_on 0,1,2,0,1,2 "$bindmap" show
    like "three identical hosts are shown as one" "$out" \
        "^6 ranks on 3 nodes.*node0 and 2 alike nodes \(node1, node2\).* 0  0-3 .* 3  4-7 .*no findings"
fi

# On an emulated machine with two sockets, the launcher options from a fix must leave no finding.
if [[ ${BINDMAP_TEST_LONG:-} == 1 && -z $SANITIZER_FLAGS ]] && need_root; then
    # shellcheck disable=SC2016
    LAUNCH_TIMEOUT=400 run limited "$tools/bigbox" 2x4x2 bash \
        -c 'for threads in "" "--threads 2"; do
        fix=$("$0" -n 4 --bind-to none "$1" check $threads | sed -n "s/.*Fix: .*: mpiexec//p")
        "$0" -n 4 $fix "$1" check --strict $threads
    done' "$MPIEXEC" "$bindmap"
    is "a fix cures its finding" "$(grep -c 'no findings' <<<"$out")" 2
fi
done_testing
