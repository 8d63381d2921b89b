// SPDX-License-Identifier: GPL-2.0
/*
 * Lists of rules as generators write them, with near misses among them. Each rule is one of
 * a few templates: some tests that must all pass, each of which loads its field again. An
 * input matches one rule or several, or does but for one field.
 */
#include "cases/suite.h"

#define MAX_TEMPLATES	3
#define MAX_TESTS	4
#define NR_FIELDS	6
#define FIELD_AT(field)	(8 + 8 * (field))
#define COUNTER_AT	FIELD_AT(NR_FIELDS)

#define MEMORY		BPF_REG_6
#define FIRST_FIELD	BPF_REG_7	/* if it is kept in a register */
#define MAYBE		BPF_REG_8	/* a map's value, or NULL */
#define SUM		BPF_REG_9
#define VALUE		BPF_REG_1
#define TEMP		BPF_REG_2
#define POINTER_SLOT	(-8)

static const u8 field_sizes[NR_FIELDS] = { 1, 2, 4, 4, 8, 8 };

enum test_kind { TEST_EQUAL, TEST_PREFIX, TEST_RANGE, TEST_EITHER, TEST_UNEQUAL, NR_TEST_KINDS };
enum ending { END_RETURN, END_JUMP, END_COUNT, NR_ENDINGS };

enum flaw {
	FLAW_STORE,		/* to a field, before the rule */
	FLAW_CALL,		/* likewise */
	FLAW_CONTINUE,		/* a match changes a field, and goes on with the next rule */
	FLAW_SKIP,		/* a late test that fails skips the next rule */
	FLAW_KEEP,		/* a value that the rule has loaded is used after the list */
	FLAW_POINTER,		/* the rule reads memory that is there only if a test says so */
	NO_FLAW,
	ANY_FLAW,
};

/* @choices is how many constants the rules have for the field, or 0 if each has its own. */
struct test {
	u8 field, choices;
	enum test_kind kind;
};

/* All that a case's inputs must know of it follows from its seed. */
struct policy {
	struct template {
		u32 nr_tests;
		struct test tests[MAX_TESTS];
	} templates[MAX_TEMPLATES];
	u32 nr_templates, nr_rules, nr_verdicts;
	enum flaw flaw;
	u32 flaw_odds;
	u64 varying;		/* the bits in which a field's constants differ */
	enum ending ending;
	bool alternates, indirect, keeps_first;
};

static u64 field_ones(u32 field)
{
	return U64_MAX >> (64 - 8 * field_sizes[field]);
}

static void choose_template(struct template *t, u64 *random, bool equalities)
{
	static const u8 choices[] = { 1, 1, 1, 2, 3, 6, 20, 0 };
	u32 key, i;

	t->nr_tests = 1 + random_below(random, MAX_TESTS);
	key = random_below(random, t->nr_tests);
	for (i = 0; i < t->nr_tests; i++) {
		struct test *test = &t->tests[i];

		test->field = i < key && random_below(random, 4) ? i :
			      1 + random_below(random, NR_FIELDS - 1);
		test->choices = choices[random_below(random, ARRAY_SIZE(choices))];
		if (i >= key && random_below(random, 4))
			test->choices = 0;
		test->kind = equalities || random_below(random, 2) ? TEST_EQUAL :
			     random_below(random, NR_TEST_KINDS);
	}
}

static struct policy policy_of(const struct test_case *c)
{
	static const u64 varying[] = { U64_MAX, U64_MAX, U32_MAX, ~(u64)U32_MAX | 0xff, 0xff3f };
	u64 random = c->seed;
	struct policy p = { .nr_templates = 1 + random_below(&random, MAX_TEMPLATES) };
	struct test *twin;
	u32 i;

	for (i = 0; i < p.nr_templates; i++)
		choose_template(&p.templates[i], &random, c->seed & 2);
	/* Twins differ only in one field, and the two have one size. */
	if (random_below(&random, 2)) {
		p.templates[1] = p.templates[0];
		twin = &p.templates[1].tests[random_below(&random, p.templates[1].nr_tests)];
		twin->field ^= twin->field > 1;
	}
	p.nr_rules = 8 + random_below(&random, 40 * p.nr_templates);
	p.nr_verdicts = 1 + random_below(&random, 2) * random_below(&random, p.nr_rules);
	p.flaw = random_below(&random, 3) ? random_below(&random, ANY_FLAW + 1) : NO_FLAW;
	p.flaw_odds = 1 << random_below(&random, 6);
	p.varying = varying[random_below(&random, ARRAY_SIZE(varying))];
	p.ending = random_below(&random, NR_ENDINGS);
	p.alternates = random_below(&random, 2);
	p.indirect = random_below(&random, 2);
	p.keeps_first = random_below(&random, 2);
	return p;
}

