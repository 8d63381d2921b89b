#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2094
#
# rejit compare --maps-from, and the objects that their own loaders complete.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "$work" || exit

EVERY_BIT=$(((1 << 21) - 1))

# What rules.bpf.c looks for. Its run sets a variable.
fill_live_maps()
{
	local map key value

	fixture pin "$here/tool_live_rules.o" "$pins"
	fixture fill "$pins/hash" 1000
	while read -r map key value; do
		fixture set "$pins/$map" "$key" "$value"
	done <<-EOF
		trie 8,168430090 1
		lru 1 2
		percpu_array 1 3
		percpu_hash 1 4
		percpu_lru 1 5
		resized 9000 6
		ports 1 1
		hashed_ports 77 1
		cpus 0 8
		a_very_long_name_one 1 1
		a_very_long_name_two 1 2
		frozen 0 7
		locked 1 8
		hidden 1 9
		named 1 10
		array_of_maps 2 $pins/hidden
		hash_of_maps 2 $pins/named
		targets 5 $pins/target_with_a_long_name
		targets 6 $pins/stranger
	EOF
	fixture freeze "$pins/frozen"
	fixture run "$pins/with_rules" >/dev/null
}

test_every_kind()
{
	check "the live program finds every rule" runs with_rules $EVERY_BIT stock
	expect "so do the copies" 0 "^verdicts: $EVERY_BIT for 200\$" \
		program rules with_rules --maps-from name with_rules
	also "a map that was filled" '^map hash was filled from map [0-9]+: 1000 entries$'
	also "global data" '^map .rodata was filled from'
	also "what stands in for an interface" '^map ports .* 1 entry; each entry names the loopback'
	never "no other map is mentioned" 'unused|not filled|warning'
	check "the live maps are only read" test "$(fixture get "$pins/tool_runs" 0)" = 2
	check "and none is pinned" test ! -e /sys/fs/bpf/tool_runs

	expect "without them, an inner map is where the object puts it" 0 '^verdicts: 0 for 200$' \
		program rules with_rules
	expect "a directory of pins" 0 "\"verdicts\":\\{\"$EVERY_BIT\":200\\}" \
		program rules with_rules --maps-from "$pins" --json
	also "in JSON" '"maps_filled":\[.*\{"name":"hash","id":[0-9]+,"entries":1000,"live_entries":1000\}'
	also "with inner maps" '"name":"hidden","id":[0-9]+,"entries":1,.*"maps_not_filled":\[\]'

	expect "a program array" 0 '^verdicts: 2 for 200$' \
		program rules with_targets --maps-from pinned "$pins/with_targets"
	also "of which the object lacks a target" '1 of 2 entries; the object lacks .*\(stranger\)$'
	expect "a legacy map" 0 '^verdicts: 42 for 200$' \
		program iproute2 entry --maps-from "name with_rules"
	also "beside one that no live map matches" '^map jumps was not filled: no live map has its name'
}

test_only_maps_pinned()
{
	mkdir "$pins/only" "$pins/only/below"
	ln "$pins/a_very_long_name_one" "$pins/targets" "$pins/only/below"
	ln "$pins/lru" "$pins/only/renamed"
	expect "a file's name tells long names apart" 0 '^map a_very_long_name_one was filled' \
		program rules with_rules --maps-from "$pins/only"
	also "and the other gets nothing" '^map a_very_long_name_two was not filled'
	expect "a pinned program array, and a map under another name" 0 '^verdicts: 2 for 200$' \
		program rules with_targets --maps-from "$pins/only"
	mv "$pins/only/below/a_very_long_name_one" "$pins/only/either"
	expect "none is guessed" 0 '^map a_very_long_name_one was not filled: several maps have' \
		program rules with_rules --maps-from "$pins/only"
}

