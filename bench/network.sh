#!/bin/bash
# Time the collectives on 3 hosts of 4 ranks each, with links of 1 Gbit/s. The hosts are simulated
# with Linux namespaces. Run it as root from a build folder after `make bench`.
#
#   network.sh [OPTION of bench/collectives...]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

HOSTS_RATE=1gbit LAUNCH_TIMEOUT=${LAUNCH_TIMEOUT:-300} launch_on 0,0,0,0,1,1,1,1,2,2,2,2 \
    "$bindmap" run -- "$builddir/bench/collectives" -t network -w 1 -r 5 "$@"
