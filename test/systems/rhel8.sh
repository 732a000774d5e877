#!/bin/bash
# The build of the stage rhel8 is what it claims to be. The stage's other tests show that it works.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
imports() { nm -D --undefined-only "$builddir"/.libs/lib*.so | something; }

printf '%s\n' '#include <gnu/libc-version.h>' '#include <stdio.h>' \
    'int main(void) { return puts(gnu_get_libc_version()) < 0; }' | "$CC" -x c - -o "$scratch/libc"
is "programs run on glibc 2.28" "$("$scratch/libc")" 2.28
like "no library needs a later glibc" "$(imports | grep -oP '@GLIBC_\K[0-9.]+' | sort -V | tail -n 1)" \
    '^2\.(1?[0-9]|2[0-8])(\.|$)'
is "no library calls hwloc for CPU kinds or memory attributes" \
    "$(imports | grep -oE 'hwloc_(cpukinds|memattr|topology_load)' | sort -u)" hwloc_topology_load
is "configure has gone on without PMIx and CPU kinds" "$HAVE_PMIX $HWLOC_HAS_KINDS" "false false"
done_testing
