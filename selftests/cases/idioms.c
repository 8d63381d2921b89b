// SPDX-License-Identifier: GPL-2.0
/*
 * The sequences that compilers leave in BPF and that an optimiser looks for.
 * Every instruction has a small chance of coming out slightly wrong, and another
 * statement may come between two accesses, which makes the near misses.
 */
#include "cases/generate.h"

#define NEAR_MISS	24

/* Four distinct registers, and the width to work in. */
struct idiom {
	const struct scope *s;
	struct test_case *c;
	u8 a, b, t, u;
	bool wide;
	u32 bits;
};

typedef void idiom_fn(const struct idiom *d);

static struct bpf_insn twisted(const struct idiom *d, u8 op)
{
	static const u8 neighbours[] = { BPF_ADD, BPF_OR, BPF_XOR, BPF_AND, BPF_RSH, BPF_ARSH };
	bool wide = d->wide ^ one_in(d->c, NEAR_MISS);

	if (one_in(d->c, 2 * NEAR_MISS))
		op = PICK(d->c, neighbours);
	return BPF_RAW_INSN(ALU_CLASS(wide) | op | BPF_X, 0, 0, 0, 0);
}

static void op_reg(const struct idiom *d, u8 op, u8 dst, u8 src)
{
	if (one_in(d->c, 2 * NEAR_MISS))
		src = pick_number(d->s);
	EMIT(d->c, with_registers(twisted(d, op), dst, src));
}

/* A constant too wide for an immediate goes through u. */
static void op_imm(const struct idiom *d, u8 op, u8 dst, u64 value)
{
	if (one_in(d->c, NEAR_MISS))
		value += one_in(d->c, 2) ? 1 : -1;
	if (d->wide && value != (u64)(s32)value) {
		emit_constant(d->c, d->u, value);
		op_reg(d, op, dst, d->u);
	} else {
		EMIT(d->c, with_immediate(twisted(d, op), dst, value));
	}
}

/* dst = src OP value */
static void op_copy(const struct idiom *d, u8 op, u8 dst, u8 src, u64 value)
{
	op_reg(d, BPF_MOV, dst, src);
	op_imm(d, op, dst, value);
}

static u32 any_shift(const struct idiom *d)
{
	return one_in(d->c, 2) ? 8 * (1 + below(d->c, d->bits / 8 - 1)) :
				 1 + below(d->c, d->bits - 1);
}

static u8 any_join(const struct idiom *d)
{
	static const u8 joins[] = { BPF_OR, BPF_OR, BPF_OR, BPF_XOR, BPF_ADD };

	return PICK(d->c, joins);
}

static u8 any_right_shift(const struct idiom *d)
{
	return one_in(d->c, 2) ? BPF_RSH : BPF_ARSH;
}

static void extend_low_half(const struct idiom *d, u8 reg, u8 shift)
{
	struct idiom wide = *d;

	wide.wide = true;
	op_imm(&wide, BPF_LSH, reg, 32);
	op_imm(&wide, shift, reg, 32);
}

/* With two sources it is a funnel shift. */
static void rotate(const struct idiom *d)
{
	u32 count = any_shift(d);

	op_copy(d, BPF_RSH, d->t, one_in(d->c, 4) ? d->b : d->a, d->bits - count);
	op_imm(d, BPF_LSH, d->a, count);
	op_reg(d, any_join(d), d->a, d->t);
}

/* As clang writes a 32-bit rotate without ALU32. */
static void rotate_low_half(const struct idiom *d)
{
	u32 count = 1 + below(d->c, 31);
	struct idiom wide = *d;

	wide.wide = true;
	op_copy(&wide, BPF_AND, d->t, d->a, (u32)(U32_MAX << (32 - count)));
	op_imm(&wide, BPF_RSH, d->t, 32 - count);
	op_imm(&wide, BPF_LSH, d->a, count);
	op_reg(&wide, BPF_OR, d->a, d->t);
	if (one_in(d->c, 2))
		extend_low_half(d, d->a, BPF_RSH);
}

