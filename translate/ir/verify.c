// SPDX-License-Identifier: GPL-2.0
/*
 * The IR's invariants, checked after each pass wherever the compiler runs in user space:
 * in the tests, the fuzzer and "rejit translate". This file is not part of the module.
 * It changes nothing and counts no work, so the code comes out the same with it.
 */
#include "translate/ir/ir.h"

/* Each function returns the invariant that is broken, or NULL. */
#define require(condition, invariant)	do { if (!(condition)) return invariant; } while (0)

/*
 * The result's type, then each argument's: 3 is i32, 6 is i64, w is a word, and - is none.
 * All the Ts of a node are of one type, and so are its Us. A * repeats what is before it,
 * any number of times, and ? is any value.
 */
static const char *const signatures[IR_NR_OPS] = {
	[IR_PARAM]		= "w",
	[IR_PHI]		= "TT*",
	[IR_COPY]		= "??",
	[IR_GET]		= "T",
	[IR_SET]		= "-?",
	[IR_ADD]		= "TTT",
	[IR_SUB]		= "TTT",
	[IR_MUL]		= "TTT",
	[IR_UMULH]		= "TTT",
	[IR_BSWAP]		= "TT",
	[IR_SWAP16]		= "33",
	[IR_ZEXT]		= "63",
	[IR_SEXT]		= "63",
	[IR_TRUNC]		= "36",
	[IR_HIGH]		= "36",
	[IR_PAIR]		= "633",
	[IR_SELECT]		= "TUUTT",
	[IR_PERCPU_OFFSET]	= "w",
	[IR_CURRENT_TASK]	= "w",
	[IR_TABLE]		= "w",
	[IR_LOAD]		= "Tw",
	[IR_STORE]		= "-wT",
	[IR_ACQUIRE]		= "Tw",
	[IR_RELEASE]		= "-wT",
	[IR_UPDATE]		= "-wT",
	[IR_FETCH]		= "TwT",
	[IR_CMPXCHG]		= "TwTT",
	[IR_NOSPEC]		= "-",
	[IR_PACKET]		= "6w3",
	[IR_CALL]		= "T?*",
	[IR_LOCAL_CALL]		= "Tw*",
	[IR_JUMP]		= "-",
	[IR_BRANCH]		= "-UU",
	[IR_RETURN]		= "-TT*",
	[IR_TAIL]		= "-www",
	[IR_LOCAL_TAIL]		= "-w",
};

static const char *signature_of(const struct ir_node *n)
{
	if (ir_has(n, IR_DIVIDES | IR_BITWISE))
		return "TTT";
	return ir_has(n, IR_SHIFTS) ? "TT3" : signatures[n->op];
}

static bool has_type(const struct ir_function *f, const struct ir_node *n, char letter,
		     enum ir_type *bound)
{
	switch (letter) {
	case '3':
	case '6':
		return n->type == (letter == '3' ? IR_I32 : IR_I64);
	case 'w':
		return n->type == f->word;
	case '-':
		return n->type == IR_VOID;
	case 'T':
	case 'U':
		bound[letter - 'T'] = bound[letter - 'T'] ?: n->type;
		return n->type != IR_VOID && n->type == bound[letter - 'T'];
	default:
		return letter == '?' && n->type != IR_VOID;
	}
}

static const char *check_types(const struct ir_function *f, const struct ir_node *n)
{
	const char *letter = signature_of(n);
	enum ir_type bound[2] = {};
	u32 i;

	require(letter, "a leaf belongs to no block");
	require(has_type(f, n, *letter++, bound), "the result has the operation's type");
	for (i = 0; i < n->nr_args; i++) {
		require(has_type(f, ir_resolve(n->arg[i]), *letter, bound),
			"each argument has the operation's type");
		letter += letter[1] != '*';
	}
	require(!*letter || letter[1] == '*', "no argument is missing");
	require(!ir_has(n, IR_PURE) || n->nr_args <= 2 || n->op == IR_SELECT,
		"a pure operation is unary, binary or a select");
	if (ir_has(n, IR_MEMORY))
		require(hweight32(n->size) == 1 && 8 * n->size <= ir_width(bound[0]),
			"an access is of 1, 2, 4 or 8 bytes, which its value can hold");
	if (ir_has(n, IR_SHIFTS)) {
		const struct ir_node *count = ir_resolve(n->arg[1]);

		require(ir_is_const(count) ? count->imm < ir_width(n->type) : n->op != IR_ROTR,
			"a shift's count is below the width, and a rotation's is constant");
	}
	return NULL;
}

