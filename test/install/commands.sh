#!/bin/bash
# Run the commands that the manual shows, in a folder that has the files that they name. "Writing
# the manual" in docs/development.md says which code blocks are run.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=test/support/examples.sh
. "$srcdir/test/support/examples.sh"
cd "$scratch" || exit
need_root || done_testing
unset "${!SLURM_@}" PBS_NODEFILE LSB_DJOB_HOSTFILE OMP_NUM_THREADS

# blocks LANGUAGES PAGE: print the page's fenced code blocks whose language matches that regex.
blocks() { awk -v start="^\`\`\`($1)$" '/^```/ { inside = $0 ~ start; next } inside' "$2"; }

# ---- What the commands take for granted

[[ $(python_mpi) != "$MPI_NAME-$MPI_MAJOR" ]] && has_python=false || has_python=true
$HAVE_FORTRAN && need_mpi_modules && has_fortran=true || has_fortran=false

# The build stands in for an installation in $HOME/bindmap; prefix.sh tests a real one.
export HOME=$scratch PATH=$builddir:$PATH
lib=$HOME/bindmap/lib
mkdir -p "$lib"/{pkgconfig,bindmap/fortran}
cp -r "$srcdir"/{examples,src/python} . && mv python "$lib/bindmap"
ln -s "$builddir"/.libs/lib*.so* "$lib"
ln -s "$builddir/.libs/libbindmap-python.so" "$lib/bindmap/python/bindmap"
ln -s "$builddir/bindmap.mod" "$lib/bindmap/fortran"
for file in "$builddir"/pkgconfig/*.pc; do
    sed "s|^libdir=.*|libdir=$lib|; s|^includedir=.*|includedir=$srcdir/include|" "$file" \
        >"$lib/pkgconfig/${file##*/}"
done
mkdir -p "$lib/cmake/bindmap" "$HOME/bindmap/bin"
cp "$builddir"/site/*.cmake "$lib/cmake/bindmap"
ln -s "$srcdir/include" "$HOME/bindmap"
PATH+=:$HOME/bindmap/bin # CMake looks for packages beside each folder of PATH
export LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

blocks c "$srcdir/docs/library.md" | sed '/^}/q' >where.c
blocks python "$srcdir/docs/python.md" >where.py
cat >app <<END
#!/bin/bash
exec "$builddir/test/order/job_grid" 3 1000 1 2 \$((\${PMI_SIZE:-\$OMPI_COMM_WORLD_SIZE} / 2))
END
chmod +x app

# The manual's commands call this function in place of bindmap. It creates the file "failed" on an
# error, because a failure inside $(...) would otherwise go unnoticed.
bindmap() {
    [[ $1 != plan ]] || local -x BINDMAP_TOPOLOGY=$machine
    "$bindmap" "$@" && return
    touch failed
    return 1
}

# The pretend machine has two packages of 16 cores. `masks N` divides them evenly among N ranks.
machine='pack:2 numa:1 l3:2 core:8 pu:1'
masks() {
    for ((i = 0; i < 32; i += 32 / $1)); do echo "$i-$((i + 32 / $1 - 1))"; done | paste -sd:
}

# The manual's commands call this function in place of mpiexec. It runs the job on the pretend
# machine, gives two hosts to a job that is profiled or ordered, and shortens benchmarks.
mpiexec() {
    local -x BINDMAP_TOPOLOGY=$machine BINDMAP_CPUS
    local ranks=$2
    BINDMAP_CPUS=$(masks "$ranks")
    case "$*" in
    *order.txt*) BINDMAP_CPUS=$(masks $((ranks / 2))) limited "$tools/hosts" 2 "$MPIEXEC" "$@" ;;
    *--profile* | *--reorder*)
        BINDMAP_CPUS=$(masks $((ranks / 2))) launch_on \
            "$(yes 0,1 | head -n $((ranks / 2)) | paste -sd,)" "${@:3}"
        ;;
    *"bindmap bench"* | *"bindmap tune"*) launch "${@:2}" --max-size 8 --rounds 1 ;;
    *) launch "${@:2}" ;;
    esac
}

# ---- The commands

declare -A is_done

# test_command PAGE COMMAND [OUTPUT]: run a command, unless it has already run. It must succeed or,
# if OUTPUT is given, print that. A line "..." in OUTPUT matches any lines.
test_command() {
    local name="${1##*/}: $2" line=$2 pattern
    [[ -z ${is_done[$line]:-} ]] || return 0
    is_done[$line]=1
    case $line in
    *python3*) $has_python || return 0 ;;
    *.f90* | *./shared_table) $has_fortran || return 0 ;;
    cmake*) need_program cmake || return 0 ;;
    export*) eval "$line" && return ;;
    esac
    line=${line//mpifort.mpich/$MPIFC} line=${line//python3/$python}
    [[ $MPI_NAME == mpich ]] || line=${line//--emit hydra/--emit openmpi}

    rm -f failed
    if (($# == 2)); then
        ok "$name" eval "($line"$'\n'") && [[ ! -e failed ]]"
        return
    fi
    out=$( (eval "$line") 2>&1 | sed 's/--emit openmpi/--emit hydra/')
    pattern=$(sed -z -e 's/[][\\.*^$+?(){}|]/\\&/g' -e 's/\n\?\\.\\.\\.\n/.*/g' <<<"$3")
    like "$name" "$out" "^$pattern$"
}

for page in "$srcdir"/README.md "$srcdir"/docs/*.md; do
    # Without -r, read joins the lines that end in a backslash.
    # shellcheck disable=SC2162
    while read -u 3 line; do test_command "$page" "${line%%  *#*}"; done 3< <(blocks sh "$page")
    while IFS= read -ru 3 -d '' block; do
        [[ -z $block ]] || test_command "$page" "${block%%$'\n'*}" "$(sed 1d <<<"$block")"
    done 3< <(blocks console "$page" | sed 's/^\$ /\x0/' && printf '\0')
done
ok "the manual has commands" test "${#is_done[@]}" -ge 25

! $has_python || ok "the program in python.md runs" launch 2 "$python" where.py
blocks text "$srcdir/docs/tuning.md" | grep -v ^bindmap: >example.rules
BINDMAP_RULES=example.rules run bindmap explain --cpus 0:1 --collective alltoall
like "the rules in tuning.md load" "$status $out" "^0 .*alltoall +any +host"
done_testing