static const struct template *template_of(const struct test_case *c, const struct policy *p,
					  u32 rule)
{
	u64 random = c->seed + rule;

	return &p->templates[(p->alternates ? rule : (u32)random_next(&random)) % p->nr_templates];
}

static u64 constant_of(const struct test_case *c, const struct policy *p, const struct test *test,
		       u32 rule)
{
	u64 random = ~c->seed + (rule << 8) + test->field;

	if (test->choices)
		random = c->seed - (random_below(&random, test->choices) << 8) - test->field;
	return (c->seed ^ (random_next(&random) & p->varying)) & field_ones(test->field);
}

static void set_field(u64 *memory, u32 field, u64 value)
{
	memory[FIELD_AT(field) / 8] = value << (CASE_BIG_ENDIAN ? 64 - 8 * field_sizes[field] : 0);
}

static void choose_fields(const struct test_case *c, u32 run, u64 *memory)
{
	const struct policy p = policy_of(c);
	u64 random = c->seed ^ run << 8, value;
	u32 rule = random_below(&random, p.nr_rules), matches, i;

	for (matches = 1 + random_below(&random, 4); matches--;) {
		const struct template *t;

		/* The rule before the last one hides that, unless it fails. */
		rule = rule && random_below(&random, 2) ? rule - 1 :
							  random_below(&random, p.nr_rules);
		t = template_of(c, &p, rule);
		for (i = 0; i < t->nr_tests; i++) {
			/* Another rule's constant makes a partial match of both. */
			value = constant_of(c, &p, &t->tests[i], random_below(&random, 6) ? rule :
					    random_below(&random, p.nr_rules));
			if (!random_below(&random, 6))
				value ^= BIT_ULL(random_below(&random, 64));
			set_field(memory, t->tests[i].field, value);
		}
	}
}

static u8 emit_field(struct test_case *c, const struct policy *p, u32 field)
{
	if (!field && p->keeps_first)
		return FIRST_FIELD;
	if (p->indirect)
		EMIT(c, BPF_LDX_MEM(BPF_DW, VALUE, BPF_REG_10, POINTER_SLOT));
	EMIT(c, BPF_LDX_MEM(size_code(field_sizes[field]), VALUE, p->indirect ? VALUE : MEMORY,
			    FIELD_AT(field)));
	return VALUE;
}

static u32 jump_if(struct test_case *c, u8 op, u8 reg, u64 constant)
{
	emit_constant(c, TEMP, constant);
	return emit_jump(c, BPF_JMP_REG(op, reg, TEMP, 0));
}

/* Adds to @failures the jumps that are taken if the test fails, and returns how many. */
static u32 emit_test(struct test_case *c, const struct policy *p, const struct test *test,
		     u64 constant, u32 *failures)
{
	u8 reg = emit_field(c, p, test->field);
	u32 size = field_sizes[test->field], passed;
	u64 mask = field_ones(test->field) & U64_MAX << (u32)constant % 251 % (4 * size);

	switch (test->kind) {
	case TEST_PREFIX:
		if (c->seed & 1)
			mask = swab64(mask) >> (64 - 8 * size);
		emit_constant(c, TEMP, mask);
		EMIT(c, BPF_MOV64_REG(VALUE, reg), BPF_ALU64_REG(BPF_AND, VALUE, TEMP));
		*failures = jump_if(c, BPF_JNE, VALUE, constant & mask);
		return 1;
	case TEST_RANGE:
		failures[0] = jump_if(c, BPF_JLT, reg, constant & mask);
		failures[1] = jump_if(c, BPF_JGT, reg, constant);
		return 2;
	case TEST_EITHER:
		passed = jump_if(c, BPF_JEQ, reg, constant);
		*failures = jump_if(c, BPF_JNE, emit_field(c, p, test->field), constant ^ 4);
		land(c, passed);
		return 1;
	default:
		*failures = jump_if(c, test->kind == TEST_EQUAL ? BPF_JNE : BPF_JEQ, reg, constant);
		return 1;
	}
}

/* Give some field the value that a later rule looks for. */
static void emit_change(struct test_case *c, const struct policy *p, u32 rule)
{
	u32 later = rule + below(c, p->nr_rules - rule);
	const struct template *t = template_of(c, p, later);
	const struct test *test = &t->tests[below(c, t->nr_tests)];

	emit_constant(c, TEMP, constant_of(c, p, test, later));
	EMIT(c, BPF_STX_MEM(size_code(field_sizes[test->field]), MEMORY, TEMP,
			    FIELD_AT(test->field)));
}

