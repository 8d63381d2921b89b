// SPDX-License-Identifier: GPL-2.0
/*
 * An object's functions, and which of them are programs. Older compilers and assemblers
 * give a symbol no type or size, and strip removes it. So a function also starts where a
 * section does and wherever a call leads, and lasts until the next.
 */
#include "tools/offline/offline.h"

struct code_place object_callee(const struct object *object, const struct section *section,
				u32 index)
{
	struct bpf_insn insn = object_insn(object, section, index);
	u64 distance = ((s64)insn.imm + 1) * INSN_SIZE;
	const struct symbol *symbol;

	if (insn.code != (BPF_JMP | BPF_CALL))
		return (struct code_place){};
	if (!section->relocations[index])
		return (struct code_place){ insn.src_reg == BPF_PSEUDO_CALL ? section : NULL,
					    index * INSN_SIZE + distance };
	symbol = &object->symbols[section->relocations[index]];
	/* Where LLVM leaves -1 in a call by name, older GNU assemblers leave another number. */
	return (struct code_place){ symbol->section,
				    symbol->type == STT_SECTION ? distance : symbol->offset };
}

static bool is_function(const struct symbol *symbol)
{
	return symbol->type == STT_FUNC && symbol->section;
}

static bool is_inside_function(const struct object *object, const struct symbol *label)
{
	for (size_t i = 0; i < object->nr_symbols; i++) {
		const struct symbol *symbol = &object->symbols[i];

		if (is_function(symbol) && symbol->section == label->section &&
		    label->offset - symbol->offset < symbol->size)
			return true;
	}
	return false;
}

/* Return the index of the function that starts at @place, which it makes if there is none. */
static size_t start_function(struct object *object, struct code_place place)
{
	const struct symbol *known;

	known = object_symbol_at(object, place.section, place.offset, STT_FUNC) ?:
		object_symbol_at(object, place.section, place.offset, STT_NOTYPE);
	if (!known) {
		append(object->symbols, object->nr_symbols) =
			(struct symbol){ place.section->name, place.section, place.offset };
		known = &object->symbols[object->nr_symbols - 1];
	}
	object->symbols[known - object->symbols].type = STT_FUNC;
	return known - object->symbols;
}

static void start_functions(struct object *object, const struct section *section)
{
	start_function(object, (struct code_place){ section });
	for (u32 i = 0; i < section->nr_insns; i++) {
		struct code_place callee = object_callee(object, section, i);
		size_t index;

		if (!callee.section)
			continue;
		if (callee.offset / INSN_SIZE >= callee.section->nr_insns ||
		    callee.offset % INSN_SIZE)
			die_damaged(object, "a call leads to no function");
		index = start_function(object, callee);
		object->symbols[index].is_called = true;
	}
}

static void size_function(const struct object *object, struct symbol *function)
{
	u64 end = function->section->nr_insns * INSN_SIZE;

	if (function->offset > end || function->size > end - function->offset)
		die_damaged(object, "a function lies outside its section");
	if (function->size)
		return;
	for (size_t i = 0; i < object->nr_symbols; i++) {
		const struct symbol *next = &object->symbols[i];

		if (is_function(next) && next->section == function->section &&
		    next->offset > function->offset)
			end = min(end, next->offset);
	}
	function->size = end - function->offset;
}

static void find_functions(struct object *object)
{
	for_each_symbol(symbol, object) {
		if (symbol->type == STT_NOTYPE && symbol->section && symbol->is_global &&
		    !is_inside_function(object, symbol))
			symbol->type = STT_FUNC;
	}
	for (size_t i = 1; i < object->nr_sections; i++) {
		if (object->sections[i].nr_insns)
			start_functions(object, &object->sections[i]);
	}
	for_each_symbol(symbol, object) {
		if (is_function(symbol))
			size_function(object, symbol);
	}
}

/* -ffunction-sections and rustc make several. */
static bool is_in_text(const struct symbol *function)
{
	return !strcmp(function->section->name, ".text") ||
	       starts_with(function->section->name, ".text.");
}

/* Functions in .text are subprograms, unless the object has nothing else. */
static void mark_programs(struct object *object)
{
	bool any_outside = false, any_global = false;

	for_each_symbol(symbol, object) {
		symbol->is_program = is_function(symbol) && symbol->size &&
				     (symbol->is_global || !symbol->is_called);
		any_outside |= symbol->is_program && !is_in_text(symbol);
		any_global |= symbol->is_program && symbol->is_global;
	}
	for_each_symbol(symbol, object) {
		if (symbol->is_program && is_in_text(symbol))
			symbol->is_program = !any_outside && (symbol->is_global || !any_global);
	}
}

static char *chosen_names(const struct object *object)
{
	char *names = NULL;

	for_each_symbol(symbol, object) {
		if (symbol->is_chosen)
			join(&names, symbol->name);
	}
	return names;
}

/* Return whether any is chosen. ip and tc name a program by its section. */
static bool choose(struct object *object, const char *wanted, bool by_section)
{
	bool any = false;

	for_each_symbol(symbol, object) {
		if (!symbol->is_program)
			continue;
		symbol->is_chosen = !wanted ||
			!strcmp(by_section ? symbol->section->name : symbol->name, wanted);
		any |= symbol->is_chosen;
	}
	return any;
}

void object_find_programs(struct object *object, const char *wanted)
{
	find_functions(object);
	mark_programs(object);
	if (choose(object, wanted, false) || choose(object, wanted, true))
		return;
	if (!choose(object, NULL, false))
		die(EXIT_BAD_INPUT, "%s holds no BPF program", object->path);
	die(EXIT_BAD_INPUT, "%s has no program \"%s\"; it has %s", object->path, wanted,
	    chosen_names(object));
}

const struct symbol *object_only_program(const struct object *object)
{
	const struct symbol *program = NULL;

	for_each_symbol(symbol, object) {
		if (symbol->is_chosen && program)
			die(EXIT_USAGE, "%s has several programs: choose a --program from %s",
			    object->path, chosen_names(object));
		if (symbol->is_chosen)
			program = symbol;
	}
	return program;
}
