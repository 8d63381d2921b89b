// SPDX-License-Identifier: GPL-2.0
/*
 * Order the blocks so that the frequent edges fall through, by joining chains
 * (Pettis and Hansen, 1990), and make the function one list of instructions.
 */
#include "translate/emit/emit.h"

/* A block that leaves the function is copied, not jumped to, if it is no longer. */
#define SHORT_EXIT	6
#define RARE		(IR_ENTRY_FREQUENCY / 64)

struct edge {
	u32 weight;
	u32 from;
	u32 to;
};

/* By block index. @other_end is kept for the first and last of a chain. */
struct link {
	struct ir_block *next;
	u32 other_end;
	bool reached;
	bool follows;
	bool is_target;
};

struct placer {
	struct rejit_emitter e;
	struct link *links;
	struct edge *edges;
	u32 nr_edges;
};

static bool is_short_exit(const struct ir_block *b)
{
	const struct rejit_insn *insn;
	unsigned int count = 0;

	rejit_for_each_insn(insn, b->label) {
		if (b->nr_succs || rejit_is_label(insn) || ++count > SHORT_EXIT)
			return false;
	}
	return count;
}

/* A branch runs whichever way it goes, but a jump that falls through is saved whole. */
static u32 weight_of(const struct ir_block *b, unsigned int which)
{
	u32 taken = min(b->taken, b->frequency);

	if (b->nr_succs == 1)
		return b->frequency + min(b->frequency, U32_MAX - b->frequency);
	if (b->succ[which]->index <= b->index)
		return 0;
	return which ? b->frequency - taken : taken;
}

/* Blocks that were branched past are left out. @stack has space for them all. */
static void collect_edges(struct placer *p, struct ir_block **stack)
{
	u32 which, depth = 1;

	stack[0] = p->e.f->entry;
	p->links[0].reached = true;
	while (depth) {
		struct ir_block *b = stack[--depth];

		p->links[b->index].other_end = b->index;
		for (which = 0; which < b->nr_succs; which++) {
			struct ir_block *to = b->succ[which];

			if (!p->links[to->index].reached)
				stack[depth++] = to;
			p->links[to->index].reached = true;
			if (b->cold == to->cold || b->nr_succs == 1)
				p->edges[p->nr_edges++] =
					(struct edge){ weight_of(b, which), b->index, to->index };
		}
	}
}

/* A total order, so that the result does not depend on how the library sorts. */
static int heaviest_first(const void *first, const void *second)
{
	const struct edge *a = first, *b = second;

	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->from != b->from ? (int)(a->from - b->from) : (int)(a->to - b->to);
}

static void join(struct placer *p, const struct edge *edge)
{
	struct link *from = &p->links[edge->from], *to = &p->links[edge->to];
	u32 first = from->other_end, last = to->other_end;

	if (from->next || to->follows || first == edge->to)
		return;
	from->next = p->e.f->blocks[edge->to];
	to->follows = true;
	p->links[first].other_end = last;
	p->links[last].other_end = first;
}

static void copy_block(struct rejit_emitter *e, const struct ir_block *b)
{
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, b->label)
		rejit_copy_insn(e, insn);
}

static void end_block(struct placer *p, struct ir_block *b, const struct ir_block *next)
{
	struct rejit_insn *branch = b->label->prev;
	struct rejit_emitter *e = &p->e;
	struct ir_block *to;

	if (b->nr_succs == 2) {
		if (b->succ[0] == next || (b->succ[1] != next && b->taken < b->frequency / 2)) {
			swap(b->succ[0], b->succ[1]);
			rejit_invert_branch(branch, b->succ[0]->label);
		}
		p->links[b->succ[0]->index].is_target = true;
	}
	to = b->nr_succs ? b->succ[b->nr_succs - 1] : NULL;
	if (!to || to == next)
		return;

	e->at = b->label;
	e->origin = branch->origin;
	if (e->c->options->optimise && b->frequency > RARE && is_short_exit(to)) {
		copy_block(e, to);
	} else {
		rejit_emit_form(e, e->c->target->jump, REJIT_ARGS(rejit_label_arg(to->label)));
		p->links[to->index].is_target = true;
	}
}

/* The chains go in the order of their first blocks, the cold ones last. */
static u32 list_chains(struct placer *p, struct ir_block **order)
{
	struct ir_block *head, *b;
	u32 cold, count = 0;

	for (cold = 0; cold < 2; cold++) {
		ir_for_each_block(head, p->e.f) {
			const struct link *link = &p->links[head->index];

			if (!link->reached || link->follows || (head->index && head->cold) != cold)
				continue;
			for (b = head; b; b = p->links[b->index].next)
				order[count++] = b;
		}
	}
	return count;
}

void rejit_pass_place(struct ir_function *f)
{
	struct ir_block **order = rejit_new(f->c, PASS, struct ir_block *, f->nr_blocks + 1);
	struct placer p = {
		.e = { .c = f->c, .f = f },
		.links = rejit_new(f->c, PASS, struct link, f->nr_blocks),
		.edges = rejit_new(f->c, PASS, struct edge, 2 * f->nr_blocks),
	};
	u32 i, count;

	if (!rejit_work(f->c, 16 * f->nr_blocks))
		return;
	collect_edges(&p, order);
	sort(p.edges, p.nr_edges, sizeof(*p.edges), heaviest_first, NULL);
	for (i = 0; i < p.nr_edges; i++)
		join(&p, &p.edges[i]);
	count = list_chains(&p, order);
	order[count] = NULL;
	for (i = 0; i < count; i++)
		end_block(&p, order[i], order[i + 1]);

	f->subprog->label = f->entry->label;
	for (i = 1; i < count; i++) {
		rejit_splice(f->subprog->label, order[i]->label);
		if (!p.links[order[i]->index].is_target)
			rejit_remove(order[i]->label);
	}
}
