#!/bin/bash
# Measure the network traffic of a 1 MiB broadcast among 12 ranks, placed round-robin on 3 hosts
# that are simulated with Linux namespaces.
# Run it as root from a build folder after `make bench`.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

launch_on 0,1,2,0,1,2,0,1,2,0,1,2 "$bindmap" run -- "$builddir/bench/traffic"
