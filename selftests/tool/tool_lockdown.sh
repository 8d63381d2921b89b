#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The command in a kernel that is locked down, which logs each denial. Only a reboot undoes this.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
lockdown=/sys/kernel/security/lockdown
[ -e $lockdown ] || mount -t securityfs securityfs ${lockdown%/*}
echo confidentiality >$lockdown || skip_all "this kernel has no lockdown"

denials()
{
	dmesg | grep -c 'Lockdown: rejit:'
}

fixture pin "$here/tool_chain.o" "$pins"
children=$(fixture hold packet)
rejit watch >"$work/log" 2>&1 &
children="$children $!"
check "watch takes a filter" eventually grep '^socket.*accelerated' "$work/log"
check "measure works" rejit measure name chain_root --seconds 0.1
expect "neither is denied anything" 1 '^0$' denials
expect "list" 0 'accelerated .*chain_root$' rejit list
never "shows no address" address
expect "and asks for them once" 0 '^1$' denials
finish
