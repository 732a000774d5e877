#!/bin/bash
# Test orders under a real Slurm of three hosts, in allocations with uneven slots.
# shellcheck source=test/order/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

need_root || done_testing
need_program slurmctld slurmd srun munged || done_testing
export PATH=$builddir:$scratch:$PATH

# cluster COMMAND...: start a Slurm on the hosts of test/tools/hosts, and run the command. The hosts
# claim 6, 4 and 5 CPUs, which the machine need not have, so Slurm binds nothing.
cat >cluster <<'SCRIPT'
#!/bin/bash
set -eu
state=$PWD/state
mkdir "$state"
(umask 077 && head -c 64 /dev/urandom >"$state/key")
munged -f --key-file="$state/key" --socket="$state/munge" --pid-file="$state/munged.pid" \
    --log-file="$state/munged.log" --seed-file="$state/seed" 2>/dev/null
export SLURM_CONF=$state/slurm.conf
printf '%s\n' ClusterName=test SlurmctldHost=node0 "AuthInfo=socket=$state/munge" SlurmUser=root \
    "StateSaveLocation=$state" "SlurmdSpoolDir=$state/%n" "SlurmctldPidFile=$state/slurmctld.pid" \
    "SlurmdPidFile=$state/%n.pid" ProctrackType=proctrack/linuxproc SelectType=select/cons_tres \
    SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides "NodeName=node0 CPUs=6" \
    "NodeName=node1 CPUs=4" "NodeName=node2 CPUs=5" "PartitionName=test Nodes=ALL Default=YES" \
    >"$SLURM_CONF"
slurmctld
for host in node{0..2}; do "$HYDRA_LAUNCHER_EXEC" $host slurmd; done
for _ in {1..100}; do
    [[ $(sinfo -h -o %t) == idle ]] && break
    sleep 0.2
done
"$@"
SCRIPT
printf '#!/bin/sh\necho "$("%s") $(hostname)"\n' "$probe" >PROGRAM

# Each case saves where its tasks ran, and where the order wants them.
cat >case <<'SCRIPT'
#!/bin/bash
bindmap order --grid "$1" --json >"$1.json"
srun -n "$2" $(bindmap order --grid "$1" --emit slurm -o order.txt) PROGRAM >"$1.ran"
SCRIPT
chmod +x cluster case PROGRAM

# A ring of 4 ranks that ran round-robin on two hosts of two CPUs.
grid_traffic 4 0 | as_profile '. % 2' |
    jq '.launcher = "slurm" | .ranks[2, 3].cpus = "1"' >"my job.json"
"$bindmap" show --from "my job.json" | tail -n 1 >line

LAUNCH_TIMEOUT=120 run limited "$tools/hosts" 3 ./cluster bash -c '
    salloc -Q -N 3 -n 15 bash -c "./case 3x5 15; ./case 2x4 8; ./case 2 2"
    salloc -Q -N 3 -n 15 srun -n 1 -N 1 bindmap order --grid 5x3 --json >step.json
    sbatch -Q -W -N 2 --ntasks-per-node=2 -o line.ran -e line.err --wrap "bash line"'

for sizes in '3x5:6 4 5' '2x4:4 2 2' '2:1 1'; do
    grid=${sizes%:*}
    is "srun obeys the order of --grid $grid" \
        "$(node_sizes <"$grid.json") $(sort -n "$grid.ran" | cut -d' ' -f1,3)" \
        "${sizes#*:} $(jq -r '.ranks[] | "\(.rank) node\(.node)"' "$grid.json")"
done
is "within a step, the slots are still the job's" "$(node_sizes <step.json)" "6 4 5"
if (($(nproc) >= 2)); then
    two=$(planned_masks -n 2)
    err=$(<line.err)
    is "the suggested line binds the ranks, and puts neighbours on one host" \
        "$(sort -n line.ran | cut -d' ' -f2 | paste -sd:) $(sort -n line.ran | cut -d' ' -f3 |
            uniq -c | awk '{ print $1 }' | xargs)" "$two:$two 2 2"
fi
done_testing
