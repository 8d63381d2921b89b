#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# rejit perf, on what perf records while programs run all the time.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
command -v perf >/dev/null || skip_all "perf is not installed"
eventually kernel_is_ours || skip_all "other programs are loaded"
cd "$work" || exit

# report FILE: a line for each symbol, with its count of samples.
report()
{
	perf report --stdio --no-children -g none -F sample,symbol -i "$1"
}

# samples_in ADDRESS SIZE, by the addresses that perf recorded.
samples_in()
{
	perf script -G -F ip -i raw.data | awk -v from="$(printf %16x "$1")" -v to="$(printf %16x $(($1 + $2)))" '
		{ ip = sprintf("%16s", $1); count += ip >= from "" && ip < to "" } END { print count }'
}

# has_its_samples PIN SYMBOL: there are some, and the report gives that symbol exactly those.
has_its_samples()
{
	local count

	count=$(samples_in "$(field address pinned "$pins/$1")" "$(field native_bytes pinned "$pins/$1")")
	echo "$count samples"
	[ "$count" -gt 0 ] && report perf.data | tee /dev/stderr |
		grep -Eq "^ +$count +\[k\] bpf_prog_$(fixture tag "$pins/$1")$2 *\$"
}

# The first is in the module's own text, and the second is too long for that.
fixture pin "$here/tool_timed.o" "$pins"
fixture pin-long "$pins/long"
socket=$(fixture hold packet)
children="$socket $(fixture spin "$pins/timed_gains") $(fixture spin "$pins/long")"
rejit accelerate all --opt 0 >/dev/null

while read -r line; do
	[ "$line" != 'rejit perf' ] || cp perf.data raw.data
	expect "$line" 0 . eval "$line" </dev/null
done <"$here/tool_perf.txt"
expect "perf alone shows the arena" 0 rejit_arena report raw.data
check "a program has its name" has_its_samples timed_gains _timed_gains
never "and the arena none of its samples" rejit_arena
also "the kernel keeps its symbols" ' bpf_test_run *$'
check "so has one outside the module" has_its_samples long _selftest
expect "the machine's description is whole" 0 '^# cmdline : .*perf record -a' \
	perf report --stdio --header-only

cp raw.data before
expect "another file" 0 "\"file\":\"named\",.*\"symbol\":\"bpf_prog_classic_tool_fixture_[0-9]+\"" \
	rejit perf raw.data --output named --json
check "leaves the first as it was" cmp raw.data before
check "and is the same" cmp named perf.data
perf record -z -e cpu-clock,task-clock -a -o compressed sleep 1 2>/dev/null
rejit perf compressed >/dev/null
expect "two events, compressed" 0 _timed_gains report compressed

perf record -a -o - true >piped 2>/dev/null
head -c 2000 raw.data >short
expect "a pipe's profile" 4 'went through a pipe' rejit perf piped
expect "a truncated one" 4 'truncated or damaged' rejit perf short
expect "not a profile" 4 'not written by "perf record"' rejit perf "$here/tool_perf.txt" --output x
expect "none" 4 'cannot open missing' rejit perf missing
check "no file is left behind" test -z "$(find . -name 'short.*' -o -name 'piped.*' -o -name 'x*')"
rejit revert all >/dev/null
finish
