# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Shared by the tests that load a test module.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"

# begin MODULE: sets isas to the names of the instruction sets that this CPU has.
begin()
{
	module=$1
	cd "$(dirname "$0")" || exit 1
	[ "$(id -u)" = 0 ] || skip_all 'the tests need root'
	[ -d /sys/module/rejit ] || skip_all 'rejit.ko is not loaded'
	[ -e /sys/module/rejit/parameters/fail_nth ] ||
		skip_all 'the module is built without CONFIG_REJIT_TEST_HOOKS'
	[ -e "$module.ko" ] || skip_all "$module.ko was not built, for lack of the kernel's source"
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
	mark="$module: run $$.$KTAP_TESTNO"
	echo "<7>$mark" >/dev/kmsg
	insmod "$module.ko" isa="$isa" "$@"
	status=$?
	# A long run can push the mark out of the kernel's buffer.
	log=$(dmesg | tac | sed "/$mark\$/,\$d"'; s/^\[[^]]*\] //' | tac)
	return $status
}
