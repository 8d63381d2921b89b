#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit accelerate, revert, list, status and dump, against the module.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module

firewall=$pins/xdp_firewall

# switches PROG...: accelerate and revert reach the firewall by this name.
switches()
{
	rejit accelerate "$@" && runs xdp_firewall 2 translated &&
		rejit revert "$@" && runs xdp_firewall 2 stock
}

holds_nothing()
{
	rejit status | grep -q '^accelerated: *0$'
}

test_selection()
{
	local id tag

	id=$(field id pinned "$firewall")
	tag=$(fixture tag "$firewall")
	check "by pin" switches pinned "$firewall"
	check "by ID" switches id "$id"
	check "by name" switches name xdp_firewall
	check "by tag" switches tag "$tag"
	check "by tag in capitals" switches tag "$(echo "$tag" | tr a-f A-F)"
	expect "by a name longer than the kernel's" 0 'chain_leaf_with_a_long_name' \
		rejit list name chain_leaf_with_a_long_name
	expect "a name that only begins alike" 4 'no loaded program has the name' \
		rejit list name chain_leaf_with_another_name
	expect "an unused ID" 4 'no loaded program has the id' rejit accelerate id 2147483647
	expect "a missing pin" 4 'No such file' rejit accelerate pinned "$pins/nothing"
	expect "a pinned map" 4 'not a program' rejit accelerate pinned "$pins/verdicts"
	expect "a file outside bpffs" 4 'not a pinned' rejit accelerate pinned "$0"
}

# count_named NAME: how many programs it stands for.
count_named()
{
	rejit list name "$1" --json | grep -o '"id"' | wc -l
}

test_names()
{
	fixture pin "$here/tool_names.o" "$pins/names"
	expect "a name of 15 characters is no prefix" 0 '^1$' count_named xdp_filter_ipv4
	expect "a longer one is not cut short" 0 '^1$' count_named xdp_filter_ipv4_frag
	expect "nor is a mistake in it" 4 'no loaded program' rejit accelerate name xdp_filter_ipv4_typo
	rm -r "$pins/names"
}

test_states()
{
	expect "list: stock" 0 'xdp +(interpreted|stock JIT) .* - +xdp_firewall$' rejit list
	expect "revert of a stock program" 0 'was not accelerated' rejit revert pinned "$firewall"
	expect "accelerate --json" 0 '^\[\{"id":[0-9]+,"name":"xdp_firewall","result":"accelerated"' \
		rejit accelerate pinned "$firewall" --opt 0 --json
	expect "accelerate twice" 0 'already accelerated' rejit accelerate pinned "$firewall"
	expect "list: accelerated" 0 'xdp +accelerated .* [1-9][0-9]* +xdp_firewall$' rejit list
	expect "--opt 0 reaches the module" 0 '^false$' field optimised pinned "$firewall"
	expect "status" 0 '^arena: +[1-9][0-9]* of [1-9]' rejit status
	also "status: the kernel" "^kernel: +$(uname -r | sed 's/+/[+]/g')$"
	also "status: target" '^target: +(thumb2|a32|arm64|s390x)$'
	also "status: hash lookups" '^inline hash: +(on|off) \(.+\)$'
	expect "status --json" 0 '"accelerated":[1-9].*"limits":\{"insns":[1-9]' rejit status --json
	rejit revert pinned "$firewall" >/dev/null
	check "--features none" rejit accelerate pinned "$firewall" --features none
	check "which runs" runs xdp_firewall 2 translated
	rejit revert pinned "$firewall" >/dev/null
}

test_refusal()
{
	expect "a refusal" 1 'tool_devices\): refused: .*cgroup_device' \
		rejit accelerate name tool_devices
	expect "list gives the reason" 0 '^ +refused: ' rejit list name tool_devices
	expect "and so does --json" 0 '"refusal":\{"reason":"[^"]+","errno":"E' \
		rejit list name tool_devices --json
	expect "dump of what would be refused" 1 'refused' rejit dump name tool_devices
}

