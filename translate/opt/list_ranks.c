// SPDX-License-Identifier: GPL-2.0
/* Finding a key's rank without a branch: in a hash table if one will do, or else by bisection. */
#include "translate/opt/lists.h"

/* In cycles, roughly. */
#define HASH_COST	12
#define HALVING_COST	6

static int by_first(const void *first, const void *second)
{
	const struct ir_piece *a = first, *b = second;

	return (a->first > b->first) - (a->first < b->first);
}

/* Start a step wherever a piece starts or ends. Returns their number. */
static u32 cut_steps(struct ir_piece *steps, const struct ir_piece *pieces, u32 nr_pieces)
{
	u32 count = 1, i;

	for (i = 0; i < nr_pieces; i++) {
		steps[2 * i + 1].first = pieces[i].first;
		steps[2 * i + 2].first = pieces[i].end;
	}
	sort(steps, 2 * nr_pieces + 1, sizeof(*steps), by_first, NULL);
	for (i = 1; i <= 2 * nr_pieces; i++)
		if (steps[i].first != steps[count - 1].first)
			steps[count++].first = steps[i].first;
	return count;
}

static u32 step_at(const struct ir_piece *steps, u32 count, u32 key)
{
	u32 at = 0;

	for (; count > 1; count -= count / 2)
		if (key >= steps[at + count / 2].first)
			at += count / 2;
	return at;
}

/* Pieces are painted from the last to the first, each over those that it hides. */
static void paint(struct ir_function *f, struct ir_ranking *r, const struct ir_piece *piece)
{
	u32 first = step_at(r->steps, r->nr_steps, piece->first), at;

	for (at = first; at < r->nr_steps && r->steps[at].first < piece->end; at++) {
		if (r->steps[at].rank != piece->rank)
			ir_add_rank(&r->next[piece->rank], r->steps[at].rank);
		r->steps[at].rank = piece->rank;
	}
	f->c->work += (at - first) / 4;
}

static void join_steps(struct ir_ranking *r)
{
	struct ir_piece *last = r->steps;
	u32 i;

	for (i = 1; i < r->nr_steps; i++) {
		if (r->steps[i].rank != last->rank) {
			last->end = r->steps[i].first;
			*++last = r->steps[i];
		}
	}
	last->end = IR_NR_KEYS;
	r->nr_steps = last - r->steps + 1;
}

static void survey(struct ir_ranking *r)
{
	const struct ir_piece *step, *end = r->steps + r->nr_steps, *widest = r->steps;
	u32 starts = BIT(31);

	for (step = r->steps; step < end; step++) {
		starts |= step->first;
		if (step->end - step->first > widest->end - widest->first)
			widest = step;
	}
	r->shift = __ffs64(starts);
	r->usual = widest->rank;
	r->unusual = r->steps[r->steps->rank == r->usual && r->nr_steps > 1].rank;
	for (step = r->steps; step < end; step++)
		if (step->rank != r->usual && step->rank != r->unusual)
			r->unusual = r->usual;
}

/* A key gets the rank of the first of the @pieces that has it, or else @otherwise. */
bool ir_plan_ranking(struct ir_function *f, struct ir_ranking *r, const struct ir_piece *pieces,
		     u32 count, u32 otherwise, u32 nr_ranks)
{
	u32 i;

	*r = (struct ir_ranking){
		.steps = rejit_new(f->c, PASS, struct ir_piece, 2 * count + 1),
		.next = rejit_new(f->c, PASS, u32, nr_ranks),
	};
	if (!rejit_work(f->c, 32 * count))
		return false;
	r->nr_steps = cut_steps(r->steps, pieces, count);
	for (i = 0; i < r->nr_steps; i++)
		r->steps[i].rank = otherwise;
	for (i = 0; i < nr_ranks; i++)
		r->next[i] = IR_NO_RANK;
	while (count-- && rejit_work(f->c, 1))
		paint(f, r, &pieces[count]);
	join_steps(r);
	survey(r);
	ir_plan_hash(f, r);
	return !f->c->error;
}

u32 ir_ranking_cost(const struct ir_ranking *r)
{
	return r->slot_bits ? HASH_COST : HALVING_COST * (1 + fls64(r->nr_steps));
}

/*
 * The table has where each step starts, and then each one's rank. The secret is added to
 * every key, so one step wraps round, and is both the first and the last.
 */
static struct ir_node *table_of_steps(struct ir_function *f, const struct ir_ranking *r, u32 secret)
{
	u32 count = r->nr_steps + 1, at = step_at(r->steps, r->nr_steps, ~secret), i;
	u32 *words = rejit_new(f->c, PASS, u32, 2 * count);

	for (i = 0; words && i < count; i++, at = (at + 1) % r->nr_steps) {
		words[i] = i ? r->steps[at].first + secret : 0;
		words[count + i] = r->steps[at].rank;
	}
	return ir_table(f, words, 2 * count);
}

/* However the comparisons come out, or are guessed to, the pointer stays in the table. */
struct ir_node *ir_find_rank(struct ir_function *f, const struct ir_ranking *r, struct ir_node *key)
{
	u32 secret = ir_secret(f, 0), count;
	struct ir_node *at, *start;

	if (r->slot_bits)
		return ir_find_in_hash(f, r, key);
	at = table_of_steps(f, r, secret);
	key = ir_binary_imm(f, IR_ADD, key, secret);
	for (count = r->nr_steps + 1; count > 1; count -= count / 2) {
		start = ir_load(f, at, 4 * (count / 2), 4);
		at = ir_select(f, REJIT_GEU, key, start,
			       ir_binary_imm(f, IR_ADD, at, 4 * (count / 2)), at);
	}
	return ir_load(f, at, 4 * (r->nr_steps + 1), 4);
}
