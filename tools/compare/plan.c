// SPDX-License-Identifier: GPL-2.0
/* The steps of making a plan. */
#include "tools/compare/plan.h"

/* A map that is used may hold programs and maps, which are then used too. */
static void use_map(struct plan *plan, struct map_plan *map)
{
	const char *obstacle = why_unfillable(map->shape.type);

	map->is_used = true;
	if (obstacle && (map->summary.live_id || map->summary.gap)) {
		map->summary.live_id = 0;
		free(map->summary.gap);
		map->summary.gap = xasprintf("%s", obstacle);
	}
	if (map->summary.live_id)
		read_live_contents(plan, map);
	for (size_t i = 0; holds_slots(map->shape.type) && i < map->contents.count; i++) {
		u32 index = word_at(snapshot_value(&map->contents, i));

		if (!holds_maps(map->shape.type))
			add_references(plan->object, &plan->object->symbols[index], &plan->loaded);
		else if (!plan->maps[index]->is_used)
			use_map(plan, plan->maps[index]);
	}
}

static void find_what_is_used(struct plan *plan, const struct symbol *root)
{
	struct symbol_set *loaded = &plan->loaded;
	u32 count;

	add_references(plan->object, root, loaded);
	do {
		count = loaded->count;
		for (u32 i = 0; i < plan->nr_maps; i++) {
			struct map_plan *map = plan->maps[i];

			if (!map->is_used && first_use(plan->object, loaded, map) < loaded->count)
				use_map(plan, map);
		}
	} while (loaded->count > count);
}

void make_plan(struct plan *plan, const struct compare_spec *spec, const struct bpf_object *opened)
{
	const struct symbol *root = object_only_program(spec->object);

	*plan = (struct plan){ spec->object };
	read_definitions(plan, opened);
	read_declared_slots(plan);
	if (spec->maps_from) {
		u32 count;
		struct owner *owners = find_owners(spec->maps_from, root->name, &count);

		match_maps(plan, owners, count);
		owners_free(owners, count);
	}
	find_what_is_used(plan, root);
	choose_sizes(plan, spec);
	for_each_map_plan(map, plan) {
		map->summary.nr_entries = map->contents.count;
		map->summary.is_empty = !map->contents.count && !why_unfillable(map->shape.type);
	}
}

void finish_plan(struct plan *plan, struct comparison *result)
{
	for_each_map_plan(map, plan) {
		if (map->section) {
			char *name = xasprintf("%s", map->section);

			free(map->summary.name);
			map->summary.name = name;
		}
		if (map->is_used)
			append(result->maps, result->nr_maps) = map->summary;
		else
			map_summary_free(&map->summary);
		if (map->shared)
			close(map->shared);
		if (map->template)
			close(map->template);
		snapshot_free(&map->contents);
		free(map);
	}
	free(plan->maps);
	free(plan->programs.indices);
	free(plan->loaded.indices);
}

void map_summary_free(struct map_summary *summary)
{
	for (u32 i = 0; i < summary->nr_changes; i++)
		free(summary->changes[i]);
	free(summary->changes);
	free(summary->gap);
	free(summary->name);
}