static void emit_lookup(struct test_case *c)
{
	EMIT(c, BPF_MOV64_REG(BPF_REG_2, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -12),
	     BPF_ST_MEM(BPF_W, BPF_REG_2, 0, 0));
	emit_map(c, BPF_REG_1, MAP_HASH);
	EMIT(c, CALL_HELPER(HELPER_LOOKUP));
}

static void emit_ending(struct test_case *c, const struct policy *p, u32 rule, u32 end)
{
	if (p->ending == END_COUNT)
		EMIT(c, BPF_ST_MEM(BPF_W, MEMORY, COUNTER_AT, rule));
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 1 + rule % p->nr_verdicts));
	if (p->ending == END_JUMP)
		aim(c, emit_jump(c, GOTO), end);
	else
		EMIT(c, BPF_EXIT_INSN());
}

/* Returns a jump that is to skip the next rule, or 0. */
static u32 emit_rule(struct test_case *c, const struct policy *p, u32 rule, u32 end)
{
	const struct template *t = template_of(c, p, rule);
	u32 failures[2 * MAX_TESTS + 2], count = 0, skip = 0, i;
	enum flaw flaw = one_in(c, p->flaw_odds) ? p->flaw : NO_FLAW;

	if (flaw == ANY_FLAW)
		flaw = below(c, NO_FLAW);
	if (flaw == FLAW_STORE)
		emit_change(c, p, rule);
	if (flaw == FLAW_CALL)
		emit_lookup(c);
	if (flaw == FLAW_POINTER) {
		failures[count++] = emit_jump(c, BPF_JMP_IMM(BPF_JEQ, MAYBE, 0, 0));
		EMIT(c, BPF_LDX_MEM(BPF_B, VALUE, MAYBE, 0));
		failures[count++] = emit_jump(c, BPF_JMP_IMM(BPF_JEQ, VALUE, rule, 0));
	}
	for (i = 0; i < t->nr_tests; i++) {
		count += emit_test(c, p, &t->tests[i], constant_of(c, p, &t->tests[i], rule),
				   failures + count);
		if (flaw == FLAW_KEEP && !i) {
			u8 kept = emit_field(c, p, below(c, NR_FIELDS));

			EMIT(c, BPF_ALU64_REG(BPF_ADD, SUM, kept));
		}
	}
	if (flaw == FLAW_SKIP && count > 1)
		skip = failures[--count];
	if (flaw == FLAW_CONTINUE)
		emit_change(c, p, rule);
	else
		emit_ending(c, p, rule, end);
	while (count)
		land(c, failures[--count]);
	return skip;
}

static void emit_policy(struct test_case *c, const struct policy *p)
{
	u32 over, end, skip = 0, later, span, rule;

	emit_lookup(c);
	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	EMIT(c, BPF_MOV64_REG(MAYBE, BPF_REG_0), BPF_MOV64_IMM(SUM, 0),
	     BPF_STX_MEM(BPF_DW, BPF_REG_10, MEMORY, POINTER_SLOT),
	     BPF_LDX_MEM(BPF_B, FIRST_FIELD, MEMORY, FIELD_AT(0)));
	over = emit_jump(c, GOTO);
	end = c->nr_insns;
	EMIT(c, BPF_ALU64_REG(BPF_XOR, BPF_REG_0, SUM));
	emit_exit(c, BPF_REG_0);
	land(c, over);
	for (rule = 0; rule < p->nr_rules; rule++) {
		span = span_open(c);
		later = emit_rule(c, p, rule, end);
		span_close(c, span);
		if (skip)
			land(c, skip);
		skip = later;
	}
	if (skip)
		land(c, skip);
	EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 0));
	aim(c, emit_jump(c, GOTO), end);
}

/* Each rule tests the protocol, a 64-bit address and a port. With two templates, either address. */
void build_plain_policy(struct test_case *c, u32 nr_rules, u32 nr_templates)
{
	name_case(c, "%u rules of %u kinds", nr_rules, nr_templates);
	emit_policy(c, &(struct policy){
		.templates[0] = { 3, { { .field = 0, .choices = 1 }, { 4 }, { 1 } } },
		.templates[1] = { 3, { { .field = 0, .choices = 1 }, { 5 }, { 1 } } },
		.nr_templates = nr_templates, .nr_rules = nr_rules, .nr_verdicts = 3,
		.flaw = NO_FLAW, .flaw_odds = 1, .varying = U64_MAX, .indirect = true,
	});
}

static bool build_policies(struct test_case *c, u32 number)
{
	const struct policy p = policy_of(c);

	name_case(c, "%u rules of %u kinds", p.nr_rules, p.nr_templates);
	c->nr_runs = 128;
	c->memory_size = COUNTER_AT + 8;
	c->prepare = choose_fields;
	emit_policy(c, &p);
	return true;
}

const struct suite policies_suite = { "policies", NULL, build_policies };
