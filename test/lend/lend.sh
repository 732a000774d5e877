#!/bin/bash
# `run --place --lend` on the MPI under test: its variables, and the masks that the kernel has.
# shellcheck source=test/lend/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

variables=(sh -c 'echo $OMP_NUM_THREADS $OMP_WAIT_POLICY ${OMP_PLACES-unpinned}')
run launch 2 "${lend[@]}" -- "${variables[@]}"
is "a rank gets twice as many threads as cores" "$status $(uniq <<<"$out")$err" "0 2 passive unpinned"
OMP_NUM_THREADS=3 OMP_WAIT_POLICY=active run launch 2 "${lend[@]}" -- "${variables[@]}"
is "... or the user's number, with no warning" "$status $(uniq <<<"$out")$err" "0 3 active unpinned"
BINDMAP_DISABLE=1 run launch 2 "${lend[@]}" -- "${variables[@]}"
is "... and no more threads than cores if the preload is off" "$status $(cut -d' ' -f1 <<<"$out" | uniq)$err" "0 1"
OMP_PROC_BIND=spread run "${lend[@]}" -- true
like "threads that cannot borrow get a warning" "$status $err" "^0 bindmap: warning: --lend: OMP_PROC_BIND pins"
run "$bindmap" run --lend -- true
like "--lend needs --place" "$status $err" "^2 .*need --place"

names=(in_allreduce sleeps_long pinned_threads_stay inherited_mask_is_undone after_many_pins)
! $MPI_CAN_IDLE || names+=(in_receive in_unseen_receive in_wait in_finalize)
run launch 2 "${without_test_yields[@]}" "${lend[@]}" -- "$job" "${names[@]}"
for name in "${names[@]}"; do check "$name" "$(grep -cx "$name" <<<"$out") == 1"; done
check "... and the statistics count the loans" "$(loans) >= ${#names[@]}"

run launch 2 "${lend[@]}" -- "$job" pinned_by_attributes
is "a loan ends although a thread is pinned by its attributes meanwhile" "$status $out" "0 pinned_by_attributes"
run launch 2 "${lend[@]}" -- "$job" without_threads
is "a program without threads gets no loan" "$status $(loans)" "0 0"
if $MPI_CAN_IDLE; then
    run launch 2 "${lend[@]}" -- "$job" stopped_borrower
    is "a borrower that stops holds nobody up" "$status $out" "0 stopped_borrower"
fi
done_testing