/* Dominators are stale until the next ir_order(), and inexact in an irreducible graph. */
static const char *check_arguments(const struct ir_function *f, const struct ir_node *n)
{
	u32 i;

	for (i = 0; i < n->nr_args; i++) {
		const struct ir_block *user = n->op == IR_PHI ? n->block->preds[i] : n->block;
		const struct ir_node *arg;

		require(n->arg[i], "each argument is set");
		arg = ir_resolve(n->arg[i]);
		if (arg->op == IR_FRAME)
			require(arg->frame.area < f->nr_areas && arg->frame.offset <= 0,
				"a frame address is in an area");
		if (arg->block == n->block && n->op != IR_PHI)
			require(arg->live, "a value is defined before it is used");
		else if (arg->block && !f->reshaped && !f->irreducible)
			require(ir_dominates(arg->block, user), "a definition dominates its uses");
	}
	return NULL;
}

static const char *check_node(const struct ir_function *f, const struct ir_block *b,
			      const struct ir_node *n, bool among_phis)
{
	require(n->block == b && (n->prev ? n->prev->next : b->first) == n &&
		(n->next || b->last == n), "a block's nodes are linked both ways");
	require(ir_has(n, IR_ENDS) == !n->next, "a block ends with its only terminator");
	if (n->op == IR_COPY)
		return NULL;
	require(n->op != IR_PHI || (among_phis && n->nr_args == b->nr_preds),
		"phis come first, with an argument for each predecessor");
	require(!f->in_ssa || (n->op != IR_GET && n->op != IR_SET), "SSA form has no variables");
	require(n->type == IR_VOID || (n->max <= n->bits && n->bits <= ir_ones(n->type)),
		"the bound is within the known bits, and those within the type");
	return check_arguments(f, n) ?: check_types(f, n);
}

static const char *check_edges(const struct ir_function *f, const struct ir_block *b)
{
	u32 i;

	require(b->last, "no block is empty");
	require(b->nr_succs == (b->last->op == IR_BRANCH ? 2 : b->last->op == IR_JUMP),
		"a block has as many successors as its terminator");
	for (i = 0; i < b->nr_succs; i++)
		require(b->succ[i] && b->succ[i] != f->entry && b->slot[i] < b->succ[i]->nr_preds &&
			b->succ[i]->preds[b->slot[i]] == b,
			"an edge is known at both ends, and none leads to the entry");
	for (i = 0; i < b->nr_preds; i++)
		require(b->preds[i]->succ[ir_edge_of(b, i)] == b, "each predecessor leads here");
	return NULL;
}

/* Meanwhile, @live marks the nodes that have been passed. */
static const char *check_block(const struct ir_function *f, struct ir_block *b, u32 *origin)
{
	const char *broken = check_edges(f, b);
	bool among_phis = true;
	struct ir_node *n;

	for (n = b->first; n && !broken; n = n->next) {
		*origin = n->origin;
		broken = check_node(f, b, n, among_phis);
		among_phis &= n->op == IR_PHI || n->op == IR_COPY;
		n->live = true;
	}
	ir_for_each_node(n, b)
		n->live = false;
	return broken;
}

void ir_verify(struct ir_function *f, const char *pass)
{
	u32 origin = REJIT_NO_INSN;
	struct ir_block *b;

	for (b = f->entry; b && !f->c->error; b = b->next) {
		/* What has been cut off stays in the list until the next ir_order(). */
		bool is_live = b->nr_preds || b == f->entry;
		const char *broken = is_live ? check_block(f, b, &origin) : NULL;

		if (broken)
			rejit_bug(f->c, origin, "after %s, not true: %s", pass, broken);
	}
}
