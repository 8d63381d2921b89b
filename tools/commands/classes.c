// SPDX-License-Identifier: GPL-2.0
/* "rejit classes": a back end's tables, read from the rows that the compiler itself uses. */
#include "tools/commands/commands.h"

static const char *const bank_names[] = {
	[REJIT_BANK_GENERAL]	= "general",
	[REJIT_BANK_FLAGS]	= "flags",
	[REJIT_BANK_RESERVED]	= "reserved",
};

static const char *const role_names[] = {
	[REJIT_OUT]	= "out",
	[REJIT_EARLY]	= "early",
	[REJIT_IN]	= "in",
	[REJIT_IMM]	= "imm",
	[REJIT_COND]	= "cond",
	[REJIT_LABEL]	= "label",
	[REJIT_ADDRESS]	= "address",
};

static const struct {
	enum rejit_trait trait;
	const char *name;
} traits[] = {
	{ REJIT_READS_FLAGS,	"reads-flags" },
	{ REJIT_WRITES_FLAGS,	"writes-flags" },
	{ REJIT_LOADS,		"loads" },
	{ REJIT_EFFECT,		"effect" },
	{ REJIT_JUMPS,		"jumps" },
	{ REJIT_COMMUTES,	"commutes" },
	{ REJIT_ZEROES_UPPER,	"zeroes-upper" },
	{ REJIT_KEEPS_UPPER,	"keeps-upper" },
};

/* Add each name to the JSON @array, and return them with runs shortened, as in "r0-r7, lr". */
static char *name_registers(const struct rejit_register *registers, u64 set, json_object *array)
{
	char *text = NULL;

	for (u64 rest = set; rest; rest &= rest - 1)
		put_text(array, NULL, registers[__ffs64(rest)].name);

	while (set) {
		u64 run = set & ~(set + (set & -set));
		const char *first = registers[__ffs64(run)].name;
		const char *last = registers[fls64(run) - 1].name;
		char *range = first == last ? xasprintf("%s", first)
					    : xasprintf("%s-%s", first, last);

		join(&text, range);
		free(range);
		set &= ~run;
	}
	return text;
}

static void show_class(const struct rejit_class *class, json_object *row)
{
	char *names = NULL;

	put_text(row, "name", class->name);
	put_text(row, "bank", bank_names[class->bank]);
	put_number(row, "count", hweight64(class->mask));
	if (class->registers)
		names = name_registers(class->registers, class->mask,
					 put_array(row, "registers"));
	print_line("%-12s %-9s %5d%s%s", class->name, bank_names[class->bank],
		   hweight64(class->mask), names ? "  " : "", names ?: "");
	free(names);
}

/* Each kind of immediate, the first time that a form names it. */
static void show_immediates(const struct rejit_target *backend, json_object *rows)
{
	const struct rejit_immediate **seen = NULL;
	size_t nr_seen = 0, at;

	print_line("%-20s %20s %20s  %s", "IMMEDIATE", "LEAST", "GREATEST", "STEP");
	for (unsigned int i = 0; i < backend->nr_forms; i++) {
		for (unsigned int n = 0; n < backend->forms[i].nr_operands; n++) {
			const struct rejit_operand_type *type = &backend->forms[i].operands[n];
			const struct rejit_immediate *kind = type->kind;
			json_object *row;

			for (at = 0; at < nr_seen && seen[at] != kind; at++)
				;
			if (rejit_is_register(type) || !kind || at < nr_seen)
				continue;
			append(seen, nr_seen) = kind;

			row = put_object(rows, NULL);
			put_text(row, "name", kind->name);
			json_object_object_add(row, "min", json_object_new_int64(kind->min));
			json_object_object_add(row, "max", json_object_new_int64(kind->max));
			put_number(row, "step", BIT_ULL(kind->scale));
			put_bool(row, "own_rule", kind->encode);
			print_line("%-20s %20lld %20lld  %llu%s", kind->name, kind->min, kind->max,
				   BIT_ULL(kind->scale), kind->encode ? ", by its own rule" : "");
		}
	}
	free(seen);
}

