#!/bin/bash
# Test that placed jobs on this machine keep off one another's cores. All jobs run in one private
# network, which hides the claims of other tests.
# shellcheck source=test/cli/common.sh disable=SC2016
[[ ${1:-} == inside ]] || exec "$(dirname "$0")/../tools/isolate" bash "$0" inside
. "$(dirname "$0")/../cli/common.sh"

# The jobs get two cores, with one CPU of each.
IFS=: read -r first second < <(planned_masks -n 2 --threads 1 --smt off 2>/dev/null)
if [[ -z $second || $(planned_masks -n 1 --within "$first,$second" --smt off) != *[-,]* ]]; then
    skip "claims" "needs two cores"
    done_testing
fi
taskset -cp "$first,$second" $$ >/dev/null
one=("$bindmap" run --place --threads 1)

# hold COMMAND...: start a job under that command which stays, and set $holder to its process id and
# $held to its CPUs. What the command prints on standard error is in $scratch/held.
stay=(bash -c 'echo $$ $(taskset -cp $$ | cut -d: -f2); exec sleep 60')
holders=()
hold() {
    read -r holder held < <("$@" "${stay[@]}" 2>"$scratch/held")
    holders+=("$holder")
}
end_holders() {
    kill -9 "${holders[@]}"
    for holder in "${holders[@]}"; do
        while grep -qs '^State:.[^Z]' "/proc/$holder/status"; do sleep 0.01; done
    done
    holders=()
}
next_job() { limited "${one[@]}" "$probe" 2>&1 | cut -d' ' -f2-; }

hold "${one[@]}"
is "a second job takes the free core" "$held $(next_job)" "$first $second"
run limited "$bindmap" run --place "$probe" OMP_NUM_THREADS BINDMAP_PLACED
like "a job without --threads takes what is free, and says so" "$out $err" \
    "^0 1 $second bindmap: warning: another placed job .* gets 1 of the 2 CPUs [a-z ]*\$"
run limited taskset -c "$first" "$bindmap" check --json
is "check finds the other job" "$status $(finding_ids <<<"$out")" "0 other-job:0"
is "a saved report keeps the finding" \
    "$("$bindmap" check --json --from - <<<"$out" | finding_ids)" other-job:0
is "check finds nothing on the core that is left" \
    "$(limited "${one[@]}" "$bindmap" check --json | finding_ids)" ""
run limited "$MPIEXEC" -n 2 --bind-to none "${one[@]}" "$probe"
like "two ranks that cannot both have a free core start, with one warning" \
    "$status $(by_rank echo "$out") $(grep -c . <<<"$err") $err" \
    "^0 $first:$second 1 bindmap: warning: .* shares CPU $first with another placed job"
hold "${one[@]}"
hold "${one[@]}"
like "a third job shares a core, and is told" "$held $(<"$scratch/held")" \
    "^$first .*warning: .*shares"
like "a fourth job takes the less crowded core" "$(next_job)" "warning: .*"$'\n'"$second\$"
end_holders
is "killed jobs hold nothing" "$(next_job)" "$first"

if need_program python3; then
    # The kernel needs longer to free this memory than the next job needs to start.
    read -r holder < <("${one[@]}" python3 -c 'import mmap, os, time
memory = mmap.mmap(-1, 1 << 29, mmap.MAP_PRIVATE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
memory[::4096] = bytes(1 << 17)
print(os.getpid(), flush=True); time.sleep(60)')
    holders=("$holder")
    kill -9 "$holder"
    is "nor does one whose memory is still being freed" \
        "$("${one[@]}" printenv BINDMAP_PLACED)" "$first"
    end_holders 2>/dev/null
fi

for round in 1 2 3; do
    : >"$scratch/together"
    for _ in 1 2; do "${one[@]}" "${stay[@]}" >>"$scratch/together" 2>&1 & disown; done
    for _ in {1..600}; do
        (($(grep -c '^[0-9]' "$scratch/together") < 2)) || break
        sleep 0.05
    done
    is "jobs that start together take different cores ($round)" \
        "$(cut -d' ' -f2 "$scratch/together" | sort -n | xargs)" "$first $second"
    mapfile -t holders < <(grep -o '^[0-9]*' "$scratch/together")
    end_holders
done

holders=("$("${one[@]}" bash -c 'sleep 60 >/dev/null & echo $!')")
is "a child that outlives its job holds nothing" "$(next_job)" "$first"
end_holders

hold "${one[@]}" bash -c 'exec 3</dev/null 4<&- 9<&-; exec "$@"' -
is "a claim survives a script's redirections" "$(next_job)" "$second"
end_holders

run limited "$bindmap" run --place bash -c '"$@"; :' - "${one[@]}" "$probe"
is "a nested job does not avoid the rank that started it" "$out$err" "0 $first"
run limited "$bindmap" run --place bash -c '
    read -r holder held < <("$@" bash -c "echo \$\$ \$BINDMAP_PLACED; exec sleep 60")
    echo "$held" "$("$@" printenv BINDMAP_PLACED)"; kill "$holder"' - "${one[@]}"
is "two nested jobs avoid each other" "$out$err" "$first $second"

hold env SLURM_JOB_ID=7 "${one[@]}"
is "a claim in a Slurm allocation counts only there" \
    "$(SLURM_JOB_ID=7 next_job) $(SLURM_JOB_ID=8 next_job)" "$second $first"
end_holders

hold flock -F /proc/self/ns/net
is "a job that is stuck while it plans does not stop another" "$(next_job)" "$first"
end_holders

hold env BINDMAP_TOPOLOGY=pu:2 "${one[@]}"
is "a job on a pretend machine claims nothing" "$(next_job)" "$first"
end_holders

if need_root; then
    hold "${one[@]}" setpriv --reuid=65534 --regid=65534 --clear-groups
    is "another user's claim counts" "$(next_job)" "$second"
    is "a claim is seen from another PID namespace" \
        "$(by_rank limited unshare --pid --fork --mount-proc "${one[@]}" "$probe")" "$second"
    is "a claim is not seen from another network namespace" \
        "$(by_rank limited unshare --net "${one[@]}" "$probe")" "$first"
    end_holders
fi
done_testing
