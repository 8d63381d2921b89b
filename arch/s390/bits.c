// SPDX-License-Identifier: GPL-2.0
/*
 * Instruction selection for logic, shifts, extensions and byte swaps. Most chains
 * of shifts, masks and extensions are one "rotate then select".
 */
#include "arch/s390/backend.h"

#define UPPER_HALF	(~(u64)U32_MAX)
#define MAX_STEPS	6

/**
 * struct rotation - a value that is a register, rotated left and masked
 * @source: what the register holds
 * @amount: of the rotation
 * @mask: the bits of the rotated register that are kept
 * @saved: how many instructions it would take step by step
 */
struct rotation {
	struct ir_node *source;
	unsigned int amount;
	u64 mask;
	unsigned int saved;
};

static u64 rotated(const struct rotation *r, u64 bits)
{
	return ror64(bits, 64 - r->amount);
}

/* The bits of the result that may be set, which a mask must select. */
static u64 needed(const struct rotation *r)
{
	return r->mask & rotated(r, r->source->bits);
}

/* Those that it must not select: they are unwanted, and may be set in the register. */
static u64 unwanted(struct rejit_emitter *e, const struct rotation *r)
{
	bool dirty = r->source->type == IR_I32 && !s390_is_clean(e, r->source);

	return ~r->mask & rotated(r, r->source->bits | (dirty ? UPPER_HALF : 0));
}

/* A run of ones, perhaps wrapping round, that selects just the result; or 0. */
static u64 find_run(struct rejit_emitter *e, const struct rotation *r)
{
	u64 wanted = needed(r), avoid = unwanted(e, r), run;
	unsigned int turn = avoid ? __ffs64(avoid) : 0;

	if (!wanted)
		return 0;
	wanted = ror64(wanted, turn);
	run = ror64(GENMASK_ULL(fls64(wanted) - 1, __ffs64(wanted)), 64 - turn);
	return run & avoid ? 0 : run;
}

static bool is_free(struct rejit_emitter *e, struct ir_node *n)
{
	return n->op == IR_TRUNC || (n->op == IR_ZEXT && s390_is_clean(e, n->arg[0]));
}

/* Take the operation that computes the source into the rotation. */
static bool absorb(struct rejit_emitter *e, struct rotation *r)
{
	struct ir_node *n = r->source;
	u64 keep = ir_ones(n->type);
	struct rejit_shift shift = { .op = IR_SHL };

	if (ir_is_imm(n, IR_AND)) {
		keep = n->arg[1]->imm;
	} else if (n->op == IR_ZEXT) {
		keep = U32_MAX;
	} else if (rejit_match_shift(n, &shift)) {
		if (shift.op == IR_SHL)
			keep <<= shift.amount;
		else if (shift.op != IR_ROTR || n->type == IR_I32)
			keep >>= shift.amount;
		/* What these shift in is not zeros, so it must be masked off already. */
		if ((shift.op == IR_ASHR || shift.op == IR_ROTR) && r->mask & ~rotated(r, keep))
			return false;
	} else if (n->op != IR_TRUNC) {
		return false;
	}
	r->source = n->arg[0];
	r->mask &= rotated(r, keep);
	r->amount = (r->amount + (shift.op == IR_SHL ? shift.amount : -shift.amount)) % 64;
	r->saved += !is_free(e, n);
	return true;
}

/* Match as much of @n as one rotation can do. Returns the run that it selects, or 0. */
static u64 match_rotation(struct rejit_emitter *e, struct ir_node *n, struct rotation *best)
{
	struct rotation r = { .source = n, .mask = ir_ones(n->type) };
	unsigned int steps;
	u64 run = 0;

	for (steps = 0; steps < MAX_STEPS && absorb(e, &r); steps++) {
		u64 found = find_run(e, &r);

		if (found) {
			*best = r;
			run = found;
		}
		if (!rejit_foldable(e, r.source))
			break;
	}
	return run;
}

static u32 extract(struct rejit_emitter *e, const struct rotation *r, u64 run)
{
	static const enum s390_form extensions[] = { LLGCR, LLGHR, LLGFR };
	u64 wanted = needed(r), avoid = unwanted(e, r);
	u32 source = rejit_use(e, r->source);
	unsigned int i;

	if (!r->amount && !avoid)
		return source;
	for (i = 0; !r->amount && i < ARRAY_SIZE(extensions); i++) {
		u64 low = ir_low_bits(8 << i);

		if (!(wanted & ~low) && !(avoid & low))
			return rejit_define(e, extensions[i], source);
	}
	return rejit_define(e, s390_best(e, RISBGNZ, RISBGZ), source, run, r->amount);
}

