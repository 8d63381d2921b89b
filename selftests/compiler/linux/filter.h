/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Instruction builders with the names that the kernel gives them. The cases also build in the
 * kernel, and this header lets them build without its source.
 */
#ifndef SELFTESTS_FILTER_H
#define SELFTESTS_FILTER_H

#include <linux/bpf.h>

#define MAX_BPF_STACK	512

#define BPF_RAW_INSN(c, d, s, o, i) \
	((struct bpf_insn){ .code = (c), .dst_reg = (d), .src_reg = (s), .off = (o), .imm = (i) })

#define BPF_ALU32_IMM(op, d, i)		BPF_RAW_INSN(BPF_ALU | (op) | BPF_K, d, 0, 0, i)
#define BPF_ALU32_REG(op, d, s)		BPF_RAW_INSN(BPF_ALU | (op) | BPF_X, d, s, 0, 0)
#define BPF_ALU64_IMM(op, d, i)		BPF_RAW_INSN(BPF_ALU64 | (op) | BPF_K, d, 0, 0, i)
#define BPF_ALU64_REG(op, d, s)		BPF_RAW_INSN(BPF_ALU64 | (op) | BPF_X, d, s, 0, 0)
#define BPF_MOV32_IMM(d, i)		BPF_ALU32_IMM(BPF_MOV, d, i)
#define BPF_MOV32_REG(d, s)		BPF_ALU32_REG(BPF_MOV, d, s)
#define BPF_MOV64_IMM(d, i)		BPF_ALU64_IMM(BPF_MOV, d, i)
#define BPF_MOV64_REG(d, s)		BPF_ALU64_REG(BPF_MOV, d, s)
#define BPF_ENDIAN(order, d, bits)	BPF_RAW_INSN(BPF_ALU | BPF_END | (order), d, 0, 0, bits)

#define BPF_LD_IMM64_RAW(d, s, i) \
	BPF_RAW_INSN(BPF_LD | BPF_IMM | BPF_DW, d, s, 0, (__u32)(i)), \
	BPF_RAW_INSN(0, 0, 0, 0, (__u64)(i) >> 32)
#define BPF_LD_IMM64(d, i)		BPF_LD_IMM64_RAW(d, 0, i)
#define BPF_LD_ABS(size, i)		BPF_RAW_INSN(BPF_LD | BPF_ABS | (size), 0, 0, 0, i)
#define BPF_LD_IND(size, s, i)		BPF_RAW_INSN(BPF_LD | BPF_IND | (size), 0, s, 0, i)
#define BPF_LDX_MEM(size, d, s, o)	BPF_RAW_INSN(BPF_LDX | BPF_MEM | (size), d, s, o, 0)
#define BPF_STX_MEM(size, d, s, o)	BPF_RAW_INSN(BPF_STX | BPF_MEM | (size), d, s, o, 0)
#define BPF_ST_MEM(size, d, o, i)	BPF_RAW_INSN(BPF_ST | BPF_MEM | (size), d, 0, o, i)

#define BPF_JMP_IMM(op, d, i, o)	BPF_RAW_INSN(BPF_JMP | (op) | BPF_K, d, 0, o, i)
#define BPF_JMP_REG(op, d, s, o)	BPF_RAW_INSN(BPF_JMP | (op) | BPF_X, d, s, o, 0)
#define BPF_JMP32_IMM(op, d, i, o)	BPF_RAW_INSN(BPF_JMP32 | (op) | BPF_K, d, 0, o, i)
#define BPF_JMP32_REG(op, d, s, o)	BPF_RAW_INSN(BPF_JMP32 | (op) | BPF_X, d, s, o, 0)
#define BPF_JMP_A(o)			BPF_JMP_IMM(BPF_JA, 0, 0, o)
#define BPF_EXIT_INSN()			BPF_RAW_INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

#endif /* SELFTESTS_FILTER_H */
