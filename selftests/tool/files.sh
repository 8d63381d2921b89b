#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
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

# test_compressor PROGRAM [OPTION...]
test_compressor()
{
	clean "$sources/version1.json"
	"$@" <"$sources/version1.json" >packed
	check "packed by $*" is_clean packed
	check "  and in a pipe" is_clean <(cat packed)
	head -c 500 packed >short
	refused "  and cut short" 'truncated or damaged: it cannot be decompressed' short
	cat packed "$sources/version1.json" >longer
	refused "  and with more behind it" 'longer .*cannot be decompressed' longer
}

test_gzip()
{
	clean tcp port 22
	{ echo tcp | gzip && echo port 22 | gzip; } >members
	check "gzip of several members" is_clean members
	echo tcp port 22 | gzip >flipped
	poke flipped $(($(wc -c <flipped) - 8)) '\0\0\0\0'
	refused "a wrong CRC" 'cannot be decompressed: it is damaged' flipped
}

test_objects()
{
	compile bpfel "$sources/firewall.bpf.c" firewall.o
	clean firewall.o
	gzip <firewall.o >packed
	check "a compressed object" is_clean packed
	never "and no warning" warning
	cat firewall.o firewall.o >two.o
	check "two joined by cat" is_clean two.o
	also "are pointed out" 'two.o has [0-9]+ bytes after the object'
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
	printf '\377\376a\0r\0p\0' >wide
	refused "UTF-16" 'wide is not a BPF object, nor text in UTF-8$' -F wide
	refused "an endless file" 'too large .* 256 MiB' /dev/zero
	clean '1,6 0 0 262144'
	echo '# nothing' >everything
	check "only comments stand for every packet" is_clean -F everything

	echo 'tcp port' >broken
	refused "a bad expression in a file" 'broken holds no usable expression: .*syntax' -F broken
	refused "and no advice for C" 'syntax error\)$' broken
	refused "capitals that do no harm are not blamed" 'syntax error$' 'host 2001:DB8::1 and'
	refused "those that do are" 'syntax error; write it in lower case$' 'TCP port 22'
	refused "a missing file" 'cannot open gone: No such' -F gone
	refused "a backward jump" 'kernel takes no filter that jumps backward' ip6 protochain 6
}

test_tcpdump()
{
	local every='tcp[ip[2:2] / ip[8]] + -len % 3 > (ip[1] << 2 | ip[4] ^ 5) and ether[0] & 1 != 0'
	local expression form

	for expression in "$every" 'inbound and port 53' arp; do
		clean "$expression"
		for form in -d -dd -ddd; do
			tcpdump "$form" "$expression" 2>&1 | sed 's/$/\r/' >"form$form"
			check "tcpdump $form ${expression::20}" is_clean "form$form"
		done
	done
	clean "$(tcpdump -ddd ip broadcast 2>/dev/null)"
	check "the netmask is tcpdump's" is_clean ip broadcast
}

# The expression "arp" in each form.
rule='4,40 0 0 12,21 0 1 2054,6 0 0 262144,6 0 0 0'
listing=$'(000) ldh [12]\n(001) jeq #0x806 jt 2 jf 3\n(002) ret #262144\n(003) ret #0'
rows=$'{ 0x28, 0, 0, 12 },\n{ 0x15, 0, 1, 0x806 },\n{ 0x6, 0, 0, 0x40000 },\n{ 0x6, 0, 0, 0 },'
saved="-A INPUT -m comment --comment \"bytecode #1\" -m bpf --bytecode \"$rule\" -j DROP"
array="static struct sock_filter code[] = { /* 1: arp */"$'\n'"$rows // 4 rows"$'\n};'

