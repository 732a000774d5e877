#!/bin/bash
# ScaLAPACK's LU tests, which check their own residuals, on four ranks that only bindmap makes
# yield.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

if [[ $MPICC != /usr/bin/* || -n $SANITIZER_FLAGS ]]; then
    skip ScaLAPACK "it is built for Debian's MPIs, without sanitizers"
    done_testing
fi
folder=/usr/lib/$("$CC" -dumpmachine)/scalapack/$MPI_NAME-tests
need_program "$folder/xdlu" || done_testing
cd "$folder" || exit
for program in xdlu xzlu; do
    run launch 4 "${without_test_yields[@]}" "$bindmap" run -- "./$program"
    like "$program" "$status $(grep 'tests completed and' <<<"$out" | xargs)" \
        "^0 [1-9][0-9]+ tests completed and passed residual checks. 0 tests completed and failed"
done
done_testing
