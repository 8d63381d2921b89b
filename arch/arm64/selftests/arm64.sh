# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# See choose_target() in selftests/compiler/lib.sh.

packages=arm64 triplet=aarch64-linux-gnu cflags=-ffixed-x18
emulator=(qemu-aarch64 -cpu 'max,pauth-impdef=on,sve=off,sme=off')
preamble='.arch armv8.5-a' machine=(-m aarch64)
reserved=FPR forbidden='\<[bhsdqvzp][0-9]+\>|\<fp[cs]r\>'
examples='fmov d0, x0; ldr q8, [x0]; add v0.4s, v1.4s, v2.4s; mrs x0, fpcr'
