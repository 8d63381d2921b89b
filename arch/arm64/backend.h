/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the arm64 back end call in each other. */
#ifndef REJIT_ARM64_BACKEND_H
#define REJIT_ARM64_BACKEND_H

#include "arch/arm64/tables.h"
#include "translate/machine/machine.h"

/* The W row @row, or the X row after it, as the type of @n says. */
static inline enum a64_form sized(enum a64_form row, const struct ir_node *n)
{
	return row + (n->type == IR_I64);
}

/* For an operand whose class has the zero register. */
static inline u32 use_or_zero(struct rejit_emitter *e, struct ir_node *n)
{
	return ir_is(n, 0) ? ZR : rejit_use(e, n);
}

/* For an operand that reads a W register: that has no need of a zero extension. */
static inline u32 use_word(struct rejit_emitter *e, struct ir_node *n)
{
	return use_or_zero(e, n->op == IR_ZEXT ? n->arg[0] : n);
}

/* Emit a row that has no operands, if the CPU and the kernel want it. */
static inline void emit_bare(struct rejit_emitter *e, enum a64_form row)
{
	if (rejit_available(e, row))
		rejit_emit_form(e, rejit_row(e, row), NULL, 0);
}

/* The last register operand of an instruction, and what is done to it on the way in. */
struct a64_operand {
	u32 value;
	u32 modifier;	/* an enum a64_extend if @extended, or else an enum a64_shift */
	bool extended;
};

/* operand.c */
struct a64_operand rejit_arm64_logic_operand(struct rejit_emitter *e, struct ir_node *n);
struct a64_operand rejit_arm64_arith_operand(struct rejit_emitter *e, struct ir_node *n);

static inline bool is_modified(struct a64_operand operand)
{
	return operand.extended || operand.modifier;
}

/* The value before it: 31 is sp there if the operand is extended. */
static inline u32 use_beside(struct rejit_emitter *e, struct ir_node *n, struct a64_operand other)
{
	return other.extended ? rejit_use(e, n) : use_or_zero(e, n);
}

/* constant.c */
unsigned int rejit_arm64_constant_cost(struct rejit_emitter *e, u64 value);
void rejit_arm64_near_address(struct rejit_emitter *e, u32 dst, u64 address);
void rejit_arm64_constant(struct rejit_emitter *e, u32 dst, u64 value);
bool rejit_arm64_is_near_word(struct rejit_emitter *e, u64 address);
void rejit_arm64_load_near(struct rejit_emitter *e, u32 dst, u64 address);
u32 rejit_arm64_add(struct rejit_emitter *e, enum ir_type type, u32 base, s64 addend);

/* select.c */
u32 rejit_arm64_select(struct rejit_emitter *e, struct ir_node *n);

/* bits.c and compare.c */
u32 rejit_arm64_select_bits(struct rejit_emitter *e, struct ir_node *n);
void rejit_arm64_select_branch(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm64_select_choice(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_arm64_count_if(struct rejit_emitter *e, struct ir_node *total, struct ir_node *n);

/* memory.c and atomic.c */
u32 rejit_arm64_select_access(struct rejit_emitter *e, struct ir_node *n);
bool rejit_arm64_is_signed_load(struct rejit_emitter *e, u32 value);
u32 rejit_arm64_select_atomic(struct rejit_emitter *e, struct ir_node *n);
void rejit_arm64_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn);

/* errata.c */
bool rejit_arm64_clash(const struct rejit_emitter *e, const struct rejit_insn *first,
		       const struct rejit_insn *second);

/* peephole.c */
void rejit_arm64_combine(struct rejit_emitter *e, struct rejit_insn *head);
void rejit_arm64_peephole(struct rejit_emitter *e, struct rejit_insn *head);

#endif /* REJIT_ARM64_BACKEND_H */