test_dump()
{
	expect "dump of a stock program" 0 'as it would run' rejit dump pinned "$firewall"
	also "dump: source lines" '^; firewall.bpf.c:[0-9]+: .*ip->ttl--;'
	also "dump: BPF" '^ +[0-9]+: if r[0-9] >=? r[0-9] goto [0-9]+$'
	check "dump changes nothing" runs xdp_firewall 2 stock
	rejit accelerate pinned "$firewall" >/dev/null
	expect "dump of an accelerated one" 0 'as it runs' \
		rejit dump pinned "$firewall" --output "$work/code"
	check "--output has all its code" \
		test "$(wc -c <"$work/code")" = "$(field native_bytes pinned "$firewall")"
	mv "$work/code" "$work/running"
	rejit dump pinned "$firewall" >"$work/final"
	rejit dump pinned "$firewall" --pass ssa >"$work/early"
	expect "--pass shows something else" 1 differ cmp "$work/final" "$work/early"
	expect "dump --json" 0 '"running":true,"lines":\[.*"bpf":"exit"' \
		rejit dump pinned "$firewall" --json
	rejit revert pinned "$firewall" >/dev/null
}

test_sockets()
{
	local pid other

	pid=$(fixture hold unix) other=$(fixture hold unix)
	children="$children $pid $other"
	expect "a process's sockets" 0 "^socket $pid:9 \(tool_fixture\): accelerated" \
		rejit accelerate socket "$pid"
	expect "list shows the filter" 0 'classic +accelerated .*socket:\[[0-9]+\]$' rejit list
	expect "dump of a classic filter" 0 '[0-9]+: r0 = \*\(u16 \*\)skb\[12\]' \
		rejit dump socket "$pid:9"
	expect "one socket" 0 "^socket $pid:9 .*: reverted" rejit revert socket "$pid:9"
	expect "is stock again" 0 'classic +(interpreted|stock JIT)' rejit list socket "$pid:9"
	check "the socket is never borrowed" fixture no-borrowing rejit accelerate socket "$pid"
	expect "a closed stream is an error, and no descriptor's number" 0 '^1$' \
		eval "rejit revert socket $pid >&- 2>&-; echo \$?"
	expect "two processes" 0 "^socket $other:9 .*: accelerated" \
		rejit accelerate socket "$pid" $$ "$other"
	also "are both taken" "^socket $pid:9 .*: accelerated"
	also "and a third with no filter is pointed out" "warning: process $$ has no socket"
	expect "or they come as one word" 0 '"reverted".*"reverted"' \
		rejit revert socket "$pid $other" --json
	other=$(fixture hold reuseport)
	children="$children $other"
	expect "a reuseport group's filter is not denied" 4 'reuseport .* is out of reach' \
		rejit accelerate socket "$other"
	expect "a descriptor with no filter" 4 'not a socket with a filter' \
		rejit accelerate socket "$pid:0"
	expect "a process with none" 4 'no socket with a filter' rejit accelerate socket $$
	expect "no such process" 4 'No such process' rejit accelerate socket 2147483647
}

# tcpdump ends when it has seen two replies, so it must pass those and no request.
test_tcpdump()
{
	local pid

	if ! command -v tcpdump >/dev/null; then
		ktap_test_skip "tcpdump is not installed"
		return
	fi
	tcpdump -Z root -n -i lo -c 2 --immediate-mode 'icmp[icmptype] = icmp-echoreply' \
		>"$work/seen" 2>"$work/listening" &
	pid=$! children="$children $!"
	eventually grep -q listening "$work/listening"
	expect "list finds tcpdump" 0 "classic .* - +socket $pid:[0-9]+ \(tcpdump\)$" rejit list
	check "accelerate its socket" rejit accelerate socket $pid
	expect "which is listed once" 0 '^1$' eval "rejit list | grep -c 'classic *accelerated'"
	ping -c 2 127.0.0.1 >/dev/null
	eventually grep -q '2 packets captured' "$work/listening"
	expect "it sees what it asked for" 0 '^2$' grep -c 'echo reply' "$work/seen"
}