# selftests/mutants plants a fault that only the second of these finds.
test_what_it_reaches()
{
	expect "the engines agree with empty maps" 0 '^verdicts: 1 for 200$' program rules behind_a_rule
	also "which gets a warning" 'warning: every packet got the same verdict, .* empty: hash; .*--maps-from'
	expect "the engines agree with filled maps" 0 '^verdicts: 6 for 200$' \
		program rules behind_a_rule --maps-from name behind_a_rule
	never "which gets none" warning
	expect "a fault behind a rule is missed" 0 '"same":true,.*"warning":"every packet' \
		miscompiled program rules behind_a_rule --json
	expect "and found with the rule" 5 '^first difference at packet 150, in the verdict$' \
		miscompiled program rules behind_a_rule --maps-from name behind_a_rule
	expect "several verdicts" 0 '^verdicts: 1 for 67,' program firewall xdp_firewall
	never "get no warning" warning
	expect "a smaller map" 0 '^map hash .*: 10 of 1000 entries; --map-size leaves no room' \
		program rules behind_a_rule --maps-from name behind_a_rule --map-size hash=10
}

test_what_cannot_be_copied()
{
	if ! fixture pin "$here/tool_special.o" "$pins/special" 2>/dev/null; then
		ktap_test_skip "this kernel has no Bloom filters"
		return
	fi
	fixture set "$pins/special/timers" 1 3
	expect "a value with a timer" 0 '^verdicts: 3 for 200$' \
		program special with_special --maps-from name with_special
	also "which is not copied" '^map timers was filled .*; the timers .* are unset$'
	also "a queue" '^map queue was not filled: reading the live map would empty it$'
	also "a Bloom filter" '^map bloom was not filled: the kernel cannot list'
	also "sockets" '^map sockets was not filled: its entries belong to sockets$'
	expect "a live map of another type" 0 'lru was not filled: .* the type lru_hash, not array$' \
		program special with_special --maps-from name with_rules
	also "or with other values" 'hash was not filled: .* and values of 4, not 4 and 8$'
}

test_incomplete_objects()
{
	expect "what loaders complete" 0 '^verdicts: 5 for 200$' program incomplete completed
	also "is pointed out" '^map sizeless has no max_entries, so it gets 65536$'
	never "without libbpf's noise" libbpf
	expect "a size can be given" 0 '"maps_resized":\[\]' \
		program incomplete completed --map-size sizeless=1,ring=5000 --json
	expect "what cannot be guessed is named" 4 'the map hash has no key size' \
		program incomplete lacks_a_key
	expect "and taken from a live map" 0 '^verdicts: 7 for 200$' \
		program incomplete lacks_a_key --maps-from "$pins"
	expect "likewise an inner map" 4 'the map hash_of_maps has no type for its inner maps' \
		program incomplete lacks_inner_maps
	expect "which a live one gives" 0 '^verdicts: 10 for 200$' \
		program incomplete lacks_inner_maps --maps-from name with_rules
	expect "the slots that iproute2 fills" 0 '^verdicts: 40 for 200$' program iproute2 entry
}

test_bad_sources()
{
	mkdir "$pins/empty"
	expect "no such program" 4 'no loaded program has the name nobody' \
		program rules with_rules --maps-from name nobody
	expect "no such directory" 4 'cannot open with_rules: .* "name NAME"' \
		program rules with_rules --maps-from with_rules
	expect "not in bpffs" 4 'not in a BPF file system' program rules with_rules --maps-from .
	expect "no pins" 4 'no map or program is pinned' program rules with_rules --maps-from "$pins/empty"
	expect "no ID" 2 '"id" takes one program ID' program rules with_rules --maps-from id --json
	expect "a classic filter" 2 'has no maps' rejit compare tcp --pcap pcap --maps-from "$pins"
}

capture pcap 200 >pcap
fill_live_maps
test_every_kind
test_only_maps_pinned
test_what_it_reaches
test_what_cannot_be_copied
test_incomplete_objects
test_bad_sources
finish
