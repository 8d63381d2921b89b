#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The command on programs that the fallback JIT has compiled.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
mode=/sys/module/rejit/parameters/fallback_jit jit=/proc/sys/net/core/bpf_jit_enable
[ -e $mode ] || skip_all "only 32-bit ARM has the fallback JIT"

if [ ! -e $jit ]; then
	echo 1 >$mode
	expect "status names what is missing" 0 'switched on; it cannot .* without CONFIG_BPF_JIT' \
		rejit status
	echo 0 >$mode
	finish
fi

# reproduces NAME: a report of it gives the code that runs.
reproduces()
{
	rejit report name "$1" --exact --output "$work/report" &&
		rejit dump name "$1" --output "$work/running" >/dev/null &&
		rejit translate "$work/report" --output "$work/again" >/dev/null &&
		cmp "$work/running" "$work/again"
}

level=$(cat $jit)
if echo 0 2>/dev/null >$jit; then
	expect "status names what is missing" 0 '"state":"off","missing":"net.core.bpf_jit_enable' \
		rejit status --json
fi
echo 1 >$jit
expect "the kernel refuses a callback" 1 . fixture pin "$here/tool_callback.o" "$pins"
echo 1 >$mode
expect "status" 0 '^fallback JIT: on$' rejit status
check "now it loads" fixture pin "$here/tool_callback.o" "$pins"
check "and runs" runs count_zeros 2 translated

expect "list" 0 'xdp +fallback JIT +[0-9]+ +- +[1-9][0-9]* +count_zeros$' rejit list
also "has its address" 'code at address 0x'
expect "dump" 0 'as it runs' rejit dump name count_zeros
also "has its callback's source" '^; callback.bpf.c:[0-9]+: .*zeros'
check "report" reproduces count_zeros
[ -z "${KEEP-}" ] || cp "$work/report" "$KEEP/callback.exact"
expect "accelerate" 0 'already compiled at load time' rejit accelerate name count_zeros
expect "revert" 1 'no other engine' rejit revert name count_zeros
expect "measure" 1 'no other engine' rejit measure name count_zeros --seconds 0.1
capture pcap 1 >"$work/capture"
expect "compare" 1 'no other engine' rejit compare "$here/tool_callback.o" --pcap "$work/capture"
echo 0 >$mode
check "it runs on when the mode is off" runs count_zeros 2 translated
echo "$level" >$jit
finish
