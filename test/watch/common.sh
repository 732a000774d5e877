# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in this folder, which source this file in place of lib.sh.
# shellcheck source=test/preload/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../preload/common.sh"

unset BINDMAP_STATS
here=$srcdir/test/watch
troubles=$builddir/test/watch/job_troubles
hangs=$builddir/test/watch/job_hangs
cd "$scratch" || exit

# joined FILE FILTER: apply a jq filter to the profile, with its parts joined.
joined() { "$bindmap" show --from "$1" --json | jq -rc "$2"; }

# eventually FILE CONDITION: wait up to 40 s for the joined profile to meet a jq condition.
eventually() {
    local end=$((SECONDS + 40))
    until [[ $(joined "$1" "$2" 2>/dev/null) == true ]]; do
        ((SECONDS < end)) || return 1
        sleep 0.2
    done
}

# descendants PID: list the processes below one. A watcher is not among them.
descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

# ranks_below PID: list the ranks of the job that a background command of this script has started.
ranks_below() {
    local process
    for process in $(descendants "$1"); do
        [[ $(readlink "/proc/$process/exe") != */job_* ]] || echo "$process"
    done
}

# watchers_here: list the watchers of the jobs that run in the current folder.
watchers_here() {
    local process
    for process in $(pgrep -f '^bindmap watch-node$'); do
        [[ $(readlink "/proc/$process/cwd") != "$PWD" ]] || echo "$process"
    done
}
