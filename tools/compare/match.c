// SPDX-License-Identifier: GPL-2.0
/*
 * Pairing an object's maps with live ones, by name. The kernel keeps only 15 characters, so
 * several maps may have one name there. A pin's file name tells those apart, and so does the order
 * in which a program first uses them. Where nothing does, a map stays empty: none is guessed.
 */
#include <bpf/libbpf.h>

#include "tools/compare/plan.h"

#define KEPT_LENGTH	(BPF_OBJ_NAME_LEN - 1)

/* A loader may put the object's name, whatever that was, before ".data", ".bss" and ".rodata". */
static bool has_kernel_name(const struct map_plan *map, const char *live)
{
	if (map->section && strrchr(map->section, '.') == map->section)
		return !strcmp(strrchr(live, '.') ?: "", map->section);
	return !strncmp(map->summary.name, live, KEPT_LENGTH);
}

static bool is_pinned_as(const struct map_plan *map, const struct live_map *live)
{
	return live->pin && !strcmp(map->summary.name, live->pin);
}

static bool is_plain_hash(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_LRU_HASH;
}

/* A loader may supply what the object leaves out, and choose whether a hash map is LRU. */
static bool fits(const struct map_plan *map, const struct bpf_map_info *live)
{
	const struct bpf_map_info *shape = &map->shape;
	bool like_types = is_plain_hash(shape->type) && is_plain_hash(live->type);

	if (shape->type && shape->type != live->type && !like_types)
		return false;
	return live->type == BPF_MAP_TYPE_PROG_ARRAY ||
	       ((shape->key_size ?: live->key_size) == live->key_size &&
		(shape->value_size ?: live->value_size) == live->value_size &&
		(!map->section || live->max_entries == 1));
}

static void set_gap(struct map_plan *map, char *text)
{
	free(map->summary.gap);
	map->summary.gap = text;
}

static void pair(struct map_plan *map, const struct bpf_map_info *live)
{
	struct bpf_map_info *shape = &map->shape;

	map->summary.live_id = live->id;
	set_gap(map, NULL);
	if (map->section)
		return;
	shape->type = live->type;
	shape->key_size = live->key_size ?: shape->key_size;
	shape->value_size = live->value_size ?: shape->value_size;
	shape->max_entries = live->max_entries ?: shape->max_entries;
	shape->map_flags = live->map_flags;
	complete_fields(shape);
}

static void note_misfit(struct map_plan *map, const struct bpf_map_info *live)
{
	const struct bpf_map_info *shape = &map->shape;

	if (shape->type != live->type)
		set_gap(map, xasprintf("the live map has the type %s, not %s",
				       libbpf_bpf_map_type_str(live->type) ?: "unknown",
				       libbpf_bpf_map_type_str(shape->type) ?: "unknown"));
	else
		set_gap(map, xasprintf("%s keys of %u bytes and values of %u, not %u and %u",
				       "the live map has", live->key_size, live->value_size,
				       shape->key_size, shape->value_size));
}

/* A file that is named after one of the object's maps is that map, or none. */
static bool is_taken(const struct plan *plan, const struct live_map *live)
{
	for_each_map_plan(map, plan) {
		if (map->summary.live_id == live->info.id || is_pinned_as(map, live))
			return true;
	}
	return false;
}

static void match_pins(struct plan *plan, const struct owner *owner)
{
	for (u32 i = 0; i < owner->nr_maps; i++) {
		const struct live_map *live = &owner->maps[i];
		struct map_plan *map = live->pin ? find_map_plan(plan, live->pin) : NULL;

		if (!map || map->summary.live_id)
			continue;
		if (fits(map, &live->info))
			pair(map, &live->info);
		else
			note_misfit(map, &live->info);
	}
}

static bool could_be(const struct map_plan *map, const struct bpf_map_info *live)
{
	return !map->summary.live_id && has_kernel_name(map, live->name) && fits(map, live);
}

