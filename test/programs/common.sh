# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in this folder, which source this file in place of lib.sh.
# shellcheck source=test/support/preloaded.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/preloaded.sh"

programs=$builddir/test/programs
collectives=(barrier bcast reduce allreduce gather scatter allgather alltoall reduce_scatter_block
    gatherv scatterv allgatherv alltoallv alltoallw reduce_scatter scan exscan)
# Without bindmap too, Open MPI 5's collectives between nodes deadlock with a pending MPI_Comm_idup,
# and give wrong data in some of these programs.
export OMPI_MCA_coll=^han
# MVAPICH 4.1's own algorithms truncate some scatters, and abort on non-commutative operations.
! is_mvapich || export MPIR_CVAR_DEVICE_COLLECTIVES=none MPIR_CVAR_{SCATTER,REDUCE}_INTRA_ALGORITHM=binomial \
    MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=recursive_doubling

# two_sockets COMMAND...: run it on a pretend machine with two sockets, where consecutive ranks of a
# host lie in different L3 caches.
two_sockets() {
    BINDMAP_TOPOLOGY="pack:2 [numa] l3:2 core:4 pu:1" BINDMAP_CPUS=0:8:4:12:1:9:5:13:2:10:6:14 "$@"
}

# with ALGORITHM COMMAND...: run it with rules under which every collective that has the algorithm
# uses it at all sizes, if it fits the communicator. "built-in" sets no rules.
with() {
    local rules=$scratch/$1.rules name
    if [[ $1 == built-in ]]; then
        "${@:2}"
        return
    fi
    if [[ ! -f $rules ]]; then
        for name in "${collectives[@]}"; do
            printf 'format 1\n%s %s\n' "$name" "$1" >"$rules.one"
            if BINDMAP_RULES=$rules.one "$bindmap" run -- true 2>/dev/null; then
                cat "$rules.one"
            fi
        done >"$rules"
        [[ -s $rules ]] || fail "some collective has the algorithm $1"
    fi
    BINDMAP_RULES=$rules "${@:2}"
}

# random_calls WHERE ALGORITHM ROUNDS [SEED [MOST_BYTES [MPI_NAME]]]: job_random gets right results.
# Each collective is served, except for the two kinds of call that are documented to go to the MPI.
random_calls() {
    local name wrong=() excused='(large buffer with gaps or on a GPU|operation not served): [0-9]+;? *'
    can_use "$1" || return
    with "$2" under "$1" programs/job_random "${@:3}"
    for name in "${collectives[@]}"; do
        [[ -z ${6:-} || ${6,,} == "mpi_$name" ]] || continue
        grep -qE "^bindmap: $name +[1-9][0-9]* +[0-9]+ *($excused)*$" <<<"$err" || wrong+=("$name")
    done
    check "$2 $(setting "$1")${wrong[*]:+; not served: ${wrong[*]}}" \
        "${#wrong[@]} == 0 && $(served total) > 9 * $(passed total)"
}

# generated WHERE FIRST_SEED SEEDS: whole programs end with right results, and are mostly served.
generated() {
    can_use "$1" || return
    under "$1" programs/job_generated "$2" "$3"
    check "$3 programs from seed $2 $(setting "$1")" "$(served total) > $(passed total)"
}
