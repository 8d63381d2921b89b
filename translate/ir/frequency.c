// SPDX-License-Identifier: GPL-2.0
/* A guess at how often each block runs, from the shape of the graph alone. */
#include "translate/ir/ir.h"

/* Odds are in parts of this many. */
#define CERTAIN		64
#define HALF		32
#define UNLIKELY	8
#define RARE		1

#define LOOP_TRIPS	8
#define MAX_FREQUENCY	(U32_MAX / CERTAIN)
/* A filter turns packets away early, and does its work on the long path. */
#define SHORT_CUT_RATIO	4

static void measure_reach(struct ir_function *f)
{
	u32 i, j;

	for (i = f->nr_blocks; i--;) {
		struct ir_block *b = f->blocks[i];
		struct ir_node *n;
		u32 reach = 0;

		for (j = 0; j < b->nr_succs; j++)
			if (b->succ[j]->index > i && !b->succ[j]->cold)
				reach = max(reach, b->succ[j]->reach);
		ir_for_each_node(n, b)
			reach++;
		b->reach = reach;
	}
}

/* A loop that only cold blocks go round again is run through much like straight code. */
static bool repeats(const struct ir_block *header)
{
	u32 i;

	for (i = 0; i < header->nr_preds; i++)
		if (header->preds[i]->index >= header->index && !header->preds[i]->cold)
			return true;
	return false;
}

static bool leaves_loop(const struct ir_block *from, const struct ir_block *to)
{
	return from->loop && to->loop != from->loop && to->outer != from->loop;
}

/* The odds of going to @to, if there is reason to think them low; otherwise even. */
static u32 doubt(const struct ir_block *from, const struct ir_block *to,
		 const struct ir_block *other)
{
	if (to->cold != other->cold)
		return to->cold ? RARE : HALF;
	if (from->loop && !from->loop->repeats)
		return HALF;
	if (from->loop)
		return leaves_loop(from, to) && !leaves_loop(from, other) ? UNLIKELY : HALF;
	if (to->loop && to->loop->repeats)
		return HALF;
	return to->reach * SHORT_CUT_RATIO < other->reach ? UNLIKELY : HALF;
}

static u32 odds_taken(const struct ir_block *b)
{
	u32 odds;

	if (b->nr_succs < 2)
		return CERTAIN;
	odds = doubt(b, b->succ[0], b->succ[1]);
	return odds != HALF ? odds : CERTAIN - doubt(b, b->succ[1], b->succ[0]);
}

/* However many exits a loop has, what follows it runs no more often than what holds it. */
static u32 frequency_of(const struct ir_block *b)
{
	const struct ir_block *around = b->is_header ? b->outer : b->loop;
	u32 limit = around ? around->frequency : IR_ENTRY_FREQUENCY;
	u32 sum = b->nr_preds ? 0 : limit, i;

	for (i = 0; i < b->nr_preds; i++) {
		const struct ir_block *pred = b->preds[i];

		if (pred->index < b->index)
			sum += ir_edge_of(b, i) ? pred->frequency - pred->taken : pred->taken;
		sum = min(sum, limit);
	}
	sum = max(sum, 1U);
	return b->repeats ? min_t(u32, sum * LOOP_TRIPS, MAX_FREQUENCY) : sum;
}

void ir_estimate(struct ir_function *f)
{
	struct ir_block *b;

	measure_reach(f);
	ir_for_each_block(b, f)
		b->repeats = b->is_header && repeats(b);
	ir_for_each_block(b, f) {
		b->frequency = frequency_of(b);
		b->taken = (b->frequency * odds_taken(b) + HALF) / CERTAIN;
	}
}
