#!/bin/bash
# Jobs of a cross build, whose ranks are arm64 programs on Debian's MPICH, each under the emulator
# BINDMAP_TEST_EMULATOR. This system's own mpiexec starts them. An emulated program cannot execute
# another, so the preload is set directly, and not by `bindmap run`.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/../preload/common.sh"
read -ra emulator <<<"${BINDMAP_TEST_EMULATOR:?}"
cd "$scratch" || exit
module=(-shared -fPIC -O2)

# emulated RANKS PROGRAM...: launch a job. Its environment is for the emulator, so the preload of
# lib.sh is taken out of it. scripts/systems.sh says why the libraries are padded. UCX's default
# transport for shared memory hangs on the emulator's large pages, even without bindmap.
emulated() {
    find . -name '*.so' ! -name '.*' -exec truncate -s %64K {} +
    run launch "$1" env -u LD_PRELOAD UCX_TLS=self,sysv "${emulator[@]}" "${@:2}"
}
preloaded() { emulated "$1" -E "LD_PRELOAD=$builddir/.libs/libbindmap-preload.so" "${@:2}"; }

printf '%s\n' '#include <stdio.h>' '#include <unistd.h>' \
    'int main(void) { return printf("%d %d", getpagesize(), (char) -1) < 0; }' | "$CC" -x c - -o facts
is "pages have the size that was asked for, and char is unsigned" "$("${emulator[@]}" ./facts)" \
    "${emulator[-1]} 255"

preloaded 2 "$built/job_calls"
serves "the preload's jumps reach bindmap, and two processes share queues" 1800
preloaded 2 -E BINDMAP_DISABLE=1 "$built/job_calls"
is "with BINDMAP_DISABLE, they reach the MPI" "$status $(counts total)" "0 0 0"
preloaded 2 "$builddir/test/coll/job_types"
check "datatypes of every constructor" "$(served bcast) > 0"

# With -z now, a library's imports are on read-only pages by the time that they are redirected.
for binding in lazy now; do
    build "$MPICC" callers/binding.c binding.so "${module[@]}" "-Wl,-z,relro,-z,$binding"
    build "$MPICC" callers/mixed.c mixed -Wl,--no-as-needed -L. -l:binding.so "-Wl,-rpath,$scratch"
    preloaded 2 ./mixed
    is "a binding's PMPI_ imports are redirected (-z $binding)" "$status $(counts allreduce)" "0 200 0"
done

build "$CC" callers/stubs.c stubs.so "${module[@]}"
build "$MPICC" callers/main.c main.so "${module[@]}" -DEARLY
preloaded 1 "$built/plugin_loader" ./main.so ./stubs.so
is "a module keeps its own stubs of MPI" "$status $(xargs <<<"$out")" "0 6 6"

emulated 2 "$builddir/test/coll/job_library" every_call
is "every collective as a library call" "$status" 0
BINDMAP_TOPOLOGY='pack:2 [numa] l3:1 core:2 pu:1' BINDMAP_CPUS=0:2 \
    emulated 2 "$builddir/test/comm/job_array"
like "shared arrays" "$status $out" $'^0 Node 00\nPackage 01\n'

signed=(-O2 -mbranch-protection=standard -D_GNU_SOURCE "-I$srcdir/src" "-I$srcdir/include")
"$CC" "${signed[@]}" -shared -fPIC -o libmpi_signing.so "$srcdir/test/systems/signing_binding.c"
"$MPICC" "${signed[@]}" -rdynamic -o call_site "$srcdir/test/systems/call_site.c" \
    "$srcdir"/src/preload/{profile/caller,elf}.c -L. -lmpi_signing "-Wl,-rpath,$scratch"
emulated 1 ./call_site
is "a call's place is found through signed return addresses" "$status $out" "0 main"
done_testing
