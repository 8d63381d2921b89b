# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Results through the kselftest harness, whose helpers lie beside an installed test.

# shellcheck source=/dev/null
. "${KTAP_HELPERS:-$(dirname "$0")/ktap_helpers.sh}"
ktap_print_header

# result STATUS NAME
result()
{
	ktap_test_result "$2" test "$1" = 0
}

skip_all()
{
	ktap_skip_all "$1"
	exit "$KSFT_SKIP"
}

# A program that has only skipped must not look as if it had passed.
finish()
{
	ktap_set_plan $((KTAP_TESTNO - 1))
	if [ $((KTAP_CNT_PASS + KTAP_CNT_FAIL)) = 0 ]; then
		ktap_print_totals
		exit "$KSFT_SKIP"
	fi
	ktap_finished
}
