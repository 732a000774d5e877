#!/bin/bash
# Test maps and the commands show, check, plan, order and run --place under a real one-node Slurm.
# shellcheck source=test/cli/common.sh disable=SC2016
. "$(dirname "$0")/../cli/common.sh"
need_root || done_testing
need_program srun slurmctld slurmd || done_testing

plugin=pmix
[[ $MPI_NAME == openmpi ]] || plugin=pmi2
own=$(by_rank "$probe")
first=${own%%[-,]*} last=${own##*[-,]}
if [[ $first == "$last" ]]; then
    skip "Slurm" "needs two CPUs"
    done_testing
fi

if [[ -z $SANITIZER_FLAGS ]]; then
    two=$(planned_masks -n 2)
    run limited "$tools/slurm" salloc -Q -N 1 --exclusive bash -c '
        srun -n 2 $("$0" plan -n 2 --emit slurm) "$1" | sort
        srun -n 2 --cpu-bind=map_cpu:$2,$2 "$0" run --place "$1" | sort
        srun -n 2 --cpu-bind=none "$0" run --place "$1" | sort' "$bindmap" "$probe" "$last"
    is "srun: --emit slurm, then --place on bound and unbound tasks" \
        "$(cut -d' ' -f2 <<<"$out" | paste -sd:)" "$two:$two:$two"
    run limited "$tools/slurm" salloc -Q -N 1 --exclusive bash -c 'for policy in bind bandwidth; do
        srun -n 1 $("$0" plan -n 1 --memory $policy --emit slurm) head -n 1 /proc/self/numa_maps
    done' "$bindmap"
    like "--emit slurm sets the memory policy" "$out" " bind:[0-9].* prefer:[0-9]"
fi

# With one node, the test can show only that srun accepts the file and starts a task for each line.
run limited "$tools/slurm" salloc -Q -n 2 bash \
    -c 'cd "$1" && options=$("$0" order --grid 2 --emit slurm -o order.txt)
    srun $options printenv SLURM_DISTRIBUTION' "$bindmap" "$scratch"
is "srun obeys an order for its allocation's hosts" \
    "$status $(xargs <<<"$out $(<"$scratch/order.txt")")" \
    "0 arbitrary arbitrary node0 node0"

if ((MPI_MAJOR >= 5)); then
    skip "MPI jobs under Slurm" "they are tested with Debian's MPIs"
    done_testing
fi

if [[ $plugin == pmix ]] && $HAVE_PMIX; then
    run limited "$tools/slurm" srun -n 2 --mpi=pmix \
        --cpu-bind=threads "$builddir/test/launch/job_pmix"
    is "a map before MPI_Init works, and srun's mask is known" "$status ${out//$'\n'/ }" \
        "0 matches matches"
fi

if (($(nproc) == $(nproc --all))); then
    job=$builddir/test/comm/job_bound
    run limited "$tools/slurm" srun -n 2 --mpi="$plugin" \
        --cpu-bind="map_cpu:$(hwloc-calc --po -I pu pu:0-1)" "$job"
    is "srun's masks give the same groups as other launchers' masks" "$status ${out#* }" "0 0/1 1/1"
    name=${out%% *}
    LAUNCH_OPTIONS="--map-by hwthread --bind-to hwthread" run launch 2 "$job"
    ok "an srun job and an mpiexec job have different identities" test "$status" = 0 \
        -a "${out%% *}" != "$name"
else
    skip "srun's masks" "needs a whole machine"
fi

if [[ -z $SANITIZER_FLAGS ]]; then
    run limited "$tools/slurm" bash -c 'cd "$1" && srun="srun -n 2 --overcommit --mpi=$2"
        $srun --cpu-bind=map_cpu:$3,$3 "$4" check --json >crowded.json
        echo "status $?"
        srun -n 2 --mpi=$2 --cpu-bind=cores --threads-per-core=1 --cpus-per-task=1 \
            "$4" show --json >fixed.json' \
        - "$scratch" $plugin "$first" "$bindmap"
    is "srun --mpi=$plugin" "$out $(masks <"$scratch/crowded.json")" \
        "status 1 slurm:false:$first:$first"
    like "the fix uses srun's options" "$(jq -r '.findings[0].fix' "$scratch/crowded.json")" \
        "srun --cpu-bind=cores"
    is "srun's options from the fix leave no finding" \
        "$(jq -c '[.ranks[].rank, .findings[]]' "$scratch/fixed.json")" "[0,1]"
fi
done_testing
