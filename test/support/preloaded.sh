# shellcheck shell=bash
# Helpers for scripts that run programs under `bindmap run` and read the BINDMAP_STATS table. Such
# a script sources this file in place of lib.sh.
#
# WHERE is a number of ranks on one host, or a layout of hosts for launch_on, such as 0,1,0.
# PROGRAM is a path from the build's test folder, such as coll/job_types.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export BINDMAP_STATS=1

# The words that `under` puts before `bindmap run` on each rank.
rank_prefix=()

# can_use WHERE: record a skip and return 1 if WHERE has several hosts and the user is not root.
can_use() { [[ $1 != *,* ]] || need_root; }

# run_at WHERE COMMAND...: launch the command, and set $out, $err and $status.
run_at() { if [[ $1 == *,* ]]; then run launch_on "$@"; else run launch "$@"; fi; }

# under WHERE PROGRAM [ARG...]: launch the program under bindmap, and set $out, $err and $status.
under() { run_at "$1" "${rank_prefix[@]}" "$bindmap" run -- "$builddir/test/$2" "${@:3}"; }

# setting WHERE: describe the ranks, the machine and the rules, for the title of a test.
setting() {
    echo "on $1${BINDMAP_CPUS:+, pretend sockets}${BINDMAP_RULES:+, with ${BINDMAP_RULES##*/}}"
}

# counts ROW: print "SERVED PASSED", the calls that bindmap served and passed on to the MPI in the
# last run. ROW is a collective, or "total". The tables of spawned jobs are added in.
counts() {
    awk -v name="$1" '$2 == name { s += $3; p += $4 } END { print s + 0, p + 0 }' <<<"$err"
}
served() { counts "$1" | cut -d' ' -f1; }
passed() { counts "$1" | cut -d' ' -f2; }

# check NAME CONDITION: the last run ended with status 0, and the arithmetic condition holds.
check() {
    if ((status == 0 && ($2))); then
        pass "$1"
    else
        fail "$1" "status $status; $2" "$out" "$err"
    fi
}

# cases WHERE PROGRAM PERCENT CASE...: run the program's cases in one job under bindmap, and report
# on each. Unless PERCENT is "-", bindmap must serve some calls, and at least that share of them.
# The program uses run_cases() of support/program.h.
cases() {
    local name
    can_use "$1" || return
    under "$1" "$2" "${@:4}"
    for name in "${@:4}"; do
        check "$name $(setting "$1")" "$(grep -cx "$name" <<<"$out") > 0"
    done
    [[ $3 == - ]] || check "... and bindmap serves some calls, at least $3%" \
        "$(served total) > 0 && (100 - $3) * $(served total) >= $3 * $(passed total)"
}
