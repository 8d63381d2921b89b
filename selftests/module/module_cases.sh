#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: module_cases.sh [SUITE[,PARAMETER=VALUE]...]...
#
# Run the model's cases inside the kernel, with and without optional CPU features.
# The parameters are first, step and count.

# shellcheck source=selftests/module/module_lib.sh
. "$(dirname "$0")/module_lib.sh"

begin rejit_cases
[ $# -gt 0 ] || set -- faults interface,step=3 hashes,step=23 classic,count=20 random,count=30

for name in $isas; do
	for mask in 0 0xffffffff; do
		# Thumb-2 needs some of what can be masked.
		[ "$name$mask" != thumb20xffffffff ] || mask=0xfffffffe
		for cases; do
			# shellcheck disable=SC2046
			load "$name" mask_features=$mask suite=$(echo "$cases" | tr , ' ') &&
				rmmod "$module"
			outcome=$?
			echo "$log" | sed -n "s/^$module: /# /p"
			result $outcome "$name instruction set, mask $mask: $cases"
		done
	done
done
finish
