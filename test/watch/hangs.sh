#!/bin/bash
# The account of each kind of hang, from jobs that --hang-timeout ends. The jobs mostly wait, so
# several are launched at a time, each in a folder of its own.
# shellcheck source=test/watch/common.sh
. "$(dirname "$0")/common.sh"

export LAUNCH_TIMEOUT=90
launch 1 true # builds what launch needs, before jobs run side by side
started=()

# start NAME WHERE OPTION... -- PROGRAM [ARG...]: run a job in the background.
start() {
    mkdir "$1"
    (
        cd "$1" || exit
        if [[ $2 == *,* ]]; then launch_on "$2" "$bindmap" run "${@:3}"; else launch "$2" "$bindmap" run "${@:3}"; fi
        echo $? >../"$1.status"
    ) &>"$1.out" &
    started+=($!)
}
hang() { start "$1" 4 --profile job.json --hang-timeout "${2:-5}" -- "$hangs" "$1"; }
finish() {
    wait "${started[@]}"
    started=()
}

at() { echo "${2:-job_hangs.c}:$(grep -nE "(/\*|!) $1( \*/)?$" "$here/${2:-job_hangs.c}" | cut -d: -f1)"; }

# ends NAME TITLE REGEX: the job failed before the test's own time limit, and printed one account,
# whose last line matches.
ends() {
    local status
    status=$(<"$1.status") err=$(tr -d '\0' <"$1.out") # Open MPI 5 can print a null byte
    like "$2" "$((status != 0 && status != 124)) $(grep -E '^(Root|Stalled|Deadlock): ' <<<"$err")" "^1 $3$"
}

