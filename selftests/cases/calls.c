// SPDX-License-Identifier: GPL-2.0
/* The generator's calls. R0 to R5 hold numbers before each of these statements. */
#include "cases/generate.h"

#define NOT_FOR_HELPERS	(READ_ONLY | IN_PACKET | INDEXED)

/* Put numbers back in R1 to R5. */
static void emit_recovery(const struct scope *s, bool has_result)
{
	struct scope after = *s;
	u8 reg;

	after.numbers &= ~CALL_CLOBBERED | has_result * BIT(BPF_REG_0);
	for (reg = has_result; reg <= BPF_REG_5; reg++) {
		u32 span = span_open(s->c);

		emit_number(&after, reg);
		span_close(s->c, span);
	}
}

static void emit_helper(const struct scope *s, enum case_helper helper)
{
	EMIT(s->c, CALL_HELPER(helper));
	/* In older kernels, the upper half of these results depends on the engine. */
	if ((helper == HELPER_UPDATE || helper == HELPER_DELETE) && !(s->c->abilities & MODEL))
		EMIT(s->c, BPF_MOV32_REG(BPF_REG_0, BPF_REG_0));
	emit_recovery(s, true);
}

static void emit_context(const struct scope *s, u8 reg)
{
	EMIT(s->c, BPF_LDX_MEM(BPF_DW, reg, BPF_REG_10, context_slot(s)));
}

/* A key, often one past the last, and sometimes with all its bits. */
static void emit_key(const struct scope *s, bool wild)
{
	struct place key = pick_place(s, 4, 4, NOT_FOR_HELPERS);

	if (one_in(s->c, 3))
		EMIT(s->c, BPF_ST_MEM(BPF_W, key.reg, key.off, below(s->c, TABLE_ENTRIES + wild)));
	else if (!wild || !one_in(s->c, 6))
		EMIT(s->c, BPF_MOV32_REG(BPF_REG_2, pick_number(s)),
		     BPF_ALU32_IMM(BPF_AND, BPF_REG_2, wild ? 3 : 1),
		     BPF_STX_MEM(BPF_W, key.reg, BPF_REG_2, key.off));
	emit_address(s, BPF_REG_2, key);
}

void emit_lookup(const struct scope *s)
{
	enum case_map map = below(s->c, NR_TABLES);
	struct pointer value = { pick_number(s), 0, 0, ARGUMENT_SIZE };
	struct test_case *c = s->c;
	struct scope inner = *s;
	u32 missing, done;

	emit_key(s, true);
	emit_map(c, BPF_REG_1, map);
	if (map == MAP_ARRAY && one_in(c, 6)) {
		/* One call, and two maps that it could be for. */
		EMIT(c, BPF_JMP32_IMM(BPF_JSET, BPF_REG_3, 1, 2));
		emit_map(c, BPF_REG_1, MAP_PERCPU);
	}
	EMIT(c, CALL_HELPER(HELPER_LOOKUP));
	missing = emit_jump(c, BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, 0));

	/* An update moves a hash table's element. */
	inner.no_calls = map == MAP_HASH;
	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, private_slot(s)));
	emit_recovery(s, false);
	EMIT(c, BPF_LDX_MEM(BPF_DW, value.reg, BPF_REG_10, private_slot(s)));
	emit_with_pointer(&inner, value);
	emit_number(s, value.reg);
	done = emit_jump(c, GOTO);
	land(c, missing);
	emit_recovery(s, true);
	land(c, done);
}

void emit_map_change(const struct scope *s)
{
	const struct pointer *value = pick_pointer(s, NOT_FOR_HELPERS);
	enum case_map map = below(s->c, NR_TABLES);
	bool native = s->c->abilities & MODEL && one_in(s->c, 2);

	emit_key(s, map != MAP_HASH);
	emit_map(s->c, BPF_REG_1, map);
	if (value->high - value->low < TABLE_VALUE_SIZE) {
		emit_helper(s, HELPER_DELETE);
		return;
	}
	emit_address(s, BPF_REG_3, (struct place){ value->reg, value->low });
	EMIT(s->c, BPF_MOV64_IMM(BPF_REG_4, BPF_ANY));
	emit_helper(s, native ? HELPER_NATIVE_UPDATE : HELPER_UPDATE);
}

/* A buffer in @reg, and in the next register a size that is a multiple of @unit. */
static void emit_buffer(const struct scope *s, u8 reg, u32 unit)
{
	u32 size = unit * (1 + below(s->c, ARGUMENT_SIZE / unit));

	if (one_in(s->c, 4)) {
		size = 2 * unit;
		EMIT(s->c, BPF_ALU64_IMM(BPF_AND, reg + 1, unit),
		     BPF_ALU64_IMM(BPF_ADD, reg + 1, unit));
	} else {
		EMIT(s->c, BPF_MOV64_IMM(reg + 1, size));
	}
	emit_address(s, reg, pick_place(s, size, unit, NOT_FOR_HELPERS));
}

