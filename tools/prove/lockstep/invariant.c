// SPDX-License-Identifier: GPL-2.0
/*
 * A loop's invariant is a pair of states with a variable for each byte that changes. Bytes that
 * are equal in every round share their variable, wherever either side keeps them. This is
 * anti-unification: it starts from the state on entry, and is weakened until a round preserves it.
 *
 * It also bounds each counter that a jump in the loop compares with a constant, if that holds.
 */
#include "tools/prove/lockstep/lockstep.h"

#define NR_REGISTER_WORDS	(2 * NR_REGS)

/* The low half of a register of the bytecode's is below a @limit. */
struct bound {
	u32 reg;
	u32 limit;
};

/* The bytecode's side comes first. @variables has four for each word, or NULL in their place. */
struct invariant {
	struct state *sides[2];
	struct term **variables[2];
	bool memory_varies;
	struct bound *bounds;
	u32 nr_bounds;
};

/* The bytes that were @before, and are @after at the end of a round, get this @variable. */
struct class {
	struct term *before;
	struct term *after;
	struct term *variable;
	bool is_machines;
};

struct round {
	struct path *path;
	struct class *classes;
	u32 nr_classes;
	bool has_weakened;
};

static u32 nr_words(const struct state *s)
{
	return NR_REGISTER_WORDS + 2 * nr_cells(s->side);
}

static struct term *word_at(const struct state *s, u32 index)
{
	struct cell cell;

	if (index < NR_REGISTER_WORDS)
		return index % 2 ? s->regs[index / 2].hi : s->regs[index / 2].lo;
	cell = cell_at(s, (index - NR_REGISTER_WORDS) / 2);
	return index % 2 ? cell.unwritten : cell.word;
}

static void set_word(struct state *s, u32 index, struct term *word)
{
	struct cell cell;

	if (index < NR_REGISTER_WORDS) {
		*(index % 2 ? &s->regs[index / 2].hi : &s->regs[index / 2].lo) = word;
		return;
	}
	cell = cell_at(s, (index - NR_REGISTER_WORDS) / 2);
	*(index % 2 ? &cell.unwritten : &cell.word) = word;
	set_cell(s, (index - NR_REGISTER_WORDS) / 2, cell);
}

static struct term *holds_of(const struct bound *bound, const struct state *b)
{
	return term_ltu(b->regs[bound->reg].lo, constant(bound->limit));
}

/* From the jumps that leave the loop or go round it. Each bound holds on entry. */
static void guess_bounds(struct invariant *invariant, const struct state *b)
{
	struct program *p = b->side->program;
	const struct vertex *head = &p->bytecode.vertices[b->at];

	for (u32 at = 0; at < p->nr_nodes && !b->phase; at++) {
		const struct bpf_insn *insn = &p->claim->source->insns[p->nodes[at].insn];
		struct bound bound = { insn->dst_reg, insn->imm };
		bool ends_round = false;
		u32 next[2];

		if (!p->bytecode.vertices[at].rank || p->bytecode.vertices[at].loop != b->at ||
		    !is_jump(insn) || BPF_SRC(insn->code) == BPF_X ||
		    p->bytecode.successors(p, at, next) != 2)
			continue;
		for (u32 i = 0; i < 2; i++)
			ends_round |= p->bytecode.vertices[next[i]].rank - head->rank - 1 >=
				      head->last - head->rank;
		if (ends_round && insn->imm > 1 && is(holds_of(&bound, b), 1))
			push(invariant->bounds, invariant->nr_bounds) = bound;
	}
}

static bool admit_bounds(struct invariant *invariant, const struct state *again)
{
	u32 count = invariant->nr_bounds;

	invariant->nr_bounds = 0;
	for (u32 i = 0; i < count; i++) {
		struct term *fails = term_not(holds_of(&invariant->bounds[i], again->other));

		if (decide(&(struct query){ again->path, fails, EFFORT_BRIEF }) == UNSAT)
			invariant->bounds[invariant->nr_bounds++] = invariant->bounds[i];
	}
	return invariant->nr_bounds < count;
}

struct invariant *invariant_of(const struct state *entry)
{
	struct invariant *invariant = new(struct invariant, 1);

	invariant->sides[0] = state_clone(entry->other);
	invariant->sides[1] = state_clone(entry);
	for (u32 i = 0; i < 2; i++)
		invariant->variables[i] = new(struct term *, 4 * nr_words(invariant->sides[i]));
	guess_bounds(invariant, entry->other);
	return invariant;
}