# waits NAME EXPECTED FINDINGS: each rank's call and whom it waits for, and the findings of a hang.
waits() {
    eventually "$1/job.json" '.run.state == "stopped"'
    is "... and its profile says who waited for whom" \
        "$(joined "$1/job.json" '[.ranks[].waiting | if . then "\(.call[4:]):\(.for // "any")" else "-" end] +
            [.findings[] | select(.id == "deadlock" or .id == "stalled") | "\(.id):\(.ranks)"] | join(" ")')" "$2"
}

for name in ring sends requests wildcards unsent; do hang $name; done
finish
ends ring "a ring of receives" "Deadlock: Ranks 0-3 wait for each other in MPI_Recv at $(at receive)\."
like "... with its cycle" "$err" "A cycle: 0 -> 3 -> 2 -> 1 -> 0"
waits ring "Recv:[3] Recv:[0] Recv:[1] Recv:[2] deadlock:[0,1,2,3]"
run "$bindmap" check --from ring/job.json
is "... and check fails" "$status $(grep -c '^error: deadlock' <<<"$out")" "1 1"
"$bindmap" show --from ring/job.json --json >joined.json
is "... as it does on the joined profile alone" "$("$bindmap" check --from - <joined.json)" "$out"
like "... and top ends with the root" "$("$bindmap" top ring/job.json | tail -n 1)" "^Deadlock: Ranks 0-3 waited for each other"
ends sends "long sends that meet, beside ranks in MPI_Finalize" "Deadlock: Ranks 2-3 wait for each other in MPI_Send at $(at send)\."
waits sends "Finalize:[2,3] Finalize:[2,3] Send:[3] Send:[2] deadlock:[2,3]"
ends requests "requests on a reordered communicator" "Deadlock: Ranks 2-3 wait for each other in MPI_Waitall at $(at waitall)\."
waits requests "Finalize:[2,3] Finalize:[2,3] Waitall:[3] Waitall:[2] deadlock:[2,3]"
ends unsent "a receive from a rank in MPI_Finalize" "Deadlock: Ranks 0-1 wait for each other\."
ends wildcards "all ranks wait for any source" "Deadlock: Ranks 0-3 wait for each other in MPI_Recv at $(at receive)\."
waits wildcards "Recv:any Recv:any Recv:any Recv:any deadlock:[0,1,2,3]"

for name in halves duplicates gather suspended left_long_ago; do hang $name; done
finish
ends halves "a collective that one rank of a smaller communicator skips" "Deadlock: Ranks 1,3 wait for each other\."
waits halves "- Allreduce:[3] - Recv:[1] deadlock:[1,3]"
ends duplicates "nonblocking collectives on different duplicates" "Deadlock: Ranks 0-3 wait for each other in MPI_Wait at .*"
waits duplicates "Wait:[3] Wait:[3] Wait:[3] Wait:[0,1,2] deadlock:[0,1,2,3]"
ends gather "a rank that has left a collective is not waited for" "Root: Rank 3 on localhost is outside MPI, and asleep or blocked; .*"
waits gather "Gather:[3] - - -"
ends left_long_ago "a slow collective that the others left long ago is no deadlock" "Root: .*"
ends suspended "a rank that a signal has stopped" "Root: Rank 1 on localhost is stopped by a signal or a debugger\."

hang stuck 13
for name in wildcards_for_worker false_cycle false_swap threads early_thread no_threads; do hang $name; done
finish
ends stuck "a rank that computes for ever" "Stalled: Rank 3 on localhost is outside MPI, and computing; .*"
waits stuck "Barrier:[3] Barrier:[3] Barrier:[3] - stalled:[3]"
ends wildcards_for_worker "wildcards beside a rank at work are no deadlock" "Root: Rank 2 on localhost is outside MPI, and computing; .*"
ends false_cycle "nor is a cycle through a request that has completed" "Root: Rank 2 on localhost is outside MPI, and computing; .*"
waits false_cycle "Waitall:[1,2] Recv:[0] - Recv:[0]"
ends false_swap "nor is one through half of an MPI_Isendrecv" "Root: .*"
ends threads "nor is a cycle that another thread can break" "Root: Ranks 0-3 wait for each other .*, but .*"
ends early_thread "... also one that is older than MPI_Init" "Root: Ranks 0-3 wait for each other .*, but .*"
if is_mvapich; then
    skip "MPI_THREAD_MULTIPLE alone hides no deadlock" "MVAPICH has a thread that is taken for the program's"
else
    ends no_threads "MPI_THREAD_MULTIPLE alone hides no deadlock" "Deadlock: Ranks 0-3 .*"
fi

hang file
start many_threads 4 --profile job.json --hang-timeout 5 -- prlimit --nofile=128 "$hangs" many_threads
hang listener 2
# The stripped program still exports some functions, but not the one that waits.
# A back end with sanitizers works only in a program that has them from its start.
read -ra flags <<<"$RPATH_LDFLAGS $SANITIZER_FLAGS"
"$MPICC" -D_GNU_SOURCE -I"$srcdir/test" "${flags[@]}" -rdynamic -o named.exe "$here/job_hangs.c" -lpthread
strip -o stripped.exe named.exe
for name in named stripped; do start $name 4 --hang-timeout 5 -- "$scratch/$name.exe" ring; done
bindings=()
if need_mpi_fortran; then
    bindings=(MPIF_H)
    ! need_mpi_modules || bindings+=(USE_MPI_F08)
fi
for binding in "${bindings[@]}"; do
    build "$MPIFC" hang.F90 "$binding.exe" -g "-D$binding"
    start "$binding" 2 --hang-timeout 5 -- "$scratch/$binding.exe"
done
finish
ends file "a collective call on a file" "Root: Rank 2 on localhost is outside MPI, and computing; .*"
ends named "without -g, a place has its function" "Deadlock: .* at named.exe\+0x[0-9a-f]+ \(receive_from\)\."
ends stripped "... unless the program is stripped" "Deadlock: .* at stripped.exe\+0x[0-9a-f]+\."
ends many_threads "the wait of a rank's 65th thread is seen" "Root: Ranks 0-3 wait for each other in MPI_Recv .*"
waits many_threads "Recv:[3] Recv:[0] Recv:[1] Recv:[2]" # with more threads than descriptors
is "a thread that waits while another makes calls ends no job" "$(cat listener.status listener.out)" 0
for binding in "${bindings[@]}"; do
    ends "$binding" "Fortran, $binding" "Deadlock: Ranks 0-1 wait for each other in MPI_Recv at $(at receive hang.F90)\."
done

if need_root; then
    start hosts 0,1,0,1 --profile job.json --hang-timeout 5 -- "$hangs" ring
    start hosts-bare 0,0,0,1 --hang-timeout 5 -- "$hangs" stuck
    HOSTS_RATE=500kbit start slow 0,1,0,1 --hang-timeout 12 -- "$hangs" transfer
    finish
    ends hosts "a ring on two hosts" "Deadlock: Ranks 0-3 wait for each other in MPI_Recv at $(at receive)\."
    ends hosts-bare "a root on another host, without a profile" "Root: Rank 3 on node1 is outside MPI, and computing; .*"
    ends slow "a long message on a slow network is no deadlock" "(Root|Stalled): Ranks 0-1 wait for each other .*, but .*"
fi
done_testing
