#!/bin/bash
# Fuzz the reader of rules files.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

install -D -t "$corpus" "$srcdir/test/coll/format1.rules"
fuzz "rules files" 4000 600 test/coll/fuzz_rules.c src/coll/select/rules.c
done_testing
