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
#define MAX_REGION	64

/**
 * struct node - an instruction of the region
 * @insn: which
 * @timing: its row's
 * @reads: its input registers, and the flags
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
	       !(rejit_registers(insn, true) & ~(allocatable | REJIT_FLAGS));
}

static struct node make_node(struct rejit_insn *insn)
{
	static const struct rejit_timing untimed = { .latency = 1 };
	const struct rejit_timing *timing = insn->form->timing ?: &untimed;
	const union rejit_operand *end = insn->op + insn->form->nr_operands;

	return (struct node){
		insn, timing, rejit_registers(insn, false), rejit_registers(insn, true),
		.shifted = timing->shifts && end[-1].imm ? BIT_ULL(end[-2].reg) : 0,
	};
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

static void find_dependences(struct node *nodes, struct node *last)
{
	struct node *from = last, *to;

	while (from != nodes) {
		from--;
		from->height = max(from->timing->latency - 1, delay(from, last));
		for (to = from + 1; to < last; to++) {
			if (from->writes & (to->reads | to->writes) || from->reads & to->writes ||
			    (from->timing->unit & to->timing->unit & REJIT_MEMORY_UNIT &&
			     rejit_memory_orders(from->insn, to->insn))) {
				to->after |= BIT_ULL(from - nodes);
				from->height = max(from->height, to->height + delay(from, to));
			}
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
static struct node *choose(struct node *nodes, const struct core *core, u64 waiting)
{
	struct node *best = &nodes[__ffs64(waiting)], *n;
	u64 rest;

	for (rest = waiting; rest; rest &= rest - 1) {
		n = &nodes[__ffs64(rest)];
		if (!(n->after & waiting) && goes_before(core, n, best))
			best = n;
	}
	return best;
}

/* Put @n just before @last. */
static void issue(struct core *core, struct node *n, struct node *last)
{
	int cycle = issue_cycle(core, n);
	struct node *later;

	if (cycle > core->cycle)
		*core = (struct core){ cycle };
	core->completion = cycle + n->timing->latency;
	core->nr_issued++;
	core->busy_units |= n->timing->unit;
	for (later = n + 1; later < last; later++)
		later->ready = max(later->ready, cycle + delay(n, later));
	rejit_remove(n->insn);
	n->insn->prev = n->insn;
	rejit_splice(last->insn, n->insn);
}

/* The last node stays where it is. */
static void schedule_region(struct rejit_compiler *c, struct node *nodes, unsigned int last)
{
	struct core core = { .nr_issued = 1 };	/* what ended the region before */
	struct node *next;
	u64 waiting;

	find_dependences(nodes, &nodes[last]);
	for (waiting = BIT_ULL(last) - 1; waiting; waiting &= ~BIT_ULL(next - nodes)) {
		next = choose(nodes, &core, waiting);
		issue(&core, next, &nodes[last]);
	}
	rejit_check_order(c, nodes[last].insn);
}

void rejit_pass_schedule(struct ir_function *f)
{
	struct node *nodes = rejit_new(f->c, PASS, struct node, MAX_REGION);
	u32 allocatable = rejit_allocatable(f->c), count = 0;
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, f->subprog->label) {
		if (!rejit_work(f->c, 1 + count))
			return;
		insn->offset = count;
		nodes[count++] = make_node(insn);
		if (count == MAX_REGION || !is_movable(insn, allocatable)) {
			if (count > 2)
				schedule_region(f->c, nodes, count - 1);
			count = 0;
		}
	}
}
