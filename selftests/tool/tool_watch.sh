#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit watch. MODULE, if it is set, names a rejit.ko with which to reload the module.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
eventually kernel_is_ours || skip_all "other programs are loaded"

is_blocked()
{
	grep -q pipe_write "/proc/$1/wchan"
}

holds_no_program()
{
	find "/proc/$1/fd" -type l -exec readlink {} \; >"$work/held"
	grep pipe: "$work/held" && ! grep bpf-prog "$work/held"
}

has_ended()
{
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# logged COUNT REGEX
logged()
{
	[ "$(grep -Ec "$2" "$work/log")" = "$1" ]
}

test_programs()
{
	check "watch takes what is loaded" eventually runs xdp_firewall 2 translated
	rejit revert pinned "$pins/xdp_firewall" >/dev/null
	fixture pin "$here/tool_chain.o" "$pins/later"
	fixture pin "$here/tool_firewall.o" "$pins/later"
	check "and what comes later" eventually runs later/xdp_firewall 2 translated

	echo 1 >/sys/module/rejit/parameters/fail_nth
	fixture pin "$here/tool_firewall.o" "$pins/unlucky"
	check "it meets a lack of memory" eventually logged 1 'refused: out of memory'
	check "and tries again" eventually runs unlucky/xdp_firewall 2 translated

	capture pcap 3000 >"$work/capture"
	expect "it leaves the copies that compare makes" 0 '^no difference' \
		rejit compare "$here/tool_firewall.o" --pcap "$work/capture"
}

test_filters()
{
	local late reverted

	late=$(fixture hold bare)
	reverted=$(fixture hold packet)
	children="$children $late $reverted"
	check "a new packet socket is taken" eventually socket_is_accelerated "$reverted"
	rejit revert socket "$reverted" >/dev/null

	kill -USR1 "$late"
	check "so is a filter that comes late" eventually logged 1 "^socket $late:.*: accelerated"
	kill -USR1 "$late"
	check "and one that replaces it" eventually logged 2 "^socket $late:.*: accelerated"
	check "which runs" socket_is_accelerated "$late"
	expect "a reverted filter stays so" 0 '^(interpreted|stock_jit)$' \
		field state socket "$reverted"
	check "as does a reverted program" runs xdp_firewall 2 stock
	check "an excluded program is logged" logged 1 'chain_middle.*excluded, and so reverted$'
	check "and kept on the stock engine" runs chain_middle 3 stock
	check "as is one that comes later" runs later/chain_leaf_with_a_long_name 3 stock
	check "unlike its neighbour" runs later/chain_root 3 translated
	check "a misspelt exclusion is pointed out" logged 1 'warning: --exclude'
	check "by its name" logged 1 'warning: --exclude chain_midle matches no program'
	check "a refusal is logged once" logged 1 'tool_tracer.*refused'
}

test_arena_limit()
{
	local setting=/sys/module/rejit/parameters/max_arena_kb limit

	limit=$(cat $setting)
	echo 256 >$setting
	fixture pin-long "$pins/long"
	check "it meets a full arena" eventually logged 1 'selftest\): refused: .*arena'
	echo "$limit" >$setting
	check "and tries again when the limit is raised" eventually logged 1 'selftest\): accelerated'
	rm "$pins/long"
}

test_reload()
{
	if [ -z "${MODULE-}" ]; then
		ktap_test_skip "MODULE is not set"
		return
	fi
	check "rmmod" eventually rmmod rejit
	check "watch waits for the module" eventually logged 1 'unloaded'
	insmod "$MODULE"
	check "and takes everything anew" eventually runs xdp_firewall 2 translated
	eventually rmmod rejit 2>/dev/null && insmod "$MODULE"
	check "also after a reload that it does not see" eventually runs xdp_firewall 2 translated
}

test_blocked()
{
	# With no sockets in sight, its first line is about a program.
	"$here/tool_fixture" blocked unshare -n rejit watch &
	watcher=$! children="$children $!"
	check "its output blocks" eventually is_blocked $watcher
	check "it holds no program meanwhile" holds_no_program $watcher
	kill $watcher
	check "and still ends on SIGTERM" eventually has_ended $watcher
}

for object in tracer firewall chain; do
	fixture pin "$here/tool_$object.o" "$pins" || ktap_exit_fail_msg "cannot load $object"
done
rejit accelerate name chain_middle --no-members >/dev/null
# It is killed if it opens a map.
"$here/tool_fixture" no-borrowing rejit watch --exclude chain_middle,chain_midle \
	--exclude "$(fixture tag "$pins/chain_leaf_with_a_long_name")" >"$work/log" 2>&1 &
watcher=$! children=$!
test_programs
test_filters
test_arena_limit
test_reload
kill $watcher
wait $watcher
conclude "watch ends well on SIGTERM" $?
test_blocked
finish
