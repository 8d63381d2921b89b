#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317
#
# rejit translate on objects, filters and reports as people have them. Each must give the
# very code that the clean one does.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh
cd "$work" || exit
sources=$top/selftests/tool

# clean ARGUMENT...: set the code that the next ones must give.
clean()
{
	rm -f wanted
	rejit translate --target thumb2 --output wanted "$@" >/dev/null
}

is_clean()
{
	rm -f code
	rejit translate --target thumb2 --output code "$@" >/dev/null && cmp wanted code
}

# refused NAME REGEX ARGUMENT...
refused()
{
	expect "$1" 4 "$2" rejit translate --target thumb2 "${@:3}"
}

# poke FILE OFFSET BYTES
poke()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of OBJECT SECTION
offset_of()
{
	llvm-readelf-19 -S "$1" | sed -n "s/.* $2  *PROGBITS *[0-9a-f]* \([0-9a-f]*\).*/0x\1/p"
}

test_packaging()
{
	local packer

	compile bpfel "$sources/firewall.bpf.c" firewall.o
	clean firewall.o
	for packer in gzip xz; do
		$packer <firewall.o >packed
		check "an object packed by $packer" is_clean packed
	done
	head -c 500 packed >cut.xz
	refused "and cut short" 'truncated or damaged: it cannot be decompressed' cut.xz
	check "one in a pipe" is_clean <(cat firewall.o)
	check "on standard input" is_clean - <firewall.o
	llvm-strip-19 -g -o stripped.o firewall.o
	check "without debugging sections" is_clean stripped.o
	compile bpfel "$sources/firewall.bpf.c" squeezed.o -gz=zlib
	check "with compressed ones" is_clean squeezed.o
	cp firewall.o ancient.o && poke ancient.o 18 '\0\0'
	check "with no machine's number" is_clean ancient.o
	check "a program by its section" is_clean firewall.o --program xdp

	compile bpfel "$sources/firewall.bpf.c" bitcode.o -emit-llvm
	refused "bitcode" 'it is LLVM bitcode' bitcode.o
	ar rc archive.a firewall.o
	refused "an archive" 'it is an archive' archive.a
	refused "an endless file" 'too large .* 256 MiB' /dev/zero
}

# assemble OBJECT LINE...
assemble()
{
	printf '%s\n' "${@:2}" | clang-19 --target=bpfel -c -xassembler - -o "$1"
}

test_symbols()
{
	local main=('.section xdp, "ax"' '.globl main' 'main:' 'r1 = *(u32 *)(r1 + 0)' 'call f' exit)
	local callee=('f:' 'r0 = r1' 'if r1 > 5 goto done' 'r0 *= 9' 'done:' exit)

	assemble typed.o "${main[@]}" '.type main, @function' '.size main, 24' \
		.text "${callee[@]}" '.type f, @function' '.size f, 32'
	clean typed.o
	assemble untyped.o "${main[@]}" .text "${callee[@]}"
	check "symbols with no type and no size" is_clean untyped.o
	assemble together.o "${main[@]}" "${callee[@]}"
	check "a subprogram in its program's section" is_clean together.o
	llvm-strip-19 together.o
	check "no symbols at all" is_clean together.o

	# binutils 2.40 leaves the callee's offset in bytes, less one, in a call by name.
	assemble gnu.o "${main[@]}" .text '.globl f' '.type f, @function' 'r0 = 0' exit "${callee[@]}"
	poke gnu.o $(($(offset_of gnu.o xdp) + 12)) '\17\0\0\0'
	check "a call from GCC" is_clean gnu.o

	compile bpfel "$sources/legacy.bpf.c" legacy.o
	check "static programs are listed, and subprograms not" holds \
		'[.programs[].name] | sort == ["global_turns", "static_turns", "untyped_turns"]' \
		translate --target thumb2 legacy.o
	cat >modern.c <<-'EOF'
		#include <linux/bpf.h>
		#include <bpf/bpf_helpers.h>
		struct {
			__uint(type, BPF_MAP_TYPE_ARRAY); __uint(max_entries, 3);
			__type(key, __u32); __type(value, __u64);
		} turns SEC(".maps");
	EOF
	sed -n '/^static __noinline/,/^SEC("classifier/p' "$sources/legacy.bpf.c" | sed '$d' >>modern.c
	compile bpfel modern.c modern.o
	clean modern.o
	check "legacy maps" is_clean legacy.o --program global_turns
	# The same assembler leaves a map's offset, here 28, in the instruction that names it.
	poke legacy.o $(($(offset_of legacy.o .text) + 4 + 0x$(llvm-objdump-19 -r legacy.o |
		awk '$3 == "turns" && $2 == "R_BPF_64_64" { print $1 }'))) '\34'
	check "from GCC" is_clean legacy.o --program global_turns
	compile bpfeb "$sources/legacy.bpf.c" legacy.o -g0
	check "of the other byte order, without BTF" is_clean legacy.o --program global_turns
}

test_expressions()
{
	clean tcp port 22 or udp
	printf '# ssh, café\r\n\r\ntcp  port 22 # and then\r\n\tor udp\r\n# end' >rules
	check "-F, with comments, blank lines and CRLF" is_clean -F rules
	check "the same file as an operand" is_clean rules
	check "or on standard input" is_clean -F - <rules
	check "-F takes the place of an operand" is_clean -F rules arp
	printf '\357\273\277' | cat - rules >marked
	check "a byte order mark" is_clean -F marked
	iconv -f UTF-8 -t UTF-16 rules >wide
	check "UTF-16" is_clean -F wide
	clean '1,6 0 0 262144'
	echo '# nothing' >everything
	check "only comments stand for every packet" is_clean -F everything
	clean "$(tcpdump -ddd ip broadcast 2>/dev/null)"
	check "the netmask is tcpdump's" is_clean ip broadcast

	echo 'tcp port' >broken
	refused "a bad expression in a file" 'broken holds no usable expression: .*syntax' -F broken
	refused "a missing file" 'cannot open gone: No such' -F gone
	refused "a backward jump" 'kernel takes no filter that jumps backward' ip6 protochain 6
}

