#!/bin/bash
# Tests bindmap run --reorder. In a grid of 2 by 4 ranks on two hosts, 4 pairs of neighbours are on
# different hosts if each host has a row, but only 2 if each has a square tile.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

need_root || done_testing
blocks=0,0,0,0,1,1,1,1
reordered() { run launch_on "$1" "$bindmap" run --reorder -- "$built/job_cart" "${@:2}"; }

reordered $blocks 1 2 4
like "each host gets a tile" "$status $out" "^0 [1-8] 0 2$"
is "... whose collectives are served" "$(counts barrier)" "8 0"
reordered $blocks 0 2 4
is "ranks keep their numbers if the program says so" "$status $out" "0 0 0 4"
run launch_on $blocks "$bindmap" run -- "$built/job_cart" 1 2 4
is "... and without the option" "$status $out" "0 0 0 4"
reordered 0,1,0,1,0 1 1 4
like "round-robin ranks, of which one is outside the grid" "$status $out" "^0 [1-4] 1 1$"
done_testing
