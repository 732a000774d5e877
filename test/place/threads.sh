#!/bin/bash
# Test how many threads a placed rank gets, and where its workers run: the variables of numerical
# libraries, worker processes, and CPU quotas.
# shellcheck source=test/cli/common.sh disable=SC2016
. "$(dirname "$0")/../cli/common.sh"
place=("$bindmap" run --place)

# ---- Variables

# given ARGUMENT...: print what a probe reports under `bindmap run --place` on four cores, and any
# warning.
given() { BINDMAP_TOPOLOGY='core:4 pu:1' limited "${place[@]}" "$@" 2>&1; }
is "--threads replaces OMP_NUM_THREADS" \
    "$(OMP_NUM_THREADS=4 given --threads 1 "$probe" OMP_NUM_THREADS BINDMAP_CPUS)" "0 1 0"
for name in {OPENBLAS,GOTO,MKL,BLIS,NUMEXPR,NUMBA}_NUM_THREADS; do
    is "--threads lowers $name" "$(export "$name=8" && given --threads 2 "$probe" "$name")" "0 2"
    is "check reads $name" "$(env "$name=8" "$bindmap" check --json --topology "$plain" --cpus 0 |
        finding_ids)" too-many-threads:0
done
is "a serial library stays serial, and does not narrow the rank" \
    "$(MKL_NUM_THREADS=1 given "$probe" {MKL,OMP}_NUM_THREADS) $(MKL_NUM_THREADS=1 given \
    --threads 2 "$probe" MKL_NUM_THREADS)" "0 1 4 0 1"
is "a library without a variable is left to follow OMP_NUM_THREADS" \
    "$(given --threads 2 "$probe" {OMP,OPENBLAS}_NUM_THREADS)" "0 2 unset"
for cores in 64:unset 65:65; do
    is "NumExpr's limit on ${cores%:*} cores is ${cores#*:}" "$(BINDMAP_TOPOLOGY="core:${cores%:*} pu:1" \
        limited "${place[@]}" "$probe" NUMEXPR_MAX_THREADS)" "0 ${cores#*:}"
done
is "the highest count decides the cores" "$(OMP_NUM_THREADS=1 MKL_NUM_THREADS=3 given "$probe" \
    {OMP,MKL}_NUM_THREADS BINDMAP_CPUS)" "0 1 3 0-2"
like "too high a count is a warning that names its variable" \
    "$(OPENBLAS_NUM_THREADS=8 given "$probe" OPENBLAS_NUM_THREADS)" \
    "^bindmap: warning: OPENBLAS_NUM_THREADS: .* 8 threads take turns on 4 CPUs.*0 8$"
is "a nested job replaces the counts of the outer one" \
    "$(MKL_NUM_THREADS=8 given --threads 4 "${place[@]}" --within 0-1 "$probe" \
    {OMP,MKL}_NUM_THREADS)" "0 2 2"

halves=(--topology "$plain" --cpus 0-3:4-7)
fix=$(MKL_NUM_THREADS=8 BLIS_NUM_THREADS=6 "$bindmap" check --json "${halves[@]}" |
    "$bindmap" check --from - | grep -o 'export .*')
is "the fix names every variable, also from a saved report" "$fix" \
    "export OMP_NUM_THREADS=4 MKL_NUM_THREADS=4 BLIS_NUM_THREADS=4"
like "unbound ranks with no count are warned of their threads" \
    "$("$bindmap" check --topology "$plain" --cpus 0-7:0-7)" "may start a thread for every CPU"
is "unbound ranks with a count are not" \
    "$("$bindmap" check --topology "$plain" --cpus 0-7:0-7 --threads 4 | grep -c 'every CPU')" 0
is "MVAPICH is told not to bind again" "$(given "$probe" MV{2,P}_ENABLE_AFFINITY)" "0 0 0"

# ---- Which commands have their threads pinned

# pins OPTION SCRIPT-LINE WORD...: print whether the command, which ends with a shell script that has
# this line, gets places.
pins() {
    printf '#!/bin/sh\necho "${OMP_PLACES:+pinned}"; exit\n%s\n' "$2" >"$scratch/job.sh"
    chmod +x "$scratch/job.sh" && cp "$scratch/job.sh" "$scratch/job"
    PATH=$scratch:$PATH given "$1" "${@:3}"
}
for line in 'exec python3 -m app' '"$PYTHON" "$HOME/train.py"' 'PY=/opt/bin/python3.12'; do
    is "without the preload, a script with $line gets no places" \
        "$(pins --no-collectives "$line" job)" ""
done
is "nor does it behind env, or as the argument of a shell" "$(pins --no-collectives python env A=1 \
    job)$(pins --no-collectives python sh "$scratch/job.sh")" ""
is "a script that starts a compiled program gets them" \
    "$(pins --no-collectives './app $# # no python' env job)" pinned
is "with the preload, the text of a script does not count" "$(pins -- python job)" pinned

# ---- Quotas in a saved report

