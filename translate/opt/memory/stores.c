// SPDX-License-Identifier: GPL-2.0
/*
 * Dead stores to the stack: those whose bytes are overwritten, or whose function
 * ends, before anything can read them on any path.
 *
 * A speculation barrier counts as reading everything. The store before it is
 * there to be seen by a load that overtakes a later one.
 */
#include "translate/opt/memory/memory.h"

/* Frames are followed, in order of first use, while they fit in this many bytes. */
#define MAX_BYTES	512
#define NR_WORDS	(MAX_BYTES / 64)

struct byte_set {
	u64 words[NR_WORDS];
};

/**
 * struct sweeper - the state of the pass
 * @f: the function
 * @tops: for each area, the number of the byte past its top; 0 if it is not followed
 * @nr_words: how many words of a set are in use
 * @live_in: that many for each block: the bytes that may be read from its start on
 * @escaped: the bytes that any pointer may reach
 * @live: those that may be read after the node at hand
 */
struct sweeper {
	struct ir_function *f;
	u32 *tops;
	u32 nr_words;
	u64 *live_in;
	struct byte_set escaped;
	struct byte_set live;
};

/* The bits of a set's word number @word that stand for @range. */
static u64 bits_of(const struct sweeper *s, const struct ir_range *range, u32 word)
{
	s32 first = s->tops[range->area] + range->offset - 64 * word, end = first + range->size;

	if (end <= 0 || first >= 64)
		return 0;
	return ir_low_bits(min(end, 64)) & ~ir_low_bits(max(first, 0));
}

static bool is_followed(const struct sweeper *s, const struct ir_range *range)
{
	return !range->base && s->tops[range->area] &&
	       ir_is_inside(&s->f->areas[range->area], range->offset, range->size);
}

static void add_range(const struct sweeper *s, struct byte_set *set, const struct ir_range *range)
{
	u32 i;

	for (i = 0; i < s->nr_words; i++)
		set->words[i] |= bits_of(s, range, i);
}

static void add_words(struct sweeper *s, const u64 *words)
{
	u32 i;

	for (i = 0; i < s->nr_words; i++)
		s->live.words[i] |= words[i];
}

static void note_read(struct sweeper *s, const struct ir_range *range)
{
	if (is_followed(s, range))
		add_range(s, &s->live, range);
	else
		add_words(s, s->escaped.words);
}

static void note_call(struct sweeper *s, const struct ir_node *call)
{
	struct ir_range range;
	u32 i;

	for (i = 0; i < call->nr_args; i++)
		if (call->arg[i]->op == IR_FRAME && ir_argument_range(s->f, call, i, &range))
			note_read(s, &range);
}

/* Returns whether the store is dead. */
static bool note_store(struct sweeper *s, const struct ir_range *range)
{
	bool dead = is_followed(s, range);
	u32 i;

	if (!dead)
		return false;
	for (i = 0; i < s->nr_words; i++) {
		u64 bits = bits_of(s, range, i);

		dead &= !(s->live.words[i] & bits);
		s->live.words[i] &= ~bits;
	}
	return dead;
}

/* Step back over @n, and return whether it is a dead store. */
static bool step_back(struct sweeper *s, const struct ir_node *n)
{
	struct ir_range range;

	switch (n->op) {
	case IR_LOAD:
	case IR_STORE:
	case IR_ACQUIRE:
	case IR_RELEASE:
	case IR_UPDATE:
	case IR_FETCH:
	case IR_CMPXCHG:
		range = ir_range_of(n);
		if (n->op == IR_STORE)
			return note_store(s, &range);
		note_read(s, &range);
		return false;
	case IR_NOSPEC:
		memset(&s->live, 0xff, sizeof(s->live));
		return false;
	case IR_CALL:
		note_call(s, n);
		fallthrough;
	case IR_LOCAL_CALL:
		add_words(s, s->escaped.words);
		return false;
	default:
		return false;
	}
}

/* Returns whether more is live at the block's start than was known. */
static bool walk_block(struct sweeper *s, struct ir_block *b, bool remove)
{
	size_t size = s->nr_words * sizeof(u64);
	u64 *live_in = s->live_in + b->index * s->nr_words;
	struct ir_node *n, *prev;
	bool grew;
	u32 i;

	memset(&s->live, 0, size);
	for (i = 0; i < b->nr_succs; i++)
		add_words(s, s->live_in + b->succ[i]->index * s->nr_words);
	for (n = b->last; n; n = prev) {
		prev = n->prev;
		if (step_back(s, n) && remove)
			ir_delete(s->f, n);
		s->f->c->work++;
	}
	grew = b->is_header && memcmp(live_in, &s->live, size);
	memcpy(live_in, &s->live, size);
	return grew;
}

static bool walk(struct sweeper *s, bool remove)
{
	bool again = false;
	u32 i;

	for (i = s->f->nr_blocks; i-- && rejit_work(s->f->c, 1);)
		again |= walk_block(s, s->f->blocks[i], remove);
	return again;
}

/* Give a place in the sets to each area that is stored to. */
static void follow_areas(struct sweeper *s)
{
	struct ir_block *b;
	struct ir_node *n;
	u32 bytes = 0;

	ir_for_each_block(b, s->f) {
		ir_for_each_node(n, b) {
			struct ir_range all = {};

			if (n->op != IR_STORE || n->arg[0]->op != IR_FRAME)
				continue;
			all.area = n->arg[0]->frame.area;
			all.size = s->f->areas[all.area].depth;
			all.offset = -(s64)all.size;
			if (s->tops[all.area] || bytes + all.size > MAX_BYTES)
				continue;
			bytes += all.size;
			s->tops[all.area] = bytes;
			s->nr_words = DIV_ROUND_UP(bytes, 64);
			if (s->f->areas[all.area].escaped)
				add_range(s, &s->escaped, &all);
		}
	}
}

void rejit_pass_stores(struct ir_function *f)
{
	struct sweeper s = { .f = f, .tops = rejit_new(f->c, PASS, u32, f->nr_areas) };
	u32 before = f->nr_nodes;

	if (!s.tops)
		return;
	follow_areas(&s);
	s.live_in = s.nr_words ? rejit_new(f->c, PASS, u64, f->nr_blocks * s.nr_words) : NULL;
	if (!s.live_in)
		return;
	while (f->has_loops && walk(&s, false))
		;
	walk(&s, true);
	if (f->nr_nodes != before)
		rejit_pass_sweep(f);
}