/* Select @n as one rotation, or return REJIT_NO_REG. */
static u32 select_rotation(struct rejit_emitter *e, struct ir_node *n)
{
	struct rotation r;
	u64 run = match_rotation(e, n, &r);

	if (!run)
		return REJIT_NO_REG;
	return s390_clean_if(e, extract(e, &r, run), needed(&r) <= U32_MAX);
}

/* Combine one argument of @n with a field of the other by @row, or return REJIT_NO_REG. */
u32 rejit_s390_merge_field(struct rejit_emitter *e, enum s390_form row, struct ir_node *n)
{
	unsigned int i, most = 0;
	struct rotation r, best;
	struct ir_node *into;
	u64 run, best_run;
	u32 merged;

	for (i = 0; i < 2; i++) {
		unsigned int gain;

		run = rejit_foldable(e, n->arg[i]) ? match_rotation(e, n->arg[i], &r) : 0;
		gain = run && r.saved ? r.saved + s390_dies(e, n->arg[!i]) : 0;
		if (gain > most) {
			most = gain;
			best = r;
			best_run = run;
			into = n->arg[!i];
		}
	}
	/* It would do no more than pay for a copy of the other argument. */
	if (most < 2)
		return REJIT_NO_REG;
	merged = rejit_define(e, row, rejit_use(e, into), rejit_use(e, best.source), best_run,
			      best.amount);
	return s390_clean_if(e, merged, s390_is_clean(e, into) && needed(&best) <= U32_MAX);
}

static u32 select_insert(struct rejit_emitter *e, struct ir_node *n)
{
	struct rejit_bit_field field;
	struct ir_node *into;
	u32 merged;

	if (!rejit_match_insert(n, &into, &field) || into == n->arg[0] || into == n->arg[1])
		return rejit_s390_merge_field(e, ROSBG, n);
	merged = rejit_define(e, s390_best(e, RISBGN, RISBG), rejit_use(e, into),
			      rejit_use(e, field.source), ir_low_bits(field.width) << field.to,
			      (field.to - field.from) % 64);
	return s390_clean_if(e, merged, n->type == IR_I32 && s390_is_clean(e, into));
}

struct logic_rows {
	enum s390_form distinct, tied, low, high;
};

static const struct logic_rows *logic_rows(const struct ir_node *n)
{
	static const struct logic_rows rows[] = {
		[IR_AND] = { NGRK, NGR, NILF, NIHF },
		[IR_OR]  = { OGRK, OGR, OILF, OIHF },
		[IR_XOR] = { XGRK, XGR, XILF, XIHF },
	};

	return &rows[n->op];
}

/* The bits of the first argument that the constant second one may change. */
static u64 changed_bits(const struct ir_node *n)
{
	return n->op == IR_AND ? ~n->arg[1]->imm & n->arg[0]->bits : n->arg[1]->imm;
}

/* An instruction for each half that changes. */
static u32 logic_by_halves(struct rejit_emitter *e, struct ir_node *n)
{
	u64 imm = n->arg[1]->imm, changed = changed_bits(n);
	u32 value = rejit_use(e, n->arg[0]);

	if (upper_32_bits(changed))
		value = rejit_define(e, logic_rows(n)->high, value, upper_32_bits(imm));
	if (n->op == IR_AND && (u16)changed && lower_32_bits(changed) <= U16_MAX)
		value = rejit_define(e, NILL, value, (u16)imm);
	else if (lower_32_bits(changed))
		value = rejit_define(e, logic_rows(n)->low, value, lower_32_bits(imm));
	return s390_clean_if(e, value, n->type == IR_I32 && s390_is_clean(e, n->arg[0]));
}

/* A constant in a register may be made outside a loop, and spares the operand a copy. */
static bool prefers_immediate(struct rejit_emitter *e, struct ir_node *n)
{
	u64 changed = changed_bits(n), imm = n->arg[1]->imm;
	bool twice = upper_32_bits(changed) && lower_32_bits(changed);

	return !twice || !(e->block->loop || imm <= U32_MAX);
}

