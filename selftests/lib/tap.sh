# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# TAP output and kselftest's exit statuses, for shell tests. This needs no kernel source.

KTAP_TESTNO=1
tap_status=4	# kselftest's status for a skip, until a test passes or fails
echo 'TAP version 13'

# tap_line ok|"not ok" TEXT
tap_line()
{
	printf '%s %d %s\n' "$1" $KTAP_TESTNO "$2"
	KTAP_TESTNO=$((KTAP_TESTNO + 1))
}

# result STATUS NAME
result()
{
	if [ "$1" = 0 ]; then
		tap_line ok "$2"
		[ $tap_status = 1 ] || tap_status=0
	else
		tap_line 'not ok' "$2"
		tap_status=1
	fi
}

# same NAME WANTED GOT
same()
{
	if [ "$2" = "$3" ]; then
		result 0 "$1"
	else
		echo "# wanted '$2', got '$3'"
		result 1 "$1"
	fi
}

ktap_test_skip()
{
	tap_line ok "$1 # SKIP"
}

skip_all()
{
	echo "1..0 # SKIP $1"
	exit 4
}

ktap_exit_fail_msg()
{
	echo "Bail out! $1"
	exit 1
}

finish()
{
	echo "1..$((KTAP_TESTNO - 1))"
	exit $tap_status
}
