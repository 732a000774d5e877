#!/bin/bash
# Test how the ranks of `bindmap run --place` find the other ranks of their node: under imitated
# launchers, under unknown ones, and under the real mpiexec in awkward settings.
# shellcheck source=test/cli/common.sh disable=SC2016
. "$(dirname "$0")/../cli/common.sh"
place=("$bindmap" run --place)
export BINDMAP_TOPOLOGY=$gpu_machine BINDMAP_PLACE_TIMEOUT=30
# The CPUs and the GPU that each of four ranks should get on $gpu_machine.
own="0-1 2:2-3 3:4-5 0:6-7 1"

for launcher in flux pals torchrun; do
    is "$launcher: each rank has its own cores and GPU" \
        "$(by_rank imitate $launcher 4 "${place[@]}" --hide-gpus "$pretend_probe" \
        CUDA_VISIBLE_DEVICES)" "$own"
    is "$launcher is named in reports" \
        "$(imitate $launcher 2 "$bindmap" check --json --cpus 0:0 | jq -r .launcher)" $launcher
done
is "Flux's list of GPUs is reordered, unlike a user's" "$(CUDA_VISIBLE_DEVICES=1,2 by_rank imitate \
    flux 2 "${place[@]}" "$probe" CUDA_VISIBLE_DEVICES)" 2,1:1,2

# flux_node TASKS NODES FIRST COUNT: imitate one node of a Flux job of TASKS ranks on NODES nodes.
# The node has COUNT ranks, from rank FIRST on.
flux_node() {
    imitate flux "$4" bash -c 'export FLUX_JOB_SIZE=$0 FLUX_JOB_NNODES=$1
        FLUX_TASK_RANK=$((FLUX_TASK_RANK + $2)) exec "${@:3}"' \
        "${@:1:3}" "${place[@]}" "$pretend_probe"
}
is "Flux: the node with four of seven ranks" "$(by_rank flux_node 7 2 0 4)" 0-1:2-3:4-5:6-7
is "Flux: the node with three of seven ranks" "$(by_rank flux_node 7 2 4 3)" 0-1:2-3:4-7
run flux_node 8 2 6 2
like "a node whose count Flux does not show" "$status $out$err" \
    "^2 bindmap: .*variables of Flux.*--local-rank"

BINDMAP_TOPOLOGY=$plain run imitate torchrun 2 "${place[@]}" "$pretend_probe" \
    OMP_{NUM_THREADS,PLACES,PROC_BIND}
is "torchrun's OMP_NUM_THREADS=1 leaves all cores to the data loaders" "$(by_rank echo "$out")" \
    "0-3 1 unset unset:4-7 1 unset unset"
is "torchrun's workers get no warning" "$err" ""
is "--threads overrides torchrun's thread count" "$(by_rank imitate torchrun 2 "${place[@]}" \
    --threads 2 --hide-gpus "$probe" OMP_NUM_THREADS)" 2:2
is "with a list of the user's, ranks sit beside device LOCAL_RANK" \
    "$(CUDA_VISIBLE_DEVICES=0,1,2,3 by_rank imitate torchrun 4 "${place[@]}" "$pretend_probe" \
    CUDA_VISIBLE_DEVICES)" \
    "4-5 0,1,2,3:6-7 0,1,2,3:0-1 0,1,2,3:2-3 0,1,2,3"
beside_gpus="4-5 @:6-7 @:0-1 @:2-3 @"
is "so they do with no list" "$(by_rank imitate torchrun 4 "${place[@]}" "$pretend_probe" \
    CUDA_VISIBLE_DEVICES)" "${beside_gpus//@/unset}"
is "so they do with Slurm's list" "$(SLURM_GPUS_ON_NODE=4 CUDA_VISIBLE_DEVICES=0,1,2,3 \
    by_rank imitate torchrun 4 "${place[@]}" "$pretend_probe" CUDA_VISIBLE_DEVICES)" \
    "${beside_gpus//@/0,1,2,3}"
is "torchrun --virtual-local-rank" "$(EACH='LOCAL_RANK=0 CUDA_VISIBLE_DEVICES=@' by_rank imitate \
    torchrun 4 "${place[@]}" "$pretend_probe" CUDA_VISIBLE_DEVICES)" "4-5 0:6-7 1:0-1 2:2-3 3"
for each in '' LOCAL_RANK=0; do
    is "torchrun on a node whose first rank is 3${each:+, with $each}" \
        "$(BINDMAP_TOPOLOGY=$plain EACH="WORLD_SIZE=5 $each" by_rank imitate torchrun 2 \
        bash -c 'RANK=$((RANK + 3)) exec "$@"' - "${place[@]}" "$pretend_probe")" 0-3:4-7
done
one_task=(SLURM_{PROCID,LOCALID,NODEID}"=0" SLURM_STEP_{NUM_TASKS,TASKS_PER_NODE}"=1")
is "torchrun in a Slurm step" "$(EACH=${one_task[*]} by_rank imitate torchrun 2 "${place[@]}" \
    --hide-gpus "$pretend_probe")" 0-3:4-7

# ---- Processes with the variables of several launchers

