// SPDX-License-Identifier: GPL-2.0
/*
 * Colouring. Bundles are first admitted, those that save the most for their
 * length before the rest, for as long as few enough are live at once. Then they
 * get registers, the longest first, since a short one fits in anywhere.
 */
#include "translate/regalloc/regalloc.h"

#define NR_RANKS	64
/* Few instructions need more registers than this, and those name them. */
#define USUAL_OPERANDS	4

/* A queue for each rank, which sorts in linear time and well enough. */
struct queues {
	u32 first[NR_RANKS];
	u32 last[NR_RANKS];
};

/* By position: the instruction after it, the bundles admitted, and their hints. */
struct plan {
	struct allocator *a;
	struct rejit_insn **insns;
	u8 *pressure;
	u32 *hinted;
	struct queues by_density;
	struct queues by_length;
};

#define for_each_position(at, range, v)				\
	for (range = (v)->ranges; range; range = range->next)	\
		for (at = range->start; at < range->end; at++)

static void enqueue(struct allocator *a, struct queues *q, unsigned int rank, u32 value)
{
	a->values[value].link = 0;
	if (q->first[rank])
		a->values[q->last[rank]].link = value;
	else
		q->first[rank] = value;
	q->last[rank] = value;
}

static void drain(struct plan *p, struct queues *q, void (*visit)(struct plan *p, u32 value))
{
	u32 rank, value, next;

	for (rank = NR_RANKS; rank--;) {
		for (value = q->first[rank]; value && !p->a->e.c->error; value = next) {
			next = p->a->values[value].link;
			visit(p, value);
		}
	}
}

static u32 length_of(const struct ra_value *v)
{
	const struct ra_range *range;
	u32 length = 0;

	for (range = v->ranges; range; range = range->next)
		length += range->end - range->start;
	return length;
}

/* Twice the logarithm, roughly. */
static unsigned int half_octaves(u32 x)
{
	unsigned int bits = fls64(x);

	return bits < 2 ? 2 * bits : 2 * bits + (x >> (bits - 2) & 1);
}

static unsigned int density_rank(const struct ra_value *v)
{
	int rank = NR_RANKS / 3 + half_octaves(v->weight) - half_octaves(length_of(v) + 4);

	return min(max(rank, 0), NR_RANKS - 1);
}

/* The registers that operands with no colour need for a moment. */
static unsigned int temporaries(struct plan *p, const struct rejit_insn *insn, bool outputs,
				const struct ra_value *candidate)
{
	unsigned int i, count = 0;

	for (i = 0; insn && i < insn->form->nr_operands; i++) {
		if (rejit_has_value(insn, i) &&
		    rejit_is_output(&insn->form->operands[i]) == outputs) {
			const struct ra_value *v = ra_bundle(p->a, insn->op[i].value);

			count += v != candidate && !v->admitted;
		}
	}
	return count;
}

static bool fits_pressure(struct plan *p, const struct ra_value *v)
{
	unsigned int limit = hweight32(p->a->all);
	const struct ra_range *range;
	u32 at;

	for_each_position(at, range, v) {
		unsigned int taken = p->pressure[at];

		if (taken + USUAL_OPERANDS < limit)
			continue;
		if (taken + temporaries(p, p->insns[at], false, v) >= limit ||
		    (at && taken + temporaries(p, p->insns[at - 1], true, v) >= limit))
			return false;
	}
	return true;
}

/* The registers of @set that are idle for longest on both sides of the bundle @v. */
static u32 least_reused(const struct allocator *a, u32 set, const struct ra_value *v)
{
	u32 start = v->ranges->start, step;

	for (step = 0; step < a->e.c->target->can.reuse_distance; step++) {
		if (step < start)
			set = ra_prefer(set, ~a->busy[start - step - 1]);
		if (v->end + step < a->nr_positions)
			set = ra_prefer(set, ~a->busy[v->end + step]);
	}
	return set;
}

static void colour_bundle(struct plan *p, u32 value)
{
	struct allocator *a = p->a;
	struct ra_value *v = &a->values[value];
	u32 at, free = v->allowed, hinted = 0;
	const struct ra_range *range;

	for_each_position(at, range, v) {
		free &= ~a->busy[at];
		hinted |= p->hinted[at];
	}
	if (!free)
		return;
	free = ra_prefer(free, ra_bit(v->hint));
	free = ra_prefer(free, ~hinted);
	free = ra_prefer(free, a->usable);
	if (v->affinity)
		free = ra_prefer(free, ra_bit(ra_bundle(a, v->affinity)->colour));

	v->colour = ra_best(a, least_reused(a, free, v));
	a->usable |= BIT(v->colour);
	for_each_position(at, range, v)
		a->busy[at] |= BIT(v->colour);
}

static void admit(struct plan *p, u32 value)
{
	struct allocator *a = p->a;
	struct ra_value *v = &a->values[value];
	u32 at, length = length_of(v), hint = v->allowed & ra_bit(v->hint);
	const struct ra_range *range;

	if (!rejit_work(a->e.c, 2 + length / 2) || !fits_pressure(p, v))
		return;

	/* What spans a call competes for fewer registers than the pressure shows. */
	if (!(v->allowed & ~a->e.c->target->abi.preserved)) {
		colour_bundle(p, value);
		if (v->colour == REJIT_NO_REG)
			return;
	}
	v->admitted = true;
	for_each_position(at, range, v) {
		p->pressure[at]++;
		p->hinted[at] |= hint;
	}
}

/* Short bundles go last and in the program's order, which makes it a linear scan. */
static unsigned int length_rank(const struct ra_value *v)
{
	u32 length = length_of(v);

	return length < 8 ? !!(v->allowed & ra_bit(v->hint)) : fls64(length);
}

void ra_colour_bundles(struct allocator *a)
{
	struct rejit_compiler *c = a->e.c;
	struct plan *p = rejit_new(c, PASS, struct plan, 1);
	struct rejit_insn *insn;
	struct ir_block *b;
	u32 value;

	if (!p)
		return;
	p->a = a;
	p->insns = rejit_new(c, PASS, struct rejit_insn *, a->nr_positions);
	p->pressure = rejit_new(c, PASS, u8, a->nr_positions);
	p->hinted = rejit_new(c, PASS, u32, a->nr_positions);
	a->busy = rejit_new(c, PASS, u32, a->nr_positions);
	if (c->error)
		return;
	ir_for_each_block(b, a->e.f) {
		rejit_for_each_insn(insn, b->label)
			p->insns[insn->offset] = insn;
	}
	for (value = REJIT_FIRST_VIRTUAL; value < a->e.f->nr_values; value++) {
		if (a->values[value].ranges)
			enqueue(a, &p->by_density, density_rank(&a->values[value]), value);
	}
	drain(p, &p->by_density, admit);
	for (value = REJIT_FIRST_VIRTUAL; value < a->e.f->nr_values; value++) {
		if (a->values[value].admitted && a->values[value].colour == REJIT_NO_REG)
			enqueue(a, &p->by_length, length_rank(&a->values[value]), value);
	}
	drain(p, &p->by_length, colour_bundle);
}
