#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's side of "test". ./root is what a router would have installed.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"

PROVIDER=192.0.2.1 LEASE=192.0.2.50

provider()
{
	ip netns exec provider "$@"
}

configure()
{
	sed -i "$1" /etc/config/rejit
}

is_accelerated()
{
	[ "$(field state "$@")" = accelerated ]
}

make_network()
{
	ip netns add provider
	ip link add wan type veth peer name line netns provider
	ip link set wan up
	provider ip address add $PROVIDER/24 dev line
	provider ip link set line up
	tc qdisc add dev wan clsact
	tc filter add dev wan ingress bpf pinned "$pins/timed_alike" da
}

test_service()
{
	check "the service is off by default" /etc/init.d/rejit start
	check "and starts nothing" test ! -e /run/service.pid
	expect "nor the fallback JIT" 0 '^fallback JIT: off' rejit status
	configure "s/fallback_jit '0'/fallback_jit '1'/"
	/etc/init.d/rejit start
	expect "one setting switches that on" 0 '^fallback JIT: on$' rejit status
	echo 0 | tee /sys/module/rejit/parameters/fallback_jit >/proc/sys/net/core/bpf_jit_enable
	configure "/fallback_jit/d; s/enabled '0'/enabled '1'/; s/version '1'/version '2'/"
	expect "a newer configuration is refused" 1 'has version 2' /etc/init.d/rejit start
	configure "s/version '2'/version '1'/; s/# list .*/list exclude 'timed_gains'/"
	echo "list exclude '$(fixture tag "$pins/chain_middle")'" >>/etc/config/rejit
	check "the service starts" /etc/init.d/rejit start
	children=$(cat /run/service.pid)

	check "and accelerates the tc filter" eventually is_accelerated name timed_alike
	expect "it runs on musl alone" 0 '^ld-musl-armhf.so.1 libjson-c.so.5 rejit$' sh -c \
		"sed -n 's|.*/||p' /proc/$children/maps | sort -u | xargs"
	eventually grep -q 'chain_middle.*excluded' /run/service.log
	expect "a name is excluded" 0 'timed_gains.*excluded' cat /run/service.log
	also "and a tag" 'chain_middle.*excluded'
	check "which stay on the stock engine" eval \
		'! is_accelerated name timed_gains && ! is_accelerated name chain_middle'
}

# The server comes last, so that its answers have to pass translated code.
test_dhcp()
{
	printf '%s\n' 'initial-interval 1;' 'backoff-cutoff 1;' 'timeout 600;' >"$work/client"
	printf '%s\n' 'interface line' "start $LEASE" "end $LEASE" 'lease_file /dev/null' >"$work/server"
	dhclient -d -cf "$work/client" -sf /busybox/true -lf "$work/leases" --no-pid wan \
		>"$work/dhcp" 2>&1 &
	client=$! children="$children $!"
	check "the DHCP client's filter is accelerated" eventually is_accelerated socket $client 2>/dev/null
	ip netns exec provider udhcpd -f -a 1 "$work/server" >/dev/null 2>&1 &
	children="$children $!"
	check "and it gets its lease" eventually grep -q "bound to $LEASE" "$work/dhcp"
	ip address add $LEASE/24 dev wan
}

# is_measured PROG...: both engines have a time. A busy host can starve the traffic for a while.
is_measured()
{
	rejit measure "$@" --seconds 1 --json | grep '"stock_ns":[1-9].*"rejit_ns":[1-9]'
}

test_measure()
{
	ip netns exec provider ping -q -i 0.002 $LEASE >/dev/null &
	children="$children $!"
	check "measure reports on the tc filter" eventually is_measured name timed_alike
	check "and on the DHCP client's" eventually is_measured socket $client
	kill $!
}

# alike ARGUMENT...: the whole command, with libbpf, prints the same. Free memory varies.
alike()
{
	rejit "$@" >"$work/small" && "$here/rejit-full" "$@" >"$work/whole" &&
		sed -i /memory_bytes/d "$work/small" "$work/whole" && test -s "$work/small" &&
		diff "$work/whole" "$work/small"
}

test_commands()
{
	fixture pin "$here/tool_names.o" "$pins"
	bpftool cgroup attach /sys/fs/cgroup egress pinned "$pins/timed_idle"
	children="$children $(fixture hook sk_lookup)"
	kill "$(cat /run/service.pid)"
	expect "accelerate, with an option amid its words" 0 'timed_gains.*excluded' \
		rejit accelerate all --exclude name timed_gains
	check "list is the whole command's" alike list --json
	expect "with long names from BTF" 0 '"name":"[a-z_]{16}' cat "$work/small"
	also "and cgroups" cgroup_inet_egress
	check "so is report" alike report pinned "$pins/chain_root" --members --exact --output -
	expect "status" 0 '^target: +thumb2$' rejit status
	expect "revert" 0 '^reverted [1-9]' rejit revert all
	expect "what it lacks is named" 2 'not a command of the small build' rejit translate tcp
}

cp -a root/* /
check "the kernel has no BTF" test ! -e /sys/kernel/btf/vmlinux
check "and 128 MB" test "$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)" -le 131072
check "the staged module loads" insmod /lib/modules/"$(uname -r)"/updates/rejit.ko*
grep '^rejit ' /proc/modules | sed 's/^/# /'
need_module
fixture pin "$here/tool_timed.o" "$pins"
fixture pin "$here/tool_chain.o" "$pins"
make_network
test_service
test_dhcp
test_measure
test_commands
finish
