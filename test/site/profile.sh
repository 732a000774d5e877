#!/bin/bash
# BINDMAP_PROFILE under a plain preload: the file's name, who gets one, and what a failure costs.
# shellcheck source=test/site/common.sh disable=SC2016
# As root, the script gets its own mounts, so that it can make a full and a read-only folder.
((EUID != 0)) || [[ ${1:-} == --unshared ]] || exec unshare --mount bash "$0" --unshared
. "$(dirname "$0")/common.sh"
unset "${!SLURM_@}" PBS_JOBID LSB_JOBID FLUX_JOB_ID

# profiled PATH RANKS [NAME=VALUE...] PROGRAM...: run a job with the preload and BINDMAP_PROFILE.
profiled() {
    run launch "$2" sh -c 'LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$0 exec env "$@"' "$preload" \
        BINDMAP_PROFILE="$1" "${@:3}"
}

# costs_one_line NAME REGEX: the last job ran to its end, and printed one line, which matches.
costs_one_line() {
    like "$1" "$status $out $(wc -l <<<"$err") $err" "^0 ran 1 bindmap: BINDMAP_PROFILE: $2"
}

# fresh NAME: go on in a new folder.
fresh() { mkdir "$scratch/$1" && cd "$scratch/$1" || exit; }

# A pipe that is open, full and never read holds a write for ever, as a stalled file system does.
# This job waits for the time limit, so it runs beside the others.
mkfifo stalled
exec {stalled}<>stalled
dd if=/dev/zero of=stalled oflag=nonblock bs=4096 2>/dev/null
mkdir beside
{
    scratch=$scratch/beside profiled stalled 1 "$starter" 'echo ran'
    declare -p status out err >beside/result
} &
beside=$!

# Names

fresh trouble
site_default='BINDMAP_COLLECTIVES=0 by default'
profiled job.json 2 "$site_default" "$builddir/test/site/survivor" errors
is "errors that a program handles itself do not end it" "$status $out$err" "0 3 errors"
if [[ $MPI_NAME == openmpi ]] && ((MPI_MAJOR >= 5)); then
    LAUNCH_OPTIONS='--with-ft ulfm' profiled job.json 3 "$site_default" "$builddir/test/site/survivor" death
    like "nor does a rank's death, in a job that tolerates it" "$status $out" "^0 [1-9] errors"
fi
read -ra rpath <<<"$RPATH_LDFLAGS"
"$MPICC" -w -shared -fPIC "$srcdir/test/preload/tool.c" -o tool.so "${rpath[@]}"
LD_PRELOAD=$PWD/tool.so profiled job.json 2 "$site_default" "$starter" true
is "a site's other tool draws no line" "$status $(grep bindmap <<<"$err") $(jq -r .run.state job.json)" "0  finished"

fresh plain
profiled job.json 2 "$starter" 'echo ran'
is "a relative path gets the profile, and nothing is printed" \
    "$status $out$err $(ls) $(summary job.json)" "0 ran job.json finished 2 4"
is "... with the program's command" "$(jq -c .run.command job.json)" "[\"$starter\",\"echo ran\"]"
profiled job.json 2 "$prefix/bin/bindmap" show --json
is "the command works under the preload, and leaves the profile alone" \
    "$status $err$(jq '.ranks | length' <<<"$out") $(summary job.json)" "0 2 finished 2 4"
profiled job.json 1 "$starter" 'bash -c "until grep -qs MPI_Barrier job.json.parts/node-0.json; do sleep 0.05; done"
    '"$prefix"'/bin/bindmap show --from job.json --json'
is "without %j, the next run replaces it, and can be read while it runs" \
    "$(summary <<<"$out"),$(summary job.json)" "running 1 1,finished 1 2"

fresh names
touch 7.3.json 7.3-{2..11}.json
profiled %j.json 2 SLURM_JOB_ID=7 SLURM_STEP_ID=3 "$starter" true
is "%j is Slurm's job and step, with the next free number" \
    "$(find . -size +0 -type f) $(jq -r .run.job 7.3-12.json)" "./7.3-12.json 7"
fresh folders
profiled %j/of-%j.json 1 PBS_JOBID=12.server/a "$starter" true
is "a folder with %j in its name is made" "$(find . -type f)" "./12.server_a/of-12.server_a.json"
fresh time
before=$(date -u +%Y%m%dT%H%M%SZ)
profiled %j 1 "$starter" true
ok "without a scheduler, %j is the time" sort -c <<<"$before"$'\n'"$(ls)"$'\n'"$(date -u +%Y%m%dT%H%M%SZ)"

fresh together
mkdir "$scratch"/job{1,2,3}
jobs=()
for job in 1 2 3; do
    scratch=$scratch/job$job profiled %j.json 1 SLURM_JOB_ID=7 "$starter" ": $job" &
    jobs+=($!)
