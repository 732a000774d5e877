#!/bin/bash
# Fuzz the decoder of the message in which one group of an intercommunicator sends its map.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"

fuzz "wire messages" 20000 4096 test/map/fuzz_wire.c src/create/inter_map.c src/topo/machine.c \
    src/map/{bind_map,job_table,layout,map,query,rankmap,upid,wire}.c
done_testing
