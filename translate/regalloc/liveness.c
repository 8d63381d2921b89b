// SPDX-License-Identifier: GPL-2.0
/* Where each value is live, what it is worth, and which registers suit it. */
#include "translate/regalloc/regalloc.h"

/* The estimate halves at each test, yet the path that matters may pass them all. */
#define LEAST_FREQUENCY	(IR_ENTRY_FREQUENCY / 16)

/* A backward scan of one block. The live values are a sparse set. */
struct scan {
	struct allocator *a;
	struct ir_block *block;
	u32 *live;
	u32 count;
	u32 weight;
};

static bool is_live(const struct scan *s, u32 value)
{
	u32 index = s->a->values[value].link;

	return index < s->count && s->live[index] == value;
}

static void add(struct scan *s, u32 value)
{
	if (!is_live(s, value) && !ra_is_constant(s->a, value)) {
		s->a->values[value].link = s->count;
		s->live[s->count++] = value;
	}
}

static void drop(struct scan *s, u32 value)
{
	u32 index = s->a->values[value].link;

	if (is_live(s, value)) {
		s->live[index] = s->live[--s->count];
		s->a->values[s->live[index]].link = index;
	}
}

static void start_scan(struct scan *s, struct ir_block *b)
{
	struct rejit_phi *phi;
	u32 i, j;

	s->block = b;
	s->count = 0;
	for (i = 0; i < b->nr_succs; i++) {
		const struct ra_live *in = &s->a->live_in[b->succ[i]->index];

		for (j = 0; j < in->count; j++)
			add(s, in->values[j]);
		for (phi = b->succ[i]->phis; phi; phi = phi->next)
			add(s, phi->args[b->slot[i]]);
	}
}

/* Record what is live at the block's start, and return whether that has grown. */
static bool end_scan(struct scan *s)
{
	struct ra_live *in = &s->a->live_in[s->block->index];
	struct rejit_phi *phi;
	u32 phis = 0;

	for (phi = s->block->phis; phi; phi = phi->next, phis++)
		drop(s, phi->value);
	s->a->max_live = max(s->a->max_live, s->count + phis);
	if (!rejit_work(s->a->e.c, 4 + s->count) || s->count == in->count)
		return false;
	in->values = rejit_new(s->a->e.c, PASS, u32, s->count);
	in->count = in->values ? s->count : 0;
	if (in->values)
		memcpy(in->values, s->live, s->count * sizeof(*s->live));
	return true;
}

static bool propagate(struct scan *s, struct ir_block *b)
{
	struct rejit_insn *insn;
	unsigned int i;

	start_scan(s, b);
	rejit_for_each_insn_reverse(insn, b->label) {
		rejit_for_each_output(i, insn)
			drop(s, insn->op[i].value);
		rejit_for_each_input(i, insn)
			add(s, insn->op[i].value);
		rejit_work(s->a->e.c, 1);
	}
	return end_scan(s);
}

/* Make @value live from the block's start, until its definition says otherwise. */
static void open_range(struct scan *s, u32 value, u32 end)
{
	struct ra_value *v = &s->a->values[value];
	struct ra_range *range = v->ranges;

	if (!range || range->start > end) {
		range = rejit_new(s->a->e.c, PASS, struct ra_range, 1);
		if (!range)
			return;
		*range = (struct ra_range){ v->ranges, .end = end };
		v->ranges = range;
		v->nr_ranges++;
		v->end = max(v->end, end);
	}
	range->start = s->block->label->offset;
}

static void weigh(struct scan *s, struct ra_value *v)
{
	v->weight = min_t(u64, (u64)v->weight + s->weight, S32_MAX);
}

static void note_operand(struct scan *s, const struct rejit_insn *insn, unsigned int index)
{
	struct ra_value *v = &s->a->values[insn->op[index].value];
	u32 fixed = rejit_fixed_register(insn->form, index);

	weigh(s, v);
	if (!fixed) {
		v->allowed &= rejit_class_of(insn->form, index);
	} else if (fls64(s->weight) >= v->hint_rank) {
		v->hint = __ffs64(fixed);
		v->hint_rank = fls64(s->weight);
	}
}

/* A tied input that lives on must be copied, so tie the other if that one does not. */
static void mark_last_uses(struct scan *s, struct rejit_insn *insn)
{
	const struct rejit_form *form = insn->form;
	unsigned int i;

	rejit_for_each_input(i, insn)
		insn->op[i].last = !is_live(s, insn->op[i].value);
	if (form->traits & REJIT_COMMUTES && form->operands[1].tie == REJIT_SAME &&
	    form->operands[1].class == form->operands[2].class &&
	    !insn->op[1].last && insn->op[2].last)
		swap(insn->op[1], insn->op[2]);
}

