#!/bin/bash
# bindmap works beside a real tracer, Debian's EZTrace, whichever of the two commands comes first.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

if [[ $MPICC != /usr/bin/* || -n $SANITIZER_FLAGS ]]; then
    skip "EZTrace" "it is built for Debian's MPIs, without sanitizers"
    done_testing
fi
need_program eztrace otf2-print || done_testing
cd "$scratch" || exit
ours=("$bindmap" run --report report.json --) theirs=(eztrace -t "$MPI_NAME")

# traced NAME WRAPPER...: run job_calls behind the wrappers, and check the output of both tools.
traced() {
    rm -rf report.json ./*_trace
    run launch 2 "${@:2}" "$built/job_calls"
    is "$1: the report is written, and one line says what is left" \
        "$status $(jq '.ranks | length' report.json) $(grep -c 'left to libeztrace.*MPI_Allreduce' <<<"$err")" "0 2 1"
    is "... the trace has every allreduce" \
        "$(otf2-print ./*_trace/*.otf2 2>/dev/null | grep -ciE '^ENTER .*mpi_allreduce')" 200
    is "... and bindmap serves what it does not wrap" "$(counts reduce_scatter_block)" "200 0"
}
traced "EZTrace inside" "${ours[@]}" "${theirs[@]}"
traced "EZTrace outside" "${theirs[@]}" "${ours[@]}"
done_testing
