# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Shared by the tests of the rejit command, on a board and on the build machine.

# A script that sets OWN_NETWORK starts again, in a network namespace of its own.
wants_network()
{
	[ -n "${OWN_NETWORK-}" ] && [ "$1" != --private ]
}

if wants_network "${1-}" && unshare -n true 2>/dev/null; then
	exec unshare -n "$0" --private
fi

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=selftests/lib/tap.sh
. "${TAP_LIB:-$here/tap.sh}"
! wants_network "${1-}" || skip_all "unshare cannot make a network namespace"

work=$(mktemp -d)
pins='' children=''

clean_up()
{
	# shellcheck disable=SC2086 # a list of PIDs
	[ -z "$children" ] || kill $children 2>/dev/null
	rm -rf "$work" ${pins:+"$pins"}
}
trap clean_up EXIT

# Make $pins, a directory in bpffs, or skip all the tests.
need_module()
{
	command -v rejit >/dev/null || skip_all "the rejit command is not on PATH"
	[ "$(id -u)" = 0 ] || skip_all "the tests need root"
	[ -d /sys/module/rejit ] || skip_all "rejit.ko is not loaded"
	rejit status >/dev/null || ktap_exit_fail_msg "rejit status fails"
	grep -q ' /sys/fs/bpf bpf ' /proc/mounts || skip_all "bpffs is not mounted"
	pins=$(mktemp -d /sys/fs/bpf/rejit-XXXXXX)
}

# "all" and "watch" would reach other people's programs too.
kernel_is_ours()
{
	local programs

	programs=$(rejit list --json) || ktap_exit_fail_msg "rejit list fails"
	[ "$programs" = '[]' ]
}

fixture()
{
	"$here/tool_fixture" "$@"
}

# capture STYLE COUNT
capture()
{
	"$here/tool_capture" "$@"
}

# runs PROGRAM VERDICT ENGINE
runs()
{
	[ "$(fixture run "$pins/$1")" = "$2 $3" ]
}

# field KEY PROG...: its value in "rejit list --json".
field()
{
	local key="$1"

	shift
	rejit list "$@" --json | sed -n "s/.*\"$key\":\"\?\([^\",}]*\).*/\1/p"
}

# value KEY: its first value in the JSON that the last command printed.
value()
{
	grep -o "\"$1\":[^,}]*" "$work/out" | sed -n '1s/.*:"\?\([^"]*\).*/\1/p'
}

socket_is_accelerated()
{
	[ "$(field state socket "$1")" = accelerated ]
}

conclude()
{
	[ "$2" = 0 ] || tail -n 20 "$work/out" | sed 's/^/#   /'
	result "$2" "$1"
}

# check NAME COMMAND...: it succeeds.
check()
{
	local name="$1"

	shift
	"$@" >"$work/out" 2>&1
	conclude "$name" $?
}

# expect NAME STATUS REGEX COMMAND...: it exits so, and some line of its output matches.
expect()
{
	local name="$1" wanted="$2" pattern="$3" status

	shift 3
	"$@" >"$work/out" 2>&1
	status=$?
	if [ "$status" = "$wanted" ] && grep -Eq -- "$pattern" "$work/out"; then
		conclude "$name" 0
	else
		echo "# $*: wanted status $wanted and /$pattern/, got $status and:"
		conclude "$name" 1
	fi
}

# also NAME REGEX: some line of the last command's output matches this too.
also()
{
	grep -Eq -- "$2" "$work/out"
	conclude "$1" $?
}

# never NAME REGEX: no line of the last command's output matches.
never()
{
	! grep -Eq -- "$2" "$work/out"
	conclude "$1" $?
}

# preloaded SETTING COMMAND...: see preload.c.
preloaded()
{
	env LD_PRELOAD="$here/tool_preload.so" "$@"
}

# program OBJECT NAME [ARGUMENT...]: compare it on the capture "pcap".
program()
{
	local object="$1"

	shift
	rejit compare "$here/tool_$object.o" --pcap pcap --program "$@"
}

# miscompiled COMMAND...: see miscompile.c.
miscompiled()
{
	LD_PRELOAD=$here/tool_miscompile.so "$@"
}

# eventually COMMAND...: wait until it succeeds. The limit only keeps a failure from hanging.
eventually()
{
	for _ in $(seq 3000); do
		"$@" && return
		sleep 0.2
	done
	return 1
}
