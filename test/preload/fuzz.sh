#!/bin/bash
# A short seeded libFuzzer run over the rules reader; BINDMAP_TEST_LONG=1 makes it a long one.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

if [[ -n $SANITIZER_FLAGS ]]; then
    skip "fuzzing" "it brings its own sanitizers"
    done_testing
fi
need_program clang || done_testing
runs=4000
[[ ${BINDMAP_TEST_LONG:-} == 1 ]] && runs=200000

# The reader is compiled again for coverage; the rest comes from the build.
read -ra libraries < <(sed -n "s/^dependency_libs='\(.*\)'/\1/p" "$builddir"/lib{comm,core}.la | xargs)
read -ra rpath <<<"$RPATH_LDFLAGS"
ok "the fuzzer builds" clang -g -O1 -D_GNU_SOURCE -I"$srcdir/include" -I"$srcdir/src" \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o "$scratch/fuzz" \
    "$srcdir"/{test/preload/fuzz_rules.c,src/coll/rules.c} "$builddir"/.libs/lib{comm,core}.a \
    -Wl,--as-needed "${libraries[@]}" "${rpath[@]}"
mkdir "$scratch/corpus"
cp "$srcdir/test/preload/format1.rules" "$scratch/corpus"
ok "$runs mutated rules files" "$scratch/fuzz" -seed=1 -runs=$runs -max_len=600 -timeout=10 \
    -artifact_prefix="$scratch/" "$scratch/corpus"
done_testing
