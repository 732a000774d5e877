#!/bin/bash
# Measure what the preload adds to a process that makes no MPI call, in milliseconds. The last
# column is the same for an empty library, which shows how much of that is the dynamic linker's. Run
# it from a build folder after `make bench`, on an idle machine. Missing programs are left out.
#
#   [PAIRS=300] [CLOCK=cpu] start.sh ['PROGRAM ARG...'...]
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../test/lib.sh"
cd "$scratch" || exit

# CMake and QEMU have many libraries, and clang-format has a few huge ones.
export OPENBLAS_NUM_THREADS=1 # its idle threads spin, and would add to the CPU time
echo 'import numpy' >numpy_only.py
(($#)) || set -- /bin/true 'bash -c :' '/usr/bin/python3 -c pass' '/usr/bin/python3 numpy_only.py' \
    'cmake -E true' 'clang-format /dev/null' 'qemu-system-x86_64 -version'
cc -shared -x c /dev/null -o empty.so

# measure LIBRARY COMMAND...: the figures are the last line, after any output of the command.
measure() { "$builddir/bench/start" "${PAIRS:-300}" "$@" | tail -n 1; }

printf '%-32s %9s %8s %7s %15s %7s\n' program libraries alone added quartiles empty
for line; do
    read -ra command <<<"$line"
    path=$(command -v "${command[0]}") || continue
    read -r alone low added high < <(measure "$builddir/.libs/libbindmap-preload.so" "${command[@]}") &&
        read -r _ _ empty _ < <(measure "$scratch/empty.so" "${command[@]}") || exit
    printf '%-32s %9d %8s %7s %15s %7s\n' "$line" "$(ldd "$path" | grep -c '=>')" "$alone" "$added" \
        "$low to $high" "$empty"
done