test_bytecode()
{
	local every='tcp[ip[2:2] / ip[8]] + -len % 3 > (ip[1] << 2 | ip[4] ^ 5) and ether[0] & 1 != 0'
	local expression form rule

	for expression in "$every" 'inbound and port 53' arp; do
		clean "$expression"
		for form in -d -dd -ddd; do
			tcpdump $form "$expression" 2>&1 | sed 's/$/\r/' >"form$form"
			check "tcpdump $form ${expression::20}" is_clean "form$form"
		done
	done
	rule=$(tcpdump -ddd arp 2>/dev/null | paste -sd,)
	check "as tc and iptables take it" is_clean "$rule"
	check "with a final comma, as from bpf_asm" is_clean "$rule,"
	# shellcheck disable=SC2046 # as a user might
	check "unquoted" is_clean $(tcpdump -ddd arp 2>/dev/null)
	check "as tc shows it" is_clean "filter protocol all pref 1 bpf handle 0x1 bytecode '$rule' x"
	echo "-A INPUT -m bpf --bytecode \"$rule\" -j DROP" >saved
	check "as iptables-save does" is_clean -F saved
	check "and iptables -L" is_clean "match bpf ${rule#*,}"

	refused "a missing line" 'announces 4 instructions, but has 3' "${rule%,*}"
	refused "a missing number" 'an instruction takes four' '2,6 0 0 1,6 0'
	refused "a stray word" '"x" is not a number' '1,6 0 0 x'
	refused "a number too large" 'instruction 0 has a number that is out of range' '1,6 256 0 0'
	refused "a gap in a listing" 'instruction 1 is missing' "$(sed /001/d form-d)"
	refused "a line that is no instruction" '"\(001\) jump 3" is not an' $'(000) ldh [12]\n(001) jump 3'
	refused "an unknown opcode" 'unknown opcode \(instruction 0\)' '2,255 0 0 0,6 0 0 0'
	refused "a jump too far" 'jumps past its end' '2,21 1 0 0,6 0 0 0'
	refused "no return" 'does not end with a return' '1,0 0 0 0'
	refused "unwritten scratch" 'scratch word before' '4,21 0 1 0,2 0 0 3,96 0 0 3,22 0 0 0'
	refused "a division by zero" 'divides by zero' '2,52 0 0 0,6 0 0 0'
	yes '6 0 0 0' | head -n 70000 >long
	refused "too many instructions" 'more than 4096 instructions' long
}

# edited JQ_FILTER: the report of version 1, changed so.
edited()
{
	jq "$1" "$sources/version1.json" >edited.json && echo edited.json
}

# No value of any input, however wrong, ends in a signal.
survives_bad_inputs()
{
	local line

	while IFS=: read -r line _; do
		for value in 0 4294967295; do
			sed "${line}s/\":[0-9]*/\":$value/" "$sources/version1.json" >bad.json
			rejit translate bad.json &>/dev/null
			[[ $? == [014] ]] || { sed -n "${line}p" bad.json; return 1; }
		done
	done < <(grep -n '":[0-9]*,\?$' "$sources/version1.json")
}

test_reports()
{
	local inputs='.programs[0].inputs'

	check "a report of version 1 opens, and names its own target" holds \
		'.target == "thumb2" and .programs[0].native_bytes > 100' translate "$sources/version1.json"
	clean "$sources/version1.json"
	sed 's/$/\r/' "$sources/version1.json" | gzip >mailed
	check "compressed, with CRLF" is_clean mailed
	{ echo 'Here it is:' && cat "$sources/version1.json" && echo Thanks; } >pasted
	check "pasted into a message" is_clean pasted
	check "one that lacks an input" is_clean "$(edited "del($inputs.\"layout.task_cpu\")")"
	check "one with an input of the future" is_clean "$(edited "$inputs.novelty = 1")"
	also "which is pointed out" 'does not know, such as "novelty"'
	check "--opt changes it" test "$(size --opt 0 "$sources/version1.json")" -ne "$(wc -c <wanted)"
	expect "--target cannot" 2 'is for thumb2' rejit translate --target s390x mailed
	refused "a later version" 'version 2, which needs a newer' "$(edited '.version = 2')"
	refused "other JSON" 'not from "rejit report"' "$(edited '{ a: 1 }')"
	refused "a bad value" '"insns" cannot have that value' "$(edited "$inputs.insns += \"0\"")"
	head -c 1000 "$sources/version1.json" >cut.json
	refused "a report that is cut short" 'truncated or damaged' cut.json
	check "wrong inputs" survives_bad_inputs
}

# has_all_fields TABLES
has_all_fields()
{
	gcc -I"$top" -Wall -Werror -o fields "$sources/fields.c" "$1" && ./fields
}

test_packaging
test_symbols
test_expressions
test_bytecode
test_reports
check "a report has each of the compiler's inputs" has_all_fields "$top/translate/fields.c"
sed /table.elem_ref/d "$top/translate/fields.c" >forgetful.c
expect "and a forgotten one is noticed" 1 'rejit_map: .* no row' has_all_fields forgetful.c
finish