/* How many of @owner's free maps could be @map. */
static u32 count_candidates(const struct plan *plan, const struct owner *owner,
			    const struct map_plan *map)
{
	u32 count = 0;

	for (u32 i = 0; i < owner->nr_maps; i++)
		count += could_be(map, &owner->maps[i].info) && !is_taken(plan, &owner->maps[i]);
	return count;
}

/*
 * Return the map that @live is, or NULL. The live maps are met in the order of their first use,
 * so of several it is the first in @uses. That holds only if both programs use as many.
 */
static struct map_plan *choose(const struct plan *plan, const struct owner *owner,
			       const struct symbol_set *uses, const struct live_map *live)
{
	struct map_plan *first = NULL, *any = NULL;
	u32 nr_maps = 0, nr_used = 0, earliest = uses->count;

	for_each_map_plan(map, plan) {
		u32 use;

		if (!could_be(map, &live->info))
			continue;
		use = first_use(plan->object, uses, map);
		any = map;
		nr_maps++;
		nr_used += use < uses->count;
		if (use < earliest) {
			earliest = use;
			first = map;
		}
	}
	if (first && nr_used == count_candidates(plan, owner, first))
		return first;
	return nr_maps == 1 && count_candidates(plan, owner, any) == 1 ? any : NULL;
}

static void explain(struct plan *plan, const struct live_map *live)
{
	for_each_map_plan(map, plan) {
		if (could_be(map, &live->info))
			set_gap(map, xasprintf("several maps have the name %s in the kernel",
					       live->info.name));
		else if (!map->summary.live_id && !map->summary.gap &&
			 has_kernel_name(map, live->info.name))
			note_misfit(map, &live->info);
	}
}

static void match_names(struct plan *plan, const struct owner *owner)
{
	const struct symbol *namesake = owner->program ? match_program(plan, owner->program) : NULL;
	struct symbol_set uses = {};

	if (namesake)
		add_references(plan->object, namesake, &uses);
	for (u32 i = 0; i < owner->nr_maps; i++) {
		const struct live_map *live = &owner->maps[i];
		struct map_plan *map;

		/* Every object has a ".bss", and a chain may have programs of other objects. */
		if (is_taken(plan, live) ||
		    (strchr(live->info.name, '.') && !owner->is_named && !namesake))
			continue;
		map = choose(plan, owner, &uses, live);
		if (map)
			pair(map, &live->info);
		else
			explain(plan, live);
	}
	free(uses.indices);
}

void match_maps(struct plan *plan, const struct owner *owners, u32 nr_owners)
{
	for (const struct owner *owner = owners; owner < owners + nr_owners; owner++) {
		match_pins(plan, owner);
		match_names(plan, owner);
	}
	for_each_map_plan(map, plan) {
		if (!map->summary.live_id && !map->summary.gap)
			set_gap(map, xasprintf("no live map has its name"));
	}
}

struct map_plan *match_inner_map(struct plan *plan, const struct bpf_map_info *live)
{
	const struct owner owner = { .maps = &(struct live_map){ *live }, .nr_maps = 1 };
	struct map_plan *match;

	for_each_map_plan(map, plan) {
		if (map->summary.live_id == live->id)
			return map;
	}
	match = choose(plan, &owner, &(struct symbol_set){}, owner.maps);
	if (!match)
		return NULL;
	pair(match, live);
	/* So that it is read, if it has been passed over. */
	match->is_used = false;
	return match;
}

/* Without BTF, the kernel has only the start of a program's name too. */
const struct symbol *match_program(const struct plan *plan, const char *name)
{
	const struct symbol *longer = NULL;
	u32 nr_longer = 0;

	for (u32 i = 0; i < plan->programs.count; i++) {
		const struct symbol *program = &plan->object->symbols[plan->programs.indices[i]];

		if (!strcmp(program->name, name))
			return program;
		if (strlen(name) == KEPT_LENGTH && starts_with(program->name, name)) {
			longer = program;
			nr_longer++;
		}
	}
	return nr_longer == 1 ? longer : NULL;
}