static void rotate_by_register(const struct idiom *d)
{
	op_imm(d, BPF_MOV, d->u, one_in(d->c, 2) ? d->bits : 0);
	op_reg(d, BPF_SUB, d->u, d->b);
	if (one_in(d->c, 2))
		op_imm(d, BPF_AND, d->u, d->bits - 1);
	op_reg(d, BPF_MOV, d->t, d->a);
	op_reg(d, BPF_RSH, d->t, d->u);
	op_reg(d, BPF_LSH, d->a, d->b);
	op_reg(d, any_join(d), d->a, d->t);
}

static void extract(const struct idiom *d)
{
	u64 mask = BIT_ULL(any_shift(d)) - 1;

	switch (below(d->c, 4)) {
	case 0:
		op_copy(d, any_right_shift(d), d->a, d->b, any_shift(d));
		op_imm(d, BPF_AND, d->a, mask);
		break;
	case 1:
		op_copy(d, BPF_LSH, d->a, d->b, any_shift(d));
		op_imm(d, any_right_shift(d), d->a, any_shift(d));
		break;
	case 2:
		op_copy(d, BPF_AND, d->a, d->b, mask << below(d->c, 2) * any_shift(d));
		op_imm(d, one_in(d->c, 2) ? BPF_LSH : BPF_RSH, d->a, any_shift(d));
		break;
	default:
		op_copy(d, BPF_RSH, d->a, d->b, any_shift(d));
		op_imm(d, BPF_LSH, d->a, any_shift(d));
	}
}

static void insert(const struct idiom *d)
{
	u32 shift = one_in(d->c, 3) ? 0 : any_shift(d);
	u64 mask = BIT_ULL(any_shift(d)) - 1;

	op_copy(d, BPF_AND, d->t, d->b, mask);
	op_imm(d, BPF_LSH, d->t, shift);
	op_imm(d, BPF_AND, d->a, ~(mask << shift));
	op_reg(d, any_join(d), d->a, d->t);
}

static void extend(const struct idiom *d)
{
	u32 shift = d->bits - (8 << below(d->c, 2));

	if (one_in(d->c, 2)) {
		extend_low_half(d, d->a, any_right_shift(d));
	} else {
		op_imm(d, BPF_LSH, d->a, shift);
		op_imm(d, any_right_shift(d), d->a, shift);
	}
	if (one_in(d->c, 2))
		op_reg(d, one_in(d->c, 2) ? BPF_ADD : BPF_SUB, d->b, d->a);
}

static void swap_by_shifts(const struct idiom *d)
{
	u32 size = 2 << below(d->c, d->wide ? 3 : 2), i;

	op_imm(d, BPF_MOV, d->a, 0);
	for (i = 0; i < size; i++) {
		op_copy(d, BPF_RSH, d->t, d->b, 8 * i);
		op_imm(d, BPF_AND, d->t, 0xff);
		op_imm(d, BPF_LSH, d->t, 8 * (size - 1 - i));
		op_reg(d, BPF_OR, d->a, d->t);
	}
}

/* An operand that is shifted, inverted or both, as some instructions can take it. */
static void modified_operand(const struct idiom *d)
{
	static const u8 ops[] = { BPF_ADD, BPF_SUB, BPF_AND, BPF_OR, BPF_XOR };
	static const u8 shifts[] = { BPF_LSH, BPF_RSH, BPF_ARSH };

	op_reg(d, BPF_MOV, d->t, d->b);
	if (!one_in(d->c, 3))
		op_imm(d, PICK(d->c, shifts), d->t, one_in(d->c, 2) ? any_shift(d) :
								      below(d->c, 5));
	if (one_in(d->c, 2))
		op_imm(d, one_in(d->c, 4) ? BPF_MUL : BPF_XOR, d->t, -1);
	if (one_in(d->c, 2))
		op_reg(d, PICK(d->c, ops), d->a, d->t);
	else
		op_reg(d, PICK(d->c, ops), d->t, d->a);
	if (one_in(d->c, 6))
		op_imm(d, BPF_XOR, d->a, -1);
}