void emit_buffer_call(const struct scope *s)
{
	struct test_case *c = s->c;

	if (c->abilities & MODEL && one_in(c, 6)) {
		emit_helper(s, HELPER_CPU_ID);
	} else if (one_in(c, 3) || (c->kind == CASE_XDP && c->abilities & NO_XDP_BYTES)) {
		emit_buffer(s, BPF_REG_1, 4);
		emit_buffer(s, BPF_REG_3, 4);
		emit_helper(s, HELPER_CSUM_DIFF);
	} else {
		if (one_in(c, 2))
			EMIT(c, BPF_MOV64_IMM(BPF_REG_2, below(c, CASE_MAX_PACKET)));
		else if (!one_in(c, 4))
			EMIT(c, BPF_ALU64_IMM(BPF_AND, BPF_REG_2, CASE_MAX_PACKET - 1));
		emit_buffer(s, BPF_REG_3, 1);
		emit_context(s, BPF_REG_1);
		emit_helper(s, c->kind == CASE_XDP ? HELPER_XDP_LOAD_BYTES : HELPER_SKB_LOAD_BYTES);
	}
}

/* Arguments change places, so that the moves into the ABI's registers form cycles. */
static void emit_shuffle(const struct scope *s, u8 first)
{
	u32 count = below(s->c, 3), arguments = GENMASK_ULL(BPF_REG_5, first);

	while (count--) {
		u8 a = pick_from(s->c, arguments), b = pick_number(s);

		EMIT(s->c, BPF_MOV64_REG(BPF_REG_0, a), BPF_MOV64_REG(a, b),
		     BPF_MOV64_REG(b, BPF_REG_0));
	}
}

void emit_subprog_call(const struct scope *s)
{
	struct generator *gen = s->gen;
	u32 later = gen->nr_functions - s->function - 1;

	if (!later || gen->nr_calls == MAX_CALLS)
		return;
	emit_shuffle(s, BPF_REG_3);
	emit_address(s, BPF_REG_2, pick_place(s, ARGUMENT_SIZE, 8, NOT_FOR_HELPERS | UNALIGNED));
	emit_context(s, BPF_REG_1);
	gen->calls[gen->nr_calls].callee = s->function + 1 + below(s->c, later);
	gen->calls[gen->nr_calls++].at = emit_jump(s->c, CALL_SUBPROG);
	emit_recovery(s, true);
}

void emit_legacy_load(const struct scope *s)
{
	u32 size = size_code(1 << below(s->c, 3)), offset = below(s->c, 48);
	struct scope rest = *s;
	u8 index;

	if (s->c->kind != CASE_TC || s->function || !(s->numbers & BIT(BPF_REG_6)))
		return;
	rest.numbers &= ~BIT(BPF_REG_6);
	index = pick_number(&rest);
	emit_context(s, BPF_REG_6);
	if (one_in(s->c, 2))
		EMIT(s->c, BPF_LD_ABS(size, one_in(s->c, 8) ? SKF_NET_OFF + offset : offset));
	else
		EMIT(s->c, BPF_ALU64_IMM(BPF_AND, index, one_in(s->c, 8) ? -1 : 63),
		     BPF_LD_IND(size, index, offset - 2));
	/* The verifier takes R1 to R5 to be lost; translate/source.h does not. */
	if (!(s->c->abilities & MODEL))
		emit_recovery(&rest, true);
	EMIT(s->c, BPF_MOV64_REG(BPF_REG_6, BPF_REG_0));
}

void emit_model_call(const struct scope *s)
{
	enum case_helper helper = HELPER_MIX0 + below(s->c, LAST_MIXING_HELPER - HELPER_MIX0 + 1);

	emit_shuffle(s, BPF_REG_1);
	if (helper == HELPER_FAST)
		EMIT(s->c, CALL_HELPER(helper));
	else
		emit_helper(s, helper);
}

/* Memory that a helper changes although this call is not given its address. */
void emit_kept_pointer(const struct scope *s)
{
	emit_address(s, BPF_REG_1, pick_place(s, 8, 8, NOT_FOR_HELPERS | UNALIGNED));
	emit_helper(s, HELPER_KEEP);
	emit_store(s);
	emit_helper(s, HELPER_POKE);
	emit_load(s);
}

void emit_timer(const struct scope *s)
{
	EMIT(s->c, BPF_MOV64_IMM(REJIT_REG_AX, -16 - 8 * below(s->c, s->frame / 8 - 1)),
	     CALL_HELPER(HELPER_TIMER), BPF_ALU64_REG(BPF_XOR, pick_number(s), REJIT_REG_AX));
}

void emit_tail_call(const struct scope *s)
{
	if (s->function)
		return;
	if (!one_in(s->c, 4))
		EMIT(s->c, BPF_ALU32_IMM(BPF_AND, BPF_REG_3, 7));
	emit_context(s, BPF_REG_1);
	emit_map(s->c, BPF_REG_2, MAP_PROGRAMS);
	EMIT(s->c, BPF_RAW_INSN(REJIT_TAIL_CALL, 0, 0, 0, 0));
	emit_recovery(s, false);
}
