// SPDX-License-Identifier: GPL-2.0
/* The generator's functions, control flow, pointers and plain statements. */
#include "cases/generate.h"
#include "cases/suite.h"

#define MAX_DEPTH	3
/* An idiom needs four registers of its own. */
#define MIN_NUMBERS	4
#define MEMORY_SIZE	256
/* Memory past MEMORY_SIZE receives each function's registers and stack as it ends. */
#define REPORT_SIZE	96
/* Once a function is this long, statements no longer nest. */
#define CROWDED		600

u8 pick_from(struct test_case *c, u32 mask)
{
	u32 skip = below(c, hweight32(mask));

	while (skip--)
		mask &= mask - 1;
	return __ffs64(mask);
}

u8 pick_number(const struct scope *s)
{
	return pick_from(s->c, s->numbers);
}

u8 take_number(struct scope *s)
{
	u8 reg = pick_number(s);

	s->numbers &= ~BIT(reg);
	return reg;
}

/* The second pointer has no flags, so there always is one. */
const struct pointer *pick_pointer(const struct scope *s, u8 without)
{
	const struct pointer *pointer = &s->pointers[s->nr_pointers - 1];

	if (one_in(s->c, 3) && !(pointer->flags & without))
		return pointer;
	do
		pointer = &s->pointers[below(s->c, s->nr_pointers)];
	while (pointer->flags & without);
	return pointer;
}

/* Space for @size bytes, 16 at most. Places crowd together, so that they overlap. */
struct place pick_place(const struct scope *s, u32 size, u32 align, u8 without)
{
	const struct pointer *pointer = pick_pointer(s, without);
	u32 space = pointer->high - pointer->low - size + 1;
	u32 offset = below(s->c, one_in(s->c, 2) ? min(space, 24U) : space);

	if (pointer->flags & ON_STACK || without & UNALIGNED || !one_in(s->c, 3))
		offset &= -align;
	return (struct place){ pointer->reg, pointer->low + offset };
}

static struct bpf_insn pick_operands(const struct scope *s, struct bpf_insn op)
{
	u8 dst = pick_number(s);

	if (one_in(s->c, 2))
		return with_immediate(op, dst, random_operand(&s->c->random));
	return with_registers(op, dst, pick_number(s));
}

struct bpf_insn pick_comparison(const struct scope *s)
{
	return pick_operands(s, comparison(below(s->c, NR_COMPARISONS)));
}

static void emit_load_into(const struct scope *s, u8 reg)
{
	u32 size = 1 << min(below(s->c, 5), 3U);
	struct place place = pick_place(s, size, size, 0);
	bool extend = size < 8 && s->c->abilities & ISA_V4 && one_in(s->c, 4);

	EMIT(s->c, BPF_RAW_INSN(BPF_LDX | (extend ? BPF_MEMSX : BPF_MEM) | size_code(size),
				reg, place.reg, place.off, 0));
}

/* Give @reg a number, without reading it. */
void emit_number(const struct scope *s, u8 reg)
{
	u32 others = s->numbers & ~BIT(reg);

	if (one_in(s->c, 10))
		emit_constant(s->c, reg, random_operand(&s->c->random));
	else if (others && one_in(s->c, 3))
		EMIT(s->c, BPF_MOV64_REG(reg, pick_from(s->c, others)));
	else
		emit_load_into(s, reg);
}

void emit_address(const struct scope *s, u8 reg, struct place place)
{
	EMIT(s->c, BPF_MOV64_REG(reg, place.reg), BPF_ALU64_IMM(BPF_ADD, reg, place.off));
}

void emit_arithmetic(const struct scope *s)
{
	struct test_case *c = s->c;
	struct bpf_insn op;

	do {
		if (one_in(c, 5))
			op = with_registers(unary_op(below(c, NR_UNARY_OPS)), pick_number(s),
					    pick_number(s));
		else /* The first few keep the most of their operands' bits. */
			op = pick_operands(s, binary_op(below(c, one_in(c, 2) ? 12 :
								     NR_BINARY_OPS)));
	} while (!insn_suits(&op, c->abilities));
	EMIT(c, op);
}

static void emit_fresh_number(const struct scope *s)
{
	emit_number(s, pick_number(s));
}

void emit_load(const struct scope *s)
{
	emit_load_into(s, pick_number(s));
}

void emit_store(const struct scope *s)
{
	u32 size = 1 << below(s->c, 4);
	struct place place = pick_place(s, size, size, READ_ONLY);

	if (one_in(s->c, 4))
		EMIT(s->c, BPF_ST_MEM(size_code(size), place.reg, place.off,
				      random_operand(&s->c->random)));
	else
		EMIT(s->c, BPF_STX_MEM(size_code(size), place.reg, pick_number(s), place.off));
}

