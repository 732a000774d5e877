#!/bin/bash
# Jobs that bindmap cannot serve run as they would without it, and `run` says what is left out.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

library=$builddir/.libs/libbindmap-preload.so
job=$built/job_calls
cd "$scratch" || exit
alone() { run limited "$tools/isolate" "$@"; }

# says NAME STATUS REGEX: the last run ended with STATUS, and bindmap printed one line, which
# matches.
says() { like "$1" "$status $(grep -c '^bindmap' <<<"$err") $(grep '^bindmap' <<<"$err")" "^$2 1 bindmap: $3"; }
is_silent() { is "$1" "$status $(grep bindmap <<<"$err")" "0 "; }

# Turned off

run launch 2 env BINDMAP_DISABLE=1 LD_PRELOAD="$library" "$job"
is_silent "BINDMAP_DISABLE=1 prints no statistics"
BINDMAP_DISABLE=1 run launch 2 "$bindmap" run --profile off.json -- "$job"
says "... and explains a missing profile" 0 "--profile: no file was written: BINDMAP_DISABLE is set"
run launch 1 "$bindmap" run --place --no-collectives -- cat /proc/self/maps
is "--no-collectives loads nothing" "$status $(grep -c 'libbindmap' <<<"$out") ${out:+maps}" "0 0 maps"
run launch 2 "$bindmap" run --no-collectives --report report.json -- "$job"
is "... unless an option needs it" "$status $(counts total) $(jq '.ranks | length' report.json)" "0 0 1800 2"

# A rank without the preload

# `sh -c "$all_but" RANK bindmap run -- PROGRAM` runs the program under bindmap on every rank but
# RANK.
all_but='rank=${PMI_RANK:-$PMIX_RANK}; [ "$rank" != "$0" ] || shift 3; exec "$@"'
for rank in 0 2; do
    run launch 3 sh -c "$all_but" "$rank" "$bindmap" run -- "$job" dup
    says "rank $rank lacks the preload" 0 "rank $rank does not run under bindmap; the job runs without"
done
if [[ $MPI_HAS_SESSIONS == yes ]]; then
    run launch 3 sh -c "$all_but" 1 "$bindmap" run -- "$job" session
    is "... in a session" "$status $(counts total)" "0 0 900"
    like "... where the statistics give the reason" "$err" "barrier +0 +100 +foreign job: 100"
fi
if need_root; then
    if [[ $MPI_NAME == mpich ]] && ! is_mvapich; then # which cannot start such a job by itself
        run launch 1 "$bindmap" run -- "$job" : -n 1 env UCX_TLS=self,tcp unshare -pf --mount-proc "$bindmap" run -- "$job"
        serves "a rank in a PID namespace of its own is seen to have the preload" 1800
    fi
    BINDMAP_START_TIMEOUT=2 run launch_on 0,0,1 sh -c "$all_but" 2 "$bindmap" run -- "$job"
    like "on several nodes, the job ends and names the cause" "$((status != 0 && status != 124)) $err" \
        "^1 .*bindmap: some ranks of this job do not run under bindmap"
fi

# Files that cannot be written

echo '#include <dlfcn.h>
int main(int argc, char **argv) {
    void *mpi = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    ((int (*)(void *, void *)) dlsym(mpi, "MPI_Init"))(0, 0);
    return ((int (*)(void)) dlsym(mpi, "MPI_Finalize"))();
}' | cc -x c - -o by-handle -ldl
run launch 2 "$bindmap" run --profile handle.json -- ./by-handle "$(mpi_library_of "$job")"
says "MPI through a dlopen handle" 0 "--profile: no file was written: .*dlopen handle"
echo 'int main(void) { return 0; }' | cc -static -x c - -o static
run launch 2 "$bindmap" run --report static.json --profile static.json -- ./static
says "a static program" 0 "--report and --profile: no file was written: .*statically"
alone sh -c 'setsid "$@" 2>&1 | cat >&2' sh "$bindmap" run --profile killed.json -- sh -c 'kill -KILL 0'
says "a rank whose process group is killed" 0 "--profile: no file was written"
run launch 2 sh -c '[ "${PMI_RANK:-$PMIX_RANK}" != 0 ] || exec "$0" run "$3"; exec "$0" run "$@"' \
    "$bindmap" --profile late.json "$job"
like "an option that rank 0 lacks" "$status $err" "^0 .*--profile: no file is written, since rank 0 lacks"

# A rank starts a singleton MPI program, which inherits the launcher's variable with the job's size

build "$MPICC" starter.c starter
singleton='unset PMI_FD PMI_PORT $(env | grep -oE "^(PMIX_|OMPI_MCA_(ess|orte|pmix))\w*"); ./starter true'
run launch 2 ./starter "$singleton"
if ((status == 0)); then
    BINDMAP_STATS='' run launch 2 "$bindmap" run --report parent.json -- ./starter "$singleton"
    is_silent "a rank starts a singleton"
    is "... which leaves the job's report alone" "$(jq '.ranks | length' parent.json)" 2
else
    skip "a rank starts a singleton" "this MPI does not allow it"
fi

# The other MPI, for which the build has no back end

other=openmpi names="Open MPI"
[[ $MPI_NAME == openmpi ]] && other=mpich names=MPICH
need_program "mpicc.$other" gfortran || done_testing
on_other() { MPI_NAME=$other MPIEXEC=mpiexec.$other run launch 2 "$@"; }
left_out="[a-z_]+ uses $names .* has no back end; the job runs without bindmap's collectives"
RPATH_LDFLAGS='' SANITIZER_FLAGS=''
build "mpicc.$other" job_calls.c other
build "mpicc.$other" job_calls.c other.so -shared -fPIC
build "mpifort.$other" calls.F90 fortran -DUSE_MPI -fallow-argument-mismatch

on_other "$bindmap" run --profile other.json -- ./other dup
says "the other MPI" 0 "$left_out, without --profile$"
on_other "$bindmap" run -- sh -c '"$0"; exit' ./fortran
says "... in Fortran, behind a script" 0 "$left_out$"
# The loader may have been built with ASan, which would report the other MPI's own leaks.
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 on_other "$bindmap" run -- "$built/plugin_loader" ./other.so
says "... loaded late" 0 "$left_out$"
LD_PRELOAD=$library on_other ./other others
is_silent "... under a plain preload"
if (($(nproc) > 1)); then
    on_other "$bindmap" run --place --threads 1 -- sh -c './other && grep Cpus_allowed_list /proc/self/status'
    is "... is still placed" "$status $(sort -u <<<"$out" | wc -l)" "0 2"
fi

# MPICH 5 refuses Open MPI's launcher by itself.
if [[ $MPI_NAME == openmpi ]] || ((MPI_MAJOR < 5)); then
    on_other "$bindmap" run -- "$job"
    says "the other MPI's mpiexec is an error" 2 "job_calls: its MPI is .* does not join"
fi
run launch 2 "$bindmap" run -- ./other
says "... also for a program of the other MPI" 2 "other: its MPI is .* does not join"
done_testing
