// SPDX-License-Identifier: GPL-2.0
/*
 * usage: forms TARGET [IMAGE]
 *
 * Make samples of every row: each register of each class, and each edge and each
 * bit of each immediate. Print them for the assembler or, given what it made of
 * them at BASE, compare that with the encoder's bytes. A row that changes the
 * flags must also say so.
 */
#include <err.h>
#include <regex.h>

#include "cases/suite.h"
#include "compiler/targets.h"
#include "translate/emit/emit.h"

#define BASE		0x40000000
/* Each sample lies in a slot of its own, so that a wrong length spoils no other. */
#define SLOT_SIZE	16
#define FILL		0xee
/* No image is as large as the reach of the longest branches. */
#define MAX_DISTANCE	(1 << 28)
#define RANDOM_SAMPLES	24
#define MAX_TRIES	10000
#define MAX_REPORTS	4

struct sample {
	struct rejit_insn insn;
	union rejit_operand op[REJIT_MAX_OPERANDS];
	s64 values[REJIT_MAX_OPERANDS];
	struct rejit_insn label;
};

static const struct rejit_target *target;
static const struct test_level *levels;
static regex_t sets_flags;
static FILE *image;
static u64 seed;
static u32 nr_slots, nr_refused, nr_wrong;

static bool is_displacement(const struct rejit_operand_type *type)
{
	return type->role == REJIT_LABEL || type->role == REJIT_ADDRESS;
}

/* The tables' rule, stated again without the code that is under test. */
static bool is_legal(const struct rejit_operand_type *type, s64 value)
{
	const struct rejit_immediate *kind = type->kind;
	u32 bits;

	if (rejit_is_register(type))
		return value < REJIT_NO_REG && type->class->mask >> value & 1;
	return value >= kind->min && value <= kind->max && !(value & (BIT_ULL(kind->scale) - 1)) &&
	       (!kind->encode || kind->encode(value, &bits));
}

static s64 random_value(const struct rejit_operand_type *type)
{
	const struct rejit_immediate *kind = type->kind;
	u64 span, offset = random_operand(&seed);

	if (rejit_is_register(type))
		return random_below(&seed, fls64(type->class->mask));
	if (kind->nr_samples && !random_below(&seed, 4))
		return kind->samples[random_below(&seed, kind->nr_samples)];
	if (type->role == REJIT_LABEL)
		offset = (s32)offset >> 4;
	if (is_legal(type, offset))
		return offset;
	if (type->role == REJIT_LABEL && kind->max > MAX_DISTANCE)
		return 0;
	span = (u64)kind->max - kind->min + 1;
	return kind->min + ((span ? offset % span : offset) >> kind->scale << kind->scale);
}

/* Turn the values into operands of an instruction at @address. Returns the image's base. */
static u64 bind(struct sample *s, u64 address)
{
	const struct rejit_form *form = s->insn.form;
	u32 i;

	for (i = 0; i < form->nr_operands; i++) {
		const struct rejit_operand_type *type = &form->operands[i];
		s64 value = s->values[i];

		if (rejit_is_register(type))
			s->op[i] = (union rejit_operand){ .value = value, .reg = value };
		else if (is_displacement(type))
			s->op[i].imm = rejit_pc(type->kind, address) + value;
		else
			s->op[i].imm = value;
		if (type->role == REJIT_LABEL) {
			value = s->op[i].imm - address;
			s->insn.offset = value < 0 ? -value : 0;
			s->label.offset = value < 0 ? 0 : value;
			s->op[i].label = &s->label;
		}
	}
	return address - s->insn.offset;
}

/* Give random legal values to all operands but @fixed, which has @value. */
static bool complete(struct sample *s, u32 fixed, s64 value)
{
	const struct rejit_form *form = s->insn.form;
	u32 i, tries;

	for (tries = 0; tries < MAX_TRIES; tries++) {
		for (i = 0; i < form->nr_operands; i++) {
			const struct rejit_operand_type *type = &form->operands[i];

			do
				s->values[i] = i == fixed ? value : random_value(type);
			while (!is_legal(type, s->values[i]) && i != fixed && ++tries < MAX_TRIES);
			if (type->tie && i != fixed)
				s->values[i] = s->values[type->other] + (type->tie == REJIT_NEXT);
		}
		bind(s, BASE);
		if (rejit_operands_fit(form, s->op))
			return true;
		/* A register can be in its class, and still be ruled out by a tie. */
		tries += MAX_TRIES / 400;
	}
	return false;
}

static void complain(const struct sample *s, u64 base, const char *why)
{
	char text[128];

	if (nr_wrong++ >= MAX_REPORTS)
		return;
	rejit_format_insn(&s->insn, base, text, sizeof(text));
	test_log("%s: %s", text, why);
}

static void compare(const struct sample *s, u64 base, u32 skew)
{
	u8 ours[SLOT_SIZE], theirs[SLOT_SIZE];
	char why[128];
	u32 i;

	if (fread(theirs, sizeof(theirs), 1, image) != 1)
		errx(1, "the image is too short");
	memset(ours, FILL, sizeof(ours));
	if (!rejit_encode_insn(target, &s->insn, base, ours + skew)) {
		complain(s, base, "the encoder refuses it");
	} else if (memcmp(ours, theirs, SLOT_SIZE)) {
		strcpy(why, "ours/theirs");
		for (i = skew; i < skew + 8; i++)
			sprintf(why + strlen(why), " %02x/%02x", ours[i], theirs[i]);
		complain(s, base, why);
	}
}

