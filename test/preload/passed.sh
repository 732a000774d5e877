#!/bin/bash
# Every intercepted call gives the data, error and statuses that the MPI alone gives, in every mode.
# shellcheck source=test/preload/common.sh
. "$(dirname "$0")/common.sh"

unset BINDMAP_STATS
# By default, Open MPI 4.1 loses a small collective write to a file in about one run of 25.
export OMPI_MCA_fcoll=individual
cd "$scratch" || exit
parts=("$here"/passed/{collectives,communicators,files,messages,windows}.c)

# logs FOLDER COMMAND...: run the program $form behind the command, and put its logs in FOLDER.
logs() {
    mkdir "$1"
    run launch 4 "${@:2}" "./$form" "$1" "${arguments[@]}"
}

# same NAME COMMAND...: behind the command, the program writes the same logs as on the MPI alone.
same() {
    rm -rf ours
    logs ours "${@:2}"
    is "$form calls, $1" "$status $(diff -r "$form-alone" ours | head -n 20)" "0 "
}

forms=(plain)
[[ $MPI_HAS_LARGE_COUNTS != yes ]] || forms+=(large)
for form in "${forms[@]}"; do
    flags=() arguments=()
    [[ $form == plain ]] || flags=(-DLARGE_COUNTS) arguments=(threads)
    build "$MPICC" passed/main.c "$form" "${flags[@]}" "${parts[@]}"
    logs "$form-alone" env
    is "$form calls, the MPI alone" "$status $(tail -qn 1 "$form"-alone/* | uniq -c | xargs)" "0 4 end"
    same served "$bindmap" run --
    export BINDMAP_COLLECTIVES=0
    same "passed on" env BINDMAP_YIELD=0 "$bindmap" run --
    ! $MPI_CAN_IDLE || same crowded "${without_test_yields[@]}" BINDMAP_YIELD=1 "$bindmap" run --
    same profiled "$bindmap" run --profile "$form.json" --
    unset BINDMAP_COLLECTIVES
done

form=plain arguments=(threads)
logs threads-alone env
logs threads "$bindmap" run --
is "after MPI_Init_thread" "$status $(diff -r threads-alone threads | head -n 20)" "0 "

# The preload exports one name for each form of each row of calls.def. This MPI has some of them.
functions_in() { nm -D --defined-only "$1" | grep -ow 'MPI_\w*' | sort -u; }
intercepted=$(comm -12 <(functions_in "$builddir/.libs/libbindmap-preload.so") \
    <(functions_in "$(mpi_library_of plain)") | something)
is "every intercepted call was made" "$(comm -23 - <(cut -d' ' -f1 ./*-alone/* | sort -u) <<<"$intercepted")" ""
is "... and went through bindmap, as the profile shows" \
    "$(grep -vE '_c$|^MPI_(Init|Session)' <<<"$intercepted" | comm -23 - <(jq -r '.calls[].name' plain.json | sort))" ""
done_testing
