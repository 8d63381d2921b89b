#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2094
#
# rejit compare: what it finds, what it leaves alone, and the filters that it is given.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
need_module
cd "$work" || exit

sent_on_loopback()
{
	cat /sys/class/net/lo/statistics/tx_packets
}

test_differences()
{
	expect "an object" 0 '^no difference in 200 packets$' program firewall xdp_firewall
	also "its verdicts" '^verdicts: 1 for 67, 2 for 133$'
	also "the stock cost" '^  (interpreter|stock JIT) +[0-9]+$'
	also "our cost" '^  rejit +[0-9]+$'
	expect "tail calls" 0 '^verdicts: 3 for 200$' program chain chain_root
	also "maps that cannot be read are named" '^map second .* cannot be compared'

	expect "a verdict" 5 '^first difference at packet 150, in the verdict$' \
		miscompiled program unequal odd_verdict
	expect "a packet" 5 'at packet 150, in the packet, from byte 4[0-3]$' \
		miscompiled program unequal odd_packet
	expect "a value in a large map" 5 'at packet 150, in map tool_table, key 0*70*,' \
		miscompiled program unequal odd_value
	expect "a key on one side only" 5 '"kind":"map","packet":150,.*"stock":"no entry"' \
		miscompiled program unequal odd_key --json
	check "no map was pinned" test ! -e /sys/fs/bpf/tool_table

	sent=$(sent_on_loopback)
	expect "a program that transmits" 0 '^no difference' program unequal transmit
	check "sends nothing" test $(($(sent_on_loopback) - sent)) -lt 200
}

test_no_false_alarm()
{
	expect "a socket's cookie" 0 '^no difference in 200 packets$' program nondeterministic by_cookie
	also "which is pointed out" '^bpf_get_socket_cookie would differ from run to run'
	expect "one random bit" 0 '^no difference in 200 packets$' program nondeterministic by_chance
	expect "clocks in a subprogram" 0 '^no difference in 200 packets$' program nondeterministic by_clock
	expect "a random number in a classic filter" 0 '^ld rand would differ' \
		rejit compare '2,32 0 0 4294963256,22 0 0 0' --pcap pcap
	expect "a cpumap's program" 0 '^no difference in 200 packets$' program nondeterministic of_cpumap
	expect "a devmap's is blamed, not the capture" 4 "cannot run a devmap's" \
		program nondeterministic of_devmap
}

# no_alarm COMMAND...: it finds no difference, or says that it cannot tell.
no_alarm()
{
	"$@" || [ $? = 7 ]
}

test_inconclusive()
{
	expect "a map's address" 7 '^map seen could not be compared: .* differs from itself$' \
		program nondeterministic by_map_address
	also "and the rest agrees" '^in 200 packets, all verdicts, packets and other maps agreed$'
	expect "a verdict that differs from itself" 7 '"same":false,"inconclusive":true' \
		program nondeterministic returns_address --json
	expect "the stack's address" 7 '^inconclusive: ' program nondeterministic by_stack_address

	program unequal padded_value >out 2>&1
	if grep -q 'read from stack' out; then
		ktap_test_skip "padding: this kernel lets no program read unwritten stack"
		return
	fi
	check "padding alone raises no alarm" no_alarm program unequal padded_value
	also "and zeroing shows that it is all" '^no difference|^with their stacks zeroed first'
	expect "nor does it hide a verdict" 5 '^first difference at packet 150, in the verdict$' \
		miscompiled program unequal padded_verdict
	expect "or a value beside it" 5 \
		'"inconclusive":false,.*"packet":150,.*"rejit":"550000.*"stack_zeroed":true' \
		miscompiled program unequal padded_value --json
	expect "which a capture that cannot be read again leaves open" 7 '^inconclusive: ' \
		miscompiled rejit compare "$here/tool_unequal.o" --program padded_verdict --pcap - <pcap
}

test_objects()
{
	local name

	for name in global_turns static_turns untyped_turns; do
		expect "$name, with legacy maps" 0 '^verdicts: 1 for 100, 2 for 100$' \
			program legacy $name
	done
	expect "a program in .text" 0 '^verdicts: 128 for 200$' program bare doubled --type tc
	expect "one beside its subprogram" 0 '^verdicts: 192 for 200$' program neighbours tripled
	gzip <"$here/tool_firewall.o" >firewall.o.gz
	expect "a compressed object" 0 '^verdicts: 1 for 67,' rejit compare firewall.o.gz --pcap pcap
	expect "not a BPF object" 4 'not a BPF object' rejit compare "$here/tool_fixture" --pcap pcap
	expect "not a packet filter" 4 'raw_tracepoint program' program tracer tool_tracer
	expect "nor is one that libbpf may not know" 4 'netfilter program, which the kernel cannot' \
		program unequal of_netfilter
	expect "a section of no known type" 4 'add --type' program unequal untyped
	expect "which can be given" 0 '^no difference' program unequal untyped --type tc
	expect "but not made up" 2 'not a type' program unequal untyped --type firewall
	expect "several programs" 2 'choose a --program from .*chain_middle' \
		rejit compare "$here/tool_chain.o" --pcap pcap
}

test_classic()
{
	local setting=/proc/sys/net/core/bpf_jit_enable jit

	expect "an expression" 0 '^\{"packets":200,"skipped":0,.*"same":true,.*"rejit_ns":[0-9]+\}$' \
		rejit compare 'tcp port 22 and ip[4:2] % 7 != 3' --pcap pcap --json
	expect "one in several words" 0 '262144 for 66$' rejit compare tcp port 22 --pcap pcap --opt 0
	printf '# ssh\r\n\r\ntcp # only\r\n  port 22\r\n' >rules
	expect "one in a file" 0 '262144 for 66$' rejit compare -F rules --pcap pcap
	expect "the netmask" 0 '^verdicts: 262144 for 200$' rejit compare ip broadcast --pcap pcap
	expect "a backward jump" 4 'kernel takes no filter that jumps backward' \
		rejit compare ip6 protochain 6 --pcap pcap

	# A = 1; X = 33; A <<= X; return A. The JIT for 32-bit ARM gives 0.
	jit=$(cat $setting 2>/dev/null) && echo 0 >$setting
	expect "bytecode, and a shift by 33 is one by 1" 0 '^verdicts: 2 for 200$' \
		rejit compare '4,0 0 0 1,1 0 0 33,108 0 0 0,22 0 0 0' --pcap pcap
	[ -z "$jit" ] || echo "$jit" >$setting
}

capture pcap 200 >pcap
before=$(rejit status | grep '^ac\|^ar')
test_differences
test_no_false_alarm
test_inconclusive
test_objects
test_classic
check "nothing is left in the module" test "$(rejit status | grep '^ac\|^ar')" = "$before"
finish
