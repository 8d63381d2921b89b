#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# libxdp links its programs by freplace, and xdpdump traces them by fentry and fexit.
# Neither may notice rejit. LOADS is how often each loader runs beside each rival.

# shellcheck source=selftests/runtime/network_lib.sh
. "$(dirname "$0")/network_lib.sh"

: "${LOADS:=2}"

# The dump of so long a packet fills xdpdump's output buffer, and so gets written.
ping_is_dumped()
{
	answered -s 1000 -I "$FRIEND" &&
		grep -q '@entry: packet size' "$work/seen" &&
		grep -q '@exit.PASS.: packet' "$work/seen"
}

xdpdump_captures()
{
	xdpdump -i veth0 --rx-capture entry,exit --perf-wakeup 1 --hex >"$work/seen" 2>&1 &
	local xdpdump=$! status

	# It says that it listens before it does, so only a captured packet shows that.
	eventually ping_is_dumped
	status=$?
	kill "$xdpdump"
	wait "$xdpdump"
	grep -v 0x "$work/seen"
	return "$status"
}

# It would settle for a direct attachment if its dispatcher failed.
has_dispatcher()
{
	xdp-loader status veth0 | grep -q xdp_dispatcher
}

both_are()
{
	in_state xdp_dispatcher "$1" && in_state "$2" "$1"
}

bytes_of()
{
	rejit list name "$1" --json | jq '.[-1].native_bytes'
}

# shellcheck disable=SC2120 # the options come through check()
load_by_length()
{
	xdp-loader load --prog-name rejit_xdp "$@" veth0 "$here/runtime_by_length.o"
}

both_filter()
{
	drops_pest && unanswered -s 1000 -I "$FRIEND"
}

only_the_last_filters()
{
	drops_pest && answered -s 1000 -I "$FRIEND"
}

report_reproduces()
{
	rejit report name xdp_dispatcher --exact --output "$work/report" &&
		rejit dump name xdp_dispatcher --output "$work/running" >/dev/null &&
		rejit translate "$work/report" --output "$work/again" >/dev/null &&
		cmp "$work/running" "$work/again"
}

measure_pings()
{
	nsenter -n -t "$peer" ping -q -i 0.01 "$OURS" >/dev/null &
	local ping=$! status

	rejit measure name "$FILTER" --seconds 3 --json
	status=$?
	kill "$ping"
	return "$status"
}

by_xdp_filter()
{
	load_xdp_filter && has_dispatcher && drops_pest && xdp-filter unload veth0
}

by_xdp_loader()
{
	load_by_length && has_dispatcher && answered && unanswered -s 1000 &&
		xdp-loader unload --all veth0
}

every_time()
{
	for _ in $(seq "$LOADS"); do
		"$@" || return
	done
}

accelerate_for_ever()
{
	while :; do
		rejit accelerate all
	done
}

# beside NAME COMMAND...
beside()
{
	local name="$1" rival

	shift
	"$@" >"$work/rival" 2>&1 &
	rival=$! children="$peer $!"
	check "xdp-filter loads and filters beside $name" every_time by_xdp_filter
	check "xdp-loader loads and filters beside $name" every_time by_xdp_loader
	check "$name ran meanwhile" grep -q xdp_dispatcher "$work/rival"
	kill $rival
	wait $rival 2>/dev/null
}

command -v xdp-filter >/dev/null || skip_all "xdp-filter is not installed"
eventually kernel_is_ours || skip_all "other programs are loaded"
[ -e /sys/kernel/btf/vmlinux ] || skip_all "this kernel has no BTF"
load_xdp_filter >/dev/null 2>&1
has_dispatcher || { xdp-filter unload veth0; skip_all "libxdp cannot use its dispatcher here"; }

check "naming a member accelerates its dispatcher" rejit accelerate name $FILTER
check "both are listed so" both_are accelerated $FILTER
expect "the member through the dispatcher" 0 "accelerated through its dispatcher" \
	rejit list name $FILTER
check "filtering goes on" drops_pest
check "xdpdump captures from the dispatcher" xdpdump_captures

rejit watch >/dev/null &
watch=$! children="$peer $!"
check "a second member is loaded" load_by_length
check "watch follows it" eventually both_are accelerated rejit_xdp
check "both members filter" both_filter
check "the dispatcher's code has theirs" [ "$(bytes_of xdp_dispatcher)" -gt "$(bytes_of $FILTER)" ]
check "a report of it gives the same code" report_reproduces
kill $watch
check "reverting the dispatcher reverts its members" rejit revert name xdp_dispatcher
check "both are listed so" both_are stock_jit $FILTER
expect "measuring a member times its dispatcher on both engines" 0 \
	'"xdp_dispatcher"[^}]*"stock_packets":[1-9][^}]*"rejit_packets":[1-9]' measure_pings
check "and puts both back" both_are stock_jit $FILTER
xdp-loader unload --all veth0
xdp-filter unload --all
eventually kernel_is_ours

load_xdp_filter >/dev/null 2>&1
check "a member is put first, with no verdict that ends the chain" \
	load_by_length --prio 1 --actions XDP_PASS,XDP_DROP
check "that chain is accelerated" accelerated_and xdp_dispatcher both_are accelerated rejit_xdp
check "it goes on after the first member's drop" only_the_last_filters
xdp-loader unload --all veth0
xdp-filter unload --all
eventually kernel_is_ours

LIBXDP_SKIP_DISPATCHER=1 load_xdp_filter >/dev/null 2>&1
check "a filter that is attached directly is accelerated" accelerated_and $FILTER drops_pest
check "xdpdump captures from it" xdpdump_captures
check "and leaves it accelerated" eventually in_state $FILTER accelerated
xdp-filter unload veth0

beside "a loop of accelerate all" accelerate_for_ever
beside "watch" rejit watch
finish
