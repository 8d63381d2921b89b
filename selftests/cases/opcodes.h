/* SPDX-License-Identifier: GPL-2.0 */
/* Every operation on registers, as a template that lacks its operands. */
#ifndef SELFTESTS_OPCODES_H
#define SELFTESTS_OPCODES_H

#include "cases/case.h"

#define NR_BINARY_OPS	28
#define NR_COMPARISONS	22
#define NR_UNARY_OPS	16
#define NR_ATOMIC_OPS	20

/* Each is in its BPF_X form, if it has one. */
struct bpf_insn binary_op(u32 number);
struct bpf_insn comparison(u32 number);
struct bpf_insn unary_op(u32 number);
struct bpf_insn atomic_op(u32 number);

struct bpf_insn with_registers(struct bpf_insn op, u8 dst, u8 src);
struct bpf_insn with_immediate(struct bpf_insn op, u8 dst, s32 imm);

#endif /* SELFTESTS_OPCODES_H */
