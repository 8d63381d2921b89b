# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# See choose_target() in selftests/compiler/lib.sh.

packages=armhf triplet=arm-linux-gnueabihf emulator=(qemu-arm -cpu cortex-a15)
preamble='.syntax unified; .cpu cortex-a15; .fpu neon; .arm' machine=(-m arm)
reserved=DPR forbidden='^v|\<[sdq][0-9]+\>|^m[cr]+2?\s+1[01],'
examples='vmov s0, r0; vldr d8, [r0]; vadd.i32 q0, q1, q2; vmrs r0, fpscr'
