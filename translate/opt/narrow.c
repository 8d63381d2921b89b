// SPDX-License-Identifier: GPL-2.0
/*
 * Drop the masks and extensions that change no demanded bit, do in 32 bits what needs no
 * more, and shorten loads. Each new value equals the old in its demanded bits and may
 * differ in the rest, so its known bits are deduced anew.
 */
#include "translate/opt/opt.h"

/* An argument of @n that is equal to it in the bits @wanted, or NULL. */
static struct ir_node *find_equivalent(const struct ir_node *n, u64 wanted)
{
	struct ir_node *a = n->arg[0], *b = n->arg[n->nr_args - 1];

	switch (n->op) {
	case IR_AND:
		return ir_is_const(b) && !(a->bits & wanted & ~b->imm) ? a : NULL;
	case IR_ADD:
		wanted = ir_with_lower(wanted);
		fallthrough;
	case IR_OR:
	case IR_XOR:
		if (!(b->bits & wanted))
			return a;
		return a->bits & wanted ? NULL : b;
	default:
		return NULL;
	}
}

/* Turn @n into an operation that is cheaper, or that more rules know. */
static void weaken(struct ir_function *f, struct ir_node *n, u64 wanted)
{
	if (n->op == IR_SEXT && wanted <= U32_MAX)
		n->op = IR_ZEXT;
	else if (ir_is_imm(n, IR_ASHR) && wanted <= ir_ones(n->type) >> n->arg[1]->imm)
		n->op = IR_LSHR;
	else if (ir_is_imm(n, IR_XOR) && wanted > U8_MAX && !(wanted & ~n->arg[1]->imm))
		ir_set_arg(n, 1, ir_const(f, n->type, U64_MAX));
}

/* Whether the low halves of its arguments give all that is wanted of the i64 @n. */
static bool works_in_halves(const struct ir_function *f, const struct ir_node *n, u64 wanted)
{
	const struct ir_node *a = n->arg[0], *b = n->arg[n->nr_args - 1];
	bool extends_freely = f->word == IR_I32 || f->c->target->can.free_zext;
	bool fits = (extends_freely ? wanted & n->bits : wanted) <= U32_MAX;

	switch (n->op) {
	case IR_ADD:
	case IR_SUB:
	case IR_MUL:
		return fits;
	case IR_SHL:
		return fits && b->max < 32;
	case IR_LSHR:
		return fits && b->max < 32 &&
		       (ir_is_const(b) ? a->bits & wanted << b->imm : a->bits) <= U32_MAX;
	case IR_UDIV:
	case IR_UREM:
		return ir_fits_u32(a) && ir_fits_u32(b);
	case IR_PHI:
	case IR_SELECT:
		return fits && (f->word == IR_I32 || wanted <= U32_MAX);
	default:
		return fits && ir_has(n, IR_BITWISE);
	}
}

static struct ir_node *narrow_phi(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *phi = ir_phi(f, n->block, IR_I32);
	u32 i;

	phi->origin = n->origin;
	for (i = 0; i < n->nr_args; i++) {
		ir_seek_end(f, n->block->preds[i]);
		ir_set_arg(phi, i, ir_convert(f, IR_I32, n->arg[i]));
	}
	ir_bound(phi, n->bits, n->max);
	ir_seek(f, n);
	return phi;
}

static struct ir_node *narrow_operation(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *a, *b;

	if (n->op == IR_PHI)
		return narrow_phi(f, n);
	a = ir_convert(f, IR_I32, n->arg[n->nr_args - 2]);
	b = ir_convert(f, IR_I32, n->arg[n->nr_args - 1]);
	if (n->op == IR_SELECT)
		return ir_select(f, n->cond, n->arg[0], n->arg[1], a, b);
	return ir_binary(f, n->op, a, b);
}

/* Load only the low bytes that are wanted, or a higher part that is wanted whole. */
static struct ir_node *shorten_load(struct ir_function *f, struct ir_node *n, u64 wanted)
{
	unsigned int size, skip;
	struct ir_node *part;

	for (size = 1; size < n->size && wanted; size *= 2) {
		skip = __ffs64(wanted) / 8 & -size;
		if (skip ? wanted != ir_low_bits(8 * size) << 8 * skip : wanted >> 8 * size)
			continue;
		if (skip >= n->size)
			break;
		part = ir_load(f, n->arg[0], n->imm +
			       (f->c->target->big_endian ? n->size - size - skip : skip), size);
		return ir_binary_imm(f, IR_SHL, ir_convert(f, n->type, part), 8 * skip);
	}
	return NULL;
}

static struct ir_node *narrow_node(struct ir_function *f, struct ir_node *n, u64 wanted)
{
	struct ir_node *value;

	ir_seek(f, n);
	if (n->op == IR_LOAD)
		return shorten_load(f, n, wanted & n->bits);
	weaken(f, n, wanted);

	/* What comes round a loop has yet to be changed, in any bit that is not wanted. */
	if (n->op != IR_PHI || !n->block->is_header)
		ir_deduce(f, n);
	else if (wanted != ir_ones(n->type))
		ir_bound(n, n->bits | ~wanted, U64_MAX);

	if (!(n->bits & wanted))
		return ir_const(f, n->type, 0);
	value = find_equivalent(n, wanted);
	if (!value && n->type == IR_I64 && works_in_halves(f, n, wanted))
		value = ir_unary(f, IR_ZEXT, narrow_operation(f, n));
	return value;
}

void rejit_pass_narrow(struct ir_function *f)
{
	const u64 *demanded = ir_find_demanded_bits(f);
	u32 first_new = f->next_id;
	struct ir_node *n, *value;
	struct ir_block *b;

	ir_for_each_block(b, f) {
		for (n = b->first; n && rejit_work(f->c, 1); n = n->next) {
			if (n->op != IR_PHI && n->op != IR_LOAD && !ir_has(n, IR_PURE))
				continue;
			ir_resolve_args(n);
			if (n->id >= first_new) {
				ir_deduce(f, n);
				continue;
			}
			value = narrow_node(f, n, demanded[n->id]);
			if (value)
				ir_replace(n, value);
		}
	}
	rejit_pass_sweep(f);
}
