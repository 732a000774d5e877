#!/bin/bash
# What --profile and --hang-timeout record, in short jobs that are right on a busy machine too. Each
# job is launched on the MPI under test.
# shellcheck source=test/watch/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

before=$(date -u +%FT%TZ)
words=($'a "b"\n\e[31m' '' "é\\")
SLURM_JOB_ID='' PBS_JOBID=4711.server run launch 2 "$bindmap" run --profile job.json -- env X=1 "$troubles" memory 0.05 "${words[@]}"
is "a job that ends well leaves one file, and no watcher" "$status $err$(ls) $(watchers_here)" "0 job.json "
is "its command, start and job" "$(jq -c --arg before "$before" --arg after "$(date -u +%FT%TZ)" '.run |
    [.state, .job, .mpmd, .command == $ARGS.positional, $before <= .started and .started <= $after]' job.json \
    --args env X=1 "$troubles" memory 0.05 "${words[@]}")" '["finished","4711.server",null,true,true]'
is "the peak of memory that was freed again, and the CPU time" \
    "$(jq -c '[.ranks[1].peak_bytes - .ranks[0].peak_bytes > 60e6, all(.ranks[]; .cpu_seconds >= 0.05)]' job.json)" \
    "[true,true]"

run launch 1 "$bindmap" run --profile job.json -- "$troubles" phases 0.1 : \
    -n 1 "$bindmap" run --profile job.json -- "$troubles" phases 0.11
is "ranks with different commands" "$(jq -c '.run | [.command[2], .mpmd]' job.json)" '["0.1",true]'
is "MPI_Pcontrol leaves out calls and bytes" \
    "$(jq -c '[.ranks[].sent[].bytes, (.calls[] | select(.name == "MPI_Barrier").count)]' job.json)" \
    "[100000,100000,200]"

# In a row, the alltoall moves 3 * 2 blocks of 1000 bytes, the allgather 3 * 2 of 100, and the
# broadcast 2 of 10. In a column, the allreduce moves 2 of 8, and the gather 1 of 300.
run launch 6 "$bindmap" run --profile job.json -- "$builddir/test/watch/job_groups"
is "collectives on smaller communicators are traffic of their groups" \
    "$status $(jq -r '.groups[] | "\(.ranks) \(.bytes) \(.messages)"' job.json | xargs)" \
    "0 [0,1,2] 6620 14 [0,3] 316 3 [1,4] 316 3 [2,5] 316 3 [3,4,5] 6620 14"
is '... and are not in "sent"' "$(jq -c '[.ranks[].sent[]]' job.json)" "[]"
is "MPI-IO has its time and bytes" \
    "$(jq -c '.calls[] | select(.name == "MPI_File_write_at_all") | [.count, .bytes, .seconds > 0]' job.json)" \
    "[6,240,true]"

cp job.json earlier.json
run launch 2 "$bindmap" run --profile job.json -- ./no-such-program
ok "a job that fails to start keeps the earlier profile" cmp job.json earlier.json
chmod 640 job.json
run launch 2 "$bindmap" run --profile job.json -- "$troubles" crash 0.05
eventually job.json '.run.state == "stopped"'
is "after a crash, the profile is this run's, up to its end" \
    "$((status != 0)) $(joined job.json '[.run.state, .run.command[1], .ranks[].sent[].messages]')" \
    '1 ["stopped","crash",100,100]'
is "... and its parts have its permissions" "$(stat -c %a job.json job.json.parts{,/*} | xargs)" "640 750 640"

rm -r job.json* earlier.json
run launch 4 "$bindmap" run --hang-timeout 3 -- "$hangs" ring
like "--hang-timeout ends a deadlock with its account, and leaves no file" "$((status != 0 && status != 124)) $(ls) $err" \
    "^1  .*Deadlock: Ranks 0-3 wait for each other in MPI_Recv at job_hangs.c:$(grep -n '/\* receive' "$here/job_hangs.c" | cut -d: -f1)\."
done_testing
