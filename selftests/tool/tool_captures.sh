#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2094
#
# rejit compare on captures as people have them. The verdicts show that each packet was
# read aright: of 30, the firewall drops 10, and the expression passes another 10.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "$work" || exit

object()
{
	rejit compare "$here/tool_firewall.o" --pcap "$@"
}

expression()
{
	rejit compare 'tcp port 22' --pcap "$@"
}

piped()
{
	capture pcapng 30 | gzip | expression -
}

test_styles()
{
	local style

	for style in pcapng-swapped pcapng-mixed cooked2 pcapng-raw radiotap dsa; do
		capture $style 30 >$style
		expect "$style: an object" 0 '^verdicts: 1 for 10, 2 for 20$' object $style
		expect "$style: an expression" 0 '^verdicts: 0 for 20, 262144 for 10$' \
			expression $style
	done
	for style in swapped-nano pcapng-simple cooked pcapng-loop ppp pcapng-nflog; do
		capture $style 30
	done >joined
	expect "captures of six kinds, joined by cat" 0 '^verdicts: 1 for 60, 2 for 120$' object joined
	expect "what only Ethernet can be asked" 0 '^verdicts: 262144 for 30$' \
		rejit compare ether dst 0:0:0:0:0:0 --pcap cooked2
	for style in brcm prepend pcapng-edsa ppp tightppp ppi null swapped-null; do
		capture $style 30
	done >misread
	expect "links that libpcap would misread" 0 '^verdicts: 0 for 160, 262144 for 80$' \
		expression misread
	capture vlan 30 >vlan
	expect "a VLAN in a switch's tag" 0 '^verdicts: 0 for 20, 262144 for 10$' \
		rejit compare 'vlan 7 and tcp port 22' --pcap vlan
	capture juniper 30 >juniper
	expect "a link on which every protocol would match" 4 'Juniper' rejit compare udp --pcap juniper
	capture bluetooth 30 >bluetooth
	expect "a link without network packets" 4 'its link type is Bluetooth' object bluetooth
}

test_sizes()
{
	capture runts 30 >runts
	capture giants 30 >giants
	capture snapped 30 >snapped
	expect "frames that cannot be run are counted" 0 '^3 skipped' object runts
	expect "those that are too long are shortened" 0 '^3 ran without their ends' object giants
	also "and compared" '^verdicts: 1 for 10, 2 for 20$'
	expect "a snapshot length" 0 '^30 ran without the bytes past' expression snapped
}

test_rotation()
{
	gzip <pcap >dump0.gz
	bzip2 <pcap >dump1.bz2
	cat pcap pcap >dump2
	capture pcap 0 >dump3
	: >dump4
	expect "rotated and compressed files" 0 '^verdicts: 0 for 80, 262144 for 40$' expression dump*
	expect "a pipe" 0 '^no difference in 30' piped
	expect "no other program is needed" 0 '^no difference in 30' \
		env PATH=/nowhere "$(command -v rejit)" compare tcp --pcap dump1.bz2
	cat dump0.gz dump2 >mixed
	expect "compressed and not, in one file" 4 'other data follows' expression mixed
}

test_damage()
{
	head -c 1000 pcap >short
	head -c 1000 pcapng-swapped >cut-ng
	capture pcap 2000 | gzip | head -c 4000 >cut.gz
	capture pcap 9000 | bzip2 -1 | head -c -100 >cut.bz2
	head -c 10 pcap >stub
	{ head -c 104 pcap && yes | head -c 1000; } >garbled
	expect "a truncated capture" 0 '^no difference in 12 packets$' expression short
	also "has a warning" 'warning: short is truncated after 12 whole packets$'
	expect "a truncated pcapng" 0 '^\{"packets":9,.*"truncated":true' expression cut-ng --json
	expect "a truncated gzip" 0 'cut.gz is truncated after [1-9][0-9]+ whole' expression cut.gz
	expect "a truncated bzip2" 0 'cut.bz2 is truncated after [1-9][0-9]+ whole' expression cut.bz2
	expect "half a header" 4 'stub is truncated' expression stub
	expect "damage in the middle" 4 'garbled is damaged at packet 2' expression garbled
	expect "no packets" 4 'holds no packets' expression dump3
	expect "not a capture" 4 'unknown file format' expression "$here/tool_firewall.o"
}

capture pcap 30 >pcap
test_styles
test_sizes
test_rotation
test_damage
finish