static void emit_atomic(const struct scope *s)
{
	u32 choices = s->c->abilities & ONLY_XADD ? 2 : NR_ATOMIC_OPS;
	struct bpf_insn op = atomic_op(below(s->c, choices));
	u32 size = size_bytes(op.code);
	struct place place = pick_place(s, size, size, READ_ONLY | IN_PACKET | UNALIGNED);

	if (op.imm == BPF_CMPXCHG && !(s->numbers & BIT(BPF_REG_0)))
		return;
	if (op.imm == BPF_CMPXCHG && one_in(s->c, 2))
		EMIT(s->c, BPF_LDX_MEM(BPF_SIZE(op.code), BPF_REG_0, place.reg, place.off));
	op.off = place.off;
	EMIT(s->c, with_registers(op, place.reg, pick_number(s)));
}

static void emit_ordering(const struct scope *s)
{
	u32 size = 1 << below(s->c, s->c->abilities & WIDE ? 4 : 3);
	struct place place = pick_place(s, size, size, READ_ONLY | IN_PACKET | UNALIGNED);
	u8 reg = pick_number(s), code = size_code(size);

	if (one_in(s->c, 3))
		EMIT(s->c, BPF_RAW_INSN(REJIT_NOSPEC, 0, 0, 0, 0));
	else if (one_in(s->c, 2))
		EMIT(s->c, BPF_ATOMIC_OP(code, BPF_LOAD_ACQ, reg, place.reg, place.off));
	else
		EMIT(s->c, BPF_ATOMIC_OP(code, BPF_STORE_REL, place.reg, reg, place.off));
}

/* A chain of comparisons, each of which can go straight to either arm. */
static void emit_if(const struct scope *s)
{
	u32 nr_tests = one_in(s->c, 2) ? 1 : 1 + below(s->c, 4), tests[4], to_then, done = 0, i;
	struct test_case *c = s->c;

	to_then = below(c, BIT(nr_tests - 1));
	for (i = 0; i < nr_tests; i++) {
		if (i && one_in(c, 4))
			emit_load(s);
		tests[i] = emit_jump(c, pick_comparison(s));
	}
	for (i = 0; i < nr_tests; i++)
		if (to_then & BIT(i))
			land(c, tests[i]);
	emit_block(s, 3);
	if (one_in(c, 2))
		done = emit_jump(c, GOTO);
	for (i = 0; i < nr_tests; i++)
		if (!(to_then & BIT(i)))
			land(c, tests[i]);
	if (done) {
		emit_block(s, 3);
		land(c, done);
	}
}

static void emit_early_exit(const struct scope *s)
{
	u32 stay = emit_jump(s->c, BPF_JMP32_IMM(BPF_JSET, pick_number(s), 0x1c, 0));

	EMIT(s->c, BPF_MOV64_REG(BPF_REG_0, pick_number(s)), BPF_EXIT_INSN());
	land(s->c, stay);
}

/* It may be left from the middle, or entered there, which makes it irreducible. */
static void emit_loop(const struct scope *s)
{
	bool on_stack = one_in(s->c, 2), side_door = one_in(s->c, 2), enters = one_in(s->c, 3);
	struct test_case *c = s->c;
	struct scope body = *s;
	u8 counter = take_number(&body);
	u32 top, side = 0;

	EMIT(c, BPF_MOV64_IMM(counter, 0));
	if (on_stack) {
		EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, counter, private_slot(s)));
		body.numbers = s->numbers;
	}
	if (side_door && enters)
		side = emit_jump(c, pick_comparison(&body));
	top = c->nr_insns;
	emit_block(&body, 3);
	if (side)
		land(c, side);
	else if (side_door)
		side = emit_jump(c, pick_comparison(&body));
	emit_block(&body, 2);

	if (on_stack)
		EMIT(c, BPF_LDX_MEM(BPF_DW, counter, BPF_REG_10, private_slot(s)));
	EMIT(c, BPF_ALU64_IMM(BPF_ADD, counter, 1));
	if (on_stack)
		EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, counter, private_slot(s)));
	aim(c, emit_jump(c, BPF_JMP_IMM(BPF_JLT, counter, 2 + below(c, 3), 0)), top);
	if (side_door && !enters)
		land(c, side);
}

