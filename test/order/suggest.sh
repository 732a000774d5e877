#!/bin/bash
# Test the line that `bindmap show` suggests, by giving it to a shell and to the real launcher.
# shellcheck source=test/order/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# ---- Quoting

print_command=$builddir/test/order/print_command
is "plain words stay as they are" "$("$print_command" ./app -in a/b.txt --n=3,4 50% u@h:1)" \
    "./app -in a/b.txt --n=3,4 50% u@h:1"

words=('' 'a b' "it's" '"' '$(touch made)' '`touch made`' '; touch made' '*' '~' '#' '{a,b}' '!!' \
    "\\" 'é 日本' $'two\nlines\n' $'\e[2J\\\'7' $'\xff\xc3' $'\xe2\x80\xae' $'\xc2\x9b')
for ((byte = 1; byte < 256; byte++)); do
    printf -v word '%b' "\\x$(printf %02x $byte)"
    words+=("$word" "a${word}1")
done
line=$("$print_command" printf '%s\0' "${words[@]}")
ok "bash reads back every word" cmp <(bash -c "$line") <(printf '%s\0' "${words[@]}")
ok "no word runs as a command" test ! -e made
is "no control character or invalid byte is printed" \
    "$(printf '%s' "${line/é 日本/}" | LC_ALL=C tr -d ' -~' | wc -c)" 0
ok "sh reads back the words that can be printed" \
    cmp <(sh -c "$("$print_command" printf '%s|' "${words[@]:0:14}")") \
    <(printf '%s|' "${words[@]:0:14}")
printf '#!/bin/sh\necho ran\n' >a=b
chmod +x a=b
is "a first word with = is no assignment" "$(PATH=.:$PATH bash -c "$("$print_command" a=b)")" ran

# ---- The line

export PATH=$builddir:$scratch:$PATH
suggested() { "$bindmap" show --from "$1" | tail -n 1; }

for name in $'new\nline \e[2J\xff.json' "$(printf "'%.0s" {1..250})" '$(touch made) *.json'; do
    cp "$profile" "$name"
    rm -f order.txt
    run bash -c "mpiexec() { :; }; $(suggested "$name")"
    is "the profile's path is quoted" "$(xargs <order.txt) $(echo made*)" "node0:2 node1:2 made*"
done
like "a profile from a pipe has no path" "$(suggested <(cat "$profile"))" " --from PROFILE "
jq '.launcher = "slurm"' "$profile" >job.json
like "srun gets no -N" "$(suggested job.json)" '^  srun -n 8 \$\(.* --emit slurm '
jq '.launcher = "flux"' "$profile" >job.json
run bash -c "$(suggested job.json)"
is "for another launcher, the line saves the order" "$status $(node_sizes <order.json)" "0 4 4"

jq '.launcher = "intelmpi"' "$profile" >job.json
is "Intel MPI gets -machinefile" \
    "$(bash -c "mpiexec() { echo \"\$*\"; }; $(suggested job.json)" 2>/dev/null | cut -d' ' -f1-6)" \
    "-n 8 -machinefile ./order.txt bindmap run"

# ---- Real jobs

need_root || done_testing
printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC" >mpiexec
# The profiles lose their command, so that the line starts this script.
printf '#!/bin/sh\necho "$("%s") $(hostname)"\n' "$probe" >PROGRAM
chmod +x mpiexec PROGRAM

# paste_after LAYOUT LENGTH...: profile a grid on two hosts that pretend to have two CPUs, and run
# the line that is suggested. Set $planned to the host of each rank in the order.
paste_after() {
    launch_on "$1" env BINDMAP_TOPOLOGY='core:2 pu:1' "$bindmap" run --profile whole.json -- \
        "$builddir/test/order/job_grid" 1 8 0 "${@:2}" >/dev/null
    jq 'del(.run.command)' whole.json >"my job.json"
    planned=$("$bindmap" order --from whole.json --json 2>/dev/null |
        jq -r '.ranks[] | "node\(.node)"' | something | xargs)
    run limited "$tools/hosts" 2 bash -c "$(suggested "my job.json")"
    out=$(sort -n <<<"$out")
}

if (($(nproc) >= 2)); then
    paste_after 0,1,0,1 4
    is "the line puts neighbours on one host" "$status $(cut -d' ' -f3 <<<"$out" | xargs)" \
        "0 node0 node0 node1 node1"
    two=$(planned_masks -n 2)
    is "the line binds the ranks" "$(cut -d' ' -f2 <<<"$out" | paste -sd:)" "$two:$two"
fi
paste_after 0,0,1,0,1,0 6
is "the line also runs on uneven hosts, where ranks outnumber the CPUs" \
    "$status $(cut -d' ' -f3 <<<"$out" | xargs)" "0 $planned"

# job_grid prints its seconds, a checksum, and the pairs of neighbours that are on different hosts.
cp "$builddir/test/order/job_grid" "it's my \$app"
read -r _ checksum apart <<<"$(launch_on 0,1,0,1 env BINDMAP_TOPOLOGY='core:2 pu:1' "$bindmap" run \
    --profile whole.json -- "./it's my \$app" 3 8 0 4)"
run limited env BINDMAP_TOPOLOGY='core:2 pu:1' "$tools/hosts" 2 bash -c "$(suggested whole.json)"
is "the line runs the profiled program with its arguments, in the better order" \
    "$apart $status ${out#* }" "3 0 $checksum 1"
done_testing
