#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reports that released versions wrote must open whole, and translate, for ever. Never write
# those in stored/ again: add new ones.
#
# Those of 0.2.0 are from the guests arm, arm64 and s390, with inline_hash=on. Each has
# firewall, chain and secrets from this directory, bench/programs, and a filter of tcpdump's.
#
# A later compiler may make other bytes than an exact report has. It must then have another
# version, and translate must give that as the reason.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh
version=$(<VERSION)

# lines NAME COUNT REGEX: so many lines of the last command's output match.
lines()
{
	[[ $(grep -Ec -- "$3" "$work/out") == "$2" ]]
	conclude "$1" $?
}

for report in selftests/tool/stored/*.json.gz; do
	name=$(basename "$report" .json.gz)
	count=$(gzip -dc "$report" | grep -c '"inputs":')
	check "$name opens" rejit translate "$report"
	never "  with no input unknown" '^rejit: '
	lines "  and each of its $count programs translates" "$count" '^; [0-9]+ BPF instructions in'
	[[ $name == *-exact ]] || continue
	reason="it need not be: that came from rejit ${name%%-*}, and this is $version"
	lines "  to the module's bytes, unless the version differs" "$count" \
		"^; (this is the module's code|$reason)"
done

gzip -dc selftests/tool/stored/0.2.0-arm64-exact.json.gz | sed 's/"code":"../"code":"00/' >"$work/other"
for from in 0.0.1 "$version"; do
	sed "s/\"version\":\"0.2.0\"/\"version\":\"$from\"/" "$work/other" >"$work/$from"
done
expect "other bytes from another version" 0 'it need not be: that came from rejit 0.0.1,' \
	rejit translate "$work/0.0.1"
expect "from this one" 0 "^; this is NOT the module's code" rejit translate "$work/$version"
never "are not put down to the version" 'need not be'
finish
