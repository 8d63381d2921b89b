#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit measure, on datagrams in a network of its own. Its figures are checked only with
# ICOUNT set, where a nanosecond must be one instruction: a real clock gives no known answer.

OWN_NETWORK=1
# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
for tool in tc bpftool jq; do
	command -v $tool >/dev/null || skip_all "$tool is not installed"
done

# is CONDITION: of numbers, for awk.
is()
{
	echo "$1"
	awk "BEGIN { exit !($1) }"
}

# is_near VALUE WANTED TOLERANCE
is_near()
{
	is "($1) - ($2) <= $3 && ($2) - ($1) <= $3"
}

# is_total KEY PLACES: the last command's total is the sum of its programs'.
is_total()
{
	is_near "$(jq "map(.$1) | add" "$work/measured")" "$(jq ".[0].total.$1" "$work/measured")" "5e-$2"
}

# The packets a second, by the interface's own count.
loopback_rate()
{
	{ cat /proc/uptime /proc/net/dev && sleep 1 && cat /proc/uptime /proc/net/dev; } |
		awk 'NF == 2 { time = $1 - time } /lo:/ { count = $3 - count } END { print count / time }'
}

# What measure must leave as it is. Code goes to a random place, and takes its time.
state()
{
	rejit list --json | sed 's/"\(address\|translate_ns\)":[^,]*//g'
	cat /proc/sys/kernel/bpf_stats_enabled
}

is_as_before()
{
	[ "$(state)" = "$before" ]
}

runs_counted()
{
	bpftool prog show pinned "$pins/timed_gains" | grep -o 'run_cnt [0-9]*'
}

statistics_are_off()
{
	local count

	count=$(runs_counted) && fixture run "$pins/timed_gains" &&
		[ "$(runs_counted)" = "$count" ]
}

in_state()
{
	[ "$(field state name timed_gains)" = "$1" ]
}

is_stock()
{
	! in_state accelerated
}

start_traffic()
{
	children="$children $(fixture traffic "$1")"
}

# interrupt SIGNAL CONDITION...: measure until that holds.
interrupt()
{
	local signal="$1"

	shift
	rejit measure name timed_gains --seconds 3600 &
	eventually "$@" && kill -"$signal" $!
	wait $!
}

unload_meanwhile()
{
	rejit measure name chain_root --seconds 3600 &
	eventually runs chain_root 3 translated && rm "$pins"/chain_* "$pins/first" "$pins/second"
	wait $!
}

test_known_answer()
{
	local stock ours rate

	stock=$(fixture cost "$pins/timed_gains")
	rejit accelerate name timed_gains >/dev/null
	ours=$(fixture cost "$pins/timed_gains")
	rejit revert name timed_gains >/dev/null
	start_traffic 4
	# The sender waits for the program, so each engine has a rate of its own.
	rejit accelerate name timed_gains >/dev/null
	rate=$(loopback_rate)
	rejit revert name timed_gains >/dev/null
	rate="($rate + $(loopback_rate)) / 2"

	# With fewer turns, the interval would reach those in which a tick of the timer fell.
	expect "a gain" 0 '"result":"faster"' rejit measure name timed_gains --seconds 2 --json
	set -- "$(value stock_ns)" "$(value rejit_ns)" "$(value ratio)" "$(value ratio_low)" \
		"$(value ratio_high)" "$(value packets_per_second)" "$(value stock_cpu_percent)" \
		"$(value rejit_cpu_percent)"
	# The test run's average has a loop in it, and some interrupts; measure's has a clock.
	check "is the instructions saved" is_near "$1 - $2" $((stock - ours)) "2 + $stock / 200"
	check "the clock adds little" is_near "$2" "$ours" 100
	check "the ratio is theirs" is_near "$3" "$1 / $2" "$3 / 500"
	check "and is certain" is "$4 <= $3 && $3 <= $5 && $5 < 1.02 * $4"
	check "the packets a second" is_near "$6" "$rate" "$rate / 20"
	check "the stock engine's share" is_near "$7" "$1 * $6 / 1e7" "$7 / 500"
	check "and rejit's" is_near "$8" "$2 * $6 / 1e7" "$8 / 500"
	expect "a classic filter's gain" 0 '"stock_packets":[1-9].*"result":"(faster|slower)"' \
		rejit measure socket "$socket" --seconds 0.5 --json
	expect "a difference too small to matter" 0 'within the noise' \
		rejit measure name timed_alike --seconds 0.5
}

