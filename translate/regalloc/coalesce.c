// SPDX-License-Identifier: GPL-2.0
/* Coalescing: values that share a colour and a slot need no move between them. */
#include "translate/regalloc/regalloc.h"

/* Joining walks both lists, so this keeps the time linear. */
#define MAX_RANGES	256

static u32 find_leader(struct allocator *a, u32 value)
{
	while (a->values[value].leader != value) {
		a->values[value].leader = ra_bundle(a, value)->leader;
		value = a->values[value].leader;
	}
	return value;
}

static bool overlap(const struct ra_range *x, const struct ra_range *y)
{
	while (x && y) {
		if (x->end <= y->start)
			x = x->next;
		else if (y->end <= x->start)
			y = y->next;
		else
			return true;
	}
	return false;
}

static void merge_ranges(struct ra_value *into, struct ra_range *y)
{
	struct ra_range head = { .end = U32_MAX }, *tail = &head, *x = into->ranges;

	for (into->nr_ranges = 0; x || y; x = x->next) {
		if (!x || (y && y->start < x->start))
			swap(x, y);
		if (tail->end == x->start) {
			tail->end = x->end;
		} else {
			tail->next = x;
			tail = x;
			into->nr_ranges++;
		}
	}
	tail->next = NULL;
	into->ranges = head.next;
	into->end = tail->end;
}

static void join(struct allocator *a, u32 first, u32 second)
{
	struct ra_value *x = &a->values[find_leader(a, first)];
	struct ra_value *y = &a->values[find_leader(a, second)];

	if (x == y || !x->ranges || !y->ranges || x->nr_ranges + y->nr_ranges > MAX_RANGES ||
	    !(x->allowed & y->allowed) || !rejit_work(a->e.c, (x->nr_ranges + y->nr_ranges) / 4) ||
	    overlap(x->ranges, y->ranges))
		return;
	merge_ranges(x, y->ranges);
	y->ranges = NULL;
	y->leader = x->leader;
	x->weight = min_t(u32, x->weight + y->weight, S32_MAX);
	x->allowed &= y->allowed;
	if (y->hint_rank > x->hint_rank) {
		x->hint = y->hint;
		x->hint_rank = y->hint_rank;
	}
}

/* A copy of a constant stays alone, so that it can be forgotten. */
static bool may_join(const struct allocator *a, u32 value)
{
	return !ra_is_constant(a, value) && ra_original(a, value) == value;
}

static void join_in_block(struct allocator *a, struct ir_block *b)
{
	struct rejit_insn *insn;
	struct rejit_phi *phi;
	unsigned int i;

	rejit_for_each_insn(insn, b->label) {
		rejit_for_each_input(i, insn) {
			const struct rejit_operand_type *type = &insn->form->operands[i];

			if (type->tie == REJIT_SAME && may_join(a, insn->op[i].value))
				join(a, insn->op[i].value, insn->op[type->other].value);
		}
	}
	for (phi = b->nr_succs ? b->succ[0]->phis : NULL; phi; phi = phi->next) {
		if (may_join(a, phi->args[b->slot[0]]))
			join(a, phi->args[b->slot[0]], phi->value);
	}
}

static unsigned int urgency(const struct ir_block *b)
{
	if (b->cold)
		return 0;
	return b->loop ? 2 : 1;
}

void ra_form_bundles(struct allocator *a)
{
	struct ir_block *b;
	u32 i;

	for (i = 3; i--;) {
		ir_for_each_block(b, a->e.f) {
			if (urgency(b) == i)
				join_in_block(a, b);
		}
	}
	for (i = REJIT_FIRST_VIRTUAL; i < a->e.f->nr_values; i++)
		a->values[i].leader = find_leader(a, i);
}
