# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in this folder, which source this file in place of lib.sh.
# shellcheck source=test/preload/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../preload/common.sh"

here=$srcdir/test/lend
job=$builddir/test/lend/job_lend
unset "${!OMP_@}"
cd "$scratch" || exit

# Two ranks get a core each, in one NUMA node, on any machine.
two_cores=$(hwloc-calc --physical-output -I pu numa:0.core:0-1 2>/dev/null)
if [[ $(hwloc-calc -N core numa:0.core:0-1 2>/dev/null) != 2 ]]; then
    skip "lending" "needs two cores"
    done_testing
fi
lend=("$bindmap" run --place --within "$two_cores" --lend)

# loans: print the number of loans in the statistics of the last run.
loans() { sed -n 's/.* were lent, in \([0-9]*\) loans.*/\1/p' <<<"$err" | something; }
