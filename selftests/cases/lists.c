// SPDX-License-Identifier: GPL-2.0
/*
 * Lists of rules, which the compiler may turn into tables, with near misses among them.
 * The inputs lie on and beside the rules' edges.
 */
#include "cases/suite.h"

#define NR_KEYS		3
#define NR_TARGETS	6
#define MEMORY		BPF_REG_6
#define KEY(index)	(BPF_REG_7 + (index))
#define TEMP		BPF_REG_2
#define KEY_AT(index)	(8 + 8 * (index))

enum rule_kind {
	RULE_EQUAL, RULE_UNEQUAL, RULE_MASK, RULE_SHIFT, RULE_BETWEEN, RULE_OFFSET, RULE_TREE,
	NR_GOOD_KINDS,
	RULE_HOLES = NR_GOOD_KINDS, RULE_ANY_TEST, RULE_BOTH, RULE_STORE, RULE_RELOAD, RULE_SKIP,
	NR_KINDS
};

/* All that a case's inputs must know of it follows from its seed. */
struct style {
	u32 nr_rules, nr_keys, nr_targets;
	u32 kinds;		/* a bit for each good one */
	u32 size, bits;		/* of a key, and of the part that the rules vary */
	u32 span_bits;		/* of each rule's range, or 0 if that varies */
	bool big_endian;	/* the keys are, in memory */
	bool swaps;		/* the program swaps them, rather than its constants */
	bool numbered;		/* each rule sets the result */
	bool flawed;
};

/* The keys from @first on, as many as @span_bits count. */
struct rule {
	u32 first, span_bits;
};

static struct style style_of(const struct test_case *c)
{
	u64 random = c->seed;
	struct style s = { .size = random_below(&random, 3) ? 4 : 1 + !!random_below(&random, 4) };

	s.nr_rules = 8 + random_below(&random, random_below(&random, 4) ? 80 : 300);
	s.nr_keys = 1 + random_below(&random, 2) * random_below(&random, NR_KEYS);
	s.nr_targets = 1 + random_below(&random, 2) * random_below(&random, NR_TARGETS);
	s.kinds = BIT(random_below(&random, NR_GOOD_KINDS));
	s.kinds |= random_below(&random, 2) * random_below(&random, BIT(NR_GOOD_KINDS));
	s.bits = 8 * s.size - random_below(&random, 2) * random_below(&random, 6 * s.size);
	s.span_bits = random_below(&random, 2) * random_below(&random, s.bits / 2);
	s.big_endian = random_below(&random, 2);
	s.swaps = s.big_endian && random_below(&random, 2);
	s.numbered = !random_below(&random, 4);
	s.flawed = !random_below(&random, 3);
	return s;
}

static u32 key_ones(const struct style *s)
{
	return U32_MAX >> (32 - 8 * s->size);
}

static struct rule rule_of(const struct test_case *c, const struct style *s, u32 number)
{
	u64 random = c->seed + number + 1;
	u32 varying = U32_MAX >> (32 - s->bits);
	u32 value = random_below(&random, 16) ? random_next(&random) : random_operand(&random);
	u32 span_bits = s->span_bits ?: random_below(&random, s->bits / 2);

	value = (value & varying) | ((u32)c->seed & ~varying);
	return (struct rule){ value & key_ones(s) & U32_MAX << span_bits, span_bits };
}

static u32 reversed(const struct style *s, u32 value)
{
	return CASE_BIG_ENDIAN ? value : swab32(value) >> (32 - 8 * s->size);
}

static void choose_keys(const struct test_case *c, u32 run, u64 *memory)
{
	const struct style s = style_of(c);
	u64 random = c->seed ^ run << 8;
	u32 i;

	for (i = 0; i < NR_KEYS; i++) {
		struct rule rule = rule_of(c, &s, random_below(&random, s.nr_rules));
		u32 key = rule.first + (random_below(&random, 2) << rule.span_bits);

		key += random_below(&random, 2) * (random_below(&random, 3) - 1);
		if (!random_below(&random, 6))
			key = random_operand(&random);
		key = s.big_endian ? reversed(&s, key) : key;
		key = CASE_BIG_ENDIAN ? key << (32 - 8 * s.size) : key;
		memcpy(&memory[KEY_AT(i) / 8], &key, sizeof(key));
	}
}

