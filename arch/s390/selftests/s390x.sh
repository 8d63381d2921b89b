# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# See choose_target() in selftests/compiler/lib.sh.

packages=s390x triplet=s390x-linux-gnu emulator=(qemu-s390x -cpu max)
preamble='.machine z15' machine=(-m s390:64-bit -EB)
reserved=FP forbidden='%[fva][0-9]|^(e|s|l|st)fpc'
examples='ldgr %f0, %r1; std %f8, 0(%r15); vlr %v0, %v1; vlr %v1, %v2; sar %a0, %r1'