/* What the verifier puts before pointer arithmetic, against speculation. */
static void speculation_mask(const struct idiom *d)
{
	op_imm(d, BPF_MOV, d->t, below(d->c, 4096));
	op_reg(d, BPF_SUB, d->t, d->a);
	op_reg(d, BPF_OR, d->t, d->a);
	EMIT(d->c, BPF_ALU64_IMM(BPF_NEG, d->t, 0));
	op_imm(d, BPF_ARSH, d->t, d->bits - 1);
	op_reg(d, BPF_AND, d->a, d->t);
}

static void divide_by_constant(const struct idiom *d)
{
	u64 divisor = one_in(d->c, 2) ? 2 + below(d->c, 1000) : random_operand(&d->c->random);
	struct bpf_insn op = twisted(d, one_in(d->c, 2) ? BPF_DIV : BPF_MOD);

	if (one_in(d->c, 3))
		op_imm(d, BPF_RSH, d->a, any_shift(d));
	if (one_in(d->c, 4)) {
		op_copy(d, BPF_DIV, d->t, d->a, divisor);
		op_imm(d, BPF_MUL, d->t, divisor);
		op_reg(d, BPF_SUB, d->a, d->t);
		return;
	}
	if (BPF_OP(op.code) == BPF_DIV || BPF_OP(op.code) == BPF_MOD)
		op.off = d->c->abilities & ISA_V4 && one_in(d->c, 2);
	emit_constant(d->c, d->u, divisor);
	EMIT(d->c, with_registers(op, d->a, d->u));
}

static void multiply(const struct idiom *d)
{
	u8 shift = any_right_shift(d);

	op_reg(d, BPF_MOV, d->t, d->b);
	if (one_in(d->c, 2)) {
		extend_low_half(d, d->t, shift);
		extend_low_half(d, d->u, shift);
	}
	if (one_in(d->c, 3))
		op_imm(d, BPF_MUL, d->t, BIT_ULL(any_shift(d)) + below(d->c, 3) - 1);
	else
		op_reg(d, BPF_MUL, d->t, d->u);
	if (one_in(d->c, 4))
		op_imm(d, shift, d->t, 32);
	op_reg(d, one_in(d->c, 2) ? BPF_ADD : BPF_SUB, d->a, d->t);
}

/* Constants that can be combined, and operands that cancel. */
static void reassociate(const struct idiom *d)
{
	static const u8 ops[] = { BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR, BPF_XOR, BPF_LSH };
	u8 op = PICK(d->c, ops);

	op_copy(d, op, d->t, d->a, random_operand(&d->c->random));
	if (one_in(d->c, 2))
		op_reg(d, op, d->t, d->b);
	op_imm(d, one_in(d->c, 2) ? op : PICK(d->c, ops), d->t, random_operand(&d->c->random));
	op_reg(d, PICK(d->c, ops), d->t, one_in(d->c, 2) ? d->a : d->b);
}

static void fold_checksum(const struct idiom *d)
{
	u32 half = one_in(d->c, 2) ? 16 : d->bits / 2;

	op_copy(d, BPF_RSH, d->t, d->a, half);
	op_imm(d, BPF_AND, d->a, BIT_ULL(half) - 1);
	op_reg(d, BPF_ADD, d->a, d->t);
}

static void interrupt(const struct idiom *d)
{
	if (one_in(d->c, NEAR_MISS / 2))
		emit_store(d->s);
	else if (one_in(d->c, NEAR_MISS))
		emit_load(d->s);
}

/* @count accesses of @size bytes each, upwards or downwards. */
struct run {
	struct place place;
	u32 size, count;
	bool down;
};

static struct run pick_run(const struct idiom *d, u32 size, u32 count, u8 without)
{
	return (struct run){ pick_place(d->s, size * count, size, without), size, count,
			     one_in(d->c, 2) };
}

static u32 run_index(const struct run *run, u32 step)
{
	return run->down ? run->count - 1 - step : step;
}