static void emit_key(struct test_case *c, const struct style *s, u32 index)
{
	EMIT(c, BPF_LDX_MEM(size_code(s->size), KEY(index), MEMORY, KEY_AT(index)));
	if (s->swaps && s->size > 1)
		EMIT(c, BPF_ENDIAN(BPF_FROM_BE, KEY(index), 8 * s->size));
}

/* A constant to match the key as it is in its register. */
static u32 like_key(const struct style *s, u32 value)
{
	return s->big_endian && !s->swaps ? reversed(s, value) : value & key_ones(s);
}

/* Put the key in TEMP as a number. */
static void emit_number_of(struct test_case *c, const struct style *s, u8 key)
{
	EMIT(c, BPF_MOV32_REG(TEMP, key));
	if (s->big_endian && !s->swaps && s->size > 1)
		EMIT(c, BPF_ENDIAN(BPF_FROM_BE, TEMP, 8 * s->size));
}

/* Returns the jump that is taken if the rule matches, which is its last instruction. */
static struct bpf_insn emit_test(struct test_case *c, const struct style *s, enum rule_kind kind,
				 u8 key, struct rule rule)
{
	static const u8 tests[] = {
		BPF_JGT, BPF_JGE, BPF_JLT, BPF_JLE, BPF_JSGT, BPF_JSGE, BPF_JSLT, BPF_JSLE,
		BPF_JSET,
	};
	u32 span = BIT(rule.span_bits), mask = -span, value = like_key(s, rule.first);

	if (kind >= RULE_SHIFT && kind <= RULE_TREE)
		emit_number_of(c, s, key);
	switch (kind) {
	case RULE_UNEQUAL:
		EMIT(c, BPF_JMP32_IMM(BPF_JNE, key, value, 1));
		return GOTO;
	case RULE_HOLES:
		mask &= ~BIT(below(c, 8 * s->size));
		fallthrough;
	case RULE_MASK:
		EMIT(c, BPF_MOV32_REG(TEMP, key), BPF_ALU32_IMM(BPF_AND, TEMP, like_key(s, mask)));
		return BPF_JMP32_IMM(BPF_JEQ, TEMP, value, 0);
	case RULE_SHIFT:
		EMIT(c, BPF_ALU32_IMM(BPF_RSH, TEMP, rule.span_bits));
		return BPF_JMP32_IMM(BPF_JEQ, TEMP, rule.first >> rule.span_bits, 0);
	case RULE_BETWEEN:
		EMIT(c, BPF_JMP32_IMM(BPF_JLT, TEMP, rule.first, 1));
		return BPF_JMP32_IMM(one_in(c, 8) ? BPF_JSLT : BPF_JLT, TEMP, rule.first + span, 0);
	case RULE_OFFSET:
		if (one_in(c, 4))
			EMIT(c, BPF_ALU32_IMM(BPF_AND, TEMP, U32_MAX << below(c, 4)));
		EMIT(c, BPF_ALU32_IMM(BPF_SUB, TEMP, rule.first - below(c, 2)));
		if (s->size < 4 || one_in(c, 16))
			EMIT(c, BPF_ALU32_IMM(BPF_AND, TEMP, key_ones(s) >> 8 * one_in(c, 16)));
		return BPF_JMP32_IMM(BPF_JLE, TEMP, span - below(c, 2), 0);
	case RULE_TREE:
		EMIT(c, BPF_JMP32_IMM(BPF_JSGT, TEMP, rule.first, 2),
		     BPF_JMP32_IMM(BPF_JEQ, TEMP, rule.first, 2), BPF_JMP_A(2),
		     BPF_JMP32_IMM(BPF_JNE, TEMP, rule.first + span, 1));
		return GOTO;
	case RULE_ANY_TEST:
		emit_number_of(c, s, key);
		if (one_in(c, 2))
			EMIT(c, BPF_ALU32_IMM(one_in(c, 2) ? BPF_RSH : BPF_ARSH, TEMP,
					      below(c, 32)));
		if (one_in(c, 2))
			EMIT(c, BPF_ALU32_IMM(BPF_ADD, TEMP, random_operand(&c->random)));
		if (one_in(c, 2))
			EMIT(c, BPF_ALU32_IMM(BPF_AND, TEMP, key_ones(s)));
		return BPF_RAW_INSN((one_in(c, 4) ? BPF_JMP : BPF_JMP32) | PICK(c, tests), TEMP,
				    0, 0, one_in(c, 2) ? rule.first : random_operand(&c->random));
	case RULE_BOTH:
		EMIT(c, BPF_JMP32_IMM(BPF_JNE, key, value, 1));
		return BPF_JMP32_IMM(BPF_JSET, KEY(below(c, NR_KEYS)), 1, 0);
	case RULE_STORE:
		EMIT(c, BPF_STX_MEM(BPF_W, MEMORY, TEMP, KEY_AT(below(c, NR_KEYS + 1))));
		break;
	case RULE_RELOAD:
		emit_key(c, s, key - KEY(0));
		break;
	default:
		break;
	}
	return BPF_JMP32_IMM(BPF_JEQ, key, value, 0);
}

