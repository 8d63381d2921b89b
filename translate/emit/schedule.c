// SPDX-License-Identifier: GPL-2.0
/*
 * List scheduling for cores that issue two instructions a cycle, in order.
 *
 * It needs placed code, with registers allocated and no short forms yet. Instructions move
 * only within a region, which ends at a label, a branch, a call, a barrier, an atomic access,
 * a change of the stack pointer, or any other form that has no timing in its row.
 */
#include "translate/check/check.h"
#include "translate/emit/emit.h"

#define ISSUE_WIDTH	2

/**
 * struct node - an instruction of the region
 * @insn: which
 * @timing: its row's
 * @reads: its inputs, as rejit_resources() gives them
 * @writes: its outputs
 * @shifted: the input that it shifts or extends, and so needs a cycle sooner
 * @after: the nodes that it must follow
 * @height: the cycles from its issue to the region's end, along the longest chain
 * @ready: the first cycle in which the issued nodes let it issue
 */
struct node {
	struct rejit_insn *insn;
	const struct rejit_timing *timing;
	u64 reads;
	u64 writes;
	u64 shifted;
	u64 after;
	int height;
	int ready;
};

/* The last node stays where it is. */
struct region {
	struct rejit_compiler *c;
	unsigned int count;
	struct node nodes[REJIT_MAX_REGION];
	struct rejit_order_check check;
};

/* The model of the core. Instructions complete in order, the latest in cycle @completion. */
struct core {
	int cycle;
	int completion;
	unsigned int nr_issued;
	unsigned int busy_units;
};

/* What writes a register that is not @allocatable is building or dropping the frame. */
static bool is_movable(const struct rejit_insn *insn, u64 allocatable)
{
	return insn->form->timing && !(insn->prev->form->traits & REJIT_BINDS_NEXT) &&
	       !(rejit_registers(insn, true) & ~allocatable);
}

static void add_node(struct region *r, struct rejit_insn *insn)
{
	static const struct rejit_timing untimed = { .latency = 1 };
	const union rejit_operand *end = insn->op + insn->form->nr_operands;
	struct node *n = &r->nodes[r->count];

	*n = (struct node){ insn, insn->form->timing ?: &untimed, rejit_resources(insn, false),
			    rejit_resources(insn, true) };
	if (n->timing->shifts && end[-1].imm)
		n->shifted = BIT_ULL(end[-2].reg);
	r->check.insns[r->count++] = insn;
}

/* The cycles from the issue of @from to that of @to, which must follow it. */
static int delay(const struct node *from, const struct node *to)
{
	u64 passed = from->writes & to->reads;

	if (!passed)
		return 0;
	if (!from->timing->forwards || passed & REJIT_FLAGS)
		return from->timing->latency;
	return from->timing->latency - to->timing->slack + !!(passed & to->shifted);
}

/*
 * Two accesses change places only if they are to different bytes from one base, and one is a
 * load. @changed has the registers that are written from @first until @second.
 */
static bool orders_memory(const struct rejit_insn *first, const struct rejit_insn *second,
			  u64 changed)
{
	struct rejit_bytes a = rejit_bytes_of(first), b = rejit_bytes_of(second);

	if (first->form->traits & second->form->traits & REJIT_EFFECT)
		return true;
	return !a.size || !b.size || a.base != b.base || changed & BIT_ULL(a.base) ||
	       (a.offset < b.offset + b.size && b.offset < a.offset + a.size);
}

static void find_dependences(struct region *r)
{
	unsigned int i, j;

	for (i = r->count - 1; i--;) {
		struct node *from = &r->nodes[i];
		u64 changed = from->writes;

		from->height = from->timing->latency - 1;
		for (j = i + 1; j < r->count; j++) {
			struct node *to = &r->nodes[j];

			if (j == r->count - 1 || from->writes & (to->reads | to->writes) ||
			    from->reads & to->writes ||
			    (rejit_is_access(from->insn) && rejit_is_access(to->insn) &&
			     orders_memory(from->insn, to->insn, changed))) {
				to->after |= BIT_ULL(i);
				from->height = max(from->height, to->height + delay(from, to));
			}
			changed |= to->writes;
		}
	}
}

static int issue_cycle(const struct core *core, const struct node *n)
{
	bool is_full = core->nr_issued == ISSUE_WIDTH || core->busy_units & n->timing->unit;
	int cycle = max(core->cycle + is_full, n->ready);

	return max(cycle, core->completion - n->timing->latency);
}

/* The one that can issue sooner; or else the more urgent; or else the one that completes first. */
static bool goes_before(const struct core *core, const struct node *a, const struct node *b)
{
	int wait = issue_cycle(core, a) - issue_cycle(core, b);

	if (wait)
		return wait < 0;
	if (a->height != b->height)
		return a->height > b->height;
	return a->timing->latency < b->timing->latency;
}

/* The first of the nodes in @waiting follows none of the others. */
static struct node *choose(struct region *r, const struct core *core, u64 waiting)
{
	struct node *best = &r->nodes[__ffs64(waiting)];
	u64 rest;

	for (rest = waiting; rest &= rest - 1;) {
		struct node *n = &r->nodes[__ffs64(rest)];

		if (!(n->after & waiting) && goes_before(core, n, best))
			best = n;
	}
	return best;
}

static void issue(struct region *r, struct core *core, struct node *n)
{
	int cycle = issue_cycle(core, n);
	struct node *later;

	if (cycle > core->cycle)
		*core = (struct core){ cycle };
	core->completion = cycle + n->timing->latency;
	core->nr_issued++;
	core->busy_units |= n->timing->unit;
	for (later = n + 1; later < r->nodes + r->count; later++)
		later->ready = max(later->ready, cycle + delay(n, later));
}

static void schedule_region(struct region *r)
{
	struct rejit_insn *last = r->nodes[r->count - 1].insn;
	u64 waiting = GENMASK_ULL(r->count - 2, 0);
	struct core core = { .nr_issued = 1 };	/* what ended the region before */

	find_dependences(r);
	while (waiting) {
		struct node *next = choose(r, &core, waiting);

		issue(r, &core, next);
		rejit_move_before(last, next->insn);
		waiting &= ~BIT_ULL(next - r->nodes);
	}
	rejit_check_order(r->c, &r->check, r->count - 1, last);
}

void rejit_pass_schedule(struct ir_function *f)
{
	struct region *r = rejit_new(f->c, PASS, struct region, 1);
	u32 allocatable = rejit_allocatable(f->c);
	struct rejit_insn *insn;

	if (!r)
		return;
	r->c = f->c;
	rejit_for_each_insn(insn, f->subprog->label) {
		add_node(r, insn);
		if (is_movable(insn, allocatable) && r->count < REJIT_MAX_REGION)
			continue;
		if (!rejit_work(f->c, r->count * r->count / 2))
			return;
		if (r->count > 2)
			schedule_region(r);
		r->count = 0;
	}
}
