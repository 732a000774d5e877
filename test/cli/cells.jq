# Compare a report's cells, and the table's, with those that follow from hwloc-calc's answers.
# $answers has a line "LEVEL CPU OBJECT,..." for each level and CPU. Prints each difference.
def numbers: [split(",")[] | split("-") | map(tonumber) | range(.[0]; .[-1] + 1)];

# Of the NUMA nodes over a CPU, that with the fewest CPUs counts, and then the lowest.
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
