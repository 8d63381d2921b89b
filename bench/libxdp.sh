#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The guest's side of "bench/run arm64 --libxdp": what a packet costs in libxdp's dispatcher,
# as Debian's tools load it and as bpftool runs it, so with the kernel's test loop.
# It leaves its interfaces behind, and needs a guest with --tools and --icount.

set -eu
cd "$(dirname "$0")"

# A TCP segment from 192.0.2.2 to port 443 of 192.0.2.1.
write_packet()
{
	printf '\2\0\0\0\0\1\2\0\0\0\0\2\10\0'
	printf '\105\0\0\50\0\0\100\0\100\6\0\0\300\0\2\2\300\0\2\1'
	printf '\300\1\1\273\0\0\0\0\0\0\0\0\120\20\377\377\0\0\0\0'
}

dispatcher()
{
	ip -json link show "$1" | jq '.[0].xdp.prog.id'
}

# Prints the verdict and the instructions.
run()
{
	bpftool --json prog run id "$1" data_in /tmp/packet repeat 10000 | jq -r '"\(.retval) \(.duration)"'
}

# measure NAME INTERFACE
measure()
{
	id=$(dispatcher "$2")
	stock=$(run "$id")
	rejit accelerate all >/dev/null
	rejit list id "$id" | grep -q 'accelerated.*xdp_dispatcher'
	ours=$(run "$id")
	rejit revert all >/dev/null
	[ "${stock% *}" = "${ours% *}" ] || { echo "$1: the verdicts differ" >&2; exit 1; }
	echo "${stock#* } ${ours#* }" |
		awk -v name="$1" '{ printf "%-28s %6d %6d %6.2f\n", name, $1, $2, $1 / $2 }'
}

write_packet >/tmp/packet
ip link add veth0 type veth peer name veth1
printf '%-28s %6s %6s %6s\n' "libxdp, with the test loop" JIT rejit ratio

xdp-filter load veth0
xdp-filter ip --mode src 192.0.2.66
xdp-filter port --proto tcp 8080
measure "xdp-filter" veth0

set --
for _ in 1 2 3 4 5 6 7 8 9 10; do
	set -- "$@" constant-v3.bpf.o
done
xdp-loader load veth1 "$@"
measure "ten programs that only pass" veth1
