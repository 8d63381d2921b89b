/* SPDX-License-Identifier: GPL-2.0 */
/* The front end: the only layer of the compiler that knows bytecode. */
#ifndef REJIT_BPF_H
#define REJIT_BPF_H

#include "translate/ir/ir.h"

/* These two run on the whole program, before any function is built. */
void rejit_decode(struct rejit_compiler *c);
void rejit_plan(struct rejit_compiler *c);
void rejit_pass_build(struct ir_function *f);

/* The fields of instructions that rejit_decode() has accepted. */
#define REJIT_LD_IMM64	(BPF_LD | BPF_IMM | BPF_DW)

/* How many slots it takes. */
static inline u32 rejit_insn_length(const struct bpf_insn *insn)
{
	return insn->code == REJIT_LD_IMM64 ? 2 : 1;
}

static inline unsigned int rejit_access_size(const struct bpf_insn *insn)
{
	return BPF_SIZE(insn->code) == BPF_DW ? 8 : 4 >> (BPF_SIZE(insn->code) >> 3);
}

static inline bool rejit_is_local_call(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL;
}

static inline bool rejit_is_packet_load(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_LD && BPF_MODE(insn->code) != BPF_IMM;
}

/* For a jump or a local call: how far its target is from the next instruction. */
static inline s32 rejit_insn_distance(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP32 | BPF_JA) || rejit_is_local_call(insn) ? insn->imm :
										 insn->off;
}

static inline bool rejit_is_jump_target(const struct rejit_compiler *c, u32 at)
{
	return c->jump_targets[at / 32] & BIT(at % 32);
}

struct rejit_subprog_info *rejit_callee(const struct rejit_compiler *c, u32 at);

#endif /* REJIT_BPF_H */
