#!/bin/bash
# Test how `bindmap order` fills the hosts of host files and of batch allocations. The script counts
# each host's ranks in the file that the command writes for the launcher.
# shellcheck source=test/order/common.sh
. "$(dirname "$0")/common.sh"

# fills NAME EXPECTED OPTION...: the hosts get these ranks, as in "a=12 b=4".
fills() {
    rm -f order.txt
    run "$bindmap" order --emit openmpi -o order.txt "${@:3}"
    is "$1" "$(sort order.txt | uniq -c | awk '{ print $2 "=" $1 }' | xargs)" "$2"
}

# repeat HOST COUNT...: print each host as many times as its count says.
repeat() { for (( ; $#; )); do seq "$2" | sed "s/.*/$1/" && shift 2; done; }

# ---- Host files

while IFS='|' read -r name text; do
    printf '%b' "$text" >hostfile
    fills "$name" "a=3 b=1 c=2" --grid 2x3 --hostfile hostfile
done <<'FILES'
Open MPI's form|a slots=3\nb slots=1 max_slots=8\nc max-slots=2\n
Open MPI's other words and comments|/* Our\nhosts */ a cpu = 3 // old\nz slots=0\nb\tCOUNT=1\nc slots=2 # x
Hydra's form, where a name alone has one slot|a:3\nb\nc:2 ifhn=c-ib binding=user:0,1\n
a host that comes again|a:2\nb:1\nA : 1\nc:2
PBS's form|a\na\na\nb\nc\nc\n
PBS's form, round-robin|a\nb\nc\na\nc\na\n
LSF's form with counts|# hosts\na 3\nb\nc\t2\n
CRLF, blank lines and a byte order mark|\xef\xbb\xbfa slots=3\r\n\r\n  b slots=1 \r\nc Slots=2\r\n
FILES
fills "ranges, users and addresses" "10.0.0.7=1 me@h.org=1 n09=2 n10=2" --grid 6 \
    --hostfile - <<<$'n[09-10]:2\nme@h.org\n10.0.0.7'

printf 'a slots=12\nb slots=4\n' >hostfile
fills "a small job fills the first hosts, as the launchers do" "a=8" --grid 8 --hostfile hostfile
fills "a profile's nodes are kept if they fit" "a=4 b=4" --from "$profile" --hostfile hostfile
fills "a profile's nodes give way to fewer slots" "a=5 b=3" --from "$profile" \
    --hostfile <(repeat a 5 b 3)
fills "--ranks-per-node overrides the slots" "a=8 b=8" --grid 16 --hostfile hostfile \
    --ranks-per-node 8
like "a host with more ranks than slots gets a warning" "$err" "b gets 8 ranks, but has 4 slots"
refuses "too few slots" "has 16 slots, but the job has 17 ranks; .*--ranks-per-node" order \
    --grid 17 --hostfile hostfile
fills "a plain list of names gets even shares" "a=4 b=3" --grid 7 --hostfile <(repeat a 1 b 1)
printf 'a slots=2\nb port=2222\n' >mixed
refuses "a host whose slots Open MPI would detect" "how many slots b has" order --grid 6 \
    --hostfile mixed
fills "such a host gets the cores of --topology" "a=2 b=4" --grid 6 --hostfile mixed \
    --topology 'core:4 pu:2'
like "a setting that the new file lacks gets a warning" "$err" "lacks 'port=2222'"

refuses "a file as --hosts" "--hosts: 'hostfile' is a file; .*--hostfile" order --grid 4 \
    --hosts hostfile
refuses "a missing file as --hosts" "--hostfile" order --grid 4 --hosts ./none
fills "a host that has a file's name" "hostfile=4" --grid 4 --hosts hostfile,
refuses "both options" "not both" order --grid 4 --hosts a --hostfile hostfile
refuses "a missing host file" "--hostfile: cannot read none" order --grid 4 --hostfile none
while IFS='|' read -r name text message; do
    printf '%b' "$text" >bad
    refuses "$name" "--hostfile: bad: $message" order --grid 2 --hostfile bad
done <<'FILES'
a title|Our hosts\na:2|line 1: 'hosts' follows the host
a misspelt key|a slots=2\nb slot=2|line 2: 'slot=2' is not a known setting
a count that is no number|a:two|line 1: 'two' is not a number of slots
a negative count|a slots=-2|line 1: '-2' is not a number of slots
a huge count|a slots=99999999999|line 1: .* is not a number of slots
two counts|a:2 slots=3|line 1: it gives the number of slots twice
the output of uniq -c| 12 a|line 1: 'a' follows the host
a table|a,2|line 1: 'a,2' is not the name of a host
shell syntax|$(a):2|line 1: .* is not the name of a host
an open comment|a:2 /* b|a comment .* has no end
no host|# none\n|it names no host
UTF-16|\xff\xfea\x00|line 1: .*not plain text
FILES
refuses "an endless line" "limit of 4095 bytes" order --grid 2 --hostfile <(yes | tr -d '\n')
refuses "endless lines" "limit of 8388608 lines" order --grid 2 --hostfile <(yes '')

# ---- PBS

export PBS_NODEFILE=nodes
repeat a 12 b 4 >nodes
fills "PBS: uneven slots" "a=12 b=4" --grid 4x4
fills "PBS: a small job uses all hosts, in proportion" "a=6 b=2" --grid 8
fills "PBS: what is left goes to the first hosts" "a=8 b=2" --grid 10
refuses "PBS: too few slots" "the allocation has 16 slots, but the job has 20" order --grid 20
grid_traffic 4x4 0 | as_profile '. % 2' >even.json
fills "PBS: the slots come before a profile's nodes" "a=12 b=4" --from even.json
repeat a 1 b 8 >nodes
fills "PBS: a first host with one slot is a compute node" "a=1 b=4" --grid 5
repeat a 1 b 1 >nodes
fills "PBS: a line for each node" "a=4 b=4" --grid 8
repeat a 2 >nodes
run "$bindmap" order --from "$profile" --json
is "a large job's profile can be studied in a small allocation" "$(node_sizes <<<"$out")" "4 4"
unset PBS_NODEFILE

# ---- LSF

repeat batch1 1 c1 42 c2 42 >nodes
fills "LSF's file as --hostfile" "c1=42 c2=42" --grid 84 --hostfile nodes
export LSB_DJOB_HOSTFILE=nodes
fills "LSF: the launch node gets no ranks" "c1=42 c2=42" --grid 84
like "LSF: the user is told so" "$err" "batch1 gets no ranks"
fills "LSF: the same for a small job" "c1=6 c2=6" --grid 12
fills "LSF: the same with --ranks-per-node" "c1=42 c2=42" --grid 84 --ranks-per-node 42
fills "LSF: the same for a profile" "c1=4 c2=4" --from "$profile"
fills "LSF: a job that needs the first host's slot gets it" "batch1=1 c1=42 c2=42" --grid 85
CSM_ALLOCATION_ID=7 refuses "LSF: but never under CSM" "has 84 slots" order --grid 85
repeat a 1 b 1 >nodes
refuses "LSF: a line is always a slot" "has 2 slots" order --grid 4
unset LSB_DJOB_HOSTFILE

# ---- Slurm

export SLURM_JOB_NODELIST='n[1-2]' SLURM_TASKS_PER_NODE=12,4
fills "Slurm: uneven tasks" "n1=12 n2=4" --grid 4x4
refuses "Slurm: too few tasks" "the allocation has 16 slots" order --grid 17
export SLURM_JOB_NODELIST='n[1-4]' SLURM_TASKS_PER_NODE='1(x2),10(x2)'
fills "Slurm: repeated counts" "n1=1 n2=1 n3=10 n4=10" --grid 22
fills "Slurm: a host whose share is 0" "n1=1 n3=2 n4=2" --grid 5
SLURM_STEP_ID=0 SLURM_TASKS_PER_NODE=1 SLURM_JOB_CPUS_PER_NODE='2(x3),4' \
    fills "Slurm: in a shell that srun started, the job's CPUs" "n1=2 n2=2 n3=2 n4=4" --grid 10
SLURM_TASKS_PER_NODE='4(x3)' refuses "Slurm: too few counts" "does not suit the 4 hosts" order \
    --grid 4
SLURM_TASKS_PER_NODE='4(x4' refuses "Slurm: a malformed list" "SLURM_TASKS_PER_NODE: .* not a list" \
    order --grid 4
done_testing