/* Whether output @index needs its register before the instruction, as well as after. */
static bool starts_early(struct scan *s, const struct rejit_insn *insn, unsigned int index)
{
	unsigned int i;

	rejit_for_each_input(i, insn) {
		const struct rejit_operand_type *type = &insn->form->operands[i];

		if (type->tie == REJIT_SAME && type->other == index)
			return !insn->op[i].last || ra_is_constant(s->a, insn->op[i].value);
	}
	return insn->form->operands[index].role == REJIT_EARLY;
}

static void scan_outputs(struct scan *s, struct rejit_insn *insn)
{
	unsigned int i;

	rejit_for_each_output(i, insn) {
		struct ra_value *v = &s->a->values[insn->op[i].value];

		insn->op[i].last = !is_live(s, insn->op[i].value);
		if (insn->op[i].last)
			open_range(s, insn->op[i].value, insn->offset + 2);
		if (v->ranges)
			v->ranges->start = insn->offset + !starts_early(s, insn, i);
		drop(s, insn->op[i].value);
		note_operand(s, insn, i);
	}
}

/* On a cold path it is cheaper to step aside than to keep out of the way everywhere. */
static void avoid_destroyed(struct scan *s, const struct rejit_insn *insn)
{
	u32 i, destroyed = insn->form->clobbers;

	s->a->e.f->used_registers |= destroyed;
	for (i = 0; i < insn->form->nr_operands; i++) {
		if (rejit_has_value(insn, i))
			destroyed |= rejit_fixed_register(insn->form, i);
	}
	if (!destroyed || s->block->cold)
		return;
	for (i = 0; i < s->count; i++)
		s->a->values[s->live[i]].allowed &= ~destroyed;
	rejit_work(s->a->e.c, s->count / 4);
}

static void scan_inputs(struct scan *s, struct rejit_insn *insn)
{
	u32 i, affinity = 0;

	rejit_for_each_input(i, insn) {
		u32 value = insn->op[i].value;

		if (ra_is_constant(s->a, value))
			continue;
		note_operand(s, insn, i);
		if (!is_live(s, value)) {
			open_range(s, value, insn->offset + 1);
			add(s, value);
			affinity = affinity ?: value;
		}
	}
	rejit_for_each_output(i, insn)
		s->a->values[insn->op[i].value].affinity = affinity;
}

static void scan_block(struct scan *s, struct ir_block *b, u32 end)
{
	struct rejit_insn *insn;
	struct rejit_phi *phi;
	u32 i;

	start_scan(s, b);
	s->weight = (b->cold ? b->frequency : max_t(u32, b->frequency, LEAST_FREQUENCY)) / 16 + 1;
	for (i = 0; i < s->count; i++)
		open_range(s, s->live[i], end);
	rejit_for_each_insn_reverse(insn, b->label) {
		if (!rejit_work(s->a->e.c, 4))
			return;
		mark_last_uses(s, insn);
		scan_outputs(s, insn);
		avoid_destroyed(s, insn);
		scan_inputs(s, insn);
	}
	for (phi = b->phis; phi; phi = phi->next) {
		open_range(s, phi->value, b->label->offset + 1);
		weigh(s, &s->a->values[phi->value]);
	}
	end_scan(s);
}

static void number_positions(struct allocator *a)
{
	struct rejit_insn *insn;
	struct ir_block *b;

	ir_for_each_block(b, a->e.f) {
		b->label->offset = a->nr_positions;
		rejit_for_each_insn(insn, b->label)
			insn->offset = a->nr_positions++;
		a->nr_positions++;
	}
}

void ra_find_live_ranges(struct allocator *a)
{
	struct ir_function *f = a->e.f;
	struct scan s = { a, .live = rejit_new(f->c, PASS, u32, f->nr_values) };
	bool changed = f->has_loops;
	u32 i, end;

	number_positions(a);
	while (changed) {
		changed = false;
		for (i = f->nr_blocks; i-- && !f->c->error;)
			changed |= propagate(&s, f->blocks[i]);
	}
	end = a->nr_positions;
	for (i = f->nr_blocks; i-- && !f->c->error; end = f->blocks[i]->label->offset)
		scan_block(&s, f->blocks[i], end);
	if (a->live_in[0].count)
		rejit_bug(f->c, f->subprog->start, "v%u is used before it is defined",
			  a->live_in[0].values[0]);
}
