#!/bin/bash
# Compares the profiles of bindmap run --profile with the programs' own counts, and with Open MPI's.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

cd "$scratch" || exit
profiled() {
    rm -f job.json
    run launch 4 "$bindmap" run --profile job.json -- "$@"
}
recorded() { jq -r '.ranks[] | .rank as $from | .sent[] | "\($from) \(.to) \(.bytes) \(.messages)"' job.json; }
is_exact() { is "$1" "$status $(recorded)" "0 $(sort -k1,1n -k2,2n <<<"$out" | something)"; }
call() { jq -r --arg name "MPI_$1" '.calls[] | select(.name == $name) | "\(.count) \(.bytes)"' job.json; }

profiled sh -c 'cd / && exec "$0"' "$built/job_traffic"
is_exact "every kind of traffic, in the world's ranks"
is "calls, with their bytes" "$(call Alltoall), $(call Bcast), $(call Put), $(call Waitall)" \
    "12 $((12 * 4 * 20)), 4 160, 12 $((12 * 16)), $((12 * 14)) 0"
is "the bytes of a persistent send are counted at each start" \
    "$(call Send_init), $(call Start)" "24 0, 24 $((12 * 48))"
is "a wait is time in MPI, a sleep is not, and the ranks' times add up to the calls'" "$(jq -c '[
    (.ranks[0] | .seconds - .mpi_seconds >= 0.099), all(.ranks[]; .mpi_seconds > 0 and .mpi_seconds < .seconds),
    (([.ranks[].mpi_seconds] | add) - ([.calls[].seconds] | add) | fabs < 1e-6)]' job.json)" "[true,true,true]"
ok "a profile is a report" "$bindmap" show --from job.json

profiled "$built/job_traffic" threads
is_exact "threads"

if [[ $MPI_NAME == openmpi ]]; then
    # For the program's own messages, Open MPI's monitoring prints: E FROM TO N bytes N msgs sent.
    mkdir monitored
    run launch 4 env OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=2 \
        OMPI_MCA_pml_monitoring_enable_output=3 OMPI_MCA_pml_monitoring_filename="$scratch/monitored/rank" \
        "$built/job_traffic" messages
    monitored=$(awk '$1 == "E" { print $2, $3, $4, $6 }' monitored/* | something)
    profiled "$built/job_traffic" messages
    is "Open MPI's monitoring agrees" "$(recorded)" "$monitored"
fi

# Debian's mpi4py is built for its Open MPI.
if [[ $MPI_NAME == openmpi && $MPICC == /usr/bin/* && -z $SANITIZER_FLAGS ]]; then
    profiled /usr/bin/python3 -c 'from mpi4py import MPI
world = MPI.COMM_WORLD
rank, size = world.rank, 100 + world.rank
world.Sendrecv(bytes(size), (rank + 1) % 4, recvbuf=bytearray(200))
print(f"{rank} {(rank + 1) % 4} {size} 1\n", end="")'
    is_exact "mpi4py"
fi

if need_mpi_fortran; then
    for binding in MPIF_H USE_MPI_F08; do
        [[ $binding == MPIF_H ]] || need_mpi_modules || continue
        build "$MPIFC" traffic.F90 $binding -D$binding -fallow-argument-mismatch
        BINDMAP_YIELD=1 profiled ./$binding
        is_exact "Fortran, $binding"
        is "... each call is counted once" "$(call Waitany), $(call Comm_create_group)" "8 0, 4 0"
        is "... and a new communicator is served from its first call" "$(counts bcast)" "36 0"
    done
fi

run launch 2 "$bindmap" run --profile missing/job.json -- echo started
like "a path that cannot be written stops the run at its start" "$status $err" "^2 .*bindmap: --profile: .*missing"
echo old >job.json
run launch 2 "$bindmap" run --profile job.json -- "$built/job_calls" abort
is "a job that dies leaves its own profile" "$((status != 0)) $(jq -r '.run.command[1]' job.json)" "1 abort"
done_testing
