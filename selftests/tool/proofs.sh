#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rejit prove: its four answers, and the examples of its manual.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh
cd "$work" || exit

# report CODE: of a program that returns 7 * *(u32 *)r1, for which the module made CODE.
report()
{
	jq --arg code "$1" '.programs[0].inputs |= {
		target, features, optimise, address, arena_start, arena_size, max_stack,
		"dividers[0]": ."dividers[0]", "dividers[1]": ."dividers[1]", subprogs: 1,
		insns: ("6101000000000000" + "2400000000000007" + "9500000000000000")
	} + if $code == "" then {} else { code: $code, code_size: ($code | length / 2) } end' \
		"$top/selftests/tool/version1.json"
}

test_counterexample()
{
	local code

	report '' >plain.json
	rejit translate plain.json --output code >/dev/null
	code=$(od -An -vtx1 code | tr -d ' \n')
	report "$code" >right.json
	check "a report's own bytes are proved" holds \
		'.programs[0] | .modules_code and .answer == "proved"' prove right.json
	# It shifts by 2 and not by 3.
	report "${code/c0ebc000/c0eb8000}" >wrong.json
	expect "one wrong bit is refuted" 5 \
		'counterexample: the bytecode returns 0x[0-9a-f]+, and the code 0x' rejit prove wrong.json
	also "with the input that shows it" '^  context \+ 0:( [0-9a-f]{2}){4}$'
	report "${code//?/f}" >junk.json
	expect "bytes that are no code are not proved" 1 'unknown: ' rejit prove junk.json
}

# Each engine has a stack of its own, so these may differ with no fault in the code.
test_no_false_alarm()
{
	local test target

	for test in '(long)b == c[1]' '(unsigned long)b > 0xffff0000' 'b[c[1] & 1] == 0x12345678'; do
		compile bpfel -xc stack.o - <<<"int f(unsigned *c)
			{ volatile unsigned b[2]; if ($test) *c = 1; return 0; }"
		for target in a32 arm64; do
			expect "$target: $test is no counterexample" 1 \
				'unknown: the bytecode depends on .* stack' \
				rejit prove --target $target stack.o
		done
	done
}

compile bpfel "$top/selftests/tool/firewall.bpf.c" firewall.o
compile bpfel -xc loop.o - <<<'int f(volatile unsigned *c) { int n = 0; while (c[n] & 1) n++; return n; }'
compile bpfel -xc divide.o - <<<'int f(unsigned long long *c) { return c[0] / 1000; }'

for tools in "$top"/arch/*/selftests/*.sh; do
	target=$(basename "$tools" .sh)
	expect "$target: a filter that divides" 0 ': proved$' \
		rejit prove --target "$target" 'tcp port 22 and ip[2:2] / 10 > ip[8] % 7'
done
also "what is assumed is printed" '^- the verifier has accepted'
check "and is in the JSON" holds \
	'.programs[0] | .answer == "proved" and (.assumptions | length > 2)' prove --target a32 divide.o
expect "a loop" 6 '^f: proved up to [0-9]+ iterations?$' rejit prove --target arm64 --timeout 4 loop.o
expect "no time" 1 'unknown: the time is up' rejit prove --target a32 --timeout 1e-9 tcp
expect "no solver" 1 'unknown: it takes the solver "z3"' \
	env PATH=/ "$REJIT" prove --target arm64 'tcp port 22'
expect "a time that is no number" 2 'timeout takes a positive' rejit prove --timeout soon tcp
expect "a bad expression" 4 'syntax error' rejit prove --target a32 'tcp port and'
test_counterexample
test_no_false_alarm
while read -r line; do
	expect "$line" 0 ': proved$' eval "$line" </dev/null
done < <(sed -n 's/^ *\$ \(rejit prove --target\)/\1/p' "$top/Documentation/proofs.rst")
finish