static s16 run_offset(const struct idiom *d, const struct run *run, u32 step)
{
	if (one_in(d->c, 2 * NEAR_MISS))
		step = below(d->c, run->count);
	return run->place.off + run->size * run_index(run, step);
}

static void run_load(const struct idiom *d, const struct run *run, u32 step, u8 reg)
{
	interrupt(d);
	EMIT(d->c, BPF_LDX_MEM(size_code(run->size), reg, run->place.reg,
			       run_offset(d, run, step)));
}

static void run_store(const struct idiom *d, const struct run *run, u32 step, u8 reg)
{
	interrupt(d);
	EMIT(d->c, BPF_STX_MEM(size_code(run->size), run->place.reg, reg,
			       run_offset(d, run, step)));
}

static struct run pick_pieces(const struct idiom *d, u8 without)
{
	u32 size = one_in(d->c, 3) ? 2 << below(d->c, 1 + d->wide) : 1;

	return pick_run(d, size, 2 + below(d->c, d->bits / 8 / size - 1), without);
}

static void gather(const struct idiom *d)
{
	struct run run = pick_pieces(d, 0);
	bool rising = one_in(d->c, 2), horner = one_in(d->c, 3);
	u32 i;

	op_imm(d, BPF_MOV, d->a, 0);
	for (i = 0; i < run.count; i++) {
		run_load(d, &run, i, d->t);
		if (horner)
			op_imm(d, BPF_LSH, d->a, 8 * run.size);
		else
			op_imm(d, BPF_LSH, d->t, 8 * run.size * (rising ? i : run.count - 1 - i));
		op_reg(d, BPF_OR, d->a, d->t);
	}
}

static void scatter(const struct idiom *d)
{
	struct run run = pick_pieces(d, READ_ONLY);
	bool rising = one_in(d->c, 2);
	u32 i;

	for (i = 0; i < run.count; i++) {
		op_copy(d, BPF_RSH, d->t, d->a, 8 * run.size * (rising ? i : run.count - 1 - i));
		run_store(d, &run, i, d->t);
	}
}

/* One element at a time, or two loads ahead of their stores. The runs may overlap. */
static void copy(const struct idiom *d)
{
	u32 size = 1 << below(d->c, 4), count = 2 + 2 * below(d->c, min(8 / size, 3U)), i;
	struct run from = pick_run(d, size, count, 0), to = pick_run(d, size, count, READ_ONLY);
	bool in_pairs = one_in(d->c, 2);

	if (!one_in(d->c, 6))
		to.down = from.down;
	for (i = 0; i < count; i += 1 + in_pairs) {
		run_load(d, &from, i, d->t);
		if (in_pairs)
			run_load(d, &from, i + 1, d->u);
		run_store(d, &to, i, d->t);
		if (in_pairs)
			run_store(d, &to, i + 1, d->u);
	}
}

static void fill(const struct idiom *d)
{
	u32 size = 1 << below(d->c, 4), i;
	struct run run = pick_run(d, size, 2 + below(d->c, min(16 / size, 6U) - 1), READ_ONLY);
	u32 kind = below(d->c, 3);

	for (i = 0; i < run.count; i++) {
		if (kind)
			op_imm(d, BPF_MOV, d->t, kind == 1 ? 0 : random_operand(&d->c->random));
		run_store(d, &run, i, kind ? d->t : pick_number(d->s));
	}
}

static void swap_in_memory(const struct idiom *d)
{
	u32 size = 2 << below(d->c, 3);
	struct run run = pick_run(d, size, 1, READ_ONLY);
	bool loads = one_in(d->c, 2);

	if (loads)
		run_load(d, &run, 0, d->a);
	EMIT(d->c, BPF_ENDIAN(one_in(d->c, 2) ? BPF_TO_BE : BPF_TO_LE, d->a,
			      one_in(d->c, 8) ? 16 << below(d->c, 3) : 8 * size));
	if (!loads || one_in(d->c, 4))
		run_store(d, &run, 0, d->a);
}