struct state *invariant_state(const struct invariant *invariant)
{
	struct state *bytecode = state_clone(invariant->sides[0]);
	struct state *s = state_clone(invariant->sides[1]);

	invariant->sides[0]->owns_stack = false;
	invariant->sides[1]->owns_stack = false;
	bytecode->has_moved = false;
	bytecode->nr_probes = 0;
	bytecode->unrolled = bytecode->phase ? bytecode->unrolled : 0;
	s->other = bytecode;
	for (u32 i = 0; i < invariant->nr_bounds; i++)
		s->path = path_extend(s->path, holds_of(&invariant->bounds[i], bytecode)) ?:
			  s->path;
	return s;
}

/* The first class of a variable keeps it, so nothing changes if it has only one. */
static struct term *variable_for(struct round *r, struct term *before, struct term *after,
				 bool is_variable, bool is_machines)
{
	struct class *c, *end = r->classes + r->nr_classes;
	struct term *variable = is_variable ? before : NULL;

	for (c = r->classes; c < end; c++)
		if (c->before == before && c->after == after)
			return c->variable;
	for (c = r->classes; c < end; c++) {
		if (c->before != before)
			continue;
		if (is_machines && !c->is_machines && look_alike(c->after, after) &&
		    are_equal(r->path, c->after, after, EFFORT_LOCAL))
			return c->variable;
		variable = NULL;
	}
	r->has_weakened |= !variable;
	variable = variable ?: fresh(IN_BYTE);
	push(r->classes, r->nr_classes) = (struct class){ before, after, variable, is_machines };
	return variable;
}

static void admit_word(struct round *r, struct state *s, u32 index, struct term **variables,
		       struct term *after)
{
	struct term *before = word_at(s, index), *word = constant(0);

	if (before == after && !variables[0] && !variables[1] && !variables[2] && !variables[3])
		return;
	for (u32 i = 0; i < 4; i++) {
		struct term *was = variables[i] ?: term_rotate(before, -8 * i, U8_MAX);
		struct term *is_now = term_rotate(after, -8 * i, U8_MAX);

		/* A variable is not known to be on a stack, so both sides must not access it. */
		if ((before->on_stack || after->on_stack) && is_machine(s) && was != is_now)
			is_now = fresh(IN_BYTE);
		if (variables[i] || was != is_now)
			variables[i] = variable_for(r, was, is_now, variables[i], is_machine(s));
		word = term_xor(word, term_shl(variables[i] ?: was, constant(8 * i)));
	}
	set_word(s, index, word);
}

static void require_same_memory(const struct state *s, struct memory *other)
{
	if (!are_equal(s->path, memory_version(s->memory), memory_version(other), EFFORT_BRIEF))
		give_up("that a loop keeps memory the same could not be proved");
}

static bool admit_memory(struct invariant *invariant, const struct state *again)
{
	struct state *const *sides = invariant->sides;

	if (!invariant->memory_varies &&
	    memory_version(again->other->memory) == memory_version(sides[0]->memory) &&
	    memory_version(again->memory) == memory_version(sides[1]->memory))
		return false;
	require_same_memory(again, again->other->memory);
	if (invariant->memory_varies)
		return false;
	require_same_memory(sides[1], sides[0]->memory);
	sides[0]->memory = memory_named(fresh(IN_WORD));
	sides[1]->memory = sides[0]->memory;
	invariant->memory_varies = true;
	return true;
}

bool invariant_admit(struct invariant *invariant, const struct state *again)
{
	struct round r = { again->path, .has_weakened = admit_memory(invariant, again) };

	terms.for_machine = false;
	r.has_weakened |= admit_bounds(invariant, again);
	for (u32 side = 0; side < 2; side++) {
		const struct state *after = side ? again : again->other;
		struct state *s = invariant->sides[side];

		for (u32 i = 0; i < nr_words(s); i++)
			admit_word(&r, s, i, &invariant->variables[side][4 * i], word_at(after, i));
		for (u32 i = 0; i < NR_FLAGS; i++) {
			r.has_weakened |= s->flags[i] && s->flags[i] != after->flags[i];
			s->flags[i] = s->flags[i] == after->flags[i] ? s->flags[i] : NULL;
		}
	}
	return r.has_weakened;
}
