#!/bin/bash
# The example task prolog, under a real Slurm. All steps run in one Slurm, from the script "steps".
# shellcheck source=test/site/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
prolog=$prefix/share/bindmap/slurm-task-prolog

# exports [NAME=VALUE...] PROGRAM: print the names of the variables that the prolog sets, and its
# status.
exports() {
    { env -i SLURM_JOB_ID=1 HOME="$scratch" "$@" 2>&1; echo $?; } | sed 's/^export \([^=]*\)=.*/\1/' | xargs
}
is "the prolog keeps the user's settings" \
    "$(exports BINDMAP_PROFILE= BINDMAP_COLLECTIVES=1 "$prolog")" \
    "BINDMAP_PROLOG_JOB LD_PRELOAD OMPI_BINDMAP_ONE_NODE_ONLY ASAN_OPTIONS 0"
is "... and the user's own preload of bindmap, with its collectives" \
    "$(exports LD_PRELOAD="$preload" "$prolog")" "BINDMAP_PROLOG_JOB BINDMAP_PROFILE 0"
is "... and works as bash, with the user's strict options" \
    "$(exports SHELLOPTS=errexit:nounset bash --posix "$prolog")" \
    "BINDMAP_PROLOG_JOB LD_PRELOAD BINDMAP_COLLECTIVES OMPI_BINDMAP_ONE_NODE_ONLY ASAN_OPTIONS BINDMAP_PROFILE 0"
sed "s|'$(configured libdir)'|'$libdir'|" "$prolog" >copied
like "a copy uses the configured prefix" "$(env -i SLURM_JOB_ID=1 HOME="$scratch" sh ./copied)" \
    "LD_PRELOAD=$preload"
sed "s|'$(configured libdir)'|/missing|" "$prolog" >orphaned
is "without the library, it loads nothing" "$(exports sh ./orphaned)" "BINDMAP_PROLOG_JOB 0"

need_root || done_testing

