#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: test_bpf.sh [--all]
#
# Run the kernel's lib/test_bpf.c with its programs translated. Without --all, leave
# out the generated programs at the end of its list, which take most of the time.

# shellcheck source=selftests/module/module_lib.sh
. "$(dirname "$0")/module_lib.sh"

# run ISA FLAGS SUITE LEAST [PARAMETER]: that many programs, all translated, and all right.
run()
{
	load "$1" flags="$2" test_suite="$3" ${5:+"$5"}
	outcome=$?
	echo "$log" | grep -E 'FAIL( |$)|refused|Summary' | sed 's/^/# /; s/, \[.*JIT.*//'
	if [ $outcome = 0 ]; then
		read -r programs <"/sys/module/$module/parameters/programs"
		read -r translated <"/sys/module/$module/parameters/translated"
		echo "# $translated of $programs programs translated"
		rmmod "$module" && [ "$programs" -ge "$4" ] && [ "$translated" = "$programs" ]
		outcome=$?
	fi
	result $outcome "$1 instruction set, opt=$((1 - $2)): $3"
}

begin rejit_test_bpf
range=test_range=0,700 least=650
[ "$1" != --all ] || range='' least=1000

for name in $isas; do
	for flags in 0 1; do
		run "$name" $flags test_tail_calls 8
		run "$name" $flags test_bpf $least "$range"
	done
done
finish
