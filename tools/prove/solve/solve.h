/* SPDX-License-Identifier: GPL-2.0 */
/* Deciding whether a condition can be true, with as little work for the solver as will do. */
#ifndef TOOLS_PROVE_SOLVE_H
#define TOOLS_PROVE_SOLVE_H

#include "tools/prove/symex/symex.h"

enum sat_result { UNSAT, SAT, UNDECIDED };

/* solver.c: the process */

extern u32 nr_queries;

/* Where to write the next query, in SMT-LIB. */
FILE *solver_begin(void);
/* If it is possible, set the solution of each of @wanted to the value of its variable. */
enum sat_result solver_ask(double seconds, struct term *const *wanted, u32 nr_wanted);
void solver_stop(void);

/**
 * struct window - the terms that the solver is shown
 * @goal: the condition
 * @lemmas: true for all inputs
 * @cone: all that those need, in order. A term whose budget is negative is only a variable.
 * @count: of @cone
 * @nr_open: of those, how many are more than a variable
 * @is_whole: only inputs are variables
 * @is_exact: products and quotients are computed, rather than uninterpreted functions
 */
struct window {
	struct term *goal;
	struct term *lemmas;
	struct term **cone;
	u32 count;
	u32 nr_open;
	bool is_whole;
	bool is_exact;
};

static inline bool is_product(const struct term *t)
{
	return t->op == T_MUL || t->op == T_MULH;
}

static inline bool is_quotient(const struct term *t)
{
	return t->op == T_DIV || t->op == T_DIV_LOW || t->op == T_DIV_HIGH;
}

/* Bit by bit, these would take the solver too long. */
static inline bool is_hard(const struct term *t)
{
	return is_quotient(t) || (is_product(t) && !is_const(t->args[1]));
}

/* smt.c */
enum sat_result ask(const struct window *w, double seconds);

/* division.c: that a quotient is a product with one of the constants in @w's. May be 1. */
struct term *division_lemma(const struct term *quotient, const struct window *w);

/* decide.c */

/**
 * struct query - can @goal be true?
 * @goal: the condition
 * @a: if set, the goal is that this differs
 * @b: from this, and what the two have in common probably does not matter
 * @seconds: for each attempt
 * @nr_examples: how many patterns to make, if it can
 * @pattern: set to one in which it is
 */
struct query {
	struct term *goal;
	struct term *a;
	struct term *b;
	double seconds;
	u32 nr_examples;
	u32 pattern;
};

enum sat_result decide(struct query *q);

/* sweep.c: for &struct side, once the bytecode has run. It stops trying at the time @until. */
void sweep_begin(struct term *assumed, double until);
struct term *substitute(const struct state *s, struct term *t);
bool is_infeasible(const struct state *s);

/* replay.c: run both sides on a pattern. Returns true if that has settled the answer. */
bool replay(const struct claim *claim, u32 pattern, struct proof *proof);

/* touches.c: true where @machine touches a byte that its reference does not */
struct term *touches_more(const struct side *machine, bool by_any_pointer);

#endif /* TOOLS_PROVE_SOLVE_H */
