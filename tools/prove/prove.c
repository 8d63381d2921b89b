// SPDX-License-Identifier: GPL-2.0
/* The claim, one part after another; and for a program with loops, for ever more rounds. */
#include <setjmp.h>

#include "tools/prove/prove.h"
#include "tools/prove/solve/solve.h"

#define FIRST_BOUND	1
#define LAST_BOUND	256
#define BOUND_GROWTH	4
/* Seconds that are kept back, to look for a counterexample when a proof has failed. */
#define LAST_LOOK	1.0

const char *const assumption_texts[NR_ASSUMPTIONS] = {
	[ASSUMES_VERIFIED] =
		"the verifier has accepted the program, so each access that it makes is safe",
	[ASSUMES_STACK] =
		"only R10 leads to the stack, which is not within 16 KiB of a multiple of 4 GiB",
	[ASSUMES_ALONE] =
		"nothing but the program and its helpers changes memory while it runs",
	[ASSUMES_PACKET_LIMIT] =
		"the context's pointers into the packet are not at the very end of memory",
	[ASSUMES_SKB] =
		"an skb's data_len is at most its len, and the helpers read it as its fields say",
	[ASSUMES_HELPERS] =
		"each helper keeps to the calling convention, and to its row in the table of helpers",
	[ASSUMES_MAPS] =
		"maps are laid out as described, with aligned pointers and no value at address 0",
	[ASSUMES_FROZEN] =
		"a frozen map does not change",
	[ASSUMES_ENTRY_CHECKS] =
		"whatever attaches to the program changes an entry check's word as described",
};

struct attempt {
	const struct claim *claim;
	struct side bytecode;
	struct side machine;
	struct term *assumed;
};

static struct proof proof;
static jmp_buf escape;

static void escape_with(const char *reason)
{
	proof.answer = ANSWER_UNKNOWN;
	snprintf(proof.reason, sizeof(proof.reason), "%s", reason);
	terms.oracle = NULL;
	longjmp(escape, 1);
}

/* Returns only if @goal is never true. */
static void rule_out(const struct attempt *t, struct term *goal, struct term *a, struct term *b,
		     const char *what)
{
	struct query q = { term_and(t->assumed, goal), a, b, seconds_left() };
	enum sat_result result = decide(&q);

	if (result == SAT && replay(t->claim, q.pattern, &proof))
		longjmp(escape, 1);
	if (result != UNSAT)
		give_up("%s could be neither proved nor refuted", what);
}

static void prove_equal(const struct attempt *t, struct term *a, struct term *b, const char *what)
{
	rule_out(t, term_not(term_eq(a, b)), a, b, what);
}

/* A pattern may show a difference in one part, while the solver would be stuck on another. */
static void try_patterns(const struct attempt *t, const struct state *a, const struct state *b)
{
	struct term *agree = term_and(wide_eq(a->regs[REG_RESULT], b->regs[REG_RESULT]),
				      term_eq(a->history, b->history));

	for (u32 pattern = 0; pattern < nr_patterns; pattern++)
		if (value_in(t->assumed, pattern) && !value_in(agree, pattern) &&
		    replay(t->claim, pattern, &proof))
			longjmp(escape, 1);
}

static void compare_sides(const struct attempt *t)
{
	const struct state *a = t->machine.end, *b = t->bytecode.end;
	struct term *faulty = constant(!a);
	struct query near;

	if (a && b)
		try_patterns(t, a, b);
	for (u32 i = 0; i < t->machine.nr_faults; i++)
		faulty = term_or(faulty, t->machine.faults[i].when);
	rule_out(t, faulty, NULL, NULL, "that the code keeps the machine's rules");
	if (!a || !b)
		return;
	prove_equal(t, a->history, b->history, "that the calls and atomics are the same");
	prove_equal(t, a->regs[REG_RESULT].lo, b->regs[REG_RESULT].lo, "that the results agree");
	prove_equal(t, a->regs[REG_RESULT].hi, b->regs[REG_RESULT].hi, "that the results agree");
	prove_equal(t, memory_witness(a), memory_witness(b), "that memory ends up the same");

	near = (struct query){ term_and(t->assumed, touches_more(&t->machine, false)),
				  .seconds = seconds_left() };
	if (decide(&near) != UNSAT)
		rule_out(t, touches_more(&t->machine, true), NULL, NULL,
			 "that no other byte is touched");
}

