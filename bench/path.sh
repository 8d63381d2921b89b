#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: path.sh [WORKLOAD...]
#
# The guest's side of "bench/run TARGET --path": make a router of two veth pairs, and count a
# packet's whole path through it. It leaves its interfaces behind, and needs a guest with --icount.

set -eu
cd "$(dirname "$0")"

# make_pair NAME PEER: BusyBox cannot name the peer, which the kernel calls veth0.
make_pair()
{
	ip link add "$1" type veth
	ip link set veth0 name "$2"
}

[ $# -gt 0 ] || set -- xdp-filter masquerade netlist
# IPv6 would send packets of its own.
[ ! -d /proc/sys/net/ipv6 ] || sysctl -qw net.ipv6.conf.default.disable_ipv6=1
sysctl -qw net.ipv4.ip_forward=1
make_pair sender ingress
make_pair egress receiver
ip link set ingress address 02:00:00:00:00:01
ip address add 198.51.100.1/24 dev ingress
ip address add 192.0.2.1/24 dev egress
ip link set egress arp off
for link in sender ingress egress receiver; do
	ip link set $link up
done
exec ./rejit-bench --path "$@"
