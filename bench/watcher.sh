#!/bin/bash
# Measure the watcher's CPU time as a share of one core, on jobs with 128 threads on their node. It
# is taken from the watcher's start, within the job's first minute, when the watcher works most.
# Run it from a build folder after `make bench`.
#
#   [DURATION=55] [KIND=busy|dozing] watcher.sh [RANKS...]
# shellcheck source=test/watch/common.sh
. "$(dirname "$0")/../test/watch/common.sh"

duration=${DURATION:-55}
export LAUNCH_TIMEOUT=$((duration + 300))

# measure RANKS: the threads that the MPI starts come on top of the 128.
measure() {
    local watcher='' start
    launch "$1" "$bindmap" run --profile job.json -- "$builddir/bench/threads" $((128 / $1)) \
        $((duration + 3)) "${KIND:-busy}" &
    until [[ $watcher ]]; do
        kill -0 $! || exit
        sleep 0.2
        watcher=$(watchers_here | tail -n 1)
    done
    start=$EPOCHREALTIME
    sleep "$duration"
    # This clock counts the watcher's threads that have ended too, and finer than /proc/PID/stat.
    python3 -c 'import sys, time
ranks, watcher, start = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
share = time.clock_gettime(~watcher << 3 | 2) / (time.time() - start)
print(f"{ranks:5} {128 // ranks:12} {share:14.2%}")' "$1" "$watcher" "$start"
    wait $!
}

echo "RANKS THREADS EACH SHARE OF A CORE"
(($#)) || set -- 2 128
for ranks; do measure "$ranks"; done
