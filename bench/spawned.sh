#!/bin/bash
# Time an 8-byte allreduce between a parent and its spawned child on one node. Open MPI spawns only
# on a host with a network, so the job runs on a simulated host. Run it as root, from a build folder
# after `make bench`.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

# Each process has a core here, so undo the tests' settings, which would slow the MPI down.
launch_on 0 env -u LD_PRELOAD -u UCX_TLS OMPI_MCA_mpi_yield_when_idle=0 \
    "$bindmap" run -- "$builddir/bench/collectives" -m -c allreduce -s 8
