#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
#
# Filters that a distribution's own tools attach to a veth pair, in a private
# network: they filter as before once accelerated, and the tools go on working.

[ "$1" = --private ] || exec unshare -n "$0" --private

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"

OURS=192.0.2.1 FRIEND=192.0.2.2 PEST=192.0.2.66
FILTER=xdpfilt_alw_all

peer()
{
	nsenter -n -t "$peer" "$@"
}

peer_has_left()
{
	[ "$(readlink /proc/$$/ns/net)" != "$(readlink "/proc/$peer/ns/net")" ]
}

make_network()
{
	unshare -n sleep 3600 &
	peer=$! children=$!
	eventually peer_has_left &&
		ip link set lo up &&
		ip link add veth0 type veth peer name veth1 netns "$peer" &&
		ip address add $OURS/24 dev veth0 && ip link set veth0 up &&
		peer ip address add $FRIEND/24 dev veth1 &&
		peer ip address add $PEST/24 dev veth1 && peer ip link set veth1 up
}

# Takes the arguments of ping.
answered()
{
	peer ping -q -c 1 -W 10 "$@" $OURS
}

unanswered()
{
	! peer ping -q -c 1 -W 1 "$@" $OURS
}

drops_long()
{
	answered && unanswered -s 1000
}

drops_pest()
{
	answered -I $FRIEND && unanswered -I $PEST
}

in_state()
{
	rejit list name "$1" --json | grep -q "\"state\": *\"$2\""
}

# accelerated_and NAME CHECK...
accelerated_and()
{
	rejit accelerate name "$1" && in_state "$1" accelerated && shift && "$@"
}

has()
{
	command -v "$1" >/dev/null || { ktap_test_skip "$1 is not installed"; false; }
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
	check "tcpdump: its filter is accelerated" rejit accelerate socket $tcpdump
	answered -I $PEST >/dev/null
	answered -I $FRIEND >/dev/null
	check "tcpdump: it captures what matches" eventually grep -q "$FRIEND > $OURS" "$work/seen"
}

load_xdp_filter()
{
	xdp-filter load veth0 && xdp-filter ip --mode src $PEST
}

# xdpdump hooks the program with fentry and fexit. Either it sees a packet, or it says so.
xdpdump_is_not_fooled()
{
	timeout 30 xdpdump -i veth0 >"$work/seen" 2>&1 &
	local xdpdump=$!

	eventually grep -Eq 'listening|ERROR' "$work/seen"
	answered -I $FRIEND
	eventually grep -Eq 'packet size|ERROR' "$work/seen"
	kill $xdpdump
	wait $xdpdump
	cat "$work/seen"
	# It may print nothing until it ends.
	grep -Eq 'packet size|ERROR' "$work/seen"
}

test_xdpdump()
{
	check "xdpdump $1: it captures, or reports an error" xdpdump_is_not_fooled
	grep -E 'packet size|ERROR' "$work/out" | sed -n '1,2s/^/# /p'
}

test_direct_xdp_filter()
{
	check "xdp-filter: attached directly" eval 'LIBXDP_SKIP_DISPATCHER=1 load_xdp_filter'
	check "xdp-filter: filters when accelerated" accelerated_and $FILTER drops_pest
	xdp-filter ip --remove --mode src $PEST
	check "xdp-filter: a changed rule takes effect" answered -I $PEST
	[ -z "$can_hook" ] || test_xdpdump "on an accelerated program"
	xdp-filter unload veth0
}

test_dispatcher()
{
	load_xdp_filter >/dev/null 2>&1
	if xdp-loader status veth0 | grep -q xdp_dispatcher; then
		can_hook=1
		expect "libxdp: its dispatcher is refused" 1 "freplace program is attached" \
			rejit accelerate name xdp_dispatcher
		expect "libxdp: so is the filter in it" 1 "ext \(freplace\)" \
			rejit accelerate name $FILTER
		check "libxdp: filtering goes on" drops_pest
		test_xdpdump "on the dispatcher"
	else
		ktap_test_skip "libxdp cannot use its dispatcher on this kernel"
	fi
	xdp-filter unload veth0
	eventually eval "! rejit list name $FILTER" >/dev/null 2>&1
}

need_module
for tool in ip tc bpftool; do
	command -v $tool >/dev/null || skip_all "$tool is not installed"
done
make_network || skip_all "no veth pair can be made"
bpftool prog loadall "$here/runtime_by_length.o" "$pins"

test_ip_and_tc
test_bpftool
has tcpdump && test_tcpdump
if [ -e /sys/fs/bpf/xdp-filter ]; then
	ktap_test_skip "xdp-filter is in use"
elif has xdp-filter; then
	can_hook=
	test_dispatcher
	test_direct_xdp_filter
fi
finish
