#!/bin/bash
# Test `bindmap run --place` on pretend machines and on this one, and the library's collective calls
# for placement (through job_phase.c).
# shellcheck source=test/place/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
place=("$bindmap" run --place)
job=$builddir/test/place/job_phase

# ---- Pretend machines

# pretend RANKS ARGUMENT...: print what probes report under `bindmap run --place` on $gpu_machine.
pretend() { BINDMAP_TOPOLOGY=$gpu_machine by_rank launch "$1" "${place[@]}" "${@:2}"; }

is "each rank's GPU comes first, and the others stay visible" \
    "$(pretend 4 "$probe" CUDA_VISIBLE_DEVICES)" \
    2,0,1,3:3,0,1,2:0,1,2,3:1,0,2,3
is "--hide-gpus" "$(pretend 2 --hide-gpus "$probe" CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER)" \
    "2,3 PCI_BUS_ID:0,1 PCI_BUS_ID"
is "Slurm's list of GPUs is reordered" "$(SLURM_GPUS_ON_NODE=2 CUDA_VISIBLE_DEVICES=1,2 \
    pretend 2 "$probe" CUDA_VISIBLE_DEVICES)" 2,1:1,2
is "the user's settings win" "$(CUDA_VISIBLE_DEVICES=1,2 OMP_NUM_THREADS=3,1 OMP_PLACES=cores \
    OMP_PROC_BIND=spread pretend 2 "$probe" \
    CUDA_VISIBLE_DEVICES OMP_{NUM_THREADS,PLACES,PROC_BIND})" \
    "1,2 3,1 cores spread:1,2 3,1 cores spread"
is "on a pretend machine, thread places are set but nothing is bound" \
    "$(pretend 2 --threads 2 "$probe" OMP_{NUM_THREADS,PLACES,PROC_BIND} BINDMAP_PLACED)" \
    "2 {0},{1} false unset:2 {4},{5} false unset"
is "the library agrees with the placement" "$(pretend 4 "$job" gpus)" \
    83=0,0/1:84=0,0/1:03=0,0/1:04=0,0/1
is "ranks that each see one GPU know who shares it" \
    "$(BINDMAP_TOPOLOGY=$gpu_machine BINDMAP_CPUS=0:1:4 \
    by_rank launch 3 bash -c 'CUDA_VISIBLE_DEVICES=$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} % 2)) \
        exec "$0" gpus' "$job")" 03=0,0/2:04=0,0/1:03=0,1/2
if need_root; then
    is "each host has its own plan" "$(BINDMAP_TOPOLOGY=$gpu_machine \
        by_rank launch_on 0,1,0 "${place[@]}" "$probe" OMP_NUM_THREADS)" 4:8:4
fi

# ---- Refusals

BINDMAP_TOPOLOGY=pu:2 run launch 3 "${place[@]}" "$probe"
is "ranks that do not fit are told so once, and nothing runs" \
    "$((status != 0)) $(grep -c 'most that would is 2 ranks' <<<"$err") $(grep -c '^[0-2] ' \
    <<<"$out")" \
    "1 1 0"
BINDMAP_PLACE_TIMEOUT=1 run launch 1 "${place[@]}" true : -n 1 true
like "a rank without --place causes an error, not a hang" "$status $err" \
    "^[1-9] .*local rank 1 of 2 did not come"
BINDMAP_TOPOLOGY=pu:2 OMP_NUM_THREADS=3 run "${place[@]}" "$probe" OMP_NUM_THREADS
like "too high an OMP_NUM_THREADS is a warning" "$status $out $err" "^0 0 3 bindmap: warning"
run "$bindmap" run --threads 2 true
like "--threads needs --place" "$status $err" "^2 .*need --place"

# ---- This machine

if (($(nproc) < 2)); then
    skip "real bindings" "needs two CPUs"
    done_testing
fi
two=$(planned_masks -n 2)
last=$(taskset -cp $$ | grep -oE '[0-9]+$')
is "unbound ranks get the plan" "$(by_rank launch 2 "${place[@]}" "$probe")" "$two"
is "ranks bound to one CPU get the plan, behind a script and twice in a row" \
    "$(by_rank launch 2 taskset -c "$last" bash \
    -c '"$0" run --place true && "$0" run --place "$1"; :' \
        "$bindmap" "$probe")" "$two"
is "with no launcher, the process keeps to its mask" \
    "$(by_rank taskset -c "$last" "${place[@]}" "$probe")" "$last"
LAUNCH_OPTIONS="--bind-to numa" run launch 2 "${place[@]}" "$bindmap" check --json
is "check reports no launcher-mismatch after --place" \
    "$status $(jq '[.findings[] | select(.id == "launcher-mismatch")] | length' <<<"$out")" "0 0"
ok "a rank sleeps, with progress, while another borrows its CPUs" launch 2 "${place[@]}" "$job" \
    borrow
BINDMAP_SHM_DIR=$scratch/none ok "borrowing CPUs works without a shared-memory segment" \
    launch 2 "${place[@]}" "$job" borrow

run launch 2 "${place[@]}" "$builddir/examples/threaded_phase"
like "the example threaded_phase runs" "$status $out" "^0 .*rank 0: [0-9]+ threads on [{]"

cc -D_GNU_SOURCE -fopenmp -o "$scratch/omp" "$srcdir/test/place/omp_where.c"
is "OpenMP threads run in their places" \
    "$(by_rank limited "$tools/isolate" "${place[@]}" --threads 2 "$scratch/omp")" \
    "$("$bindmap" plan -n 1 --threads 2 --json |
    jq -r '.ranks[0].omp_places[1:-1] | gsub("},{"; ":")')"

if need_root; then
    emit=(--emit openmpi --hosts 'node0,node1')
    [[ $MPI_NAME == mpich ]] && emit=(--emit hydra)
    read -ra options < \
        <(cd "$scratch" && "$bindmap" plan -n 1 --within "$last" "${emit[@]}" 2>/dev/null)
    is "emitted options serve two hosts" "$(cd "$scratch" && by_rank limited "$tools/hosts" 2 \
        "$MPIEXEC" -host node0,node1 -n 2 "${options[@]}" "$probe")" "$last:$last"
fi
done_testing