/* Some statements that can use @pointer. The caller puts a number back in its register. */
void emit_with_pointer(const struct scope *s, struct pointer pointer)
{
	struct scope inner = *s;

	inner.numbers &= ~BIT(pointer.reg);
	inner.pointers[inner.nr_pointers++] = pointer;
	emit_block(&inner, 5);
}

/* Add an unknown, scaled index to a pointer, in either order. */
static void emit_index(const struct scope *s, struct pointer *pointer)
{
	u32 slack = pointer->high - pointer->low - ARGUMENT_SIZE;
	u32 scale = pointer->flags & ON_STACK ? 3 : below(s->c, 4);
	u32 mask = (BIT(fls64(slack + 1) - 1) - 1) >> scale;
	u8 index = pick_number(s);

	EMIT(s->c, BPF_RAW_INSN(ALU_CLASS(one_in(s->c, 2)) | BPF_AND, index, 0, 0, mask),
	     BPF_ALU64_IMM(BPF_LSH, index, scale));
	if (one_in(s->c, 2)) {
		EMIT(s->c, BPF_ALU64_REG(BPF_ADD, pointer->reg, index));
	} else {
		EMIT(s->c, BPF_ALU64_REG(BPF_ADD, index, pointer->reg),
		     BPF_MOV64_REG(pointer->reg, index));
		emit_number(s, index);
	}
	pointer->high -= round_up(mask << scale, 8);
	if (scale < 3)
		pointer->flags |= UNALIGNED;
	if (pointer->flags & ON_STACK && !(s->c->abilities & MODEL))
		pointer->flags |= INDEXED;
}

/* Another name for memory that already has one. */
static void emit_alias(const struct scope *s)
{
	struct pointer alias = *pick_pointer(s, IN_PACKET);
	struct place start = { alias.reg, alias.low }, other;
	struct test_case *c = s->c;
	struct scope rest = *s;
	u32 jump;

	alias.reg = take_number(&rest);
	alias.high -= alias.low;
	alias.low = 0;
	emit_address(s, alias.reg, start);
	switch (below(c, 4)) {
	case 0:
		emit_index(&rest, &alias);
		break;
	case 1:
		other = pick_place(s, ARGUMENT_SIZE, 8, READ_ONLY | IN_PACKET | UNALIGNED);
		jump = emit_jump(c, pick_comparison(&rest));
		emit_address(s, alias.reg, other);
		land(c, jump);
		alias.high = ARGUMENT_SIZE;
		alias.flags |= ON_STACK;
		break;
	case 2:
		EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, alias.reg, private_slot(s)));
		emit_number(&rest, alias.reg);
		emit_block(s, 2);
		EMIT(c, BPF_LDX_MEM(BPF_DW, alias.reg, BPF_REG_10, private_slot(s)));
		break;
	}
	emit_with_pointer(s, alias);
	emit_number(&rest, alias.reg);
}

static void emit_frozen(const struct scope *s)
{
	struct pointer frozen = { pick_number(s), READ_ONLY, -8, TABLE_STRIDE - 8 };

	emit_map_value(s->c, frozen.reg, MAP_FROZEN, 8);
	emit_with_pointer(s, frozen);
	emit_number(s, frozen.reg);
}

static void emit_packet(const struct scope *s)
{
	struct scope rest = *s;
	struct pointer packet = { take_number(&rest), IN_PACKET | UNALIGNED, 0,
				  16 + 8 * below(s->c, 6) };
	u8 end = take_number(&rest), limit = take_number(&rest);
	struct test_case *c = s->c;
	bool xdp = c->kind == CASE_XDP;
	s16 data = xdp ? offsetof(struct xdp_md, data) : offsetof(struct __sk_buff, data);
	u32 too_short, done;

	EMIT(c, BPF_LDX_MEM(BPF_DW, end, BPF_REG_10, context_slot(s)),
	     BPF_RAW_INSN(BPF_LDX | BPF_MEM | BPF_W, packet.reg, end, data, CONTEXT_LOAD),
	     BPF_RAW_INSN(BPF_LDX | BPF_MEM | BPF_W, end, end, data + 4, CONTEXT_LOAD));
	if (one_in(c, 2))
		EMIT(c, BPF_ALU64_IMM(BPF_AND, limit, 31),
		     BPF_ALU64_REG(BPF_ADD, packet.reg, limit));
	emit_address(s, limit, (struct place){ packet.reg, packet.high });
	too_short = emit_jump(c, one_in(c, 2) ? BPF_JMP_REG(BPF_JGT, limit, end, 0) :
						BPF_JMP_REG(BPF_JLT, end, limit, 0));
	emit_number(&rest, end);
	emit_number(&rest, limit);
	emit_with_pointer(s, packet);
	done = emit_jump(c, GOTO);
	land(c, too_short);
	emit_number(&rest, end);
	emit_number(&rest, limit);
	land(c, done);
	emit_number(&rest, packet.reg);
}

