#!/bin/bash
# Inputs on which collectives have gone wrong in some MPI, and tight limits.
# shellcheck source=test/coll/common.sh
. "$(dirname "$0")/common.sh"

digest() { grep digest <<<"$out"; }

cases launch 5 "$arguments" strided empty in_place garbage bottom pairs invalid same_bits
first=$(digest)
cases launch 5 "$arguments" library
cases launch 5 "$arguments" same_bits
is "a second run gives the same bits" "$(digest)" "${first:-a digest}"

cases launch 4 "$life" progress passive_rma foreign descriptors callbacks
like "a collective is served during MPI_Finalize" "$out" finalizing
cases launch 3 "$life" threads
cases launch 3 "$life" latecomer
ok "datatypes of every constructor" launch 2 "$builddir/test/coll/job_types"
ok "a library call in a callback of MPI_Comm_free" launch 3 "$builddir/test/coll/job_cached"
SOAK_CALLS=$((${BINDMAP_TEST_LONG:-0} ? 10000000 : 500000)) cases launch 2 "$life" soak progress churn many_alive

if [[ $MPI_HAS_SESSIONS == no ]]; then
    skip "sessions" "this MPI has none"
else
    ok "a session with no MPI_COMM_WORLD" launch 2 "$life" session
fi

for driver in libcuda.so.1 libhsa-runtime64.so.1; do
    cc -shared -fPIC -Wl,-soname,$driver -o "$scratch/$driver" "$srcdir/test/coll/mock_gpu.c"
    ok "GPU buffers on some ranks ($driver)" \
        launch 3 "$builddir/test/coll/job_gpu" "$scratch/$driver"
done

# on_one RANK VARIABLE=VALUE EXPECTED: only that rank has the setting.
on_one() {
    # shellcheck disable=SC2016
    run launch 3 sh -c '[ "${PMI_RANK:-$PMIX_RANK}" != "$0" ] || export "$1"; exec "$2" outcomes' \
        "$1" "$2" "$life"
    like "${2%%=*} on rank $1 alone" "$status $out" "^0 $3"
}

printf '%s\n' "format 1" "bcast host bytes=0-100" >"$scratch/rules"
on_one 2 BINDMAP_COLLECTIVES=0 "2 turned off; outcomes"
on_one 1 BINDMAP_SHM_BUDGET=0 "2 past the budget; outcomes"
on_one 0 "BINDMAP_RULES=$scratch/rules" "1 served; 1 chosen by the table; outcomes"
on_one 1 "BINDMAP_RULES=$scratch/rules" "2 served; outcomes"
on_one 0 "BINDMAP_RULES=$scratch/missing" "2 set-up failed; .*missing"
on_one 1 "BINDMAP_SHM_DIR=$scratch/missing" "2 set-up failed; .*missing"

if need_root; then
    cases launch_on 0,1,0,1,2 "$arguments" strided empty in_place bottom pairs invalid same_bits library
    cases launch_on 0,0,1 "$life" progress many_alive callbacks
    HOSTS_SHM=64m cases launch_on 0,0,0,0,0,0,0,0 "$life" small_shm
    if $MPI_CAN_SPAWN; then
        cases launch_on 0,0 "$life" spawn
    fi
fi
done_testing
