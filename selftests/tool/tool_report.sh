#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit report. KEEP, if it is set, names a directory that gets the reports and the code.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "${KEEP:-$work}" || exit

# reproduces NAME PROG...: an exact report gives the bytes that are in the arena.
reproduces()
{
	local name="$1"

	shift
	rejit dump "$@" --output "$name.code" >/dev/null &&
		rejit report "$@" --exact --output "$name.exact" &&
		rejit translate "$name.exact" --output "$work/again" | grep 'is the module.s code' &&
		cmp "$name.code" "$work/again"
}

# A report's inputs, less its secrets. Of an address, that leaves the offset in its page.
public_inputs()
{
	sed -n '/"inputs"/,$p' "$1" | grep -Ev '(secret|table.seed|frozen|"code|guards.*value)":' |
		sed -E 's/"0x.*(...)"/\1/; s/,$//'
}

# same_inputs NAME PROG...: a plain report differs from an exact one only in its secrets.
same_inputs()
{
	local name="$1"

	shift
	rejit report "$@" --output "$name.plain" && rejit translate "$name.plain" >/dev/null &&
		public_inputs "$name.plain" >"$work/plain" && grep -q '"insns"' "$work/plain" &&
		public_inputs "$name.exact" | diff - "$work/plain"
}

# The lines of a report that hold one of the exact report's addresses or seeds, or data, or code.
leaks()
{
	{
		grep -E '"0x[0-9a-f]{5,}"|(secret|table.seed)":' secrets.exact | sed 's/^ *//'
		printf '%s\n' '.frozen"' '"code"'
	} >"$work/secrets"
	grep -Ff "$work/secrets" "$1"
}

test_secrets()
{
	local setting=/sys/module/rejit/parameters/inline_hash before

	before=$(cat $setting) && echo on >$setting
	rejit accelerate name with_secrets >/dev/null
	check "addresses, a seed, frozen data and a division" reproduces secrets name with_secrets
	also "the user is warned" 'do not publish it'
	expect "which is for the owner alone" 0 '^600$' stat -c %a secrets.exact
	expect "an exact report has the secrets" 0 7a7a7a7a leaks secrets.exact
	expect "but not the contents of other maps" 1 '^0$' grep -c 6b6b6b6b secrets.exact

	expect "a plain one says what it lacks" 0 \
		'^left out: kernel addresses, hash seeds, frozen data, .*contents of maps$' \
		rejit report name with_secrets --output secrets.plain
	expect "and does lack it" 1 '^0$' eval 'leaks secrets.plain | grep -c .'
	expect "it translates" 0 '^; the report leaves out: kernel addr' rejit translate secrets.plain
	check "and keeps what only looks like an address" grep -E 'c0a80100|3232235776' secrets.plain

	echo off >$setting
	expect "inputs that have changed since" 0 'its code will differ: .*inline_hash' \
		rejit report name with_secrets --exact --output "$work/stale"
	expect "are no match" 0 'is NOT the module' rejit translate "$work/stale"
	echo "$before" >$setting
}

test_files()
{
	cd "$work" || exit
	expect "the file has a default name" 0 '^wrote rejit-report.json, on 3 programs$' \
		rejit report name chain_root --members
	expect "and replaces no other" 0 '^\{"file":"rejit-report-2.json","exact":false,' \
		rejit report name tool_tracer --json
	expect "one program of several" 0 '^chain_middle:$' \
		rejit translate rejit-report.json --program chain_middle
	expect "a refusal is reported too" 1 'tool_tracer: refused: its type is' \
		rejit translate rejit-report-2.json
	expect "through a pipe" 0 '^xdp_firewall:$' \
		eval 'rejit report name xdp_firewall --output - | rejit translate -'
	expect "a full disk" 1 'cannot write' rejit report name xdp_firewall --output /dev/full
}

for object in firewall chain secrets tracer; do
	fixture pin "$here/tool_$object.o" "$pins" || ktap_exit_fail_msg "cannot load $object"
done
children=$(fixture hold unix)

check "a program that is not accelerated" reproduces stock name xdp_firewall
check "stays so" runs xdp_firewall 2 stock
rejit accelerate name xdp_firewall --features none >/dev/null
rejit accelerate name chain_root --opt 0 >/dev/null
rejit accelerate socket "$children" >/dev/null
check "maps and a subprogram" reproduces firewall name xdp_firewall
check "  without secrets" same_inputs firewall name xdp_firewall
check "a tail call" reproduces chain name chain_root
check "  without secrets" same_inputs chain name chain_root
check "a classic filter" reproduces classic socket "$children"
check "  without secrets" same_inputs classic socket "$children"
expect "the prover reads a loaded program, and then needs its solver" 1 \
	'\(xdp_firewall\): unknown: it takes the solver' \
	env PATH=/ "$(command -v rejit)" prove name xdp_firewall
test_secrets
test_files
finish
