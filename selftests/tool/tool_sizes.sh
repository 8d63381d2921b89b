#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2094
#
# rejit compare on large maps: the arrays that the copies share, and the maps that shrink.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "$work" || exit

# With this size, the packets make more than one batch.
SMALLER=table=1100000

capture pcap 1500 >pcap
expect "each copy sees its own writes to a shared array" 0 '^verdicts: 1 for 1500$' \
	program large counts --map-size $SMALLER
capture pcap 200 >pcap
expect "a wrong value there is traced to its packet" 5 \
	'^first difference at packet 150, in map table, key (40420f00|000f4240),' \
	miscompiled program large counts --map-size $SMALLER
expect "an array of 96 MiB" 0 '^verdicts: 1 for 200$' program large counts

expect "a large hash map" 0 '^verdicts: 0 for 200$' program large tracks_flows
also "shrinks" '^map flows has max_entries [0-9]+ in the copies, not 16777216$'
expect "unless its size is given" 0 '"maps_resized":\[\],"verdicts":\{"0":200\}' \
	program large tracks_flows --map-size flows=150000 --json

expect "too little memory" 1 'need about [0-9]{5} MiB, 30518 of them for table; try --map-size table=' \
	program large counts --map-size table=4000000000
expect "no such map" 2 'no map "tables" to resize; it has .*table' \
	program large counts --map-size tables=1
for size in table table=0 table=1k table=4294967296 =1 'table=1,'; do
	expect "--map-size $size" 2 'takes MAP=N' program large counts --map-size $size
done
finish