test_advice()
{
	expect "no permission" 3 'no permission.*run as root' fixture as-nobody rejit list
	expect "an older module" 3 'version 99.9.* too old.*one release' \
		preloaded INTERFACE_STEP=-1 rejit list
	expect "a newer one works, with a warning" 0 'warning: the module is version 99.9' \
		preloaded INTERFACE_STEP=1 rejit status
	expect "a target that this machine is not" 2 'this machine runs' rejit accelerate all \
		--target "$([ "$(uname -m)" = s390x ] && echo arm64 || echo s390x)"
}

# The first program that the walk meets is the one at fault.
test_unreadable()
{
	local id

	id=$(field id name tool_devices)
	expect "a program that the kernel will not describe is listed" 0 "^ *$id .*tool_devices$" \
		preloaded UNDESCRIBED=tool_devices rejit list
	also "and so are the others" 'xdp_firewall$'
	expect "it does not stop accelerate" 0 'xdp_firewall\): accelerated' \
		preloaded UNDESCRIBED=tool_devices rejit accelerate all
	rejit revert all >/dev/null
	expect "nor does one that cannot be opened" 0 'xdp_firewall\): accelerated' \
		preloaded DENIED="$id" rejit accelerate all
	also "which is pointed out" "warning: cannot open program $id"
	rejit revert all >/dev/null
}

test_kptr_restrict()
{
	local setting=/proc/sys/kernel/kptr_restrict level

	level=$(cat $setting)
	rejit accelerate pinned "$firewall" >/dev/null
	echo 1 >$setting
	expect "kptr_restrict=1 shows root the address" 0 'address 0x' rejit list pinned "$firewall"
	echo 2 >$setting
	expect "kptr_restrict=2" 0 'accelerated' rejit list pinned "$firewall"
	never "hides it" address
	expect "and the code" 1 'refused: .*kptr_restrict' rejit dump pinned "$firewall"
	expect "and the report" 3 'kptr_restrict' rejit report pinned "$firewall" --exact --output -
	echo "$level" >$setting
	rejit revert pinned "$firewall" >/dev/null
}

test_all()
{
	local pid

	pid=$(fixture hold packet)
	children="$children $pid"
	check "list borrows no socket, and opens no map" fixture no-borrowing rejit list
	expect "all goes on after a refusal" 0 'tool_devices.*refused' rejit accelerate all
	also "and takes packet sockets" "^socket $pid:9 .*: accelerated"
	check "to those loaded later" runs xdp_firewall 2 translated
	expect "revert all" 0 '^reverted 5 programs$' rejit revert all
	check "leaves none" runs xdp_firewall 2 stock
	expect "and no socket" 0 '^(interpreted|stock_jit)$' field state socket "$pid"
}

test_exclusions()
{
	expect "--exclude" 0 'xdp_firewall\): excluded$' rejit accelerate all --exclude xdp_firewall \
		--exclude "$(fixture tag "$pins/chain_middle" | tr a-f A-F)" \
		--exclude name tool_fixture,nothing
	also "by a socket's process" '\(tool_fixture\): excluded$'
	also "one that matches nothing is pointed out" 'warning: --exclude nothing matches no'
	check "by name" runs xdp_firewall 2 stock
	check "by tag" runs chain_middle 3 stock
	check "and the others are taken" runs chain_root 3 translated
	expect "what is accelerated already" 0 '"chain_root","result":"excluded","reverted":true' \
		rejit accelerate all --exclude chain_root --json
	check "goes back" runs chain_root 3 stock
	rejit revert all >/dev/null
}

kernel_is_ours && ours=1 || ours=''
for object in devices firewall chain; do
	fixture pin "$here/tool_$object.o" "$pins" ||
		{ [ $object = firewall ] && fixture pin "$here/tool_flat_$object.o" "$pins"; } ||
		ktap_exit_fail_msg "cannot load $object"
done

test_selection
test_names
test_states
test_refusal
test_dump
test_sockets
test_tcpdump
test_advice
test_kptr_restrict
if [ "$ours" ]; then
	eventually holds_nothing
	test_unreadable
	test_all
	test_exclusions
else
	ktap_test_skip "other programs are loaded"
fi
finish
