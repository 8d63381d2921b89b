#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Commands beside a running rejit measure, and how often a command waits for a grace period.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
eventually kernel_is_ours || skip_all "other programs are loaded"

firewall=$pins/xdp_firewall

# A test run counts as traffic, without which measure would not switch.
is_on()
{
	runs xdp_firewall 2 "$1"
}

# start_measure ENGINE: return during a turn on that engine.
start_measure()
{
	rejit measure pinned "$firewall" --seconds 3600 >"$work/measured" 2>&1 &
	measurer=$! children=$!
	eventually is_on translated && eventually is_on "$1"
}

stop_measure()
{
	kill "$measurer" 2>/dev/null
	wait "$measurer"
}

# beside_measure ENGINE COMMAND...
beside_measure()
{
	start_measure "$1" && shift && "$@" && stop_measure
}

revert_ends_measure()
{
	start_measure "$1" && rejit revert pinned "$firewall" && wait "$measurer" &&
		grep 'until it was reverted' "$work/measured"
}

watch_once()
{
	rejit watch >"$work/watched" 2>&1 &
	eventually grep 'xdp_firewall.*accelerated' "$work/watched" && kill $! && wait $!
}

kill_measure()
{
	start_measure stock && kill -STOP "$measurer" &&
		until is_on stock; do
			kill -CONT "$measurer" && sleep 0.1 && kill -STOP "$measurer"
		done
	kill -KILL "$measurer"
	wait "$measurer"
	rejit list pinned "$firewall"
}

# waits COMMAND...: print how often it waits for a grace period.
waits()
{
	preloaded SHOW_WAITS=1 "$@" 2>&1 | grep -c 'waited for a grace period'
}

fixture pin "$here/tool_firewall.o" "$pins"
for engine in stock translated; do
	rejit accelerate pinned "$firewall" >/dev/null
	check "revert during a $engine turn" beside_measure $engine rejit revert pinned "$firewall"
	check "lasts" is_on stock
	check "accelerate during a $engine turn" \
		beside_measure $engine rejit accelerate pinned "$firewall"
	check "lasts" is_on translated
	rejit revert all >/dev/null
	check "watch during a $engine turn" beside_measure $engine watch_once
	check "keeps the program" is_on translated
	check "revert all" beside_measure $engine rejit revert all
	check "lasts" is_on stock
done
check "a revert ends the measurement" revert_ends_measure stock
check "accelerate with other options" \
	beside_measure stock rejit accelerate pinned "$firewall" --opt 0
expect "gets those" 0 '^false$' field optimised pinned "$firewall"

expect "SIGKILL can leave a translation suspended" 0 'has suspended' kill_measure
check "accelerate" rejit accelerate pinned "$firewall"
check "resumes it" is_on translated
rejit revert all >/dev/null

for copy in 1 2 3; do
	fixture pin "$here/tool_firewall.o" "$pins/$copy"
done
expect "measure waits once for many programs" 0 '^1$' waits rejit measure all --seconds 0.1
rejit accelerate all >/dev/null
expect "so does revert" 0 '^1$' waits rejit revert name xdp_firewall
expect "which has freed their code by then" 0 '"used_bytes":0' rejit status --json
rejit accelerate all >/dev/null
expect "and so does --exclude" 0 '^1$' waits rejit accelerate all --exclude xdp_firewall
check "which has reverted them" runs 3/xdp_firewall 2 stock
finish
