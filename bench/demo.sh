#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The guest's side of "make demo": accelerate Debian's xdp-filter under traffic, and on
# 32-bit ARM load a program that the kernel refuses.
# It leaves its interfaces behind, and needs a guest with --tools and --icount.

set -eu
cd "$(dirname "$0")"

PROGRAM=xdpfilt_alw_all
SERVER=192.0.2.1 FRIEND=192.0.2.2 PEST=192.0.2.66
PINGS=100
FALLBACK_JIT=/sys/module/rejit/parameters/fallback_jit PIN=/sys/fs/bpf/callback
RECEIVED=/sys/class/net/veth0/statistics/rx_packets
EXPECTED="friend $PINGS/$PINGS, pest 0/$PINGS, port 80 open, port 8080 blocked"

heading()
{
	printf '\n== %s\n' "$*"
}

show()
{
	echo "\$ $*"
	"$@"
}

fail()
{
	echo "demo failed: $*" >&2
	exit 1
}

client()
{
	ip netns exec client "$@"
}

make_network()
{
	ip netns add client
	ip link add veth0 type veth peer name veth1 netns client
	ip address add $SERVER/24 dev veth0
	ip link set veth0 up
	client ip address add $FRIEND/24 dev veth1
	client ip address add $PEST/24 dev veth1
	client ip link set veth1 up
	mkdir /tmp/www
	echo hello >/tmp/www/index.html
	httpd -p 80 -h /tmp/www
	httpd -p 8080 -h /tmp/www
}

# ping_from ADDRESS: print how many pings were answered.
ping_from()
{
	client ping -q -c $PINGS -i 0.02 -W 1 -I "$1" $SERVER |
		sed -n 's/.* \([0-9]*\) packets received.*/\1/p'
}

port_state()
{
	if client timeout 1 wget -qO /dev/null "http://$SERVER:$1/" 2>/dev/null; then
		echo open
	else
		echo blocked
	fi
}

# traffic COMMAND...: run the command in the midst of two streams of pings.
traffic()
{
	before=$(cat $RECEIVED)
	ping_from $FRIEND >/tmp/friend &
	ping_from $PEST >/tmp/pest &
	while [ "$(cat $RECEIVED)" = "$before" ]; do :; done
	"$@"
	if [ -s /tmp/friend ]; then
		fail "the pings ended before '$*' did"
	fi
	wait
	seen="friend $(cat /tmp/friend)/$PINGS, pest $(cat /tmp/pest)/$PINGS"
	seen="$seen, port 80 $(port_state 80), port 8080 $(port_state 8080)"
	echo "Answered: $seen"
	[ "$seen" = "$EXPECTED" ] || fail "expected $EXPECTED"
}

heading "xdp-filter on a veth pair, in Linux $(uname -rm)"
make_network
# Attach the filter itself, not libxdp's dispatcher.
export LIBXDP_SKIP_DISPATCHER=1
show xdp-filter load veth0
show xdp-filter ip --mode src $PEST
show xdp-filter port --proto tcp 8080

heading "Before"
traffic show rejit list

heading "Switching while packets flow"
traffic show rejit accelerate name $PROGRAM

heading "After"
traffic show rejit list
rejit list | grep -q "accelerated.*$PROGRAM" || fail "$PROGRAM is not accelerated"

heading "Instructions per packet in this program, helpers included (emulated: not time)"
./rejit-bench --icount --json /tmp/cost xdp-filter >/tmp/table || fail "$(cat /tmp/table)"
jq -e '.workloads[0] | .rejit < .rejit_calls' /tmp/cost >/dev/null ||
	fail "the count is not that of the default settings, which inline lookups"
jq -r '.workloads[0] | .rejit as $ours
	| def row(name; cost): name + if cost
		then "\(cost)\t\(cost / $ours * 100 | round / 100) times rejit"
		else "this kernel has none" end;
	row("interpreter   "; .interpreter), row("in-tree JIT   "; .jit),
	"rejit         \($ours)"' /tmp/cost

[ -e $FALLBACK_JIT ] || exit 0
heading "A program with a callback, which this kernel refuses"
show sysctl -w net.core.bpf_jit_enable=1
if show bpftool prog load callback.bpf.o $PIN 2>/tmp/log; then
	fail "the kernel has loaded it"
fi
grep 'callbacks are not allowed' /tmp/log

heading "With rejit's fallback JIT, it loads"
echo "\$ echo 1 >$FALLBACK_JIT"
echo 1 >$FALLBACK_JIT
show bpftool prog load callback.bpf.o $PIN
show rejit list pinned $PIN
head -c 64 /dev/zero >/tmp/frame
show bpftool prog run pinned $PIN data_in /tmp/frame | tee /tmp/log
grep -q 'Return value: 2,' /tmp/log || fail "it does not pass the packet"
