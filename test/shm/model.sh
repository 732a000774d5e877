#!/bin/bash
# Checks the model of the queue protocol with spin: the protocol holds in every interleaving, and
# spin finds an error for each bug that the model can inject.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

verify() {
    (cd "$scratch" && spin "$@" -a "$srcdir/test/shm/queue.pml" && cc -DSAFETY -w -o pan pan.c &&
        limited ./pan -w22)
}

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "model" "it does not depend on the build"
elif need_program spin; then
    run verify
    like "no stale read and no deadlock" "$out" "errors: 0"
    is "the search is complete" "$status $(grep -c 'not completed\|too small' <<<"$out")" "0 0"
    for bug in NO_RETIRE RELAXED_PUBLISH RELAXED_FINISH NO_FINGERPRINT EARLY_REUSE; do
        run verify "-DBUG_$bug"
        like "$bug is caught" "$out" "assertion violated"
    done
fi
done_testing
