// SPDX-License-Identifier: GPL-2.0
/*
 * A window in SMT-LIB, as bit vectors alone. Term N is tN, and also bN if it is a condition.
 * An uninterpreted function is a variable for each use, with the rule that equal arguments give
 * equal values.
 */
#include "tools/prove/solve/solve.h"

#define ZERO	"#x00000000"
#define ONE	"#x00000001"

/* In a template, a digit is that argument, and a ? before it is the argument as a condition. */
static const char *const templates[] = {
	[T_ADD]		= "(bvadd $0 $1)",
	[T_SUB]		= "(bvsub $0 $1)",
	[T_MUL]		= "(bvmul $0 $1)",
	[T_MULH]	= "((_ extract 63 32) (bvmul (concat " ZERO " $0) (concat " ZERO " $1)))",
	[T_DIV]		= "(ite (= $1 " ZERO ") " ZERO " (bvudiv $0 $1))",
	[T_DIV_LOW]	= "(ite (= (bvor $2 $3) " ZERO ") " ZERO
			  " ((_ extract 31 0) (bvudiv (concat $1 $0) (concat $3 $2))))",
	[T_DIV_HIGH]	= "(ite (= (bvor $2 $3) " ZERO ") " ZERO
			  " ((_ extract 63 32) (bvudiv (concat $1 $0) (concat $3 $2))))",
	[T_AND]		= "(bvand $0 $1)",
	[T_SHL]		= "(bvshl $0 $1)",
	[T_LSHR]	= "(bvlshr $0 $1)",
	[T_CHOICE]	= "(ite ?0 $1 $2)",
};

/* What is said of a product or a quotient that is left unknown. $4 is its value. */
#define IF_ZERO_OR_ONE(n, if_one) \
	"(=> (= $" #n " " ZERO ") (= $4 " ZERO ")) (=> (= $" #n " " ONE ") (= $4 " if_one ")) "
#define BY_WORD(text)	"(=> (= $3 " ZERO ") (and " text "))"

static const char *const axioms[] = {
	[T_MUL]		= IF_ZERO_OR_ONE(0, "$1") IF_ZERO_OR_ONE(1, "$0"),
	[T_MULH]	= IF_ZERO_OR_ONE(0, ZERO) IF_ZERO_OR_ONE(1, ZERO),
	[T_DIV]		= IF_ZERO_OR_ONE(1, "$0")
			  "(bvule $4 $0) (=> (bvult $0 $1) (= $4 " ZERO "))",
	[T_DIV_LOW]	= BY_WORD(IF_ZERO_OR_ONE(2, "$0"))
			  "(=> (bvult (concat $1 $0) (concat $3 $2)) (= $4 " ZERO "))",
	[T_DIV_HIGH]	= BY_WORD(IF_ZERO_OR_ONE(2, "$1"))
			  "(bvule $4 $1) (=> (distinct $3 " ZERO ") (= $4 " ZERO "))",
};

static void put_term(FILE *out, const struct term *t, bool as_condition)
{
	if (!is_const(t))
		fprintf(out, "%c%u", as_condition ? 'b' : 't', t->id);
	else if (as_condition)
		fputs(t->value ? "true" : "false", out);
	else
		fprintf(out, "#x%08x", t->value);
}

static void put(FILE *out, const char *template, struct term *const *args, const struct term *self)
{
	for (; *template; template++) {
		if (*template != '$' && *template != '?') {
			fputc(*template, out);
			continue;
		}
		put_term(out, template[1] == '4' ? self : args[template[1] - '0'],
			 *template == '?');
		template++;
	}
}

static bool is_uninterpreted(const struct window *w, const struct term *t)
{
	return t->budget >= 0 && (t->op == T_INPUT || (is_hard(t) && !w->is_exact));
}

static bool is_variable(const struct window *w, const struct term *t)
{
	return t->budget < 0 || is_uninterpreted(w, t);
}

static const char *condition_template(const struct term *t)
{
	if (t->op == T_EQ || t->op == T_LTU)
		return t->op == T_EQ ? "(= $0 $1)" : "(bvult $0 $1)";
	if (is_negation(t))
		return "(not ?0)";
	if (is_conjunction(t))
		return "(and ?0 ?1)";
	if (t->op == T_CHOICE && is_condition(t->args[1]) && is_condition(t->args[2]))
		return "(ite ?0 ?1 ?2)";
	return NULL;
}

