#!/bin/bash
# bindmap run as a way to start programs, and the preload library in processes that do not use MPI.
# shellcheck source=test/preload/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

library=$builddir/.libs/libbindmap-preload.so
alone() { run limited "$tools/isolate" "$@"; }

run "$bindmap" run -- sh -c 'printf "%s|" "$@"; cat; exit 42' sh 'two words' '' --help <<<input
is "arguments, input and exit status pass through" "$status $out$err" "42 two words||--help|input"
run "$bindmap" run echo --report x
is "options end at the program" "$out" "--report x"

"$bindmap" run -- sh -c 'trap "exit 7" TERM; : >"$0"; while :; do sleep 0.05; done' "$scratch/up" &
limited sh -c 'until [ -e "$0" ]; do sleep 0.05; done' "$scratch/up"
kill -TERM $!
wait $!
is "a signal reaches the program" $? 7

LD_PRELOAD=libm.so.6 run "$bindmap" run -- "$bindmap" run -- printenv LD_PRELOAD
is "an existing LD_PRELOAD stays first, and bindmap's is added once" "$out" \
    "libm.so.6:$(realpath "$library")"

run "$bindmap" run
like "no program" "$status $err" "^2 bindmap: run: name a program"
run "$bindmap" run -- no-such-program
like "a missing program" "$status $err" "^127 bindmap: run: no-such-program: No such file"
run "$bindmap" run -- "$here/collectives.h"
like "a file that is no program" "$status $err" "^126 bindmap: run: .*collectives.h: Permission denied"
run "$bindmap" run --report "$scratch/missing/report.json" -- echo started
like "a report that cannot be written stops the run early" "$status $out$err" "^2 bindmap: --report: "

printf 'format 1\n\nbcast fastest\n' >"$scratch/rules"
BINDMAP_RULES=$scratch/rules run launch 2 "$bindmap" run -- "$built/job_calls"
like "bad rules, which only rank 0 reads, end the whole job" "$status $err" \
    "^2 .*BINDMAP_RULES: $scratch/rules: line 3: "

# Processes that never call MPI

signals() { "$@" grep -E '^Sig(Cgt|Ign|Blk)' /proc/self/status; }
is "signal handling is untouched" "$(signals env LD_PRELOAD="$library")" "$(signals env)"
files() { "$@" awk '$6 ~ /^\// { print $6 }' /proc/self/maps | sort -u; }
# Before glibc 2.34, libdl and libpthread are separate parts of the C library.
is "the library alone is loaded" "$(comm -3 <(files env) <(files "$bindmap" run --) |
    grep -vE '/lib(dl|pthread)[-.]' | xargs)" "$(realpath "$library")"

[[ -n $SANITIZER_FLAGS ]] ||
    is "a plain run loads no MPI of its own" "$(ldd "$bindmap" | grep -oE 'lib(mpi|hwloc|c\.)' | uniq)" libc.
exports() { nm -D --defined-only "$1" | awk '{ print $3 }' | sort | something; }
interpose=$builddir/.libs/libbindmap-interpose.so
is "only MPI's names are exported, and no PMPI" "$(exports "$library" | grep -cvE '^(MPI_|__gmon_start__$)')" 0
is "libbindmap-interpose exports only its entry points" "$(exports "$interpose" | xargs)" \
    "bindmap_route bm_backend_misfit"
is "programs do not get Jansson" "$(ldd "$interpose" | grep -oE 'jansson|hwloc' | uniq)" hwloc

echo 'int MPI_Init(int *c, char ***v) { return 5; }' | cc -shared -fPIC -x c - -o "$scratch/stub.so"
echo 'int MPI_Init(); int main() { return MPI_Init(0, 0); }' |
    cc -x c - -x none "$scratch/stub.so" -o "$scratch/serial"
run "$bindmap" run -- "$scratch/serial"
is "a serial program reaches its own stubs of MPI" "$status$err" 5

echo 'int MPI_Init(int *c, char ***v) __attribute__((weak)); int main() { return MPI_Init ? 1 : 6; }' |
    cc -fPIE -pie -x c - -o "$scratch/weak"
run "$bindmap" run -- "$scratch/weak"
is "a serial program that tests a weak symbol finds no MPI" "$status$err" 6

echo 'int MPI_Init() __attribute__((weak)), found;
    __attribute__((constructor)) static void look(void) { found = MPI_Init != 0; }' |
    cc -shared -fPIC -x c - -o "$scratch/looks.so"
echo 'extern int found; void *dlsym(); int main() { return 6 + found + 2 * !!dlsym(0, "MPI_Init"); }' |
    cc -x c - -x none "$scratch/looks.so" -ldl -o "$scratch/looks"
run "$bindmap" run -- "$scratch/looks"
is "... nor does a library's constructor, or dlsym" "$status$err" 6

# A real MPI needs large files itself, so this one is a mock with the marks of the build's ABI.
echo 'int MPI_Init() { return 5; } int PMPI_Initialized() { return 1; } int PMPI_Comm_create_keyval;' \
    "$(case $MPI_ABI in
        mpich) echo 'int MPIR_Dup_fn;' ;;
        openmpi) echo 'int ompi_mpi_comm_world;' ;;
        *) echo 'int PMPI_Abi_get_version(int *v) { return !(*v = 1); }' ;;
    esac)" | cc -shared -fPIC -x c - -o "$scratch/stub.so"
run sh -c 'ulimit -f 2 && exec "$@"' sh "$bindmap" run -- "$scratch/serial"
like "a small limit on file sizes raises no signal" "$status $err" "^5 bindmap: .*: File too large; the job runs"

# A build that has been copied to another folder

moved="$scratch/my tools"
backend=$moved/.libs/bindmap/backends-$PACKAGE_VERSION/$MPI_ABI
mkdir -p "$backend"
cp "$bindmap" "$moved"
cp "$library" "$moved/.libs"
cp "$interpose" "$backend"
ln -s "$moved/bindmap" "$scratch/link"
run launch 2 "$scratch/link" run -- "$built/job_calls"
serves "from a folder with a space, through a link" 1800
echo damaged >"$backend/libbindmap-interpose.so"
alone "$moved/bindmap" run -- "$built/job_calls"
like "a damaged back end is named, and the program runs" "$status $err" \
    "^0 bindmap: $backend/libbindmap-interpose.so: .*; the job runs without"
mv "${backend%/*}" "${backend%-*}-0.0.1"
alone "$moved/bindmap" run -- "$built/job_calls"
like "the back end of another release is not used" "$status $err" "^0 bindmap: .* has no back end;"
cp "$builddir"/bindmap-{main,mpi} "$moved"
run launch 2 "$moved/bindmap" show
like "without a back end, show says so once" "$status $(grep -c ^bindmap: <<<"$err") $err" \
    "^3 1 .*bindmap: no back end for .* is installed"
run "$moved/bindmap" show --topology "core:2 pu:1" --cpus 0:1
like "... and still shows a pretend job" "$status $out" "^0 2 ranks on 1 "
done_testing
