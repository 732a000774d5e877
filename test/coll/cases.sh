#!/bin/bash
# The collectives on inputs that some MPI has got wrong, and at the limits of their resources.
# shellcheck source=test/support/preloaded.sh
. "$(dirname "$0")/../support/preloaded.sh"

arguments=coll/job_arguments lifecycle=coll/job_lifecycle library=$builddir/test/coll/job_library
digest() { grep digest <<<"$out"; }

cases 5 $arguments 0 strided empty in_place ignored_arguments bottom pairs invalid same_bits
first=$(digest)
cases 5 $arguments 100 same_bits
is "a second run gives the same bits" "$(digest)" "${first:-a digest}"

ok "every collective as a library call" launch 5 "$library" every_call
ok "a library call in a callback of MPI_Comm_free" launch 3 "$library" map_in_attribute

cases 4 $lifecycle 0 progress passive_rma descriptors callbacks
like "a collective is served during MPI_Finalize" "$out" finalizing
cases 3 $lifecycle 100 threads
cases 3 $lifecycle 100 latecomer
SOAK_CALLS=$((${BINDMAP_TEST_LONG:-0} ? 10000000 : 500000)) \
    cases 2 $lifecycle 0 soak progress churn many_alive
like "many_alive uses up the budget of shared memory" "$err" "past the budget: [1-9]"
under 2 coll/job_types
check "datatypes of every constructor" "$(served bcast) > 0"

if [[ $MPI_HAS_SESSIONS == no ]]; then
    skip "sessions" "this MPI has none"
else
    under 2 $lifecycle session
    check "a session with no MPI_COMM_WORLD" "$(served allreduce) == 1"
fi

for driver in libcuda.so.1 libhsa-runtime64.so.1; do
    cc -shared -fPIC -Wl,-soname,$driver -o "$scratch/$driver" "$srcdir/test/coll/mock_gpu.c"
    under 3 coll/job_gpu "$scratch/$driver"
    check "GPU buffers on some ranks ($driver)" "$(served total) > 0"
done

# on_one RANK VARIABLE=VALUE ROW: three ranks make two broadcasts, and only RANK has the setting.
# ROW is a regular expression for what follows "bcast" in the statistics.
on_one() {
    # shellcheck disable=SC2016
    run launch 3 "$bindmap" run -- \
        sh -c '[ "${PMI_RANK:-$PMIX_RANK}" != "$0" ] || export "$1"; exec "$2" two_bcasts' \
        "$1" "$2" "$builddir/test/$lifecycle"
    like "${2%%=*} on rank $1 alone" "$status $(tr -s ' ' <<<"$err")" "^0 .*bindmap: bcast $3"
}

printf '%s\n' "format 1" "bcast host bytes=0-100" >"$scratch/rules"
on_one 2 BINDMAP_COLLECTIVES=0 "0 6 turned off: 6"
on_one 1 BINDMAP_SHM_BUDGET=0 "0 6 past the budget: 6"
on_one 0 "BINDMAP_RULES=$scratch/rules" "3 3 chosen by the table: 3"
on_one 1 "BINDMAP_RULES=$scratch/rules" "6 0"
on_one 0 "BINDMAP_RULES=$scratch/missing" "0 6 set-up failed: 6.*set-up failed: .*missing"
on_one 1 "BINDMAP_SHM_DIR=$scratch/missing" "0 6 set-up failed: 6.*set-up failed: .*missing"

if need_root; then
    cases 0,1,0,1,2 $arguments 0 strided empty in_place bottom pairs invalid same_bits
    ok "library calls on three hosts" launch_on 0,1,0,1,2 "$library" every_call
    cases 0,0,1 $lifecycle 0 progress many_alive callbacks
    like "many_alive uses up the budget of shared memory" "$err" "past the budget: [1-9]"
    HOSTS_SHM=64m cases 0,0,0,0,0,0,0,0 $lifecycle 0 small_shm
    like "small_shm gives a message that names the way out" \
        "$err" "set-up failed: .*BINDMAP_SHM_DIR"
    if $MPI_CAN_SPAWN; then
        cases 0,0 $lifecycle 0 spawn
    fi
fi
done_testing
