#!/bin/bash
# Test what the shared libraries depend on and export, and that their ABI still fits the baseline.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$builddir/.libs" || exit

needs() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\.so.*/\1/p' | something; }
exports() { nm -D --defined-only "$@" | awk 'NF == 3 && $2 != "A" {print $3}' | sort | something; }
declared() { sed -n 's/^[a-z].*[ *]\(bindmap_[a-z0-9_]*\)(.*/\1/p' "$@" | sort; }

base='libc|libm|libdl|libpthread|librt|ld-linux.*|libhwloc|libpmix|libasan|libubsan'
is "libbindmap needs only libc, hwloc and PMIx" "$(needs libbindmap.so | grep -vxE "$base")" ""
is "libbindmap-preload needs only libc" \
    "$(needs libbindmap-preload.so | grep -vxE 'libc|libdl|libpthread|ld-linux.*')" ""
for library in libbindmap-{mpi,default-mpi,python}.so; do
    is "$library adds only the MPI" \
        "$(needs "$library" | grep -vxE "$base|libbindmap|libmpi|libmpich|libmpi_abi")" ""
done
# libtool may pass libbindmap's own libraries on to those that link it.
links_pmix() { needs "$1" | grep -x libpmix >/dev/null && ! needs "$1" | grep -x libbindmap >/dev/null; }
is "only the libraries with bindmap_create_pmix link PMIx" \
    "$(for library in lib*.so; do ! links_pmix "$library" || echo "$library"; done | sort | xargs)" \
    "$(! $HAVE_PMIX || echo libbindmap-python.so libbindmap.so)"
for library in libbindmap{,-mpi,-preload,-python}.so; do
    is "$library has no unresolved symbol" \
        "$(LD_LIBRARY_PATH=. ldd -r "$library" 2>&1 |
        grep -E 'undefined symbol|not found|No such')" ""
done
is "libbindmap-interpose names no MPI library, and nothing else of its own" \
    "$(needs libbindmap-interpose.so | grep -vxE "$base")" ""
is "the command names none either" \
    "$(for file in libbindmap-command.so ../bindmap{,-main,-mpi}; do needs "$file"; done |
    grep -E 'mpi|nothing')" ""
is "the back end's modules leave only MPI's symbols unresolved" \
    "$(ldd -r libbindmap-{interpose,command}.so 2>&1 | grep -E 'undefined symbol|not found|No such' |
    something | grep -vE 'symbol: (P?MPI_|o?mpi_|OMPI_|MPIR_)')" ""

is "the public symbols are the functions that the headers declare" \
    "$(diff <(exports libbindmap.so libbindmap-mpi.so | sed -n 's/@@BINDMAP_[0-9.]*$//p' | sort) \
        <(declared "$srcdir"/include/*.h "$srcdir"/include/bindmap/*.h))" ""
is "the functions of the first release, and no others, are in BINDMAP_0" \
    "$(exports libbindmap.so libbindmap-mpi.so | sed -n 's/@@BINDMAP_0$//p' | sort)" \
    "$(grep -ohP "name='\K\w+(?=' version='BINDMAP_0')" "$srcdir"/test/install/abi/*.xml | sort |
    something)"
is "the private symbols are those that libbindmap-mpi uses" \
    "$(exports libbindmap.so libbindmap-mpi.so | grep -v '@@BINDMAP_[0-9.]*$' | sed 's/@.*//')" \
    "$(nm -D --undefined-only libbindmap-mpi.so | awk '/ bm_/ {print $2}' | sort | sed 's/@.*//')"

like "the preload library defines MPI's functions" "$(exports libbindmap-preload.so)" MPI_Allreduce
is "the preload libraries define no PMPI_* symbol" \
    "$(exports libbindmap-{preload,interpose}.so | grep -iE '^(pmpi_|nothing)')" ""

if [[ $MPI_ABI-$(uname -m) != mpich-x86_64 || $CC != *gcc* ]]; then
    skip "the ABI fits the baseline" "the baseline is of gcc and MPICH on x86-64"
elif need_program abidw abidiff; then
    ok "the ABI fits the baseline" "$srcdir/scripts/abi" check "$builddir"
fi
done_testing
