// SPDX-License-Identifier: GPL-2.0
/* The functions, maps and variables that a program refers to. A copy needs no others. */
#include "tools/compare/plan.h"

static bool add_symbol(const struct object *object, const struct symbol *symbol,
		       struct symbol_set *set)
{
	return add_id(&set->indices, &set->count, symbol - object->symbols);
}

/* What an instruction calls, or loads the address of; or NULL. */
static const struct symbol *referent(const struct object *object, const struct section *code,
				     u32 index)
{
	const struct symbol *symbol = &object->symbols[code->relocations[index]];
	struct code_place callee = object_callee(object, code, index);
	u64 offset;

	if (callee.section)
		return object_symbol_at(object, callee.section, callee.offset, STT_FUNC);
	if (!code->relocations[index])
		return NULL;
	if (symbol->type != STT_SECTION || !symbol->section)
		return symbol;
	/* What is static is named by its offset in its section. */
	offset = symbol->offset + (u32)object_insn(object, code, index).imm;
	return object_symbol_at(object, symbol->section, offset,
				symbol->section->nr_insns ? STT_FUNC : STT_OBJECT) ?: symbol;
}

static bool has_code(const struct symbol *symbol)
{
	return symbol->type == STT_FUNC && symbol->section && symbol->section->nr_insns;
}

void add_references(const struct object *object, const struct symbol *function,
		    struct symbol_set *set)
{
	u32 start = function->offset / INSN_SIZE, end = start + function->size / INSN_SIZE;

	if (!add_symbol(object, function, set) || !has_code(function))
		return;
	for (u32 i = start; i < end; i++) {
		const struct symbol *symbol = referent(object, function->section, i);

		if (symbol && !has_code(symbol))
			add_symbol(object, symbol, set);
	}
	for (u32 i = start; i < end; i++) {
		const struct symbol *symbol = referent(object, function->section, i);

		if (symbol && has_code(symbol))
			add_references(object, symbol, set);
	}
}

/* The variables of ".kconfig" are external until libbpf gives them their map. */
static bool names_map(const struct symbol *symbol, const struct map_plan *map)
{
	if (!map->section)
		return symbol->type == STT_OBJECT && !strcmp(symbol->name, map->summary.name);
	return !strcmp(symbol->section ? symbol->section->name : ".kconfig", map->section);
}

u32 first_use(const struct object *object, const struct symbol_set *set,
	      const struct map_plan *map)
{
	u32 i = 0;

	while (i < set->count && !names_map(&object->symbols[set->indices[i]], map))
		i++;
	return i;
}