test_bytecode()
{
	clean arp
	check "as tc and iptables take it" is_clean "$rule"
	check "with a final comma, as from bpf_asm" is_clean "$rule,"
	# shellcheck disable=SC2086 # as a user might
	check "unquoted" is_clean ${rule//,/ }
	check "as tc shows it" is_clean "filter protocol all pref 1 bpf handle 0x1 bytecode '$rule' x"
	check "as iptables-save does" is_clean -F <(printf '*filter\n%s\n# %s\nCOMMIT\n' "$saved" "$saved")
	check "in an array of C" is_clean <(echo $'#include <linux/filter.h>\n'"$array"$'\nint n = 4;')
	never "with no warning" warning
	check "and iptables -L" is_clean "match bpf ${rule#*,}"

	refused "a missing line" 'announces 4 instructions, but has 3' "${rule%,*}"
	refused "a missing number" 'an instruction takes four' '2,6 0 0 1,6 0'
	refused "one missing from each row" 'other than four numbers' "${rows//, 0, /, }"
	refused "a title" 'line 3 starts as bytecode' <(printf 'My filter\n\n%s\n' "$rows")
	refused "pasted spaces" 'nor ASCII: retype' "${listing//ret /ret$'\xc2\xa0'}"
	refused "a stray word" '"x" is not a number' '1,6 0 0 x'
	refused "a number too large" 'instruction 0 has a number that is out of range' '1,6 256 0 0'
	refused "a gap in a listing" 'instruction 1 is missing' "$(sed /001/d <<<"$listing")"
	refused "a line that is no instruction" '"\(001\) jump 3" is not an' $'(000) ldh [12]\n(001) jump 3'
}

test_two_filters()
{
	local form

	for form in "$saved" "bytecode '$rule'" "match bpf ${rule#*,}" "$rule" "\"$rule\"" \
		    "${rule//,/$'\n'}" "$listing" "$array"; do
		printf '%s\n' "$form" "$form" >two
		refused "two of: $(head -n 1 two | cut -c -24)" 'more than one filter' two
	done
	printf '%s\n' "$rule" "$rule" "$rule" "$rule" >four
	refused "four, whose numbers make whole instructions" 'more than one filter' four
	printf '%s\n' "$listing" "$saved" >two
	refused "two of different forms" 'more than one filter' two
	expect "two that have no count are one, with a warning" 0 'nothing from instruction 4 on' \
		rejit translate --target thumb2 "$rows $rows"
}

test_rules()
{
	local insn

	for insn in '40 0 0 12' '0 0 0 0' '52 0 0 1' '148 0 0 1' '100 0 0 1' '116 0 0 1' '2 0 0 0' \
		    '3 0 0 0' '96 0 0 0' '97 0 0 0' '32 0 0 0' '48 0 0 23' '7 0 0 0'; do
		refused "ending in $insn" 'does not end with a return \(instruction 1\)' "2,2 0 0 0,$insn"
	done
	refused "an unknown opcode" 'unknown opcode \(instruction 0\)' '2,255 0 0 0,6 0 0 0'
	refused "a branch too far" 'jumps past its end' '2,21 1 0 0,6 0 0 0'
	refused "a jump too far" 'jumps past its end' '2,5 0 0 1,6 0 0 0'
	refused "unwritten scratch" 'scratch word before' '4,21 0 1 0,2 0 0 3,96 0 0 3,22 0 0 0'
	refused "scratch out of range" 'past M\[15\]' '2,2 0 0 16,6 0 0 0'
	refused "a division by zero" 'divides by zero' '2,52 0 0 0,6 0 0 0'
	refused "a long shift" 'shifts by a constant of 32' '2,100 0 0 32,6 0 0 0'
	refused "an unknown extension" 'unknown extension' '2,32 0 0 4294963264,6 0 0 0'
	yes '6 0 0 0' | head -n 70000 >long
	refused "too many instructions" 'more than 4096 instructions' long
}

# edited SED_SCRIPT: the report of version 1, changed so.
edited()
{
	sed "$1" "$sources/version1.json" >edited.json && echo edited.json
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
	expect "a report of version 1 opens, and names its own target" 0 '^; target thumb2,' \
		rejit translate "$sources/version1.json"
	clean "$sources/version1.json"
	sed 's/$/\r/' "$sources/version1.json" | gzip >mailed
	check "compressed, with CRLF" is_clean mailed
	{ echo 'Here it is:' && cat "$sources/version1.json" && echo Thanks; } >pasted
	check "pasted into a message" is_clean pasted
	also "which is said" 'has text around its JSON'
	cat pasted pasted >two
	refused "two reports" 'more than one JSON document' two
	check "one that lacks an input" is_clean "$(edited '/layout.xdp_data_end/d')"
	check "one with an input of the future" is_clean "$(edited '/"inputs"/a "novelty":1,')"
	also "which is pointed out" 'does not know, such as "novelty"'
	check "--opt changes it" test "$(size --opt 0 "$sources/version1.json")" -ne "$(wc -c <wanted)"
	expect "--target cannot" 2 'is for thumb2' rejit translate --target s390x mailed
	refused "a later version" 'version 2, which needs a newer' "$(edited 's/"version":1/"version":2/')"
	refused "other JSON" 'not from "rejit report"' "$(edited /rejit-report/d)"
	refused "a bad value" '"insns" cannot have that value' "$(edited 's/"insns":"/&0/')"
	head -c 1000 "$sources/version1.json" >cut.json
	refused "a report that is cut short" 'truncated or damaged' cut.json
	check "wrong inputs" survives_bad_inputs
}

# in_256_mib COMMAND...
in_256_mib()
(
	ulimit -d $((256 << 10)) && "$@"
)

test_large_json()
{
	local item limits='too large for a report: the limits are 1000000 values and 100000 objects'

	for item in '{}' '[]' 0 '""'; do
		{ echo '{"a":[' && yes "$item," | head -n 6000000 && echo '0]}'; } >large.json
		expect "millions of $item" 4 "$limits" in_256_mib rejit translate large.json
	done
	{ echo '{"a":[' && yes '{},' | head -n 99000 && yes '0,' | head -n 800000 && echo '0]}'; } \
		>large.json
	expect "JSON just within the limits" 4 'not from "rejit report"' \
		in_256_mib rejit translate large.json
	refused "records that are not there" '"maps" cannot have' "$(edited 's/"maps":./"maps":4096/')"
}

# has_all_fields TABLES
has_all_fields()
{
	"${CC:-cc}" -I"$top" -Wall -Werror -o fields "$sources/fields.c" "$1" && ./fields
}

for compressor in gzip xz bzip2 zstd lz4 'lz4 -l' lzop lzip; do
	# shellcheck disable=SC2086 # with its options
	with "${compressor% *}" -- test_compressor $compressor
done
test_gzip
with clang-19 llvm-strip-19 -- test_objects
with clang-19 llvm-strip-19 jq -- test_symbols
test_expressions
with tcpdump -- test_tcpdump
test_bytecode
test_two_filters
test_rules
test_reports
test_large_json
check "a report has each of the compiler's inputs" has_all_fields "$top/translate/fields.c"
sed /table.elem_ref/d "$top/translate/fields.c" >forgetful.c
expect "and a forgotten one is noticed" 1 'rejit_map: .* no row' has_all_fields forgetful.c
finish
