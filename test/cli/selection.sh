#!/bin/bash
# Test the commands that show and measure the choice of algorithms: explain, bench and tune.
# shellcheck source=test/lib.sh disable=SC2016
. "$(dirname "$0")/../lib.sh"

# rows AWK-PROGRAM: print what the program selects from $out, on one line.
rows() { awk "$1" <<<"$out" | xargs; }

# explain

machine=(--topology 'pack:2 l3:2 core:3 pu:1' --cpus "$(seq -s: 0 11)")
run "$bindmap" explain "${machine[@]}"
like "explain says when it is pretend" "$status $out" \
    "^0 12 ranks on 1 pretend node \(nodes=1 ranks=12 levels=3 crowded=no\)"
is "explain lists every collective" \
    "$(grep -cE '^[a-z_]+ +(any|<).* (host|flat|tree|slices) +[a-z]' <<<"$out")" 17
is "explain draws the tree" "$(sed -n '/^0$/,$p' <<<"$out")" "0
|- 1 2  (Core)
|- 3  (L3Cache)
|  \`- 4 5  (Core)
\`- 6  (Package)
   |- 7 8  (Core)
   \`- 9  (L3Cache)
      \`- 10 11  (Core)
Edges: 11 in all; 1 between packages, 0 between NUMA nodes, 3 between L3 caches"

cat >"$scratch/rules" <<'END'
format 1
bcast host ranks=13-
bcast flat bytes=0-4K
bcast host bytes=1M-
bcast tree
END
BINDMAP_RULES=$scratch/rules run "$bindmap" explain "${machine[@]}" --collective MPI_Bcast
is "explain follows the rules that match" "$(rows '/BINDMAP_RULES/')" "bcast \
<= 4 KiB flat line 3 of BINDMAP_RULES \
> 4 KiB, < 1 MiB tree line 5 of BINDMAP_RULES \
>= 1 MiB host line 4 of BINDMAP_RULES"

run "$bindmap" explain "${machine[@]}" --collective bcast,scans
like "an unknown collective" "$status $err" "^2 bindmap: --collective: 'scans' is not a collective"

if need_root; then
    run launch_on 0,1,0,1 "$bindmap" explain
    like "explain draws one tree for two identical hosts" "$out" \
        "4 ranks on 2 nodes.*Tree of node 0 and 1 like it"
    run launch_on 0,1,0,1 "$bindmap" bench --max-size 8 --rounds 1 --collective alltoall,allreduce
    is "bench on two hosts names the algorithms" \
        "$status $(rows '$NF == "ok" { print $1, $4 }')" "0 allreduce doubling alltoall bundles"
fi

# bench

quick=(--rounds 1 --max-size 8K)
run launch 3 "$bindmap" bench "${quick[@]}"
is "bench checks every collective and size" "$status $(grep -c ' ok$' <<<"$out")" \
    "0 $((1 + 16 * 6))"
is "bench shows progress" "$(grep -c '^bindmap: timing .* of 17)$' <<<"$err")" 17

# bench and tune compare bindmap's results with the MPI's. To make them differ, this library adds
# one to the MPI's sums of doubles on rank 1.
cat >"$scratch/wrong.c" <<'END'
#include <dlfcn.h>
#include <mpi.h>
int PMPI_Allreduce(const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    __typeof__(PMPI_Allreduce) *real = dlsym(RTLD_NEXT, "PMPI_Allreduce");
    int code = real(in, out, n, type, op, comm), rank;
    PMPI_Comm_rank(comm, &rank);
    if (type == MPI_DOUBLE && op == MPI_SUM && rank == 1)
        ((double *) out)[n - 1]++;
    return code;
}
END
read -ra rpath <<<"$RPATH_LDFLAGS"
MPICH_CC=gcc OMPI_CC=gcc "$MPICC" -D_GNU_SOURCE -shared -fPIC -o "$scratch/wrong.so" \
    "$scratch/wrong.c" "${rpath[@]}"
wrong() {
    run launch 2 env LD_PRELOAD="$scratch/wrong.so" "$bindmap" "$@" --rounds 1 --max-size 8 \
        --collective allreduce
}
wrong bench
like "bench finds a difference on one rank" "$status $out $err" "^3 .*WRONG.*1 of 1 results differ"

run launch 1 "$bindmap" bench
like "one rank is too few" "$status $err" "^2 bindmap: no two ranks share a node"
run "$bindmap" bench --max-size lots
like "a bad size" "$status $err" "^2 bindmap: --max-size: 'lots' is not a size"
echo "format 9" >"$scratch/rules"
BINDMAP_RULES=$scratch/rules run launch 2 "$bindmap" bench
like "bad rules" "$status $err" "^2 bindmap: BINDMAP_RULES: .*line 1: "

# tune

run launch 3 "$bindmap" tune "${quick[@]}" --collective barrier,allreduce -o "$scratch/tuned"
like "tune shows progress" "$status $out$err" \
    "^0 bindmap: timing barrier \(1 of 2\).*wrote [1-9][0-9]* rules"
BINDMAP_RULES=$scratch/tuned run launch 3 "$bindmap" explain
is "each rule from tune is chosen on the same job" "$(grep -c 'of BINDMAP_RULES' <<<"$out")" \
    "$(grep -cE '^(barrier|allreduce) ' "$scratch/tuned")"

cp "$scratch/tuned" "$scratch/before"
wrong tune -o "$scratch/tuned"
like "tune refuses a wrong algorithm" "$status $err" "^3 .*allreduce at 8 B differs"
ok "a failed tune keeps the old file" cmp "$scratch/before" "$scratch/tuned"
run launch 2 "$bindmap" tune -o "$scratch/missing/rules"
like "a file that cannot be written is found before the timing" "$status $err" \
    "^2 bindmap: --output: "
done_testing
