# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the scripts of this folder.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

OUTPUT=$TOP/build/compiler
KSRC=${KSRC:-$("$TOP/scripts/kernel-source")}

# Sets arch, binutils, emulator, and the assembler's preamble, and installs what they name.
choose_target()
{
	case $1 in
	thumb2 | a32)
		need test armhf
		arch=arm binutils=arm-linux-gnueabihf emulator=(qemu-arm -cpu cortex-a15)
		preamble='.syntax unified; .cpu cortex-a15; .fpu neon; .arm'
		[[ $1 == a32 ]] || preamble+='; .thumb'
		;;
	arm64)
		need test arm64
		arch=arm64 binutils=aarch64-linux-gnu preamble='.arch armv8.5-a'
		emulator=(qemu-aarch64 -cpu 'max,pauth-impdef=on,sve=off,sme=off')
		;;
	s390)
		need test s390x
		arch=s390 binutils=s390x-linux-gnu preamble='.machine z15'
		emulator=(qemu-s390x -cpu max)
		;;
	*)
		die "no target $1: choose thumb2, a32, arm64 or s390"
		;;
	esac
}

# emulate PROGRAM ARGUMENT...: build one of this folder's programs, and run it.
emulate()
{
	build "$arch/$1"
	"${emulator[@]}" "$OUTPUT/$arch/$1" "${@:2}"
}

# assemble FILE: standard input becomes raw code, linked where forms.c expects it.
assemble()
{
	{ echo "$preamble; .globl _start; _start:"; cat; } >"$1.s"
	"$binutils-as" -o "$1.o" "$1.s"
	"$binutils-ld" -Ttext=0x40000000 -o "$1.elf" "$1.o"
	"$binutils-objcopy" -O binary -j .text "$1.elf" "$1"
}

# Several runs may share the objects.
build()
{
	mkdir -p "$OUTPUT"
	flock "$OUTPUT" make -sj"$(nproc)" -C "$TOP/selftests/compiler" KSRC="$KSRC" REJIT="$TOP" \
		OUTPUT="$OUTPUT" "${@/#/$OUTPUT/}" >&2
}
