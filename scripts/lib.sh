# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Shared by the scripts that run on the build machine. Standard output carries
# results only; progress and errors go to standard error.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=$(realpath -m "${REJIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rejit}")
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
ERROR_LINE='^E: |error:|: not found|no such file|undefined reference|\*\*\* '

# A calling make must not leak its variables into the builds started here.
unset MAKEFLAGS MAKELEVEL MFLAGS

note()
{
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die()
{
	note "$@"
	exit 125
}

# The comment at the top of the calling script is its manual.
usage()
{
	sed -n '4,/^$/s/^# \?//p' "$0"
}

# quietly LOG COMMAND...: show the command's output only if it fails.
quietly()
{
	local log=$1 status

	shift
	set +e
	(set -e; "$@") </dev/null >"$log" 2>&1
	status=$?
	set -e
	if ((status)); then
		tail -n 40 "$log" >&2
		# Parallel jobs go on after the one that failed, and bury its message.
		if grep -Eiq "$ERROR_LINE" "$log"; then
			note "the first errors were:"
			grep -Ei -m 5 "$ERROR_LINE" "$log" >&2
		fi
		die "failed; the whole log is in $log"
	fi
}

# cached NAME RECIPE COMMAND...: print the path of a directory in the cache. On
# first use, COMMAND fills it, with the directory as its working directory.
# RECIPE is any text that determines the contents: a new recipe is a new entry,
# so checkouts of different ages can share the cache. Entries are built in place
# because kernel trees record their own path; the stamp makes that atomic.
cached()
{
	local name=$1 dir

	dir=$CACHE/$name-$(sha256sum <<<"$2" | cut -c1-8)
	shift 2
	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$CACHE"
		(
			flock --nonblock 9 || { note "waiting for $dir" && flock 9; }
			[[ ! -e $dir/.complete ]] || exit 0
			note "preparing $dir"
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir"
			quietly "$dir.log" "$@"
			touch .complete
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# os_release KEY: its value on this machine.
os_release()
{
	sed -n "s/^$1=//p" "${OS_RELEASE:-/etc/os-release}" 2>/dev/null | tr -d "\"'" || true
}

# need GROUP...: install the missing packages of these groups in scripts/packages.
need()
{
	"$TOP/scripts/install-packages" "$@" >&2
}

# For a test: the functions of selftests/lib/tap.sh.
begin_tests()
{
	# shellcheck source=selftests/lib/tap.sh
	. "$TOP/selftests/lib/tap.sh"
}

arches()
{
	basename -a "$TOP"/arch/*/ | xargs
}