/* The value loaded is overwritten at the end, so that it has only the one use. */
static void memory_operand(const struct idiom *d)
{
	static const u8 ops[] = { BPF_ADD, BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR, BPF_XOR };
	struct run run = pick_run(d, one_in(d->c, 2) ? d->bits / 8 : 1 << below(d->c, 4), 1,
				  READ_ONLY);
	struct bpf_insn test = comparison(below(d->c, NR_COMPARISONS));
	u64 value = random_operand(&d->c->random);
	u32 jump;

	run_load(d, &run, 0, d->t);
	interrupt(d);
	switch (below(d->c, 3)) {
	case 0:
		op_reg(d, PICK(d->c, ops), d->a, d->t);
		break;
	case 1:
		op_imm(d, PICK(d->c, ops), d->t, one_in(d->c, 2) ? (s8)value : value);
		run_store(d, &run, 0, d->t);
		break;
	default:
		jump = emit_jump(d->c, one_in(d->c, 3) ? with_registers(test, d->a, d->t) :
							 with_immediate(test, d->t, value));
		emit_store(d->s);
		land(d->c, jump);
	}
	op_reg(d, BPF_MOV, d->t, d->b);
}

static struct bpf_insn any_test(const struct idiom *d)
{
	u32 number = below(d->c, NR_COMPARISONS / 2);

	return comparison(2 * number + (d->wide ^ one_in(d->c, NEAR_MISS)));
}

/* Minimum, maximum, absolute value, a truth value, and their like. */
static void choose(const struct idiom *d)
{
	struct bpf_insn test = any_test(d);
	u32 kind = below(d->c, 6), jump;
	s32 constant = below(d->c, 3) - 1;

	if (kind == 0)
		op_imm(d, BPF_MOV, d->t, constant);
	else
		op_reg(d, BPF_MOV, d->t, one_in(d->c, 2) ? d->a : d->u);
	jump = emit_jump(d->c, one_in(d->c, 2) ? with_registers(test, d->a, d->b) :
						 with_immediate(test, d->a, constant));
	if (kind <= 1)
		op_imm(d, BPF_MOV, d->t, (s32)below(d->c, 3) - 1);
	else if (kind == 2)
		EMIT(d->c, BPF_RAW_INSN(ALU_CLASS(d->wide) | BPF_NEG, d->t, 0, 0, 0));
	else if (kind == 3)
		op_imm(d, one_in(d->c, 2) ? BPF_ADD : BPF_XOR, d->t, constant);
	else
		op_reg(d, BPF_MOV, d->t, d->b);
	land(d->c, jump);
}

/* A branch on a result, whose flags or bits could serve for the comparison. */
static void test_result(const struct idiom *d)
{
	static const u8 ops[] = { BPF_ADD, BPF_SUB, BPF_AND, BPF_AND, BPF_XOR, BPF_OR, BPF_RSH };
	struct bpf_insn test = one_in(d->c, 2) ? any_test(d) :
			       comparison(2 * below(d->c, 2) + d->wide);
	u64 value = one_in(d->c, 2) ? BIT_ULL(below(d->c, d->bits)) : random_operand(&d->c->random);
	u32 jump;

	op_reg(d, BPF_MOV, d->t, d->a);
	if (one_in(d->c, 2))
		op_imm(d, PICK(d->c, ops), d->t, value);
	else
		op_reg(d, PICK(d->c, ops), d->t, d->b);
	if (one_in(d->c, 4))
		extend_low_half(d, d->t, any_right_shift(d));
	jump = emit_jump(d->c, one_in(d->c, 4) ? with_registers(test, d->t, d->a) :
			       with_immediate(test, d->t, one_in(d->c, 4) ? value : 0));
	if (one_in(d->c, 2))
		emit_store(d->s);
	else
		emit_arithmetic(d->s);
	land(d->c, jump);
	if (one_in(d->c, 2))
		op_reg(d, BPF_MOV, d->t, d->b);
}

