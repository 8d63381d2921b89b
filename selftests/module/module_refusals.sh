#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The refusals that need another kernel or device than any guest has; see refusals.c.

# shellcheck source=selftests/module/module_lib.sh
. "$(dirname "$0")/module_lib.sh"

begin rejit_refusals
insmod "$module.ko" && rmmod "$module"
outcome=$?
dmesg | sed -n "s/.*$module: /# /p"
result $outcome "offload, private stacks and a failed probe"
finish
