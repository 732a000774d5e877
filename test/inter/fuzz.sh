#!/bin/bash
# Fuzz the decoder of the messages between groups.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

fuzz "wire messages" 20000 4096 test/inter/fuzz_wire.c src/create/inter_map.c src/topo/machine.c \
    src/map/{census,layout,map,query,rankmap,shape,upid,wire}.c
done_testing
