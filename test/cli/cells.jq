# Check the object that each rank is on at each level (a cell) against hwloc-calc, and print each
# difference. The input is a JSON report, and $table is the text that `bindmap show` prints for it.
# $answers is from hwloc-calc, and has a line "LEVEL CPU OBJECT,..." for each level and CPU.
def numbers: [split(",")[] | split("-") | map(tonumber) | range(.[0]; .[-1] + 1)];

# If a CPU is in several NUMA nodes, the one with the fewest CPUs counts, and then the lowest index.
($answers | split("\n") | map(select(. != "") | split(" ")) | group_by(.[0])
 | map(map({level: .[0], cpu: .[1], objects: (.[2] | numbers)})
       | (reduce .[].objects[] as $object ([]; .[$object] += 1)) as $size
       | {key: .[0].level,
          value: (map({key: .cpu, value: (.objects | min_by([$size[.], .]))}) | from_entries)})
 | from_entries) as $object_of
| ($table | split("\n") | map(select(test("^ *[0-9]+  .*\\[")) | [splits(" +") | select(. != "")]))
    as $lines
| (select(($lines | length) != (.ranks | length)) | "the table has \($lines | length) ranks"),
  (.ranks[] as $rank
   | ($rank.cpus | numbers) as $cpus
   | ($object_of | keys[]) as $level
   | ([$object_of[$level][$cpus[] | tostring]] | unique) as $objects
   | (if ($objects | length) == 1 then $objects[0] else -1 end) as $cell
   | (select($rank.levels[$level] != $cell)
      | "rank \($rank.rank), \($level): \($rank.levels[$level]), not \($cell)"),
     (({Package: 2, NUMANode: 3, L3Cache: 4, Core: 5}[$level] // empty) as $column
      | $lines[$rank.rank][$column]
      | select(test("\\.\\.\\.") | not)
      | select((if . == "-" then [null]
                else [(select(endswith("+")) | null), (rtrimstr("+") | numbers[])] end | unique)
               != $objects)
      | "rank \($rank.rank), \($level): the table has \(.), not \($objects)"))
