/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The local rules that simplify.c applies.
 *
 * A rule returns NULL if it has nothing to do, the node itself if it has changed
 * the node's arguments, or else an equal value. It puts new nodes just before the
 * old. Rules rest on data flow alone, never on a branch that has been taken.
 *
 * They lead to the forms that back ends match: a constant is the second argument,
 * subtracting one is an addition, a constant addend is outermost, and a bit field
 * is an AND upon a right shift.
 */
#ifndef REJIT_RULES_H
#define REJIT_RULES_H

#include "translate/ir/ir.h"

/* algebra.c */
struct ir_node *ir_rule_add(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_sub(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_mul(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_divide(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_access(struct ir_function *f, struct ir_node *n);

/* bitwise.c */
struct ir_node *ir_rule_and(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_or(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_xor(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_shift(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_swap(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_convert(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_find_rotation(struct ir_function *f, struct ir_node *n);
bool ir_want_bits(struct ir_node *n, unsigned int index, u64 wanted);

/* conditions.c */
enum ir_truth ir_fold_condition(enum rejit_cond cond, const struct ir_node *a,
				const struct ir_node *b);
struct ir_node *ir_rule_compare(struct ir_function *f, struct ir_node *n);
struct ir_node *ir_rule_select(struct ir_function *f, struct ir_node *n);

/* frozen.c */
struct ir_node *ir_read_frozen(struct ir_function *f, const struct ir_node *load);

/* Whether @n is @op, and would die with its user. */
static inline bool ir_is_sole(const struct ir_node *n, enum ir_op op)
{
	return n->op == op && n->uses == 1;
}

static inline bool ir_is_sole_imm(const struct ir_node *n, enum ir_op op)
{
	return ir_is_imm(n, op) && n->uses == 1;
}

/* Give @n other arguments, for a rule to return. */
static inline struct ir_node *ir_rewrite(struct ir_node *n, struct ir_node *a, struct ir_node *b)
{
	ir_set_arg(n, 0, a);
	ir_set_arg(n, 1, b);
	return n;
}

static inline struct ir_node *ir_rewrite_imm(struct ir_function *f, struct ir_node *n,
					     struct ir_node *a, u64 imm)
{
	return ir_rewrite(n, a, ir_const(f, a->type, imm));
}

static inline u64 ir_sign_bit(enum ir_type type)
{
	return BIT_ULL(ir_width(type) - 1);
}

#endif /* REJIT_RULES_H */