is "srun on an HPE Cray" "$(by_rank imitate cray 4 "${place[@]}" --hide-gpus "$pretend_probe" \
    CUDA_VISIBLE_DEVICES)" "$own"
# launcher_below NAME SETTING...: print the launcher of a process that has the settings, and whose
# parent has that name and none of them.
launcher_below() {
    ln -sf "$(command -v timeout)" "$scratch/$1"
    "$scratch/$1" 60 env "${@:2}" "$bindmap" check --json --cpus 0 | jq -r .launcher
}
both=("${one_task[@]}" PALS_{LOCAL_RANKID=0,LOCAL_SIZE=1})
is "the parent's name decides between launchers" \
    "$(launcher_below slurmstepd "${both[@]}") $(launcher_below palsd "${both[@]}")" "slurm pals"
hydra=(PMI_{RANK=0,SIZE=1} MPI_LOCAL{RANKID=0,NRANKS=1})
is "Hydra's remote proxy passes on the variables of an outer job" \
    "$(launcher_below hydra_pmi_proxy "${hydra[@]}" OMPI_COMM_WORLD_{RANK=0,LOCAL_SIZE=4})" hydra
is "Intel MPI is told from Hydra by a variable that is new" \
    "$(launcher_below hydra_pmi_proxy "${hydra[@]}" I_MPI_INFO_NP=2) $(I_MPI_INFO_NP=2 \
    launcher_below hydra_pmi_proxy "${hydra[@]}")" "intelmpi hydra"

# ---- Unknown launchers

for variable in LOCAL_RANK PMI_RANK; do
    run env $variable=0 "${place[@]}" "$probe"
    like "$variable alone is refused" "$status $out$err" \
        "^2 bindmap: --place: $variable is set.*--local-rank"
done
run env "${one_task[@]}" LOCAL_RANK=1 "${place[@]}" "$probe"
like "LOCAL_RANK alone is refused inside a Slurm step of one task" "$status $out$err" \
    "^2 bindmap: --place: LOCAL_RANK is set"
is "a Slurm batch script is not taken for a launched job" \
    "$(by_rank env SLURM_{PROCID,LOCALID}=0 "${place[@]}" "$probe" BINDMAP_CPUS)" 0-7
is "--local-rank" "$(by_rank imitate unknown 4 "${place[@]}" --local-rank LOCAL_RANK/4 \
    --hide-gpus "$pretend_probe" CUDA_VISIBLE_DEVICES)" "$own"
for bad in 4/4 UNSET/4 2 1x/4; do
    refuses "--local-rank $bad" "'$bad' is no rank below a count" run --place --local-rank $bad true
done

# ---- The real mpiexec

# The inner launch line is in a script, since Open MPI 5 would take its options for the outer one's.
cat >"$scratch/inner" <<END
unset "\${!OMPI_COMM@}" "\${!PMIX_@}" "\${!OMPI_MCA_ess@}" "\${!OMPI_MCA_orte_@}" OMPI_UNIVERSE_SIZE
export OMPI_MCA_orte_tmpdir_base=\$(mktemp -d -p "$scratch")
exec ${MPIEXEC@Q} -n 2 --bind-to none ${place[*]@Q} --threads 1 ${probe@Q} OMP_PLACES </dev/null
END
is "a job that a rank starts has its own plan, and not the rank's threads" \
    "$(launch 2 "${place[@]}" bash "$scratch/inner" | sort | paste -sd:)" "0 {0}:0 {0}:1 {4}:1 {4}"
is "mpiexec inside another launcher's rank" \
    "$(by_rank imitate pals 1 env -u IMITATED_RANK "$tools/isolate" \
    "$MPIEXEC" -n 2 --bind-to none "${place[@]}" "$pretend_probe")" 0-3:4-7

if need_root; then
    # Rank 1 of each job starts only when both jobs have opened their sockets, so the jobs overlap.
    cat >"$scratch/two-jobs" <<'SCRIPT'
#!/bin/bash
for job in 1 2; do
    mkdir "$1/$job"
    OMPI_MCA_orte_tmpdir_base=$1/$job PRTE_MCA_prte_tmpdir_base=$1/$job \
        unshare --pid --fork --mount-proc "$MPIEXEC" -n 2 --bind-to none bash -c '
        if ((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} == 1)); then
            until [[ -e $0/go ]] || (($(grep -c @bindmap-place /proc/net/unix) > 1)); do
                sleep 0.05
            done
            touch "$0/go"
        fi
        exec "$@"' "$@" &
done
wait
SCRIPT
    is "two jobs in separate PID namespaces" \
        "$(MPIEXEC=$MPIEXEC limited "$tools/isolate" bash "$scratch/two-jobs" "$scratch" \
        "${place[@]}" "$pretend_probe" | sort | paste -sd:)" "0 0-3:0 0-3:1 4-7:1 4-7"
    if [[ $MPI_NAME == mpich ]]; then
        is "a host that is named twice" \
            "$(by_rank limited "$tools/hosts" 2 "$MPIEXEC" -hosts node0,node1,node0 -n 3 \
            "${place[@]}" "$probe" OMP_PLACES)" \
            "{0},{1},{2},{3}:{0},{1},{2},{3},{4},{5},{6},{7}:{4},{5},{6},{7}"
    fi
fi
done_testing