/* The assembler, like the compiler, takes the first of a chain of equally short rows that fits. */
static bool is_shadowed(const struct sample *s)
{
	const struct rejit_form *form = s->insn.form, *other;

	for (other = target->forms; other < target->forms + target->nr_forms; other++)
		if (other->shorter == form && other->format->size == form->format->size &&
		    rejit_operands_fit(other, s->op))
			return true;
	return false;
}

/* Slots alternate in alignment, which some displacements depend on. */
static void use(struct sample *s)
{
	u32 skew = nr_slots % 2 * target->code_unit, offset = nr_slots * SLOT_SIZE + skew;
	u64 base = bind(s, BASE + offset);
	char text[128];

	if (is_shadowed(s))
		return;
	nr_slots++;
	if (image) {
		compare(s, base, skew);
		return;
	}
	rejit_format_insn(&s->insn, base, text, sizeof(text));
	printf(".org %u, %#x; %s /* %s */\n", offset, FILL, text, s->insn.form->name);
}

/* An illegal value among legal ones must be refused, and never masked. */
static void try_illegal(struct sample *s, u32 index, s64 value)
{
	u8 bytes[SLOT_SIZE];
	char why[64];
	u64 base;

	if (!complete(s, U32_MAX, 0))
		return;
	s->values[index] = value;
	base = bind(s, BASE);
	nr_refused++;
	if (!rejit_encode_insn(target, &s->insn, base, bytes))
		return;
	snprintf(why, sizeof(why), "encoded although operand %u is %lld", index, value);
	complain(s, base, why);
}

static void try_value(struct sample *s, u32 index, s64 value)
{
	const struct rejit_operand_type *type = &s->insn.form->operands[index];

	if (type->role == REJIT_LABEL && (value > MAX_DISTANCE || value < -MAX_DISTANCE))
		return;
	if (!is_legal(type, value))
		try_illegal(s, index, value);
	else if (complete(s, index, value))
		use(s);
}

static void try_immediates(struct sample *s, u32 index)
{
	const struct rejit_immediate *kind = s->insn.form->operands[index].kind;
	const u64 unit = BIT_ULL(kind->scale), least = kind->min, most = kind->max;
	const s64 edges[] = {
		least - unit, least, least + 1, least + unit, most - unit, most, most + unit,
		0, -unit,
	};
	u32 i;

	for (i = 0; i < ARRAY_SIZE(edges); i++)
		try_value(s, index, edges[i]);
	for (i = 0; i < kind->nr_samples; i++)
		try_value(s, index, kind->samples[i]);
	for (i = 0; i < fls64(most - least); i++)
		try_value(s, index, BIT_ULL(i));
	for (i = 0; most - least < 64 && i < most - least; i++)
		try_value(s, index, least + i);
}

static u32 nr_registers(void)
{
	u64 all = 0;
	u32 i;

	for (i = 0; i < target->nr_classes; i++)
		if (target->classes[i].bank == REJIT_BANK_GENERAL)
			all |= target->classes[i].mask;
	return fls64(all);
}

static bool has_right_flags(const struct rejit_form *form)
{
	bool writes = !regexec(&sets_flags, form->syntax, 0, NULL, 0);

	if (writes == !!(form->traits & REJIT_WRITES_FLAGS))
		return true;
	if (image)
		test_log("%s: it %s the flags", form->syntax, writes ? "changes" : "keeps");
	return false;
}

/* The assembler is to know nothing that the row does not ask for. */
static void print_level(const struct rejit_form *form)
{
	const struct test_level *level = levels;

	while (level->features & ~form->needs)
		level++;
	puts(level->directive);
}

static bool try_row(const struct rejit_form *form)
{
	struct sample s = { .insn.form = form };
	u32 first_slot = nr_slots, i, reg;

	nr_wrong = 0;
	if (!image)
		print_level(form);
	for (i = 0; i < form->nr_operands; i++) {
		if (!rejit_is_register(&form->operands[i])) {
			try_immediates(&s, i);
			continue;
		}
		nr_wrong += form->operands[i].class->bank != REJIT_BANK_GENERAL;
		for (reg = 0; reg < nr_registers(); reg++)
			try_value(&s, i, reg);
	}
	for (i = 0; i < (form->nr_operands ? RANDOM_SAMPLES : 1); i++)
		if (complete(&s, U32_MAX, 0))
			use(&s);
	return has_right_flags(form) && !nr_wrong && nr_slots > first_slot;
}

int main(int argc, char **argv)
{
	const struct rejit_form *form, *end;
	const struct test_target *tested;
	u32 nr_rows = 0;

	if (argc != 2 && argc != 3)
		errx(2, "usage: forms TARGET [IMAGE]");
	tested = test_target_named(argv[1]);
	if (regcomp(&sets_flags, tested->sets_flags, REG_EXTENDED | REG_NOSUB))
		errx(1, "not a regular expression: %s", tested->sets_flags);
	target = tested->target;
	levels = tested->levels;
	end = target->forms + target->nr_forms;
	image = argv[2] ? fopen(argv[2], "r") : NULL;
	if (argv[2] && !image)
		err(1, "%s", argv[2]);

	for (form = target->forms; form < end; form++)
		nr_rows += !!form->format;
	if (image)
		plan(nr_rows);
	for (form = target->forms; form < end; form++) {
		bool right = form->format && try_row(form);

		if (form->format && image)
			report(right, target->name, form->name);
	}
	if (!image)
		return printf(".org %u, %#x\n", nr_slots * SLOT_SIZE, FILL) < 0;
	test_log("%u instructions compared, and %u illegal ones tried", nr_slots, nr_refused);
	finish_tests();
}