static u32 select_complement(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0], *b = n->arg[1];

	if (!rejit_has(e->c, REJIT_S390_MISC3))
		return REJIT_NO_REG;
	if (rejit_match_not(n) && n->type == IR_I64)
		return rejit_define(e, NOGRK, rejit_use(e, a), rejit_use(e, a));
	if (rejit_match_not(a))
		swap(a, b);
	if (n->op == IR_XOR || !rejit_match_not(b))
		return REJIT_NO_REG;
	return s390_clean_if(e, rejit_define(e, n->op == IR_AND ? NCGRK : OCGRK, rejit_use(e, a),
					     rejit_use(e, rejit_match_not(b))),
			     n->op == IR_AND && s390_is_clean(e, a));
}

/* The 64-bit forms serve both widths: they are no slower, and keep values clean. */
u32 rejit_s390_select_logic(struct rejit_emitter *e, struct ir_node *n)
{
	const struct logic_rows *rows = logic_rows(n);
	struct ir_node *a = n->arg[0], *b = n->arg[1];
	u32 value = select_rotation(e, n);

	if (value == REJIT_NO_REG)
		value = select_complement(e, n);
	if (value == REJIT_NO_REG && n->op != IR_AND && !ir_is_const(b))
		value = n->op == IR_OR ? select_insert(e, n) : rejit_s390_merge_field(e, RXSBG, n);
	if (value != REJIT_NO_REG)
		return value;
	if (ir_is_const(b) && prefers_immediate(e, n))
		return logic_by_halves(e, n);

	value = rejit_define(e, s390_best(e, rows->distinct, rows->tied), rejit_use(e, a),
			     rejit_use(e, b));
	if (n->op == IR_AND)
		return s390_clean_if(e, value, s390_is_clean(e, a) || s390_is_clean(e, b));
	return s390_clean_if(e, value, s390_is_clean(e, a) && s390_is_clean(e, b));
}

/* Match a sign extension that is written as two shifts. It then fills the register. */
static u32 select_sign_extension(struct rejit_emitter *e, struct ir_node *n)
{
	static const enum s390_form by_size[] = { [1] = LGBR, [2] = LGHR, [4] = LGFR };
	struct rejit_bit_field field;

	if (!rejit_match_signed_field(n, &field) || field.from ||
	    (field.width != 8 && field.width != 16 && field.width != 32))
		return REJIT_NO_REG;
	return rejit_define(e, by_size[field.width / 8], rejit_use(e, field.source));
}

static enum s390_form shift_row(struct rejit_emitter *e, struct ir_node *n)
{
	bool wide = n->type == IR_I64;

	switch (n->op) {
	case IR_SHL:
		return SLLG;
	case IR_LSHR:
		return wide || s390_is_clean(e, n->arg[0]) ? SRLG : s390_best(e, SRLK, SRL);
	case IR_ASHR:
		return wide ? SRAG : s390_best(e, SRAK, SRA);
	default:
		return wide ? RLLG : RLL;
	}
}

/* The count is the low six bits of an address. */
u32 rejit_s390_select_shift(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *count = rejit_shift_count(n->arg[1], 63);
	u32 value = select_sign_extension(e, n), base = NONE, amount = 0;
	enum s390_form row = shift_row(e, n);
	struct rotation r;

	if (value != REJIT_NO_REG)
		return value;
	if (match_rotation(e, n, &r) && (n->type == IR_I32 || r.saved > 1))
		return select_rotation(e, n);

	if (!ir_is_const(count))
		base = rejit_use(e, count);
	else
		amount = n->op == IR_ROTR ? -count->imm & (ir_width(n->type) - 1) : count->imm & 63;
	value = rejit_define(e, row, rejit_use(e, n->arg[0]), base, amount);
	return s390_clean_if(e, value, row == SRLG && n->type == IR_I32);
}

u32 rejit_s390_select_extension(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node *a = n->arg[0];
	u32 value = n->op == IR_ZEXT ? select_rotation(e, n) : select_sign_extension(e, a);

	if (value != REJIT_NO_REG)
		return value;
	/* A load that extends the sign fills the whole register. */
	if (n->op == IR_SEXT && a->op == IR_LOAD && a->sign && a->size < 4)
		return rejit_use(e, a);
	return rejit_define(e, n->op == IR_ZEXT ? LLGFR : LGFR, rejit_use(e, a));
}

u32 rejit_s390_select_swap(struct rejit_emitter *e, struct ir_node *n)
{
	u32 reversed = rejit_define(e, n->type == IR_I64 ? LRVGR : LRVR, rejit_use(e, n->arg[0]));

	return n->op == IR_BSWAP ? reversed : rejit_define(e, RLL, reversed, NONE, 16);
}