/* Returns true if no loop goes past @bound. */
static bool prove_up_to(const struct claim *claim, u32 bound)
{
	struct attempt *t;
	struct query q;

	terms_reset();
	t = new(struct attempt, 1);
	t->claim = claim;
	t->bytecode = (struct side){ claim, .bound = bound };
	t->machine = (struct side){ claim, &t->bytecode, substitute, is_infeasible, bound };
	for (u32 pattern = 0; pattern < NR_RANDOM_PATTERNS && bound == FIRST_BOUND; pattern++)
		if (replay(claim, pattern, &proof))
			longjmp(escape, 1);

	run_bytecode(&t->bytecode);
	t->assumed = term_and(t->bytecode.assumed, term_not(t->bytecode.cut_off));
	sweep_begin(t->assumed, now() + seconds_left() * 2 / 3);
	run_machine(&t->machine);
	compare_sides(t);
	proof.assumptions = t->bytecode.assumptions | BIT(ASSUMES_VERIFIED) | BIT(ASSUMES_STACK) |
			    BIT(ASSUMES_ALONE);

	/* What holds for no input at all has not been proved of any. */
	q = (struct query){ t->assumed, .seconds = seconds_left() };
	if (decide(&q) == SAT)
		proof.iterations = bound;
	q = (struct query){ term_and(t->bytecode.assumed, t->bytecode.cut_off),
			       .seconds = seconds_left() / 8 };
	return decide(&q) == UNSAT;
}

/* A greater bound is tried only if it is likely to be done in time. */
static void deepen(const struct claim *claim)
{
	for (u32 bound = FIRST_BOUND; bound <= LAST_BOUND; bound *= BOUND_GROWTH) {
		double start = now();

		if (prove_up_to(claim, bound)) {
			if (proof.iterations != bound)
				give_up("no input was found that meets the assumptions");
			proof.answer = ANSWER_PROVED;
			return;
		}
		if (proof.iterations && (now() - start) * 2 * BOUND_GROWTH > seconds_left())
			break;
	}
	give_up("a loop goes round more than %d times", LAST_BOUND);
}

/* The patterns that were found on the way may show a difference that the solver could not. */
static void look_once_more(const struct claim *claim)
{
	struct proof failure = proof;

	if (!setjmp(escape)) {
		for (u32 pattern = NR_RANDOM_PATTERNS; pattern < nr_patterns; pattern++)
			if (replay(claim, pattern, &proof) && proof.answer == ANSWER_COUNTEREXAMPLE)
				return;
	}
	proof = failure;
}

struct proof prove(const struct claim *claim, struct limit limit)
{
	double start, deadline;

	work = (struct work){ limit.counts_work };
	start = now();
	deadline = start + limit.seconds;
	proof = (struct proof){};
	nr_queries = 0;
	nr_patterns = 0;
	on_giving_up = escape_with;
	set_deadline(deadline - min(LAST_LOOK, limit.seconds / 8));
	if (!setjmp(escape))
		deepen(claim);
	set_deadline(deadline);
	if (proof.answer == ANSWER_UNKNOWN)
		look_once_more(claim);
	if (proof.answer == ANSWER_UNKNOWN && proof.iterations)
		proof.answer = ANSWER_BOUNDED;
	proof.nr_queries = nr_queries;
	proof.seconds = now() - start;
	solver_stop();
	pool_reset();
	return proof;
}
