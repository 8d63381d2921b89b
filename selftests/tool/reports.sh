#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A report from each kind of guest gives, on this machine, the code that ran there.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh

# fetch GUEST TEST: the files that the test keeps.
fetch()
{
	selftests/vm/make "$1" selftests PARTS=tool archive="$work/$1.share" &&
		selftests/vm/run "$1" --share "$work/$1.share" -- \
		"mkdir /tmp/kept && KEEP=/tmp/kept rejit/$2 >&2 && tar -cC /tmp/kept ." |
		tar -xC "$work/$1"
}

for guest in ${GUESTS:-arm arm64 s390}; do
	mkdir "$work/$guest"
	check "$guest: reports are written" fetch "$guest" tool_report.sh
	for name in stock firewall chain classic secrets; do
		expect "$guest: $name" 0 '"same_as_module":true' \
			rejit translate "$work/$guest/$name.exact" --output "$work/code" --json
		check "$guest: $name, as in the arena" cmp "$work/code" "$work/$guest/$name.code"
	done
	expect "$guest: the module's own bytes are proved" 0 '"modules_code":true,"answer":"proved"' \
		rejit prove "$work/$guest/classic.exact" --json
done
mkdir -p "$work/arm"
check "a program of the fallback JIT is reported" fetch arm tool_fallback.sh
expect "it is proved, and so is its callback" 0 '"modules_code":true,"answer":"proved"' \
	rejit prove "$work/arm/callback.exact" --json
finish
