#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Made-up addresses give the same instructions as real ones. That holds as a rule, not for
# every address, so this takes those of the stored reports and not a running kernel's.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh

# s390x loads a multiple of 64 KiB with a shorter form. A made-up address hides that it is one.
mnemonics()
{
	rejit translate "$1" | awk '/^\t\t/ { print $3 == "llilh" ? "llilf" : $3 }'
}

same_instructions()
{
	gzip -dc "$1" | "$work/redact" >"$work/redacted" &&
		mnemonics "$work/redacted" >"$work/made-up" && [[ -s $work/made-up ]] &&
		mnemonics "$1" | diff - "$work/made-up"
}

check "the filter compiles" "${CC:-cc}" -D_GNU_SOURCE -I. -Iinclude/uapi -o "$work/redact" \
	selftests/tool/redact.c tools/report/disguise.c -ljson-c
for report in selftests/tool/stored/*-exact.json.gz; do
	check "${report##*/}" same_instructions "$report"
	expect "  with another arena" 1 '^0$' grep -cF \
		"$(gzip -dc "$report" | grep -m1 -o '"arena_start":"[^"]*"')" "$work/redacted"
done
finish
