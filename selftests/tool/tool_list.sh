#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Where rejit list says that programs are, in a network of its own.

OWN_NETWORK=1
# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
for tool in tc bpftool; do
	command -v $tool >/dev/null || skip_all "$tool is not installed"
done

# on_hook HOOK WHERE
on_hook()
{
	local pid

	if pid=$(fixture hook "$1"); then
		expect "hook $1" 0 "attached: $2$" rejit list name "on_$1"
		kill "$pid"
	else
		ktap_test_skip "hook $1: this kernel lacks the hook"
	fi
}

tc qdisc add dev lo clsact
tc filter add dev lo egress bpf bytecode '1,6 0 0 0'
expect "tc's classic filter is not denied" 0 'classic filter at tc egress, interface lo, is out of' \
	rejit list
tc filter del dev lo egress

fixture pin "$here/tool_timed.o" "$pins"
fixture pin "$here/tool_chain.o" "$pins"
expect "attached nowhere" 0 '"attached":\[\]' rejit list name timed_gains --json
also "the tag" "\"tag\":\"$(fixture tag "$pins/timed_gains")\""

ip link add left type veth peer name right
ip link set lo xdpgeneric pinned "$pins/timed_gains"
ip link set left xdpdrv pinned "$pins/timed_gains"
tc filter add dev lo ingress bpf pinned "$pins/timed_alike" da
tc filter add dev lo egress bpf pinned "$pins/timed_alike" da
tc filter add dev lo egress matchall action bpf pinned "$pins/timed_action"
group=$(mktemp -d "$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)/rejit-XXXXXX")
bpftool cgroup attach "$group" egress pinned "$pins/timed_idle"
children=$(fixture hold live)

expect "XDP" 0 '^ +attached: xdpgeneric, interface lo$' rejit list name timed_gains
also "in two places" '^ +attached: xdp, interface left$'
expect "tc" 0 '"attached":\[\{"hook":"tc ingress","interface":"lo"\},\{"hook":"tc egress",' \
	rejit list name timed_alike --json
expect "an action" 0 'attached: tc egress action, interface lo$' rejit list name timed_action
expect "a cgroup" 0 "attached: cgroup_inet_egress, cgroup $group$" rejit list name timed_idle
expect "a tail call" 0 "attached: tail call, map $(bpftool map show pinned "$pins/first" |
	sed -n 's/: prog_array.*//p')$" rejit list name chain_middle
expect "a packet socket" 0 'attached: packet socket, interface lo$' rejit list socket "$children"
bpftool cgroup detach "$group" egress pinned "$pins/timed_idle"
rmdir "$group"
on_hook tcx 'tcx egress, interface lo'
on_hook sk_lookup sk_lookup
on_hook socket 'packet socket, interface any'

check "a stock program has no address" test -z "$(field address name timed_gains)"
rejit accelerate name timed_gains >/dev/null
expect "an accelerated one has" 0 'code at address 0x[0-9a-f]+$' rejit list name timed_gains
arena=$(sed -n 's/ . rejit_arena\s.*//p' /proc/kallsyms)
offset=$(($(field address name timed_gains) - 0x$arena))
check "which is in the arena" test "$offset" -ge 0 -a "$offset" -lt $((4 << 20))

ip link set lo xdpgeneric off
ip link del left
tc qdisc del dev lo clsact
finish