static void add_operand(char **text, json_object *row, const struct rejit_operand_type *type)
{
	const char *role = role_names[type->role], *name;
	char tie[16] = "", *operand;

	put_text(row, "role", role);
	if (rejit_is_register(type)) {
		name = type->class->name;
		put_text(row, "class", name);
	} else {
		name = type->kind ? type->kind->name : "any";
		put_text(row, "immediate", name);
	}
	if (type->tie) {
		put_number(row, type->tie == REJIT_SAME ? "same_as" : "next_after", type->other);
		snprintf(tie, sizeof(tie), " = %%%u%s", type->other,
			 type->tie == REJIT_SAME ? "" : " + 1");
	}
	operand = xasprintf("%s %s%s", role, name, tie);
	join(text, operand);
	free(operand);
}

/* Takes over @value, which is NULL if there is nothing to say. */
static void print_detail(const char *label, char *value)
{
	if (value)
		print_line("%20s %s%s", "", label, value);
	free(value);
}

static const struct rejit_register *general_registers(const struct rejit_target *backend)
{
	const struct rejit_class *class = backend->classes;

	while (!class->registers)
		class++;
	return class->registers;
}

static void show_rules(const struct rejit_target *backend, const struct rejit_form *form,
		       json_object *row)
{
	json_object *array = put_array(row, "operands");
	char *text = NULL;

	for (unsigned int i = 0; i < form->nr_operands; i++)
		add_operand(&text, put_object(array, NULL), &form->operands[i]);
	print_detail("", text);

	array = put_array(row, "traits");
	text = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++) {
		if (form->traits & traits[i].trait) {
			put_text(array, NULL, traits[i].name);
			join(&text, traits[i].name);
		}
	}
	print_detail("traits: ", text);

	array = put_array(row, "clobbers");
	text = name_registers(general_registers(backend), form->clobbers, array);
	print_detail("clobbers: ", text);
	array = put_array(row, "needs");
	print_detail("needs: ", form->needs ? name_features(backend, form->needs, array) : NULL);
}

static void show_form(const struct rejit_target *backend, const struct rejit_form *form,
		      json_object *row)
{
	put_text(row, "name", form->name);
	put_bool(row, "pseudo", !form->format);
	if (form->format) {
		char *opcode = xasprintf("0x%0*llx", 2 * form->format->size, form->opcode);

		put_text(row, "format", form->format->name);
		put_number(row, "bytes", form->format->size);
		put_text(row, "opcode", opcode);
		put_text(row, "syntax", form->syntax);
		print_line("%-20s %-16s %-14s %s", form->name, form->format->name, opcode,
			   form->syntax);
		free(opcode);
	} else {
		print_line("%-20s (pseudo)", form->name);
	}
	show_rules(backend, form, row);
}

enum exit_status cmd_classes(const struct args *args)
{
	const struct rejit_target *backend = choose_target(args)->backend;
	json_object *document = json_object_new_object(), *rows;
	char *features;

	put_text(document, "target", backend->name);
	put_number(document, "word_bytes", backend->word_size);
	put_bool(document, "big_endian", backend->big_endian);
	features = name_features(backend, U32_MAX, put_array(document, "features"));
	print_line("%s: %d-bit, %s-endian; features: %s", backend->name, 8 * backend->word_size,
		   backend->big_endian ? "big" : "little", features);
	free(features);

	print_line("%s", "");
	print_line("%-12s %-9s %5s  %s", "CLASS", "BANK", "COUNT", "REGISTERS");
	rows = put_array(document, "classes");
	for (unsigned int i = 0; i < backend->nr_classes; i++) {
		if (backend->classes[i].name)
			show_class(&backend->classes[i], put_object(rows, NULL));
	}

	print_line("%s", "");
	show_immediates(backend, put_array(document, "immediates"));

	print_line("%s", "");
	print_line("%-20s %-16s %-14s %s", "FORM", "FORMAT", "OPCODE", "SYNTAX");
	rows = put_array(document, "forms");
	for (unsigned int i = 0; i < backend->nr_forms; i++) {
		if (backend->forms[i].name)
			show_form(backend, &backend->forms[i], put_object(rows, NULL));
	}
	finish_json(document);
	return EXIT_DONE;
}
