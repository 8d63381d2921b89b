#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command, where there is no other tool: offline.sh and files.sh need clang, jq and objdump.

TAP_LIB=selftests/lib/tap.sh
# shellcheck source=selftests/tool/tool_lib.sh
. selftests/tool/tool_lib.sh

# code TARGET FILTER FILE [OPTION...]
code()
{
	"$REJIT" translate --target "$1" --output "$work/$3" "${@:4}" "$2" >/dev/null
}

# What "tcpdump -ddd" prints for "ether[12:2] = 4242".
printf '%s\n' 4 '40 0 0 12' '21 0 1 4242' '6 0 0 262144' '6 0 0 0' >"$work/filter"

for tools in arch/*/selftests/*.sh; do
	target=$(basename "$tools" .sh)
	expect "$target: an expression" 0 'BPF instructions in [1-9]' \
		"$REJIT" translate --target "$target" 'tcp port 22'
	code "$target" 'tcp port 22' plain --opt 0 && code "$target" 'tcp port 22' optimised
	check "$target: the optimiser shortens it" \
		test "$(wc -c <"$work/optimised")" -lt "$(wc -c <"$work/plain")"
	code "$target" 'ether[12:2] = 4242' first && code "$target" "$work/filter" second
	check "$target: bytecode gives its expression's code" cmp "$work/first" "$work/second"
	rm -f "$work"/{plain,optimised,first,second}
done
expect "a stored report" 0 'BPF instructions in [1-9]' \
	"$REJIT" translate selftests/tool/version1.json
expect "an unknown target" 2 vax "$REJIT" translate --target vax tcp
finish
