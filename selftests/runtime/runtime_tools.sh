#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Filters that a distribution's own tools attach to a veth pair, in a private
# network: they filter as before once accelerated, and the tools go on working.

# shellcheck source=selftests/runtime/network_lib.sh
. "$(dirname "$0")/network_lib.sh"

drops_long()
{
	answered && unanswered -s 1000
}

# hook TITLE NAME ATTACH DETACH: the last two are commands, which find the program in $pin.
hook()
{
	# shellcheck disable=SC2034 # read through eval
	pin=$pins/$2
	if eval "$3" >"$work/out" 2>&1; then
		check "$1" accelerated_and "$2" drops_long
		eval "$4"
	else
		conclude "$1" 1
	fi
}

test_ip_and_tc()
{
	# shellcheck disable=SC2016 # hook() expands $pin
	{
	hook "ip link: XDP in the driver" rejit_xdp \
		'ip link set veth0 xdpdrv pinned $pin' 'ip link set veth0 xdpdrv off'
	tc qdisc add dev veth0 clsact
	hook "tc: classifier" rejit_cls \
		'tc filter add dev veth0 ingress bpf pinned $pin da' 'tc filter del dev veth0 ingress'
	hook "tc: action" rejit_act \
		'tc filter add dev veth0 ingress matchall action bpf pinned $pin' \
		'tc filter del dev veth0 ingress'
	for where in out xmit; do
		hook "ip route: LWT $where" rejit_lwt_$where \
			'ip route add $FRIEND encap bpf $where pinned $pin dev veth0' \
			'ip route del $FRIEND'
	done
	hook "ip route: LWT in" rejit_lwt_in \
		'ip route replace local $OURS encap bpf in pinned $pin dev veth0 table local' \
		'ip route replace local $OURS dev veth0 table local'
	has iptables && hook "iptables: xt_bpf" rejit_match \
		'iptables -A INPUT -m bpf --object-pinned $pin -j DROP' 'iptables -F INPUT'
	}
}

test_bpftool()
{
	expect "bpftool prog show" 0 rejit_xdp bpftool prog show pinned "$pins/rejit_xdp"
	expect "bpftool prog dump xlated" 0 exit bpftool prog dump xlated pinned "$pins/rejit_xdp"
	# It has nothing to show of an interpreted program.
	bpftool prog dump jited pinned "$pins/rejit_xdp" file "$work/code" 2>/dev/null
	check "bpftool leaves the program accelerated" in_state rejit_xdp accelerated
}

# Of a ping from each address, tcpdump must see the friend's alone.
test_tcpdump()
{
	tcpdump -nl -c 1 --immediate-mode -i veth0 "icmp[0] = 8 and src $FRIEND" \
		>"$work/seen" 2>"$work/err" &
	local tcpdump=$!

	children="$peer $tcpdump"
	eventually grep -q listening "$work/err"
	# It has dropped its privileges by now, which must not keep "all" from taking it.
	if [ "$ours" ]; then
		expect "tcpdump: its filter is accelerated" 0 "^socket $tcpdump:.*: accelerated" \
			rejit accelerate all
	else
		check "tcpdump: its filter is accelerated" rejit accelerate socket $tcpdump
	fi
	answered -I $PEST >/dev/null
	answered -I $FRIEND >/dev/null
	check "tcpdump: it captures what matches" eventually grep -q "$FRIEND > $OURS" "$work/seen"
}

test_direct_xdp_filter()
{
	check "xdp-filter: attached directly" eval 'LIBXDP_SKIP_DISPATCHER=1 load_xdp_filter'
	check "xdp-filter: filters when accelerated" accelerated_and $FILTER drops_pest
	xdp-filter ip --remove --mode src $PEST
	check "xdp-filter: a changed rule takes effect" answered -I $PEST
	xdp-filter unload veth0
}

eventually kernel_is_ours && ours=1 || ours=''
bpftool prog loadall "$here/runtime_by_length.o" "$pins"

test_ip_and_tc
test_bpftool
has tcpdump && test_tcpdump
if [ -e /sys/fs/bpf/xdp-filter ]; then
	ktap_test_skip "xdp-filter is in use"
elif has xdp-filter; then
	test_direct_xdp_filter
fi
finish
