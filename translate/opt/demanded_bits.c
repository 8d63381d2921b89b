// SPDX-License-Identifier: GPL-2.0
/*
 * Demanded bits: a backward walk finds which bits of each value can affect the program.
 * It uses no known bits, since the values that they describe are about to change.
 */
#include "translate/opt/opt.h"

/* A loop's phis are rounded up to whole halves, and at last to all bits, so that it ends. */
#define EXACT_ROUNDS	2
#define MAX_ROUNDS	5

static u64 demand_of_shift(const struct ir_node *n, u64 wanted)
{
	unsigned int width = ir_width(n->type), count = n->arg[1]->imm;

	if (!ir_is_const(n->arg[1]))
		return n->op == IR_SHL ? ir_with_lower(wanted) : wanted | -wanted;
	if (n->op == IR_SHL)
		return wanted >> count;
	if (n->op == IR_ROTR)
		return ir_evaluate(IR_ROTR, n->type, wanted, width - count);
	if (n->op == IR_ASHR && wanted > ir_ones(n->type) >> count)
		return wanted << count | BIT_ULL(width - 1);
	return wanted << count;
}

/* The bits of its argument @index that @n needs to give the bits @wanted. */
static u64 demand_of(const struct ir_node *n, u64 wanted, u32 index)
{
	if (ir_has(n, IR_SHIFTS))
		return index ? U64_MAX : demand_of_shift(n, wanted);
	switch (n->op) {
	case IR_ADD:
	case IR_SUB:
	case IR_MUL:
		return ir_with_lower(wanted);
	case IR_AND:
		return ir_is_const(n->arg[1]) ? wanted & n->arg[1]->imm : wanted;
	case IR_OR:
		return ir_is_const(n->arg[1]) ? wanted & ~n->arg[1]->imm : wanted;
	case IR_PHI:
	case IR_XOR:
	case IR_ZEXT:
	case IR_TRUNC:
		return wanted;
	case IR_BSWAP:
	case IR_SWAP16:
		return ir_evaluate(n->op, n->type, wanted, 0);
	case IR_SEXT:
		return wanted > U32_MAX ? wanted | BIT_ULL(31) : wanted;
	case IR_HIGH:
		return wanted << 32;
	case IR_PAIR:
		return wanted >> 32 * index;
	case IR_SELECT:
		return index < 2 ? U64_MAX : wanted;
	case IR_STORE:
		return index ? ir_low_bits(8 * n->size) : U64_MAX;
	default:
		return U64_MAX;
	}
}

/* Returns whether any argument is asked for more than before. */
static bool pass_demand(const struct ir_node *n, u64 *demanded)
{
	bool grew = false;
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		const struct ir_node *arg = n->arg[i];
		u64 before = demanded[arg->id];

		if (!arg->block)
			continue;
		demanded[arg->id] |= demand_of(n, demanded[n->id], i) & ir_ones(arg->type);
		grew |= demanded[arg->id] != before && arg->block->index >= n->block->index;
	}
	return grew;
}

/* Returns whether a loop must be walked again. */
static bool demand_block(struct ir_function *f, struct ir_block *b, u64 *demanded,
			 unsigned int round)
{
	bool again = false;
	struct ir_node *n;

	for (n = b->last; n; n = n->prev) {
		bool loops = n->op == IR_PHI && b->is_header;

		if (loops && round >= EXACT_ROUNDS)
			demanded[n->id] = round < MAX_ROUNDS && demanded[n->id] <= U32_MAX ?
					  U32_MAX : ir_ones(n->type);
		again |= pass_demand(n, demanded) && loops;
		f->c->work++;
	}
	return again;
}

/* Returns the demanded bits of each node, by its ID, or NULL on failure. */
const u64 *ir_find_demanded_bits(struct ir_function *f)
{
	u64 *demanded = rejit_new(f->c, PASS, u64, f->next_id);
	bool again = true;
	u32 round, i;

	for (round = 0; again && rejit_work(f->c, 1); round++) {
		again = false;
		for (i = f->nr_blocks; i--;)
			again |= demand_block(f, f->blocks[i], demanded, round);
	}
	return demanded;
}
