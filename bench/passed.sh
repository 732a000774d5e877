#!/bin/bash
# Count the instructions that the preload adds to a call which it passes to the MPI. Run it
# from a build folder after `make bench`.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"

# count TITLE RANKS: for each collective, print the instructions of MPI_X less those of PMPI_X.
count() {
    rm -f "$scratch"/dump.*
    launch "$2" "$bindmap" run -- valgrind -q --tool=callgrind --instr-atstart=no \
        --callgrind-out-file="$scratch/dump.%p" "$builddir/bench/passed" 2>"$scratch/log" ||
        { cat "$scratch/log" >&2 && exit 1; }
    echo "$1"
    awk '/^desc: Trigger: Client Request:/ { side = $5; name = $6 }
        /^summary:/ && side && $2 > most[side, name] { most[side, name] = $2; names[name] }
        END { for (name in names)
            printf "  %-26s %4.0f\n", name, (most["ours", name] - most["MPI", name]) / 1000 }' \
        "$scratch"/dump.*.* | sort
}

BINDMAP_COLLECTIVES=0 count "With the collectives off" 2
count "On a communicator of one rank" 1
echo "format 1" >"$scratch/rules"
printf '%s host bytes=0-64\n' barrier bcast reduce allreduce gather scatter allgather alltoall \
    reduce_scatter_block scan >>"$scratch/rules"
BINDMAP_RULES=$scratch/rules count "Where a rule picks the MPI for this size" 2