test_all_at_once()
{
	before=$(state)
	expect "no true difference, no ratio" 0 \
		'"timed_alike","packets":[1-9][^}]*"rejit_ns":[0-9.]+,"result":"within_noise"' \
		rejit measure all --exclude chain_root,timed_idle --seconds 2 --json
	also "a gain" '"timed_gains"[^}]*"ratio_low":[^}]*"result":"faster"'
	also "a classic filter" '"fd":9,[^}]*"stock_packets":[1-9][^}]*"rejit_packets":[1-9]'
	grep '^\[' "$work/out" >"$work/measured"
	check "the total of the packets" is_total packets_per_second 1
	check "of the stock engines' shares" is_total stock_cpu_percent 6
	check "and of rejit's" is_total rejit_cpu_percent 6
	check "all is as before" is_as_before
	expect "the total in text" 0 \
		'^total: [1-9][0-9.]+ runs a second; [0-9.]+% of one CPU on the stock engines, [0-9.]+% on' \
		rejit measure all --exclude chain_root,timed_idle --seconds 0.2
	also "and each program's share" '^  rejit +[0-9.]+ ns a packet, over [0-9]+; [0-9.]+% of one CPU$'
}

# chain_gains NAME SAVED TARGET'S-RESULT: the root's result comes first.
chain_gains()
{
	expect "$1" 0 '"timed_root"[^}]*"result":"faster"' \
		rejit measure name timed_root --seconds 2 --json
	also "and the target's own result" "\"timed_member\"[^}]*\"result\":\"$3\""
	check "the gain is the instructions saved" \
		is_near "$(value stock_ns) - $(value rejit_ns)" "$2" "$2 / 50"
}

test_chain()
{
	local saved

	fixture pin "$here/tool_timed_chain.o" "$pins"
	saved=$(fixture cost "$pins/timed_root")
	rejit accelerate name timed_root >/dev/null
	saved=$((saved - $(fixture cost "$pins/timed_root")))
	rejit revert name timed_root --members >/dev/null

	tc filter replace dev lo ingress pref 1 handle 1 bpf pinned "$pins/timed_root" da
	chain_gains "a chain's gain" $saved too_little_traffic
	tc filter add dev lo egress bpf pinned "$pins/timed_member" da
	chain_gains "its gain while its target has traffic of its own" $saved faster
}

test_real_clock()
{
	local harden level

	before=$(state)
	expect "no traffic" 0 '"packets":0,.*"result":"too_little_traffic"\}\]$' \
		rejit measure name timed_gains --seconds 0.2 --json
	start_traffic 5

	expect "a refusal" 0 '"tool_tracer","result":"refused"' \
		rejit measure all --exclude chain_root,timed_idle --seconds 0.2 --json
	never "an exclusion" timed_idle
	check "all is as before" is_as_before
	check "and statistics are off" statistics_are_off

	expect "Ctrl-C" 0 '^program [0-9]+ \(timed_gains\): [0-9]+ packets$' \
		interrupt INT in_state accelerated
	check "leaves a stock program so" is_as_before
	rejit accelerate name timed_gains --opt 0 --features none >/dev/null
	before=$(state)
	check "SIGTERM" interrupt TERM is_stock
	check "leaves an accelerated one so, with its options" is_as_before
	check "and statistics off" statistics_are_off

	harden=/proc/sys/net/core/bpf_jit_harden
	if level=$(cat $harden 2>/dev/null) && echo 2 >$harden; then
		expect "one that could not be accelerated anew" 0 'packets' \
			rejit measure name timed_gains --seconds 0.2
		echo "$level" >$harden
		check "keeps its code" is_as_before
	fi
	expect "a refused program fails the command" 1 refused rejit measure name tool_tracer
	expect "a program can be unloaded meanwhile" 0 'until it was unloaded' unload_meanwhile
	[ -e /dev/pts/ptmx ] || { mkdir -p /dev/pts && mount -t devpts devpts /dev/pts; }
	expect "progress on a terminal" 0 'measuring: 0 of 1 s, [0-9]+ packets' \
		fixture on-terminal rejit measure name timed_gains --seconds 0.2
}

eventually kernel_is_ours || skip_all "other programs are loaded"
for object in timed tracer chain; do
	fixture pin "$here/tool_$object.o" "$pins"
done
rejit accelerate name tool_tracer 2>/dev/null
ip link set lo up
ip link set lo xdpgeneric pinned "$pins/timed_gains"
tc qdisc add dev lo clsact
tc filter add dev lo ingress pref 1 handle 1 bpf pinned "$pins/timed_alike" da
socket=$(fixture hold live)
children=$socket

if [ "${ICOUNT-}" ]; then
	test_known_answer
	test_all_at_once
	test_chain
else
	test_real_clock
fi
ip link set lo xdpgeneric off
tc qdisc del dev lo clsact
finish
