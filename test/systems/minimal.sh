#!/bin/bash
# A build that lld has linked, for an Open MPI without Fortran, serves a program's collectives.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/../preload/common.sh"

is "lld has linked every library" "$(for library in "$builddir"/.libs/lib*.so; do
    readelf -p .comment "$library" | grep -q 'Linker: .*LLD' || echo "$library"
done)" ""
is "the MPI's header has C's datatypes, and none of Fortran's sized ones" \
    "$("$MPICC" -dM -E -include mpi.h -x c /dev/null |
        grep -oE '^#define MPI_(DOUBLE|(INTEGER|REAL|COMPLEX)[0-9]+) ' | xargs)" "#define MPI_DOUBLE"

run launch 2 "$bindmap" run -- "$built/job_calls"
serves "a plain program" 1800
under 2 coll/job_types
check "datatypes of every constructor" "$(served bcast) > 0"
done_testing
