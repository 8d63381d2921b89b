// SPDX-License-Identifier: GPL-2.0
/*
 * The stack that stays in memory: a load takes the value that was just stored or
 * loaded there.
 *
 * Other memory is left alone. Another CPU or user space may write it, and a
 * program that reads it twice means to.
 */
#include "translate/opt/memory/memory.h"

/* Few, since a value that is remembered for long takes a register for long. */
#define NR_NOTES	16

/**
 * struct note - what a recent access showed of the stack
 * @range: where
 * @value: what was there
 * @intact: a bit for each byte that has not been overwritten; 0 if the note is void
 */
struct note {
	struct ir_range range;
	struct ir_node *value;
	u8 intact;
};

struct forwarder {
	struct ir_function *f;
	struct note notes[NR_NOTES];
	unsigned int count;
	bool changed;
};

#define for_each_note(note, s) \
	for (note = (s)->notes; note < (s)->notes + min_t(u32, (s)->count, NR_NOTES); note++)

/* The bytes of @note that @range covers. The two have one base, and overlap. */
static u8 overlap(const struct note *note, const struct ir_range *range)
{
	int skip = range->offset - note->range.offset;
	unsigned int bytes = BIT(range->size) - 1;

	return skip < 0 ? bytes >> -skip : bytes << skip;
}

static bool touches(const struct forwarder *s, const struct note *note,
		    const struct ir_range *range)
{
	return note->intact && ir_may_alias(s->f, &note->range, range);
}

static void remember(struct forwarder *s, const struct ir_range *range, struct ir_node *value)
{
	s->notes[s->count++ % NR_NOTES] = (struct note){ *range, value, BIT(range->size) - 1 };
}

static void visit_load(struct forwarder *s, struct ir_node *n)
{
	struct ir_range range = ir_range_of(n);
	struct note *note;

	if (range.base)
		return;
	for_each_note(note, s) {
		if (touches(s, note, &range) &&
		    hweight32(note->intact & overlap(note, &range)) == range.size) {
			ir_replace_load(s->f, n, ir_resolve(note->value), &note->range);
			s->changed = true;
			return;
		}
	}
	remember(s, &range, n);
}

static void visit_store(struct forwarder *s, struct ir_node *n)
{
	struct ir_range range = ir_range_of(n);
	struct note *note;

	for_each_note(note, s)
		if (touches(s, note, &range))
			note->intact &= range.base ? 0 : ~overlap(note, &range);
	if (!range.base)
		remember(s, &range, n->arg[1]);
}

static void forward_block(struct forwarder *s, struct ir_block *b)
{
	struct ir_node *n;

	if (b->nr_preds != 1 || b->preds[0]->next != b)
		s->count = 0;
	for (n = b->first; !ir_has(n, IR_ENDS) && rejit_work(s->f->c, 1); n = n->next) {
		if (n->op == IR_LOAD)
			visit_load(s, n);
		else if (n->op == IR_STORE)
			visit_store(s, n);
		else if (ir_has(n, IR_EFFECT))
			s->count = 0;
	}
}

void rejit_pass_forward(struct ir_function *f)
{
	struct forwarder *s = rejit_new(f->c, PASS, struct forwarder, 1);
	struct ir_block *b;

	if (!s)
		return;
	s->f = f;
	ir_for_each_block(b, f)
		forward_block(s, b);
	if (s->changed)
		rejit_pass_sweep(f);
}
