#!/bin/bash
# Test `bindmap run --place` where Hydra has two proxies on one host, and the second starts late.
# shellcheck source=test/cli/common.sh disable=SC2016
. "$(dirname "$0")/../cli/common.sh"
if [[ $MPI_NAME != mpich ]]; then
    skip "Hydra's proxies" "needs MPICH"
    done_testing
fi
need_root || done_testing
export BINDMAP_PLACE_TIMEOUT=20

# This stands in for ssh, and delays the third proxy by 1.5 s. With DELAY=shell, the delay is in the
# start-up file of the shell on the remote host, and with DELAY=prefix in a command before the proxy.
# With DELAY=connection, it comes before that shell. With DELAY=hidden, nothing shows meanwhile that
# a proxy is on its way, as on a real remote host. The host 10.77.0.2 is node1.
cat >"$scratch/ssh" <<'SCRIPT'
#!/bin/bash
while [[ $1 == -* ]]; do shift; done
set -- "${1/10.77.0.2/node1}" "${@:2}"
[[ $* == *"--proxy-id 2"* ]] || exec "$HOSTS" "$@"
export HOST=$1 COMMAND=${*:2}
case $DELAY in
none) exec "$HOSTS" "$@" ;;
shell) exec env -u COMMAND nsenter -t "$(<"$HOSTS_DIR/$1")" -n -u -i -m --wd="$PWD" \
    env BASH_ENV="$0.rc" bash -c "$COMMAND" ;;
prefix) exec "$HOSTS" "$HOST" "sleep 1.5; exec $COMMAND" ;;
connection) sleep 1.5 && "$HOSTS" "$@" ;;
hidden) exec bash -c 'sleep 1.5 && exec "$HOSTS" "$HOST" "$COMMAND"' ;;
esac
SCRIPT
echo 'unset BASH_ENV; sleep 1.5' >"$scratch/ssh.rc"
chmod +x "$scratch/ssh"

wrapper=()
# late DELAY ARGUMENT...: run `bindmap run --place` with ranks 0 and 2 on node1.
late() {
    DELAY=$1 HOSTS=$tools/hosts run limited "$tools/hosts" 2 "$MPIEXEC" \
        -launcher-exec "$scratch/ssh" -hosts "${twice:=node1},node0,$twice" -n 3 \
        "${wrapper[@]}" "$bindmap" run --place "${@:2}"
}
# is_waited_for NAME DELAY: the ranks on node1 divide its cores.
is_waited_for() {
    BINDMAP_TOPOLOGY='core:4 pu:1' late "$2" "$probe" OMP_PLACES
    is "$1" "$status $(by_rank echo "$out")$err" "0 {0},{1}:{0},{1},{2},{3}:{2},{3}"
}
for delay in shell prefix connection; do
    is_waited_for "a proxy that is delayed by its $delay is waited for" $delay
done
twice=10.77.0.2 is_waited_for "so is one whose host is listed by its address" connection
wrapper=(bash -c '((PMI_RANK < 2)) || sleep 1.5; exec "$@"' -)
is_waited_for "so is a rank that sleeps before bindmap" none
wrapper=()

IFS=: read -r first second < <(planned_masks -n 2 --threads 1 2>/dev/null)
if [[ -n $second ]]; then
    # The early ranks stay until the late one has started, as they would in MPI_Init.
    late hidden --threads 1 --within "$first,$second" bash -c '"$0"; ((PMI_RANK < 2)) || touch "$1"
        until [[ -e $1 ]]; do sleep 0.05; done' "$probe" "$scratch/started"
    is "a proxy that comes unannounced takes the free cores" "$status $(by_rank echo "$out")$err" \
        "0 $first:$first:$second"
fi

is "hosts from Slurm are placed" "$(SLURM_JOBID=1 SLURM_NODELIST='node[0-1]' SLURM_NNODES=2 \
    SLURM_JOB_NODELIST='node[0-1]' SLURM_JOB_NUM_NODES=2 SLURM_TASKS_PER_NODE='2(x2)' \
    BINDMAP_TOPOLOGY='core:2 pu:1' by_rank limited "$tools/hosts" 2 \
    "$MPIEXEC" -n 3 "$bindmap" run --place "$probe" OMP_PLACES)" "{0}:{1}:{0},{1}"
done_testing