enum statement_flag {
	NESTS	= BIT(0),
	CALLS	= BIT(1),
	ALWAYS	= BIT(2),	/* any other is left out of half the programs */
};

static const struct statement {
	statement_fn *emit;
	u8 weight;
	u8 flags;
	u8 needs;
} statements[] = {
	{ emit_arithmetic, 16, ALWAYS },
	{ emit_fresh_number, 2, ALWAYS },
	{ emit_load, 6 },
	{ emit_store, 8, ALWAYS },
	{ emit_atomic, 2 },
	{ emit_ordering, 1, 0, MODEL },
	{ emit_bit_idiom, 8 },
	{ emit_sum_idiom, 6 },
	{ emit_memory_idiom, 8 },
	{ emit_choice_idiom, 6 },
	{ emit_early_exit, 1 },
	{ emit_if, 6, NESTS },
	{ emit_loop, 3, NESTS },
	{ emit_alias, 4, NESTS },
	{ emit_frozen, 1, NESTS },
	{ emit_packet, 3, NESTS },
	{ emit_lookup, 3, NESTS | CALLS },
	{ emit_map_change, 2, CALLS },
	{ emit_buffer_call, 2, CALLS },
	{ emit_subprog_call, 4, CALLS },
	{ emit_legacy_load, 2, CALLS },
	{ emit_model_call, 3, CALLS, MODEL },
	{ emit_kept_pointer, 1, CALLS, MODEL },
	{ emit_timer, 1, 0, MODEL },
	{ emit_tail_call, 1, CALLS, MODEL },
};

static u32 weight_in(const struct scope *s, u32 kind)
{
	const struct statement *statement = &statements[kind];

	if (statement->needs & ~s->c->abilities)
		return 0;
	if (!(statement->flags & ALWAYS) && !(s->gen->enabled & BIT_ULL(kind)))
		return 0;
	if (statement->flags & NESTS &&
	    (s->depth == MAX_DEPTH || hweight32(s->numbers) <= MIN_NUMBERS ||
	     s->nr_pointers == MAX_POINTERS || s->c->nr_insns > CROWDED))
		return 0;
	if (statement->flags & CALLS && (s->no_calls || ~s->numbers & CALL_CLOBBERED))
		return 0;
	return statement->weight;
}

static void emit_statements(const struct scope *s, u32 count)
{
	u32 kind, ticket, span, total;

	while (count--) {
		for (kind = 0, total = 0; kind < ARRAY_SIZE(statements); kind++)
			total += weight_in(s, kind);
		ticket = below(s->c, total);
		for (kind = 0; ticket >= weight_in(s, kind); kind++)
			ticket -= weight_in(s, kind);
		span = span_open(s->c);
		statements[kind].emit(s);
		span_close(s->c, span);
	}
}

void emit_block(const struct scope *s, u32 max_statements)
{
	struct scope inner = *s;

	inner.depth++;
	emit_statements(&inner, 1 + below(s->c, max_statements));
}

/*
 * Every function gets the context in R1. A subprogram also gets a pointer, which
 * may be into a caller's stack, in R2, and numbers in R3 to R5.
 */
static void emit_prologue(struct scope *s)
{
	struct test_case *c = s->c;
	u32 free = GENMASK_ULL(BPF_REG_9, BPF_REG_0), span;
	struct pointer memory = { BPF_REG_6 + below(c, 4), 0, 0, MEMORY_SIZE };
	s16 off;
	u8 reg;

	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_1, context_slot(s)));
	emit_map_value(c, memory.reg, MAP_MEMORY, 0);
	free &= ~BIT(memory.reg);
	s->pointers[s->nr_pointers++] = (struct pointer){ BPF_REG_10, ON_STACK, -s->frame, 0 };
	if (one_in(c, 2)) {
		EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_0, memory.reg, 0),
		     BPF_ALU64_IMM(BPF_AND, BPF_REG_0, 8),
		     BPF_ALU64_REG(BPF_ADD, memory.reg, BPF_REG_0));
	}
	s->pointers[s->nr_pointers++] = memory;
	if (s->function) {
		reg = pick_from(c, free & ~CALL_CLOBBERED);
		EMIT(c, BPF_MOV64_REG(reg, BPF_REG_2));
		s->pointers[s->nr_pointers++] = (struct pointer){ reg, ON_STACK, 0, ARGUMENT_SIZE };
		free &= ~BIT(reg);
		s->numbers = GENMASK_ULL(BPF_REG_5, BPF_REG_3);
	}

	for (off = -s->frame; off < 0; off += 8) {
		span = span_open(c);
		EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_0, memory.reg, 8 * below(c, MEMORY_SIZE / 8)),
		     BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, off));
		span_close(c, span);
	}
	for (reg = 0; reg < BPF_REG_10; reg++) {
		if (!(free & ~s->numbers & BIT(reg)))
			continue;
		span = span_open(c);
		emit_number(s, reg);
		span_close(c, span);
		s->numbers |= BIT(reg);
	}
}

