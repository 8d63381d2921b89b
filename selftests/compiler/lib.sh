# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the scripts of this folder.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

OUTPUT=$TOP/build/compiler
KSRC=${KSRC:-$("$TOP/scripts/kernel-source")}

# Sets arch, binutils and emulator.
choose_target()
{
	case $1 in
	thumb2 | a32)
		arch=arm binutils=arm-linux-gnueabihf emulator=(qemu-arm -cpu cortex-a15) ;;
	arm64)
		arch=arm64 binutils=aarch64-linux-gnu
		emulator=(qemu-aarch64 -cpu 'max,pauth-impdef=on,sve=off,sme=off') ;;
	s390)
		arch=s390 binutils=s390x-linux-gnu emulator=(qemu-s390x -cpu max) ;;
	*)
		die "no target $1: choose thumb2, a32, arm64 or s390" ;;
	esac
}

# Several runs may share the objects.
build()
{
	mkdir -p "$OUTPUT"
	flock "$OUTPUT" make -sj"$(nproc)" -C "$TOP/selftests/compiler" KSRC="$KSRC" REJIT="$TOP" \
		OUTPUT="$OUTPUT" "${@/#/$OUTPUT/}" >&2
}