# with_prolog COMMAND...: run the command with the variables that the prolog gives a batch script.
with_prolog() {
    local settings
    mapfile -t settings < <(env -i SLURM_JOB_ID=1 HOME="$scratch" "$prolog" | cut -d' ' -f2-)
    limited "$tools/hosts" 2 env "${settings[@]}" BINDMAP_START_TIMEOUT=2 "$@"
}
if [[ $MPI_NAME == openmpi ]]; then
    printf '#!/bin/sh\nunset LD_PRELOAD BINDMAP_PROFILE BINDMAP_COLLECTIVES\nexec %s "$@"\n' "$tools/hosts" >ssh
    chmod +x ssh
    two_nodes=({OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_agent="$PWD/ssh" "$MPIEXEC" --bind-to none -H 'node0,node1' -n 2)
    run with_prolog "${two_nodes[@]}" "$starter" 'echo ran'
    is "a job that reaches its second node by ssh is left alone" "$status $out$err $(ls bindmap-profiles)" "0 ran "
    run with_prolog "${two_nodes[@]}" "$prefix/bin/bindmap" run -- "$starter" true
    is "... except under bindmap run" "$status $err$(summary bindmap-profiles/*)" "0 finished 2 4"
fi

need_program slurmctld slurmd srun munged || done_testing
if ((MPI_MAJOR >= 5)) || [[ -n $SANITIZER_FLAGS ]]; then
    skip "steps under Slurm" "they are tested with Debian's MPIs, and without sanitizers"
    done_testing
fi

echo 'int main(void) { return 42; }' >plain.c
cc -static plain.c -o static
# Only MPICH comes as an archive. Its own libraries do not, so they stay shared.
archive=$(cc -print-file-name=libmpich.a)
[[ $MPI_NAME-$MPI_MAJOR != mpich-4 || ! -f $archive ]] ||
    "$MPICC" "$srcdir/test/preload/starter.c" "$archive" -Wl,--as-needed -l{ucp,ucs,hwloc,m} -o static-mpi
cc -fsanitize=address plain.c -o asan
printf '#!/bin/bash\n"%s" true\nexit 5\n' "$starter" >script
chmod +x script

# Each step has a home of its own, and leaves its output and its status in NAME.out.
cat >steps <<'END'
step() { mkdir -p "$1"; HOME=${home:-$PWD/$1} timeout 30 srun --overlap -O "${@:2}" &>"$1.out"; echo $? >>"$1.out"; }
meet() { echo "touch $1; until [ -e $2 ]; do sleep 0.05; done"; }
BINDMAP_STATS=1 step mpi -n 2 "$starter" 'echo $SLURM_JOB_ID.$SLURM_STEP_ID $LD_PRELOAD'
step together -n 2 "$starter" "$(meet one two)" &
HOME=$PWD/together timeout 30 srun --overlap -O -n 1 "$starter" "$(meet two one)"
wait
step static-step -n 1 ./static &
[[ ! -e static-mpi ]] || step static-mpi-step -n 2 ./static-mpi 'grep -c /libmpi /proc/$PPID/maps || true' &
step asan-step -n 1 ./asan &
step shell -n 1 sh -c 'echo hello' &
step script-step -Q -n 2 ./script &
home=/missing step homeless -n 2 "$starter" 'echo ran' &
BINDMAP_DISABLE=1 step out -n 2 "$starter" 'grep -c libbindmap /proc/$PPID/maps || true' &
BINDMAP_STATS=1 step asked -n 2 "$prefix/bin/bindmap" run -- "$starter" true &
wait
END
cat >job.sh <<'END'
#!/bin/bash
"$MPIEXEC" -n 1 "$starter" ': first'
"$MPIEXEC" -n 1 "$starter" ': second'
srun -O -n 2 "$starter" ': srun'
BINDMAP_DISABLE=1 srun -O -n 2 "$starter" ': opted out'
LD_PRELOAD=libm.so.6 srun -n 1 printenv LD_PRELOAD
touch batch.done
END
mkdir batch-home
[[ $MPI_NAME == mpich ]] && plugin=pmi2 || plugin=pmix
export starter prefix MPIEXEC
TASK_PROLOG=$prolog SLURM_MPI_TYPE=$plugin run limited "$tools/slurm" bash -c '
    echo "$LD_PRELOAD" >own-preload
    salloc -Q -N 1 --exclusive bash steps
    HOME=$PWD/batch-home sbatch -Q -N 1 --exclusive -o batch.out job.sh
    until [[ -e batch.done ]]; do sleep 0.1; done'
is "Slurm runs all jobs" "$status $err" "0 "

read -r step preloads <mpi.out
is "an MPI step is profiled into the user's private folder" \
    "$(ls mpi/*) $(summary mpi/*/*) $(stat -c %a mpi/bindmap-profiles) $(tail -n 1 mpi.out)" \
    "$step.json finished 2 4 700 0"
like "... with the collectives off" "$(<mpi.out)" "barrier +0 +4 +turned off"
is "... and the user's own preload first" "$preloads" "$(<own-preload):$preload"
like "bindmap run still serves the collectives, and is profiled" "$(<asked.out) $(summary asked/*/*)" \
    "barrier +4 +0.*0 finished 2 4$"
is "two steps at once have a profile each" "$(<together.out) $(summary together/*/* | tr , '\n' | sort | xargs)" \
    "0 finished 1 2 finished 2 4"
like "a static program runs as it is" "$(<static-step.out) $(ls static-step/*)" $'exit code 42\n42 $'
[[ $MPI_NAME-$MPI_MAJOR != mpich-4 || ! -f $archive ]] ||
    is "... and so does one with a static MPI" "$(xargs <static-mpi-step.out) $(ls static-mpi-step/*)" "0 0 "
like "... and so does one with AddressSanitizer" "$(<asan-step.out)" $'exit code 42\n42$'
is "a shell without MPI gets no file" "$(xargs <shell.out) $(ls shell/*)" "hello 0 "
is "an MPI program in a shell script is profiled" \
    "$(tail -n 1 script-step.out) $(summary script-step/*/*)" "5 finished 2 4"
like "a home that cannot be written costs one line" "$(sort homeless.out | paste -sd '|')" \
    "^0\|bindmap: BINDMAP_PROFILE: cannot write '/missing/[^|]*\|ran$"
is "a job that opts out has nothing loaded, and nothing written" "$(xargs <out.out) $(ls out)" "0 0 "
is "a batch script's mpiexec runs and steps are profiled, but not a step that opts out" \
    "$(jq -r '.run.command[1]' batch-home/*/* | sort | xargs)" ": first : second : srun"
is "... and its steps get the LD_PRELOAD that it chooses, as its own processes do" "$(<batch.out)" libm.so.6
done_testing
