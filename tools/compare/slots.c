// SPDX-License-Identifier: GPL-2.0
/* The programs and the maps that an object asks its loader to put into its maps. */
#include "tools/compare/plan.h"

static void add_slot(struct plan *plan, struct map_plan *map, u32 slot, const struct symbol *value)
{
	const struct map_plan *inner = find_map_plan(plan, value->name);
	u32 index = value - plan->object->symbols;

	if (map->shape.key_size == sizeof(slot) && holds_maps(map->shape.type) && inner)
		add_contents(map, &slot, map_index(plan, inner));
	else if (map->shape.type == BPF_MAP_TYPE_PROG_ARRAY &&
		 has_id(plan->programs.indices, plan->programs.count, index))
		add_contents(map, &slot, index);
	else
		die(EXIT_BAD_INPUT, "the map %s cannot hold \"%s\", which %s puts into it",
		    map->summary.name, value->name, plan->object->path);
}

/* A definition in ".maps" may end with an array of pointers, and each has a relocation. */
static void read_relocation(struct plan *plan, const struct section *maps, const GElf_Rel *rel)
{
	const struct object *object = plan->object;

	if (GELF_R_SYM(rel->r_info) >= object->nr_elf_symbols)
		die_damaged(object, "a relocation is out of range");
	for_each_symbol(symbol, object) {
		u64 offset = rel->r_offset - symbol->offset;
		struct map_plan *map;

		if (symbol->section != maps || symbol->type != STT_OBJECT || offset >= symbol->size)
			continue;
		map = find_map_plan(plan, symbol->name);
		offset -= object_map(object, symbol).slots_offset;
		if (map)
			add_slot(plan, map, offset / sizeof(u64),
				 &object->symbols[GELF_R_SYM(rel->r_info)]);
	}
}

static void read_relocations(struct plan *plan)
{
	const struct object *object = plan->object;
	const struct section *maps = object_section(object, ".maps");
	Elf_Scn *scn = NULL;
	GElf_Shdr header;
	GElf_Rel rel;

	while (maps && (scn = elf_nextscn(object->elf, scn))) {
		if (!gelf_getshdr(scn, &header) || header.sh_type != SHT_REL ||
		    header.sh_info != maps - object->sections)
			continue;
		for (int i = 0; gelf_getrel(elf_getdata(scn, NULL), i, &rel); i++)
			read_relocation(plan, maps, &rel);
	}
}

/* iproute2 puts the program of the section "ID/SLOT" into the program array with that ID. */
static void add_iproute2_targets(struct plan *plan, struct map_plan *array, u32 id)
{
	for (u32 i = 0; i < plan->programs.count; i++) {
		const struct symbol *program = &plan->object->symbols[plan->programs.indices[i]];
		int its_id, slot;

		if (sscanf(program->section->name, "%i/%i", &its_id, &slot) == 2 && its_id == id)
			add_slot(plan, array, slot, program);
	}
}

/* It also puts each map into the maps of maps that name its ID, unless its slot is -1. */
static void add_iproute2_inner_maps(struct plan *plan, struct map_plan *outer, u32 id)
{
	for_each_symbol(symbol, plan->object) {
		struct map_definition inner;

		if (!is_legacy_map(symbol))
			continue;
		inner = object_map(plan->object, symbol);
		if (inner.id != id)
			continue;
		outer->inner = find_map_plan(plan, symbol->name)->shape;
		if (inner.inner_slot != U32_MAX)
			add_slot(plan, outer, inner.inner_slot, symbol);
	}
}

void read_declared_slots(struct plan *plan)
{
	read_relocations(plan);
	for_each_symbol(symbol, plan->object) {
		struct map_definition def;
		struct map_plan *map;

		if (!is_legacy_map(symbol))
			continue;
		def = object_map(plan->object, symbol);
		map = find_map_plan(plan, symbol->name);
		if (map->shape.type == BPF_MAP_TYPE_PROG_ARRAY && def.id)
			add_iproute2_targets(plan, map, def.id);
		if (holds_maps(map->shape.type) && def.inner_id)
			add_iproute2_inner_maps(plan, map, def.inner_id);
	}
	for_each_map_plan(map, plan)
		snapshot_sort(&map->contents);
}
