#!/bin/bash
# An 8-byte allreduce between a parent and its spawned child on one node. Open MPI spawns only on a
# host with a network, so run it as root, from a build folder after `make bench`.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

# With a core for each process, the host gets its own best settings back.
launch_on 0 env -u LD_PRELOAD -u UCX_TLS OMPI_MCA_mpi_yield_when_idle=0 \
    "$bindmap" run -- "$builddir/bench/collectives" -m -c allreduce -s 8