/* Some results are dropped or cut short, so that there are dead values and dead halves. */
static void emit_epilogue(const struct scope *s)
{
	u32 report = MEMORY_SIZE + s->function * REPORT_SIZE, skip = 2 + below(s->c, 8), span;
	u8 memory = s->pointers[1].reg, result = pick_number(s), reg;
	struct test_case *c = s->c;
	s16 off;

	for (reg = 0; reg < BPF_REG_10; reg++) {
		if (!(s->numbers & BIT(reg)) || one_in(c, skip))
			continue;
		span = span_open(c);
		EMIT(c, BPF_STX_MEM(one_in(c, skip) ? size_code(1 << below(c, 3)) : BPF_DW,
				    memory, reg, report + 8 * reg));
		span_close(c, span);
	}
	reg = pick_from(c, s->numbers & ~BIT(result));
	for (off = -s->frame; off < 0; off += 8) {
		if (one_in(c, skip))
			continue;
		span = span_open(c);
		EMIT(c, BPF_LDX_MEM(BPF_DW, reg, BPF_REG_10, off),
		     BPF_ALU64_REG(off & 8 ? BPF_ADD : BPF_XOR, result, reg));
		span_close(c, span);
	}
	EMIT(c, BPF_STX_MEM(BPF_DW, memory, result, report + 8 * BPF_REG_10),
	     BPF_MOV64_REG(BPF_REG_0, result), BPF_EXIT_INSN());
}

static void emit_function(struct generator *gen, u8 function)
{
	struct scope s = { .gen = gen, .c = gen->c, .function = function };
	/* With the five words below each, four frames fit the verifier's 512 bytes. */
	u32 words = gen->nr_functions == 1 && one_in(s.c, 8) ? 48 : one_in(s.c, 3) ? 10 : 3;

	s.frame = ARGUMENT_SIZE + 8 * below(s.c, words);
	emit_prologue(&s);
	emit_statements(&s, 1 + below(s.c, function ? 8 : one_in(s.c, 8) ? 60 : 20));
	emit_epilogue(&s);
}

/* Of the kinds of statement in the mask @allowed, the seed picks some. */
static bool build_from(struct test_case *c, u64 allowed)
{
	struct generator gen = { .c = c, .enabled = random_next(&c->random) & allowed };
	u32 function, i;

	c->kind = one_in(c, 2) ? CASE_TC : CASE_XDP;
	name_case(c, c->kind == CASE_TC ? "tc" : "XDP");
	c->nr_runs = 3;
	c->memory_size = MEMORY_SIZE + MAX_FUNCTIONS * REPORT_SIZE;
	gen.nr_functions = 1 + below(c, MAX_FUNCTIONS);
	emit_function(&gen, 0);
	for (function = 1; function < gen.nr_functions; function++) {
		bool called = false;

		for (i = 0; i < gen.nr_calls; i++) {
			if (gen.calls[i].callee == function) {
				land(c, gen.calls[i].at);
				called = true;
			}
		}
		if (called)
			emit_function(&gen, function);
	}
	return true;
}

static bool build_random(struct test_case *c, u32 number)
{
	return build_from(c, U64_MAX);
}

/* No loop, and no call of a helper. */
static bool build_filter(struct test_case *c, u32 number)
{
	u32 kind, at, target;
	u64 allowed = 0;

	for (kind = 0; kind < ARRAY_SIZE(statements); kind++) {
		typeof(*statements) *s = &statements[kind];

		if (s->emit == emit_subprog_call ||
		    (!(s->flags & CALLS) && s->emit != emit_loop && s->emit != emit_timer))
			allowed |= BIT_ULL(kind);
	}
	build_from(c, allowed);
	/* One of the idioms is a loop too. */
	for (at = 0; at < c->nr_insns; at++)
		if (insn_target(c->insns, at, &target) && target <= at)
			return false;
	return true;
}

const struct suite random_suite = { "random", NULL, build_random };
const struct suite filters_suite = { "filters", NULL, build_filter };
