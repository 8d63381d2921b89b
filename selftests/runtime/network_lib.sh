# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
#
# A veth pair in a private network, with a friend and a pest at its far end.

OWN_NETWORK=1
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

load_xdp_filter()
{
	xdp-filter load veth0 && xdp-filter ip --mode src $PEST
}

need_module
for tool in ip tc bpftool; do
	command -v $tool >/dev/null || skip_all "$tool is not installed"
done
make_network || skip_all "no veth pair can be made"