static enum rule_kind pick_kind(struct test_case *c, const struct style *s)
{
	enum rule_kind kind;

	if (s->flawed && one_in(c, 24))
		return NR_GOOD_KINDS + below(c, NR_KINDS - NR_GOOD_KINDS);
	do
		kind = below(c, NR_GOOD_KINDS);
	while (!(s->kinds & BIT(kind)));
	return kind;
}

/* The targets come first, and each falls into the next. A packet that matches nothing takes all. */
static void emit_targets(struct test_case *c, const struct style *s, u32 *targets)
{
	u32 over = emit_jump(c, GOTO), i;

	for (i = 0; i <= s->nr_targets; i++) {
		targets[i] = c->nr_insns;
		EMIT(c, BPF_ALU64_IMM(BPF_MUL, BPF_REG_0, 3), BPF_ALU64_IMM(BPF_ADD, BPF_REG_0, 1));
	}
	if (s->flawed && one_in(c, 2))
		EMIT(c, BPF_ALU64_REG(BPF_XOR, BPF_REG_0, TEMP));
	emit_exit(c, BPF_REG_0);
	land(c, over);
}

static void emit_list(struct test_case *c, const struct style *s)
{
	u32 targets[NR_TARGETS + 1], target = 1, skipping = 0, i;

	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	for (i = 0; i < NR_KEYS; i++)
		emit_key(c, s, i);
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 0), BPF_MOV64_IMM(TEMP, 0));
	emit_targets(c, s, targets);
	for (i = 0; i < s->nr_rules; i++) {
		enum rule_kind kind = pick_kind(c, s);
		u32 span = span_open(c), jump;

		if (s->numbered)
			EMIT(c, BPF_MOV64_IMM(BPF_REG_0, s->flawed && one_in(c, 24) ? -i : i));
		if (one_in(c, 3))
			target = 1 + below(c, s->nr_targets);
		jump = emit_jump(c, emit_test(c, s, kind, KEY(below(c, s->nr_keys)),
					      rule_of(c, s, i)));
		aim(c, jump, targets[target]);
		span_close(c, span);
		if (skipping)
			land(c, skipping);
		skipping = kind == RULE_SKIP ? jump : 0;
	}
	aim(c, emit_jump(c, GOTO), targets[0]);
}

/* As a firewall has them: one key, one verdict, and no flaw. */
void build_plain_list(struct test_case *c, u32 nr_rules, bool prefixes)
{
	name_case(c, "%u %s", nr_rules, prefixes ? "networks" : "hosts");
	emit_list(c, &(struct style){
		.nr_rules = nr_rules, .nr_keys = 1, .nr_targets = 1, .size = 4, .bits = 32,
		.kinds = BIT(prefixes ? RULE_MASK : RULE_EQUAL), .big_endian = true,
	});
}

static bool build_lists(struct test_case *c, u32 number)
{
	const struct style s = style_of(c);

	if (number % 4 == 3)
		return build_classic_list(c);
	name_case(c, "%u rules on %u keys", s.nr_rules, s.nr_keys);
	c->nr_runs = 96;
	c->memory_size = KEY_AT(NR_KEYS + 1);
	c->prepare = choose_keys;
	emit_list(c, &s);
	return true;
}

const struct suite lists_suite = { "lists", NULL, build_lists };