/* Several tests of one value against constants close to each other, or to a value set before. */
static void cascade(const struct idiom *d)
{
	u32 count = 2 + below(d->c, 3), jumps[4], i;
	s32 base = one_in(d->c, 2) ? 0 : random_operand(&d->c->random);

	if (one_in(d->c, 2))
		choose(d);
	else
		op_copy(d, BPF_AND, d->t, d->a, one_in(d->c, 2) ? 7 : -1);
	for (i = 0; i < count; i++)
		jumps[i] = emit_jump(d->c, with_immediate(any_test(d),
							  one_in(d->c, 4) ? d->b : d->t,
							  (u32)base + below(d->c, 4) - 1));
	emit_store(d->s);
	for (i = 0; i < count; i++) {
		if (one_in(d->c, 3))
			emit_arithmetic(d->s);
		land(d->c, jumps[i]);
	}
}

/*
 * A position that walks towards a limit, as through a list of options. Both start
 * in 32 bits, and often so near the top that only the upper halves can end the walk.
 */
static void walk(const struct idiom *d)
{
	static const u8 tests[] = { BPF_JLE, BPF_JLE, BPF_JLT, BPF_JSLE, BPF_JSLT, BPF_JNE };
	struct idiom wide = *d;
	struct test_case *c = d->c;
	u32 top, done, i;

	wide.wide = true;
	for (i = 0; i < 2; i++) {
		u8 reg = i ? d->b : d->a;

		EMIT(c, BPF_ALU32_IMM(BPF_OR, reg, one_in(c, 3) ? 0 : -(32 << below(c, 3))));
		if (one_in(c, NEAR_MISS / 2))
			op_imm(&wide, BPF_LSH, reg, 1);
	}
	EMIT(c, BPF_MOV64_IMM(d->u, 0));
	top = c->nr_insns;
	EMIT(c, BPF_ALU64_IMM(BPF_ADD, d->u, 1));
	done = emit_jump(c, BPF_JMP_IMM(one_in(c, 2) ? BPF_JEQ : BPF_JGE, d->u, 5, 0));
	EMIT(c, BPF_MOV64_REG(d->t, d->b), BPF_ALU64_IMM(BPF_AND, d->t, 31),
	     BPF_ALU64_REG(one_in(c, NEAR_MISS) ? BPF_SUB : BPF_ADD, d->a, d->t),
	     BPF_MOV64_REG(d->t, d->a), BPF_ALU64_IMM(BPF_ADD, d->t, (s32)below(c, 40) - 4));
	aim(c, emit_jump(c, BPF_JMP_REG(PICK(c, tests), d->t, d->b, 0)), top);
	land(c, done);
}

static void emit_idiom(const struct scope *s, idiom_fn *emit)
{
	struct idiom d = { .s = s, .c = s->c, .wide = one_in(s->c, 2) };
	struct scope rest = *s;

	d.bits = d.wide ? 64 : 32;
	d.a = take_number(&rest);
	d.b = take_number(&rest);
	d.t = take_number(&rest);
	d.u = take_number(&rest);
	emit(&d);
}

void emit_bit_idiom(const struct scope *s)
{
	static idiom_fn * const idioms[] = {
		rotate, rotate_low_half, rotate_by_register, extract, extract, insert, extend,
		swap_by_shifts, modified_operand, modified_operand, speculation_mask,
	};

	emit_idiom(s, PICK(s->c, idioms));
}

void emit_sum_idiom(const struct scope *s)
{
	static idiom_fn * const idioms[] = {
		divide_by_constant, multiply, reassociate, fold_checksum,
	};

	emit_idiom(s, PICK(s->c, idioms));
}

void emit_memory_idiom(const struct scope *s)
{
	static idiom_fn * const idioms[] = {
		gather, scatter, copy, fill, swap_in_memory, memory_operand,
	};

	emit_idiom(s, PICK(s->c, idioms));
}

void emit_choice_idiom(const struct scope *s)
{
	static idiom_fn * const idioms[] = { choose, test_result, cascade, walk };

	emit_idiom(s, PICK(s->c, idioms));
}