done
wait "${jobs[@]}"
is "runs that start together in one batch job each keep their profile" \
    "$(echo *) $(jq -r '.run.command[1]' ./* | sort | xargs)" "7-2.json 7-3.json 7.json : 1 : 2 : 3"

# Who gets a profile

fresh option
profiled variable.json 2 "$prefix/bin/bindmap" run --profile option.json -- "$starter" true
profiled variable.json 2 BINDMAP_DISABLE=1 "$starter" true
is "--profile wins, and BINDMAP_DISABLE=1 writes nothing" "$status $err$(ls)" "0 option.json"

fresh hang
profiled missing/job.json 2 "$prefix/bin/bindmap" run --hang-timeout 1 -- "$starter" 'exec sleep 9 >&- 2>&-'
like "--hang-timeout ends a job whose profile cannot be written" "$status $err" \
    "^[1-9][0-9]* bindmap: BINDMAP_PROFILE: cannot write.*MPI_Barrier"

fresh children
singleton='unset PMI_FD PMI_PORT $(env | grep -oE "^(PMIX_|OMPI_MCA_(ess|orte|pmix))\w*"); '$starter
parents_ranks='jq -M ".ranks | length" job.json'
profiled %j.json 2 "$starter" "$singleton true"
if ((status == 0)); then
    is "a singleton that a rank starts gets no profile" "$err$(summary ./*)" "finished 2 4"
    # The second singleton starts once its parent shell has ended.
    profiled job.json 2 "$starter" "$singleton true; $parents_ranks; mkfifo go done
        ( (: <go; $singleton true; : >done) & ); : >go; : <done; $parents_ranks"
    is "... and leaves its parent's alone, also from the background" "$status $err$(xargs <<<"$out")" "0 2 2"
else
    ok "this MPI lets no rank start a singleton" eval '! launch 2 "$starter" "$singleton true"'
fi

if $MPI_CAN_SPAWN && need_root; then
    fresh spawn
    run launch_on 0 env LD_PRELOAD="$preload" BINDMAP_PROFILE=%j.json \
        "$builddir/test/preload/job_spawn" once
    is "a spawned job gets no profile" "$status $err$(jq -c '[.run.state, (.ranks | length)]' ./*)" \
        '0 ["finished",1]'
fi

# A profile that cannot be written

fresh failures
profiled missing/%j.json 2 "$starter" 'echo ran'
costs_one_line "a missing folder" "cannot write '$PWD/missing/.*No such file.*runs without a profile"
profiled . 2 "$starter" 'echo ran'
costs_one_line "a folder as the path" ".*Is a directory"
profiled "$(printf '%%j%.0s' {1..300})" 1 "$starter" 'echo ran'
costs_one_line "a path that is too long" ".*File name too long"
mkfifo pipe
profiled pipe 2 "$starter" 'echo ran'
costs_one_line "a pipe that nobody reads" ".*no process reads it"
limited cat pipe >piped &
profiled pipe 2 "$starter" true
wait $!
is "a pipe with a reader gets the profile" "$status $err$(summary piped)" "0 finished 2 4"

if need_root; then
    mkdir small && mount -t tmpfs -o size=256k tmpfs small
    profiled small/late.json 2 "$starter" 'cat /dev/zero >small/filler 2>/dev/null; sleep 0.4; echo ran'
    costs_one_line "a folder that fills while the job runs" ".*No space left"
    rm -r small/late.json*
    cat /dev/zero >>small/filler 2>/dev/null
    profiled small/%j.json 2 "$starter" 'echo ran'
    costs_one_line "a full folder" ".*No space left"
    is "... in which nothing is left" "$(ls small)" filler
    mount -o remount,ro small
    profiled small/%j.json 2 "$starter" 'echo ran'
    costs_one_line "a read-only folder" ".*Read-only file system"
    umount small
fi

wait $beside
# shellcheck source=/dev/null
. "$scratch/beside/result"
costs_one_line "a write that never ends" "the file could not be written within 10 s"
exec {stalled}>&-

# A watcher that cannot start. First the command fails after it has started, and then it is missing.

# on_two_nodes PATH
on_two_nodes() {
    run launch_on 0,1 sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec env "$@"' "$preload" BINDMAP_PROFILE="$1" \
        "$starter" 'echo ran'
}

if need_root; then
    on_two_nodes sound.json
    is "watchers that work on two nodes cost no line" "$status $out$err $(echo sound*)" "0 ran sound.json"
    printf '#!/bin/sh\necho broken >&2\nexit 1\n' >"$prefix/bin/bindmap"
    on_two_nodes broken.json
    costs_one_line "watchers that fail on two nodes" "the watcher of node0 did not start"
    is "... and the finished profile is still written" "$(summary broken.json)" "finished 2 4"
fi
rm "$prefix/bin/bindmap"
profiled pipe 2 "$starter" 'echo ran'
costs_one_line "a missing watcher, and then a failed write" "cannot start the watcher"
done_testing
