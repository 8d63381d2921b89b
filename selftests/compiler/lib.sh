# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the scripts of this directory.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

OUTPUT=$TOP/build/compiler

# for_each_target COMMAND...: run it with each instruction set in turn, and exit.
for_each_target()
{
	local tools status=0

	for tools in "$TOP"/arch/*/selftests/*.sh; do
		"$@" "$(basename "$tools" .sh)" || status=1
	done
	exit $status
}

# Read arch/*/selftests/TARGET.sh, and install what it names. It sets:
#   packages    a group of scripts/packages
#   triplet     of the compiler and binutils; cflags, if set, are for that compiler
#   emulator    the command that runs a program
#   preamble    for the assembler
#   machine     objdump's options for raw code
#   reserved    a class of registers that no code may touch,
#   forbidden   an expression that finds them in objdump's output,
#   examples    and some instructions that it must find
choose_target()
{
	local tools=("$TOP"/arch/*/selftests/"$1"*.sh)

	[[ -e ${tools[0]} ]] || die "no target $1: choose from $(for_each_target echo | xargs)"
	arch=$(basename "${tools[0]%/selftests/*}")
	# shellcheck source=arch/arm/selftests/a32.sh
	. "${tools[0]}"
	need test "$packages"
}

# emulate PROGRAM ARGUMENT...: build one of this directory's programs, and run it.
emulate()
{
	build "$arch/$1"
	"${emulator[@]}" "$OUTPUT/$arch/$1" "${@:2}"
}

# assemble FILE: standard input becomes raw code, linked where forms.c expects it.
assemble()
{
	{ echo "$preamble; .globl _start; _start:"; cat; } >"$1.s"
	"$triplet-as" -o "$1.o" "$1.s"
	"$triplet-ld" -Ttext=0x40000000 -o "$1.elf" "$1.o"
	"$triplet-objcopy" -O binary -j .text "$1.elf" "$1"
}

# Several runs may share the objects.
build()
{
	mkdir -p "$OUTPUT"
	flock "$OUTPUT" make -sj"$(nproc)" -C "$TOP/selftests/compiler" OUTPUT="$OUTPUT" \
		CROSS_CC="${triplet-}-gcc ${cflags-}" "${@/#/$OUTPUT/}" >&2
}
