/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the z/Architecture back end call in each other.
 *
 * A 32-bit instruction leaves the upper half of its register alone, so a zero
 * extension costs an instruction unless that half is known to be zero already:
 * unless the value is "clean". Among sequences of one length, selection prefers
 * that whose result is clean.
 */
#ifndef REJIT_S390_BACKEND_H
#define REJIT_S390_BACKEND_H

#include "arch/s390/tables.h"
#include "translate/machine/machine.h"

/* The sum of two values, either of which may be NONE, and a displacement. */
struct s390_address {
	u32 base;
	s64 offset;
	u32 index;
};

static inline bool s390_is_clean(struct rejit_emitter *e, struct ir_node *n)
{
	if (n->op == IR_TRUNC && ir_fits_u32(n->arg[0]))
		return true;
	if (n->type == IR_I64 || ir_is_const(n))
		return ir_fits_u32(n);
	return rejit_zero_extended(e, rejit_use(e, n));
}

static inline u32 s390_clean_if(struct rejit_emitter *e, u32 value, bool clean)
{
	if (clean && rejit_is_virtual(value))
		e->f->values[value].zero_extended = true;
	return value;
}

/* Whether this use is the last, so that a two-address instruction needs no copy. */
static inline bool s390_dies(const struct rejit_emitter *e, const struct ir_node *n)
{
	return ir_is_const(n) || rejit_foldable(e, n);
}

/* @newer if this CPU has it, else @older, which takes the same operands. */
static inline enum s390_form s390_best(const struct rejit_emitter *e, enum s390_form newer,
				       enum s390_form older)
{
	return rejit_available(e, newer) ? newer : older;
}

/* select.c */
u32 rejit_s390_select(struct rejit_emitter *e, struct ir_node *n);
void rejit_s390_expand_pair(struct rejit_emitter *e, const struct rejit_insn *insn);

/* bits.c */
u32 rejit_s390_select_logic(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_s390_select_shift(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_s390_select_extension(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_s390_select_swap(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_s390_merge_field(struct rejit_emitter *e, enum s390_form row, struct ir_node *n);

/* compare.c, memory.c and combine.c */
u32 rejit_s390_select_conditional(struct rejit_emitter *e, struct ir_node *n);
struct s390_address rejit_s390_match_sum(struct rejit_emitter *e, struct ir_node *sum);
u32 rejit_s390_select_access(struct rejit_emitter *e, struct ir_node *n);
u32 rejit_s390_select_atomic(struct rejit_emitter *e, struct ir_node *n);
void rejit_s390_expand_atomic(struct rejit_emitter *e, const struct rejit_insn *insn);
void rejit_s390_combine(struct rejit_emitter *e, struct rejit_insn *head);

#endif /* REJIT_S390_BACKEND_H */
