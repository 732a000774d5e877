# shellcheck shell=bash disable=SC2034
# Shared by the scripts that run named cases, which source this in place of lib.sh.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

arguments=$builddir/test/coll/job_arguments
life=$builddir/test/coll/job_lifecycle

# cases LAUNCHER WHERE JOB CASE...: the job prints the name of each case that passes.
cases() {
    local name
    run "$@"
    for name in "${@:4}"; do
        like "$name ($2)" "$status $out" "^0 (.*[[:space:]])?$name([[:space:]]|$)"
    done
}
