/* SPDX-License-Identifier: GPL-2.0 */
/* The first halfwords of the instructions that we look for in the stock JIT's images. */
#ifndef REJIT_RUNTIME_S390_OPCODES_H
#define REJIT_RUNTIME_S390_OPCODES_H

#define S390_BASR_R14_R1	0x0de1
#define S390_BR_R14		0x07fe
#define S390_BRASL		0xc005
#define S390_BRC_ALWAYS		0xa7f4
#define S390_BRCL_ALWAYS	0xc0f4
#define S390_BRCL_NEVER		0xc004
#define S390_LGRL_R1		0xc418
#define S390_MVC_WORD		0xd203

#endif
