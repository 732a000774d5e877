#!/bin/bash
# Test `run --place`, `plan --emit` and the fixes of `check` under Intel MPI's mpiexec. The variable
# BINDMAP_TEST_INTEL_MPI names its folder; `scripts/test intelmpi` sets that.
# shellcheck source=test/cli/common.sh disable=SC2016,SC2046
. "$(dirname "$0")/../cli/common.sh"
intel=${BINDMAP_TEST_INTEL_MPI:-}
IFS=: read -r first second < <(planned_masks -n 2 2>/dev/null)
if [[ -z $intel || -z $second || $MPI_NAME != mpich ]]; then
    skip "Intel MPI" "needs BINDMAP_TEST_INTEL_MPI, a build for MPICH, and two CPUs"
    done_testing
fi
place=("$bindmap" run --place)
mpi() { limited "$tools/isolate" "$intel/bin/mpiexec" "$@"; }
# Under these settings, a program that was built for MPICH runs on Intel's library.
mkdir "$scratch/lib" && ln -s "$intel/lib/libmpi.so.12" "$scratch/lib/libmpich.so.12"
on_intel=(env "LD_LIBRARY_PATH=$scratch/lib:$intel/lib" "I_MPI_ROOT=$intel" I_MPI_FABRICS=shm)
cpu=${second##*[-,]}

is "the launcher is recognized" \
    "$(mpi -n 2 "${on_intel[@]}" "$bindmap" show --json | jq -r .launcher)" intelmpi
is "MPICH's mpiexec inside one of its ranks is not taken for it" \
    "$(mpi -n 1 "$MPIEXEC" -n 2 "$bindmap" show --json | jq -r .launcher)" hydra

is "--place replaces its binding" \
    "$(by_rank mpi -n 2 -genv "I_MPI_PIN_PROCESSOR_LIST=$cpu,$cpu" "${place[@]}" "$probe")" \
    "$first:$second"
is "the placement holds after MPI_Init" "$(mpi -n 1 "${on_intel[@]}" "${place[@]}" --within "$cpu" \
    "$bindmap" show --json | masks)" "intelmpi:false:$cpu"
run mpi -n 1 "${place[@]}" --within nonsense true
like "an error ends the job" "$status $err" "^[1-9].*--within"

is "it obeys plan --emit" "$(by_rank mpi -n 2 $("$bindmap" plan -n 2 --emit intelmpi) "$probe")" \
    "$first:$second"
is "it obeys a plan that is unlike its own binding" \
    "$(by_rank mpi -n 1 $("$bindmap" plan -n 1 --within "$cpu" --emit intelmpi) "$probe")" "$cpu"

run mpi -n 2 -genv I_MPI_PIN=0 "${on_intel[@]}" "$bindmap" check --json
is "check finds unbound ranks" "$(finding_ids <<<"$out")" unbound:0,1
fix=$(jq -r '.findings[0].fix' <<<"$out")
read -ra options < <(PATH=$builddir:$PATH bash -c "echo ${fix#*: mpiexec }")
is "its fix works: $fix" "$(mpi -n 2 -genv I_MPI_PIN=0 "${options[@]}" "${on_intel[@]}" "$bindmap" \
    check --json | finding_ids)" ""

if need_root; then
    on_hosts() {
        I_MPI_HYDRA_BOOTSTRAP=ssh I_MPI_HYDRA_BOOTSTRAP_EXEC=$tools/hosts \
            by_rank limited "$tools/hosts" 2 "$intel/bin/mpiexec" "$@"
    }
    is "emitted options serve two hosts" "$(on_hosts -hosts node0,node1 -n 2 \
        $("$bindmap" plan -n 1 --within "$cpu" --emit intelmpi) "$probe")" "$cpu:$cpu"
    is "--place on a host that is named twice" "$(BINDMAP_TOPOLOGY='core:4 pu:1' \
        on_hosts -hosts node0,node1,node0 -ppn 1 -n 3 "${place[@]}" "$probe" OMP_PLACES)" \
        "{0},{1}:{0},{1},{2},{3}:{2},{3}"

    # The profile is of a 2x4 grid, for which the best order has each host twice.
    cd "$scratch" || exit
    jq '.launcher = "intelmpi"' "$srcdir/test/order/profile1.json" >job.json
    printf '#!/bin/sh\necho "$PMI_RANK $(hostname)"\n' >PROGRAM && chmod +x PROGRAM
    line=$("$bindmap" show --from job.json | tail -n 1)
    is "it follows the line that show suggests" \
        "$(PATH=$builddir:$scratch:$PATH BINDMAP_TOPOLOGY='core:4 pu:1' \
            eval "on_hosts ${line#*mpiexec }" 2>/dev/null)" \
        "$("$bindmap" order --from job.json --json | jq -r '[.ranks[] | "node\(.node)"] | join(":")')"
fi
done_testing