# with_quotas CPUS GROUP THREADS: print the findings of two ranks of four cores. GROUP is a jq
# filter for a rank's quota_group.
with_quotas() {
    "$bindmap" show --json "${halves[@]}" |
        jq ".ranks[] |= . + {quota_cpus: $1, quota_group: ($2)}" |
        "$bindmap" check --json --threads "$3" --from - | finding_ids
}
is "ranks under one quota add up" "$(with_quotas 4 0 2)/$(with_quotas 4 0 3)" /too-many-threads:0,1
is "ranks with a quota each do not" "$(with_quotas 3 .rank 3)/$(with_quotas 3 .rank 4)" \
    /too-many-threads:0,1

# ---- This machine

IFS=: read -r first second < <(planned_masks -n 2 --threads 1 --smt off 2>/dev/null)
if [[ -z $second || $(plan_field .threads -n 1 --within "$first,$second" --smt off) != 2 ]]; then
    skip "workers and quotas" "needs two cores"
    done_testing
fi
taskset -cp "$first,$second" $$ >/dev/null
alone() { limited "$tools/isolate" "$@"; }

cc -D_GNU_SOURCE -fopenmp -o "$scratch/workers" "$srcdir/test/place/omp_workers.c"
is "a compiled program stays pinned, and its workers have the whole mask" \
    "$(alone "${place[@]}" "$scratch/workers" | xargs)" "fork 2 system 2 2 main 1"
is "without the preload, workers inherit the main thread's place" \
    "$(alone "${place[@]}" --no-collectives "$scratch/workers" 2>/dev/null | xargs)" \
    "fork 1 system 1 1 main 1"

if need_program python3; then
    cat >"$scratch/pool.py" <<'SCRIPT'
#!/usr/bin/env python3
import ctypes, multiprocessing, os
ctypes.CDLL("libgomp.so.1")
def cpus(_): return len(os.sched_getaffinity(0))
if __name__ == "__main__":
    for method in os.environ.get("METHODS", "fork spawn").split():
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(*pool.map(cpus, [0]))
SCRIPT
    printf '#!/bin/sh\npython3 "%s"\n' "$scratch/pool.py" >"$scratch/wrapper"
    chmod +x "$scratch/pool.py" "$scratch/wrapper"
    workers() { alone "${place[@]}" "$@" | xargs; }
    is "Python's workers have the whole mask" \
        "$(workers --no-collectives env python3 "$scratch/pool.py")" "2 2"
    is "so do those of a script that is found in PATH" \
        "$(PATH=$scratch:$PATH workers --no-collectives pool.py)" "2 2"
    is "so do those of a Python behind a shell script" "$(workers "$scratch/wrapper")" "2 2"
    is "so do those behind a shell script without the preload" \
        "$(METHODS=spawn workers --no-collectives "$scratch/wrapper")" 2
    is "so do forked ones if the user asks for pinning" \
        "$(METHODS=fork OMP_PROC_BIND=true workers python3 "$scratch/pool.py")" 2
fi

# quota_of_one NAME COMMAND...: the command runs its arguments under a quota of one CPU.
quota_of_one() {
    local under=(alone "${@:2}")
    run "${under[@]}" "${place[@]}" "$probe" OMP_{NUM_THREADS,PLACES} NUMBA_NUM_THREADS
    is "$1: a rank on two cores gets one thread, which may move" "$out$err" "0 1 unset 1"
    is "$1: so says the plan" "$("${under[@]}" "$bindmap" plan -n 1 --json |
        jq -c '[.ranks[].threads, .findings[]]')" "[1]"
    is "$1: check passes that" \
        "$("${under[@]}" "${place[@]}" "$bindmap" check --json | finding_ids)" ""
    run "${under[@]}" "${place[@]}" --threads 2 "$bindmap" check
    like "$1: more threads are a warning, and an error in check" "$status $err $out" \
        "^1 bindmap: warning: .*quota.*too-many-threads.*quota of 1 CPU.*OMP_NUM_THREADS=1"
}
if need_root; then
    # Files in place of the kernel's, in a private mount namespace, imitate version 2.
    echo 0::/job >"$scratch/cgroup"
    mkdir -p "$scratch/v2/job" && echo "100000 100000" >"$scratch/v2/job/cpu.max"
    quota_of_one "mock cgroup 2" unshare --mount bash -c 'mount --bind "$0/v2" /sys/fs/cgroup &&
        mount --bind "$0/cgroup" /proc/$$/cgroup && exec "$@"' "$scratch"

    cgroup=/sys/fs/cgroup/cpu$(sed -n 's/^[0-9]*:cpu\(,cpuacct\)\?://p' /proc/self/cgroup)
    cgroup+=/bindmap-$$
    if [[ -f ${cgroup%/*}/cpu.cfs_quota_us ]] && mkdir "$cgroup" 2>/dev/null; then
        cp "$cgroup"/cpu.cfs_{period,quota}_us
        enter=(bash -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$cgroup")
        quota_of_one "cgroup 1" "${enter[@]}"
        is "cgroup 1: two ranks share the quota" \
            "$(launch 2 "${enter[@]}" "$bindmap" check --json 2>/dev/null | finding_ids)" \
            "too-many-threads:0,1 unbound:0,1"
        # A helper process of the MPI can take a moment to end.
        for _ in {1..100}; do
            rmdir "$cgroup" 2>/dev/null && break
            sleep 0.05
        done
    else
        skip "a real quota" "needs a cpu cgroup of version 1"
    fi
fi
done_testing
