# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Shared by the tests that run on the build machine, from the top of the tree.

top=$PWD
: "${REJIT:=$top/build/host/tools/rejit}"
TAP_LIB=selftests/lib/tap.sh
# shellcheck source=selftests/tool/tool_lib.sh
. selftests/tool/tool_lib.sh
PATH=$(dirname "$REJIT"):$PATH
unset MAKEFLAGS MAKELEVEL

# compile bpfel|bpfeb SOURCE OBJECT [FLAG...]
compile()
{
	clang-19 --target="$1" -O2 -g -idirafter "/usr/include/$(gcc -print-multiarch)" \
		-c "$2" -o "$3" "${@:4}"
}

# holds JQ_CONDITION ARGUMENT...: rejit prints one JSON document, of which that is true.
holds()
{
	rejit "${@:2}" --json | jq -es "length == 1 and (.[0] | $1)"
}

# size ARGUMENT...: the bytes of code that translate makes.
size()
{
	rejit translate --json "$@" 2>/dev/null | grep -o '"native_bytes":[0-9]*' | sed -n '1s/.*://p' |
		grep .
}

# with TOOL... -- COMMAND...: run COMMAND, or skip it for want of a tool. "make check" has
# only what the command's build needs.
with()
{
	local missing=()

	while [[ $1 != -- ]]; do
		command -v "$1" >/dev/null || missing+=("$1")
		shift
	done
	if ((${#missing[@]})); then
		ktap_test_skip "${*:2:2}: needs ${missing[*]}"
	else
		"${@:2}"
	fi
}
