#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Test the method for real clocks where the answer is known: in a guest with --tools and
# --icount, from the top of the archive.

TAP_LIB=rejit/tap.sh
# shellcheck source=selftests/tool/tool_lib.sh
. rejit/tool_lib.sh

set -- constant cookie-v3 acl-v3 port
bench/rejit-bench --icount --json "$work/counted" "$@" >/dev/null
expect "progress is shown" 0 '^timing 4 of 4' bench/rejit-bench --json "$work/timed" "$@"
sed 's/^/# /' "$work/out"
also "each time has its spread" '^cookie-v3( +[0-9.]+ +[0-9]+%){3} '
also "what costs no more than an empty program has no time, and no ratio" \
	'^constant( +[0-9.]+ +[0-9]+%){2} +\? +- .* \? +- '
# An empty program takes two instructions, and the guest's timer a few in a thousand.
# shellcheck disable=SC2016 # jq expands these
check "the times are the counts" jq -en --slurpfile timed "$work/timed" \
	--slurpfile counted "$work/counted" '
	[range(1; 4) as $i | ("interpreter", "jit", "rejit") as $engine
		| $timed[0].workloads[$i][$engine] / ($counted[0].workloads[$i][$engine] - 2)]
	| all(. > 0.98 and . < 1.02)'
finish
