#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Which programs of a chain of tail calls each command takes.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module

LEAF=chain_leaf_with_a_long_name

# engines ROOT MIDDLE LEAF: each is "stock" or "translated". Another chain must stay stock.
engines()
{
	runs chain_root 3 "$1" && runs chain_middle 3 "$2" && runs "$LEAF" 3 "$3" &&
		runs other/chain_root 3 stock
}

# afresh COMMAND PROGRAM OPTION...: on a stock chain, and killed if it opens a map.
afresh()
{
	local command="$1" program="$2"

	shift 2
	rejit revert pinned "$pins/chain_root" --members >/dev/null
	fixture no-borrowing rejit "$command" pinned "$pins/$program" "$@"
}

for place in "$pins" "$pins/other"; do
	fixture pin "$here/tool_chain.o" "$place" || ktap_exit_fail_msg "cannot load the chain"
done

for program in chain_root $LEAF; do
	expect "accelerate $program" 0 "^\\[\\{\"id\":[0-9]+,\"name\":\"$program\"" \
		afresh accelerate "$program" --json
	check "takes the whole chain" engines translated translated translated
done
expect "list" 0 'attached: tail call' fixture no-borrowing rejit list pinned "$pins/$LEAF"
never "finds it reachable" 'only through stock code'

expect "revert" 0 '2 more accelerated: --members' rejit revert pinned "$pins/chain_middle"
check "takes the one program" engines translated stock translated
expect "list points out what is then behind stock code" 0 'reachable only through stock code' \
	rejit list pinned "$pins/$LEAF"
expect "in JSON too" 0 '"behind_stock_code":true' rejit list pinned "$pins/$LEAF" --json
check "revert --members" rejit revert pinned "$pins/$LEAF" --members
check "takes the chain" engines stock stock stock

check "--members" afresh accelerate chain_middle --members
check "is the default" engines translated translated translated
expect "--no-members" 0 'has 2 more on the stock engine' afresh accelerate chain_root --no-members
check "takes the one program" engines translated stock stock
expect "both at once" 2 'contradict' afresh accelerate chain_root --members --no-members
check "--exclude" afresh accelerate chain_root --exclude chain_middle
check "leaves out just that one" engines translated stock translated

expect "measure takes the chain of a target" 0 '"chain_root"' \
	afresh measure $LEAF --seconds 0.1 --json
also "all of it" '"chain_middle"'
check "and puts it back" engines stock stock stock
expect "measure --no-members" 0 'has 2 more on the stock engine' \
	afresh measure chain_root --seconds 0.1 --no-members
never "takes the one program" chain_middle
finish
