#!/bin/bash
# Test the reading of saved reports: old, minimal, edited, broken and huge ones.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

# format1.json is never rewritten: every later version must open it.
facts='[.nodes[] | .id, .hostname], [.ranks[] | .rank, .node, .local_rank, .cpus, .levels, .gpus]'
run "$bindmap" show --json --from "$saved"
is "format 1 opens" "$(jq -c "$facts" <<<"$out")" "$(jq -c "$facts" "$saved")"
is "format 1 gives the findings that it was saved with" "$(finding_ids <<<"$out")" \
    "$(finding_ids <"$saved")"
report=${out:-a report}

# same NAME: the report on standard input reads the same as format1.json.
same() { is "$1" "$("$bindmap" show --json --from - 2>&1)" "$report"; }
same "CRLF and a byte order mark" < <(printf '\xef\xbb\xbf' && sed 's/$/\r/' "$saved")
same "sorted keys and other spacing" < <(jq -S --tab . "$saved")
same "ranks and nodes in any order" < <(jq -c '.ranks |= reverse | .nodes |= reverse' "$saved")
same "unknown fields" < <(jq \
    '.later = [1, {a: null}] | .z = 1.5 | (.ranks[], .nodes[], .machines[]).later = {}' "$saved")
same "stale findings" < <(jq '.findings = [{id: "later"}, {id: "unbound", ranks: [0]}]' "$saved")

# A jq filter that keeps only the fixed fields, which are the core of format 1.
fixed='{format, nodes: [.nodes[] | {id, hostname}], findings,
        ranks: [.ranks[] | {rank, node, local_rank, cpus, levels, gpus: [.gpus[] | {pci}]}]}'
jq "$fixed" "$saved" >"$scratch/bare.json"
run "$bindmap" show --json --from "$scratch/bare.json" --svg "$scratch/bare.svg"
is "the fixed fields are enough, and are kept" "$(jq "$fixed" <<<"$out")" "$(<"$scratch/bare.json")"
ok "a report with only the fixed fields can be drawn" xmllint --noout "$scratch/bare.svg"
cat >"$scratch/least.json" <<'JSON'
{"format": 1, "nodes": [{"id": 0, "hostname": "a"}],
 "ranks": [{"rank": 0, "node": 0, "cpus": "0-3", "levels": {"Package": 1, "L3Cache": null, "Core": -1}},
           {"rank": 1, "node": 0, "cpus": "3"}]}
JSON
run "$bindmap" show --from "$scratch/least.json"
like "a report without machines is shown with the levels that it states" "$out" \
    " 0  0-3 +1 +- +- +spans "
run "$bindmap" check --json --threads 2 --from "$scratch/least.json"
is "the masks of a report without machines are checked" "$status $(finding_ids <<<"$out")" \
    "1 overlap:0,1 too-many-threads:1"

hostile=$'</text><a href="x">&\'\\ \e[31m\u202e\n$(x) h\u00f4te \U0001f600'
jq --arg text "$hostile" \
    '(.nodes[].hostname, .machines[].model, .machines[].devices[0].name) = $text' \
    "$saved" >"$scratch/hostile.json"
run "$bindmap" show --json --from "$scratch/hostile.json" --svg "$scratch/hostile.svg"
is "a hostname stays text in JSON" "$(jq -r '.nodes[0].hostname' <<<"$out")" "$hostile"
is "a hostname stays text in the picture" \
    "$(xmllint --xpath 'count(//*[name()="a"])' "$scratch/hostile.svg")" 0
for command in show check; do
    run "$bindmap" $command --from "$scratch/hostile.json"
    like "a hostname's control characters are replaced in $command" "$out" \
        $'\\\\ \\?\\[31m\\?\\?\\$\\(x\\) h\u00f4te'
done

while IFS='|' read -r name filter message; do
    jq "$filter" "$saved" >"$scratch/bad.json"
    refuses "$name" "--from: .*bad.json: .*$message" show --from "$scratch/bad.json"
done <<'CASES'
a later format|{format: 2, ranks: "changed"}|format 2, but this bindmap reads format 1
no format|del(.format)|no "format"
no ranks|.ranks = []|no "ranks"
not an object|[.]|not a report
a rank twice|.ranks[1].rank = 0|rank 0 is there twice
a missing rank|del(.ranks[1])|rank 1 is missing
a missing node|.ranks[3].node = 7|node 7, which is missing
a missing machine|.nodes[0].machine = 3|machine 3, which is missing
a number for a list of CPUs|.ranks[2].cpus = 3|line [0-9]+: in "ranks": "cpus" must be a string
a bad list of CPUs|.ranks[2].cpus = "3-"|3-
a CPU that the machine lacks|.ranks[2].cpus = "99"|rank 2 asks for CPU 99
a GPU that the machine lacks|.ranks[2].gpus[0].pci = "0000:ff:00.0"|GPU 0000:ff:00.0, which
a short column|del(.machines[0].levels[0].index[0])|an entry for each CPU
a CPU twice|.machines[0].cpus[1] = 0|contradict
CASES
head -c 900 "$saved" >"$scratch/short.json"
refuses "a file that is cut short" "short.json: line [0-9]+: the file is cut short" show \
    --from "$scratch/short.json"
refuses "an empty file" "empty" show --from /dev/null
refuses "two reports" "text follows" show --from <(cat "$saved" "$saved")
refuses "a folder" "Is a directory" show --from "$scratch"
refuses "no file" "none.json: No such file" check --from "$scratch/none.json"

# Huge inputs must be refused within 512 MiB. The sanitizers need more address space than any limit.
[[ -n $SANITIZER_FLAGS ]] || ulimit -v $((512 << 10))
truncate -s 2G "$scratch/huge.json"
refuses "a file past the limit" "limit of 1024 MiB" show --from "$scratch/huge.json"
refuses "endless zeros" "not a report" show --from /dev/zero
refuses "an endless string" "limit of 16 MiB" show --from <(printf '{"a": "' && yes | tr -d '\n')
refuses "an endless tree" "128 MiB in memory" show --from <(printf '{"a": [[' && yes '[],')
refuses "endless nesting" "depth" show --from <(printf '{"a": ' && yes '[')
refuses "endless nodes" "limit of 131072" show \
    --from <(printf '{"nodes": [' && yes '{"id": 0, "hostname": ""},')
refuses "too many wide masks" "limit of 128 MiB" show --from <(
    printf '{"format": 1, "nodes": [{"id": 0, "hostname": ""}], "ranks": ['
    seq -s, -f '{"rank": %g, "node": 0, "cpus": "65535"}' 0 20000 && echo ']}')
done_testing
