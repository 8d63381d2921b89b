# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Shared by the tests that load a test module.

KSFT_SKIP=4
count=0 failed=0

skip_all()
{
	echo "1..0 # SKIP $1"
	exit $KSFT_SKIP
}

# begin MODULE: sets isas to the names of the instruction sets that this CPU has.
begin()
{
	module=$1
	cd "$(dirname "$0")" || exit 1
	echo 'TAP version 13'
	[ "$(id -u)" = 0 ] || skip_all 'the tests need root'
	[ -d /sys/module/rejit ] || skip_all 'rejit.ko is not loaded'
	tr '\0' '\n' <"$module.ko" | grep -qF "vermagic=$(uname -r) " ||
		skip_all "$module.ko was built for another kernel"
	case $(uname -m) in
	armv[78]*)	isas='thumb2 a32' ;;
	*)		isas=default ;;
	esac
}

# load ISA PARAMETER...: run the module, and set log to what it printed.
load()
{
	case $1 in
	thumb2)		isa=1 ;;
	a32)		isa=2 ;;
	default)	isa=0 ;;
	esac
	shift
	mark="$module: run $$.$count"
	echo "<7>$mark" >/dev/kmsg
	insmod "$module.ko" isa="$isa" "$@"
	status=$?
	# A long run can push the mark out of the kernel's buffer.
	log=$(dmesg | tac | sed "/$mark\$/,\$d"'; s/^\[[^]]*\] //' | tac)
	return $status
}

# result STATUS NAME
result()
{
	count=$((count + 1))
	if [ "$1" = 0 ]; then
		echo "ok $count $2"
	else
		echo "not ok $count $2"
		failed=1
	fi
}

finish()
{
	echo "1..$count"
	exit $failed
}
