#!/bin/bash
# Fuzz the readers of traffic files, host files and host lists, and order what they accept.
# shellcheck source=test/order/common.sh
. "$(dirname "$0")/common.sh"

mkdir -p "$corpus"
grid_traffic 3x4 1 >"$corpus/grid"
printf '\xef\xbb\xbfJob 7\r\nbytes;to;from\r\n"1,5e3";2;0 # a\r\n7;1;5\r\n' >"$corpus/table"
printf 'r[1-2]n[08,10-11]:4,b b' >"$corpus/hosts"
printf '# POINT TO POINT\nE\t0\t1\t8 bytes\t1 msgs sent\nD\tW\tprocs: 0,1\nA2A\t1\t0 bytes\n' \
    >"$corpus/monitoring"
printf 'a slots = 2 max-slots=4 /* b */\nc:3 ifhn=d # e\nf 2\ng\ng\n' >"$corpus/hostfile"
fuzz "traffic files" 12000 400 test/order/fuzz_traffic.c \
    src/cli/read/{hostfile,monitoring,traffic}.c src/launch/hosts.c \
    src/order/{anneal,graph,grid,improve_nodes,order,partition,recognise,tiling}.c
done_testing
