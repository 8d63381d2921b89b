#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit compare: what it finds, what it leaves alone, and the files that it is given.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "$work" || exit

firewall=$here/tool_firewall.o

unequal()
{
	rejit compare "$here/tool_unequal.o" --pcap pcap --program "$@"
}

sent_on_loopback()
{
	cat /sys/class/net/lo/statistics/tx_packets
}

piped()
{
	fixture capture pcapng 200 | rejit compare tcp --pcap -
}

for style in pcap pcapng swapped pcapng-swapped cooked pcapng-cooked snapped runts; do
	fixture capture $style 200 >file
	mv file $style
done
before=$(rejit status --json)

for style in pcap pcapng swapped pcapng-swapped; do
	expect "an object on $style" 0 '^no difference in 200 packets$' \
		rejit compare "$firewall" --pcap $style
done
also "the stock cost" '^  (interpreter|stock JIT) +[0-9]+$'
also "our cost" '^  rejit +[0-9]+$'
expect "an expression" 0 '^\{"packets":200,"skipped":0,.*"same":true,.*"rejit_ns":[0-9]+\}$' \
	rejit compare 'tcp port 22 and ip[4:2] % 7 != 3' --pcap pcap --json
expect "one in several words" 0 '^no difference' rejit compare tcp port 22 --pcap pcapng --opt 0
expect "a pipe" 0 '^no difference in 200' piped
expect "frames that cannot be run are counted" 0 '^20 skipped' \
	rejit compare "$firewall" --pcap runts
expect "so are those that were cut short" 0 '^200 ran without the bytes past' \
	rejit compare tcp --pcap snapped
expect "tail calls" 0 '^no difference' \
	rejit compare "$here/tool_chain.o" --program chain_root --pcap pcap
also "maps that cannot be read are named" '^map second .* cannot be compared'

expect "a verdict" 5 '^first difference at packet 150, in the verdict$' unequal random_verdict
also "with its likely cause" 'random numbers'
expect "a packet" 5 'at packet 150, in the packet, from byte 4[0-3]$' unequal random_packet
expect "a value in a large map" 5 'at packet 150, in map tool_table, key 0*70*,' \
	unequal random_value
expect "a key on one side only" 5 '"kind":"map","packet":150,.*"rejit":"no entry"' \
	unequal random_key --json
check "no map was pinned" test ! -e /sys/fs/bpf/tool_table

sent=$(sent_on_loopback)
expect "a program that transmits" 0 '^no difference' unequal transmit
check "sends nothing" test $(($(sent_on_loopback) - sent)) -lt 200

head -c 1000 pcap >truncated
head -c 1000 pcapng >truncated-ng
head -c 10 pcap >stub
fixture capture pcap 0 >empty
expect "a truncated capture" 4 'packet 13 of truncated: truncated' \
	rejit compare tcp --pcap truncated
expect "a truncated pcapng" 4 'packet 10 of truncated-ng: truncated' \
	rejit compare tcp --pcap truncated-ng
expect "half a header" 4 'stub .*: truncated' rejit compare tcp --pcap stub
expect "no packets" 4 'holds no packets' rejit compare tcp --pcap empty
expect "another link type" 4 'link type is Linux cooked' rejit compare tcp --pcap cooked
expect "in pcapng" 4 'link type is Linux cooked' rejit compare "$firewall" --pcap pcapng-cooked
expect "not a capture" 4 'unknown file format' rejit compare tcp --pcap "$firewall"
expect "not a BPF object" 4 'not a BPF object' rejit compare "$here/tool_fixture" --pcap pcap
expect "not a packet filter" 4 'raw_tracepoint program' \
	rejit compare "$here/tool_tracer.o" --pcap pcap
expect "a section of no known type" 4 'add --type' unequal untyped
expect "which can be given" 0 '^no difference' unequal untyped --type tc
expect "but not made up" 2 'not a type' unequal untyped --type firewall
expect "several programs" 2 'choose a --program from .*chain_middle' \
	rejit compare "$here/tool_chain.o" --pcap pcap

check "nothing is left in the module" test "$(rejit status --json)" = "$before"
finish
