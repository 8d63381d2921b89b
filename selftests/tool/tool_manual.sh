#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Run the commands of the manual in order, amid what its pages suppose.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
command -v tcpdump >/dev/null || skip_all "tcpdump is not installed"
[ -z "$(pidof tcpdump)" ] || skip_all "somebody's tcpdump is running"
eventually kernel_is_ours || skip_all "other programs are loaded"
cd "$work" || exit

# watch runs until it is stopped.
rejit()
{
	if [ "$1" != watch ]; then
		command rejit "$@"
		return
	fi
	env rejit "$@" >watched 2>&1 &
	eventually grep -q accelerated watched
	kill $! && wait $! && grep accelerated watched
}

cp "$here/tool_firewall.o" firewall.o
capture pcap 200 >traffic.pcap
capture pcap-cooked2 50 | gzip >dump.pcap0.gz
capture pcap-cooked2 50 >dump.pcap1
printf '# Management\ntcp port 22\n' >rules.txt
for object in firewall chain tracer; do
	fixture pin "$here/tool_$object.o" "$pins"
done
tcpdump -Z root -n -i lo 'tcp port 22' >/dev/null 2>listening &
children=$!
eventually grep -q listening listening

while read -r line; do
	# With no traffic, a longer measurement shows no more.
	expect "$line" 0 . eval "$(echo "$line" | sed '/^rejit measure/s/$/ --seconds 0.2/')" </dev/null
	[ -z "${VERBOSE-}" ] || sed 's/^/#   /' "$work/out"
done <"$here/tool_manual.txt"
[ "$KTAP_TESTNO" -gt 1 ] || ktap_exit_fail_msg "the page has no commands"
finish
