# Filters that turn the JSON of `bindmap show` into a profile. Use them with `include "profile";`.

# A rank that ran for $seconds. It computed for $useful, slept for $asleep and was queued for
# $queued outside MPI, and spun in MPI for the rest. It was queued behind $rival.
def spent($seconds; $useful; $asleep; $queued; $rival):
    .seconds = $seconds | .mpi_seconds = $seconds - $useful - $asleep - $queued
    | .useful_seconds = $useful | .cpu_seconds = $useful + .mpi_seconds | .queued_seconds = $queued
    | .peak_bytes = 104857600 | .sent //= []
    | .seen = {threads: 1, cpus, queued_behind: {($rival): $queued}};

def spent($seconds; $useful): spent($seconds; $useful; 0; 0; "other_ranks");

# A finished run of 10 s on a real machine, in which each rank computed for 9.5 s.
def profile:
    .pretend = false | .findings = []
    | .run = {state: "finished", command: ["./app", "in put"], started: "2026-12-29T10:00:00Z",
              job: "4711"}
    | .calls = [{name: "MPI_Allreduce", count: 100, bytes: 800, seconds: 1}]
    | .ranks[] |= spent(10; 9.5);

# The same run before its end, with each rank computing.
def running:
    .run += {state: "running", started: (now - 10 | todate), saved: (now | todate)}
    | .ranks[].now = {state: "running", cpu_use: 1, bytes: 52428800};

# A rank that has waited in $call for 5 s, for the ranks in $for.
def waits($call; $for):
    .now.call = $call | .waiting = {call: $call, for: $for, seconds: 5, at: "solver.c:88"};

# A rank whose part could not be read.
def missing: {rank, node, cpus};

# The groups of a matrix of ranks with $columns columns. Each rank sends $row bytes to each other
# rank of its row, and $column bytes to each other rank of its column.
def matrix($columns; $row; $column):
    (.ranks | length) as $size
    | def group($bytes): {ranks: ., bytes: (length * (length - 1) * $bytes),
                          messages: (length * (length - 1))};
    .groups = [(range(0; $size; $columns) | [range(.; . + $columns)] | group($row)),
               (range($columns) | [range(.; $size; $columns)] | group($column))];