static void put_bits(FILE *out, const struct term *t)
{
	fprintf(out, "(bvxor #x%08x (%s " ZERO, t->value, parts_are_disjoint(t) ? "bvor" : "bvxor");
	for (u32 i = 0; i < t->nr_args; i++)
		fprintf(out, " (bvand #x%08x ((_ rotate_left %u) t%u))", t->parts[i].mask,
			t->parts[i].rotation, t->args[i]->id);
	fputs("))", out);
}

/* Returns how many brackets it leaves open. */
static u32 define(FILE *out, const struct window *w, const struct term *t)
{
	const char *condition = is_variable(w, t) ? NULL : condition_template(t);

	fprintf(out, "(let ((%c%u ", condition ? 'b' : 't', t->id);
	if (condition)
		put(out, condition, t->args, t);
	else if (is_variable(w, t))
		fprintf(out, "(bvand v%u #x%08x)", t->id, t->range.bits);
	else if (t->op == T_BITS)
		put_bits(out, t);
	else
		put(out, templates[t->op], t->args, t);
	fputs("))\n", out);
	if (condition)
		put(out, "(let (($4 (ite ?4 " ONE " " ZERO ")))\n", NULL, t);
	else if (is_condition(t))
		put(out, "(let ((?4 (= $4 " ONE ")))\n", NULL, t);
	return 1 + (condition || is_condition(t));
}

static void put_equalities(FILE *out, struct term *const *a, struct term *const *b, u32 count,
			   const struct term *t, const struct term *u)
{
	u32 distance;

	for (u32 i = 0; i < count; i++)
		if (term_distance(a[i], b[i], &distance) && distance)
			return;
	fputs("(=> (and true", out);
	for (u32 i = 0; i < count; i++)
		put(out, " (= $0 $1)", (struct term *[]){ a[i], b[i] }, NULL);
	fprintf(out, ") (= t%u t%u))\n", t->id, u->id);
}

static void relate(FILE *out, const struct term *t, const struct term *u)
{
	struct term *const *args = u->args;

	if (t->op == u->op && t->value == u->value)
		put_equalities(out, t->args, args, t->nr_args, t, u);
	if (t->op == u->op && is_product(t))
		put_equalities(out, t->args, (struct term *[]){ args[1], args[0] }, 2, t, u);
	if (t->op == T_DIV_LOW && u->op == T_DIV)
		put_equalities(out, t->args,
			       (struct term *[]){ args[0], constant(0), args[1], constant(0) },
			       4, t, u);
	if (t->op == T_DIV && u->op == T_DIV_LOW)
		relate(out, u, t);
}

static void put_facts(FILE *out, const struct window *w, u32 index)
{
	const struct term *t = w->cone[index];

	if (t->range.min)
		fprintf(out, "(bvuge t%u #x%08x)", t->id, t->range.min);
	if (t->range.max != t->range.bits)
		fprintf(out, "(bvule t%u #x%08x)", t->id, t->range.max);
	if (!is_uninterpreted(w, t))
		return;
	if (t->op != T_INPUT)
		put(out, axioms[t->op], t->args, t);
	for (u32 i = 0; i < index; i++)
		if (is_uninterpreted(w, w->cone[i]))
			relate(out, t, w->cone[i]);
	seconds_left();
}

enum sat_result ask(const struct window *w, double seconds)
{
	struct term **inputs = NULL;
	u32 nr_open = 2, nr_inputs = 0;
	FILE *out = solver_begin();

	fputs("(reset)(set-logic QF_BV)\n", out);
	for (u32 i = 0; i < w->count; i++) {
		if (is_variable(w, w->cone[i]))
			fprintf(out, "(declare-const v%u (_ BitVec 32))\n", w->cone[i]->id);
		if (w->is_whole && w->cone[i]->op == T_INPUT)
			push(inputs, nr_inputs) = w->cone[i];
	}
	fputs("(assert\n", out);
	for (u32 i = 0; i < w->count; i++)
		nr_open += define(out, w, w->cone[i]);
	put(out, "(and ?0 ?1\n", (struct term *[]){ w->goal, w->lemmas }, NULL);
	for (u32 i = 0; i < w->count; i++)
		if (is_variable(w, w->cone[i]))
			put_facts(out, w, i);
	while (nr_open--)
		fputc(')', out);
	return solver_ask(seconds, inputs, nr_inputs);
}
