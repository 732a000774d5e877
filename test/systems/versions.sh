#!/bin/bash
# A build for Debian's PMIx 4 and hwloc 2 meets other versions of them when it runs. The variables
# BINDMAP_TEST_OPENMPI5, BINDMAP_TEST_PMIX6 and BINDMAP_TEST_HWLOC1 name the prefixes of those.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
programs=$builddir/test/launch
openmpi5=${BINDMAP_TEST_OPENMPI5:?} pmix6=${BINDMAP_TEST_PMIX6:?} hwloc1=${BINDMAP_TEST_HWLOC1:?}

refusal="the hwloc in this process has the interface of version 1\.11, but bindmap was built for 2\."
old_hwloc=(env "LD_PRELOAD=$hwloc1/lib/libhwloc.so.5")
run "${old_hwloc[@]}" "$bindmap" plan -n 1
like "with hwloc 1.11, the command fails and says why" "$((status > 0 && status < 128)) $err" "^1 .*$refusal"
run launch 2 "${old_hwloc[@]}" "$programs/pmix_only"
like "... and so does the creation of a map" "$status $err" "^1 .*$refusal"

# Open MPI 5 has the ABI of Open MPI 4, so the same programs run on it. It brings PMIx 5.
MPIEXEC=$openmpi5/bin/mpiexec
ranks=$(($(nproc) > 1 ? 2 : 1))
for version in 5 6; do
    # Both Open MPI and libbindmap have another PMIx in their run path, so this one is preloaded.
    ((version == 5)) && prefix=$openmpi5 || prefix=$pmix6
    with_pmix=(env "LD_PRELOAD=$prefix/lib/libpmix.so.2")
    LAUNCH_OPTIONS="--bind-to hwthread" \
        run launch "$ranks" "${with_pmix[@]}" "LD_LIBRARY_PATH=$openmpi5/lib" "$programs/job_joined"
    like "PMIx $version in Open MPI 5 gives the ranks and their masks" "$status $out" \
        "^0 joined, OpenPMIx $version\."
    run launch 2 "${with_pmix[@]}" LD_BIND_NOW=1 \
        "BINDMAP_TOPOLOGY=core:8 pu:1" BINDMAP_CPUS=5:6 "$programs/pmix_only"
    is "a program without MPI gets a map through PMIx $version" "$status $out" \
        "0 localhost/0/0/5 localhost/0/1/6 "
done
done_testing
