// SPDX-License-Identifier: GPL-2.0
/* Instruction selection for arithmetic, and the dispatch to the rest. */
#include "arch/arm64/backend.h"

/* A multiplication by 2^n + 1 is one shifted addition, and by 1 - 2^n one subtraction. */
static bool is_shifted_sum(const struct ir_node *factor, enum a64_form *row, unsigned int *shift)
{
	u64 step;

	if (!ir_is_const(factor))
		return false;
	*row = sized(ir_signed(factor) < 0 ? SUB_R_W : ADD_R_W, factor);
	step = (ir_signed(factor) < 0 ? 1 - factor->imm : factor->imm - 1) & ir_ones(factor->type);
	if (hweight64(step) != 1)
		return false;
	*shift = __ffs64(step);
	return true;
}

/* Small cores multiply words faster than doublewords. */
static bool is_long_product(const struct ir_node *n)
{
	return n->type == IR_I64 && ir_fits_u32(n->arg[0]) && ir_fits_u32(n->arg[1]);
}

static u32 select_mul(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	unsigned int shift;
	enum a64_form row;

	if (is_shifted_sum(b, &row, &shift))
		return rejit_define(e, row, rejit_use(e, a), rejit_use(e, a), A64_LSL | shift);
	if (is_long_product(n))
		return rejit_define(e, UMULL, use_word(e, a), use_word(e, b));
	return rejit_define(e, sized(MUL_W, n), rejit_use(e, a), rejit_use(e, b));
}

static bool is_product(struct rejit_emitter *e, const struct ir_node *n)
{
	unsigned int shift;
	enum a64_form row;

	return n->op == IR_MUL && rejit_foldable(e, n) && !is_shifted_sum(n->arg[1], &row, &shift);
}

static u32 accumulate(struct rejit_emitter *e, enum a64_form row, struct ir_node *total,
		      struct ir_node *product)
{
	struct ir_node *a = product->arg[0], *b = product->arg[1];

	if (row == MADD_W && is_long_product(product))
		return rejit_define(e, UMADDL, use_word(e, a), use_word(e, b), rejit_use(e, total));
	return rejit_define(e, sized(row, product), rejit_use(e, a), rejit_use(e, b),
			    use_or_zero(e, total));
}

static bool is_truth(struct rejit_emitter *e, const struct ir_node *n)
{
	return n->op == IR_SELECT && rejit_foldable(e, n) && ir_is_const(n->arg[2]) &&
	       ir_is_const(n->arg[3]) && n->arg[2]->imm + n->arg[3]->imm == 1 &&
	       n->arg[2]->imm <= 1;
}

static u32 select_add(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	struct a64_operand second;
	int turn;

	if (ir_is_const(b))
		return rejit_arm64_add(e, n->type, rejit_use(e, a), ir_signed(b));
	for (turn = 0; turn < 2; turn++) {
		if (is_product(e, b))
			return accumulate(e, MADD_W, a, b);
		if (is_truth(e, b))
			return rejit_arm64_count_if(e, a, b);
		swap(a, b);
	}
	second = rejit_arm64_arith_operand(e, b);
	if (!is_modified(second) && is_modified(rejit_arm64_arith_operand(e, a))) {
		second = rejit_arm64_arith_operand(e, a);
		a = b;
	}
	return rejit_define(e, sized(second.extended ? ADD_E_W : ADD_R_W, n),
			    use_beside(e, a, second), second.value, second.modifier);
}

static u32 select_sub(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	struct a64_operand second;

	if (ir_is_const(b))
		return rejit_arm64_add(e, n->type, rejit_use(e, a), -(u64)ir_signed(b));
	if (is_product(e, b))
		return accumulate(e, MSUB_W, a, b);
	second = rejit_arm64_arith_operand(e, b);
	return rejit_define(e, sized(second.extended ? SUB_E_W : SUB_R_W, n),
			    use_beside(e, a, second), second.value, second.modifier);
}

/* Division gives 0 for a divisor of 0 and wraps on overflow, as BPF's does. */
static u32 select_divide(struct rejit_emitter *e, struct ir_node *n)
{
	u32 a = rejit_use(e, n->arg[0]), b = rejit_use(e, n->arg[1]);
	u32 result = rejit_define(e, sized(ir_is_signed_division(n) ? SDIV_W : UDIV_W, n), a, b);

	if (n->op == IR_UREM || n->op == IR_SREM)
		result = rejit_define(e, sized(MSUB_W, n), result, b, a);
	return result;
}

static u32 read_system_register(struct rejit_emitter *e, enum a64_form row)
{
	return rejit_define_form(e, rejit_row(e, row), NULL, 0);
}

static void stop_speculation(struct rejit_emitter *e)
{
	if (!rejit_has(e->c, REJIT_ARM64_NOSPEC))
		return;
	if (rejit_available(e, SB)) {
		emit_bare(e, SB);
	} else {
		emit_bare(e, DSB);
		emit_bare(e, ISB);
	}
}

u32 rejit_arm64_select(struct rejit_emitter *e, struct ir_node *n)
{
	if (ir_has(n, IR_DIVIDES))
		return select_divide(e, n);

	switch (n->op) {
	case IR_ADD:
		return select_add(e, n);
	case IR_SUB:
		return select_sub(e, n);
	case IR_MUL:
		return select_mul(e, n);
	case IR_UMULH:
		return rejit_define(e, UMULH, rejit_use(e, n->arg[0]), rejit_use(e, n->arg[1]));
	case IR_SELECT:
		return rejit_arm64_select_choice(e, n);
	case IR_BRANCH:
		rejit_arm64_select_branch(e, n);
		return REJIT_NO_REG;
	case IR_PERCPU_OFFSET:
		return read_system_register(e, rejit_available(e, MRS_EL2) ? MRS_EL2 : MRS_EL1);
	case IR_CURRENT_TASK:
		return read_system_register(e, MRS_TASK);
	case IR_LOAD:
	case IR_STORE:
		return rejit_arm64_select_access(e, n);
	case IR_NOSPEC:
		stop_speculation(e);
		return REJIT_NO_REG;
	default:
		if (ir_has(n, IR_MEMORY))
			return rejit_arm64_select_atomic(e, n);
		return rejit_arm64_select_bits(e, n);
	}
}
