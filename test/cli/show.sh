#!/bin/bash
# Test `bindmap show` on pretend machines: its JSON, its table, its picture and its errors.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

# random_masks CPU...: write 13 masks to $scratch/masks. Twelve are random single CPUs, runs and
# scattered sets, and the last has every CPU.
random_masks() {
    local cpus=("$@") masks=() rank first
    for rank in {0..11}; do
        first=$((RANDOM % $#))
        case $((rank % 4)) in
        0) masks+=("${cpus[first]}") ;;
        1) masks+=("${cpus[*]:first:2}") ;;
        2) masks+=("${cpus[*]:first:1 + RANDOM % 24}") ;;
        3) masks+=("${cpus[first]} ${cpus[RANDOM % $#]} ${cpus[RANDOM % $#]}") ;;
        esac
    done
    printf '%s\n' "${masks[@]}" "$*" | tr ' ' , | paste -sd: >"$scratch/masks"
}

RANDOM=1
list_machines "$smt" "$laptop" "$gpu_machine" 'numa:2 pu:3' 'pack:2 die:2 l3:6 l2:8 core:1 pu:2'
for machine in "${machines[@]}"; do
    IFS=, read -ra cpus < <(calc "$machine" --po -I pu all)
    random_masks "${cpus[@]}"
    for level in Package NUMANode L3Cache L2Cache Core PU; do
        paste -d' ' <(printf "$level %s\n" "${cpus[@]}") \
            <(seq -f pu:%g 0 $((${#cpus[@]} - 1)) | calc "$machine" -I $level)
    done >"$scratch/answers"
    show=("$bindmap" show --topology "$machine" --cpus "$(<"$scratch/masks")")
    "${show[@]}" --svg "$scratch/picture.svg" >"$scratch/table"
    "${show[@]}" --json >"$scratch/report.json"
    run jq -r --rawfile answers "$scratch/answers" --rawfile table "$scratch/table" \
        -f "$srcdir/test/cli/cells.jq" "$scratch/report.json"
    name=${machine##*/}
    is "$name: cells agree with hwloc-calc" "$status$out" 0
    is "$name: the table fits in 100 columns" \
        "$(awk 'length > 100; END { if (!NR) print "none" }' "$scratch/table")" ""
    ok "$name: the saved report gives the same table" cmp "$scratch/table" \
        <("$bindmap" show --from "$scratch/report.json" --svg "$scratch/again.svg")
    ok "$name: the saved report gives the same JSON" cmp "$scratch/report.json" \
        <("$bindmap" show --from "$scratch/report.json" --json)
    ok "$name: the saved report gives the same picture" cmp "$scratch/picture.svg" \
        "$scratch/again.svg"
    is "$name: the picture has every CPU once" \
        "$(xmllint --xpath '//*[name()="g"]/*[name()="title"]/text()' "$scratch/picture.svg" |
            grep -oE '[0-9]+' | paste -sd' ')" "${cpus[*]}"
done

run "$bindmap" show --topology "$smt" --cpus 0-3:4-7:8:10-15
is "the table has the expected layout" "$out" "4 ranks on 1 node (pretend)

pretend: 2 packages, 2 NUMA nodes, 2 L3s, 8 cores, 16 CPUs
RANK  CPUS   PKG  NUMA  L3  CORES   0    1
   0  0-3    0    0     0   0-1    [##..|....]
   1  4-7    0    0     0   2-3    [..##|....]
   2  8      1    1     1   4      [....|+...] !
   3  10-15  1    1     1   5-7    [....|.###]
      # one core   + some of its threads   ! in a finding

Verdict: 1 warning (imbalance); see 'bindmap check'."
table=$out
run env BINDMAP_TOPOLOGY="$smt" BINDMAP_CPUS=0-3:4-7:8:10-15 "$bindmap" show
is "variables stand in for the options" "$out" "$table"
run env BINDMAP_TOPOLOGY=bad BINDMAP_CPUS=bad "$bindmap" show --topology "$smt" \
    --cpus ' 0-3 : 4-7:8:10-15 '
is "options win, and can have spaces" "$out" "$table"

if $HWLOC_HAS_KINDS; then
    run "$bindmap" show --topology "$laptop" --cpus 0-1:4:2-5
    like "the table shows CPU kinds" "$out" "KIND.* performance .* efficiency .* mixed "
else
    skip "the table shows CPU kinds" "hwloc has none before 2.4"
fi
run "$bindmap" show --topology "$gpu_machine" --cpus 0-1:2-3:4-5:6-7 --json
is "each rank has a GPU of its socket" \
    "$(jq -r '[.ranks[].gpus[].pci[5:7]] | join(" ")' <<<"$out")" "83 84 03 04"

"$bindmap" show --topology "$plain" --cpus 0-1:2-3:4-5:6-7 --json |
    many_nodes 1000 >"$scratch/many.json"
run "$bindmap" show --from "$scratch/many.json" --svg "$scratch/many.svg"
like "1,000 alike nodes fit on a screen" "$(wc -l <<<"$out") $out" \
    "^1[0-9] 4000 ranks on 1000 nodes.*node0 and 999 alike nodes \(node1 ... node999\)"
is "identical nodes are drawn once" "$(grep -c '>Package #0<' "$scratch/many.svg")" 1
is "--all lists the ranks of every node" \
    "$("$bindmap" show --all --from "$scratch/many.json" | grep -c '^ *[0-9]*  .*\[')" 4000
run "$bindmap" show --from <(jq '.ranks[2001].cpus = "2"' "$scratch/many.json")
like "a node that differs is listed separately" "$out" "node0 and 998 alike.*node500: .*2001  2  "

"$bindmap" show --topology "$plain" --cpus 0:0:4 --svg "$scratch/fault.svg" >/dev/null
is "the picture marks the contested core" \
    "$(xmllint --xpath '//*[name()="g"][*[@stroke="#dc2626"]]/*[name()="title"]/text()' \
    "$scratch/fault.svg")" "CPU 0"
echo old >"$scratch/kept.svg"
(ulimit -f 1 && trap '' XFSZ && "$bindmap" show --from "$saved" --svg "$scratch/kept.svg") \
    &>/dev/null
is "a picture that cannot be finished leaves the old file" "$? $(cat "$scratch"/kept.svg*)" "3 old"
"$bindmap" show --from "$saved" >/dev/full 2>"$scratch/err"
like "lost output is a failure" "$? $(<"$scratch/err")" "^3 bindmap: cannot write"

# on_terminal COMMAND...: run it on a pseudo-terminal, and count the lines with escape sequences.
on_terminal() {
    TERM=xterm script -qec "$(printf '%q ' "$@")" /dev/null </dev/null >"$scratch/screen" &&
        grep -c $'\e' "$scratch/screen"
}
like "output to a terminal has colour" "$(on_terminal "$bindmap" show --from "$saved")" '^[1-9]'
is "NO_COLOR turns colour off" "$(NO_COLOR=1 on_terminal "$bindmap" show --from "$saved")" 0

echo '<topology><object' >"$scratch/broken.xml"
refuses "a bad CPU list" "--cpus: .*3-x" show --cpus 0:3-x
refuses "an empty mask" "--cpus: " show --cpus 0::1
refuses "a CPU that the machine lacks" \
    "--cpus: rank 1 asks for CPU 8, but this machine has CPUs 0-7" \
    show --topology "$plain" --cpus 0:7-8
refuses "unreadable XML" "--topology: .*broken.xml" show --topology "$scratch/broken.xml" --cpus 0
refuses "a missing file" "--topology: .*none.xml" check --topology "$scratch/none.xml" --cpus 0
refuses "a picture in a missing folder" "--svg: .*none/a.svg" show --from "$saved" \
    --svg "$scratch/none/a.svg"
refuses "--from together with --cpus" "--from: .*--cpus" show --from "$saved" --cpus 0
refuses "an unknown option" "'--jsn' is not an option" show --jsn
refuses "an option without its value" "'--svg' needs a value" show --svg
refuses "an operand" "unexpected argument 'x'" show x
refuses "a bad number" "--threads: '2x'" check --threads 2x
refuses "an unknown command" "'shwo' is not a command" shwo

run "$bindmap" --help
like "--help lists the commands" "$status $out" "^0 Usage.*show.*check.*plan.*run"
run "$bindmap" check --help
like "a command's --help lists its options" "$status $out" "^0 Usage.*--strict.*--from FILE"
run "$bindmap" --version
like "--version" "$status $out" "^0 bindmap [0-9]+\.[0-9]+\.[0-9]+ "
done_testing
