// SPDX-License-Identifier: GPL-2.0
/*
 * The maps of one copy against those of the other, entry by entry.
 *
 * An array that the copies share holds the plan's contents between their turns. What a copy has
 * changed is kept in a snapshot meanwhile, and written back for its next turn.
 */
#include <bpf/libbpf.h>

#include "tools/compare/copies.h"

/* A map that has never had more entries than this is read after every packet, */
#define SMALL_MAP	16
/* as long as that is no more work than this many entries, for one map and for all such maps. */
#define SMALL_WORK	144
#define ALL_SMALL_WORK	1024
/* What else is as much work as reading an entry. */
#define BUCKETS_AN_ENTRY	32
#define CPU_VALUES_AN_ENTRY	4
#define BYTES_AN_ENTRY		256

void format_bytes(char *text, size_t space, const u8 *bytes, size_t size)
{
	size_t shown = min(size, (space - sizeof("...")) / 2);

	for (size_t i = 0; i < shown; i++)
		text += sprintf(text, "%02x", bytes[i]);
	sprintf(text, "%s", shown < size ? "..." : "");
}

static void take(struct snapshot *snapshot, const struct private_map *map)
{
	int err = snapshot_take(snapshot, map, U32_MAX);

	if (err)
		die(EXIT_FAILED, "cannot read the map %s: %s", map->name, strerror(-err));
}

static void rewrite(const struct private_map *map, const struct snapshot *from,
		    const struct snapshot *to)
{
	if (snapshot_write(map->fd, from, to))
		die(EXIT_FAILED, "cannot write the map %s: %m", map->name);
}

/* The work of reading a map, in entries. */
static u64 work_of(const struct private_map *map, u64 nr_entries)
{
	u64 size = map->info.max_entries;

	if (is_data_hash(map->info.type))
		return nr_entries + size / BUCKETS_AN_ENTRY;
	if (!is_data_array(map->info.type))
		return nr_entries;
	nr_entries = max(nr_entries, min_t(u64, size, SMALL_WORK));
	if (map->info.type == BPF_MAP_TYPE_PERCPU_ARRAY)
		nr_entries += size * libbpf_num_possible_cpus() / CPU_VALUES_AN_ENTRY;
	return nr_entries + size * map_value_size(map) / BYTES_AN_ENTRY;
}

u64 watch_maps(struct copies *copies, const struct plan *plan)
{
	const struct instance *stock = &copies->each[STOCK];
	u64 small_work = 0, shared_work = 0;

	copies->maps = xcalloc(stock->nr_maps, sizeof(*copies->maps));
	for (u32 i = 0; i < stock->nr_maps; i++) {
		struct map_state *state = &copies->maps[i];
		u64 work;

		state->plan = find_map_plan(plan, stock->maps[i].name);
		if (!state->plan)
			die(EXIT_FAILED, "libbpf has made a map that is not planned: %s",
			    stock->maps[i].name);
		work = work_of(&stock->maps[i], state->plan->contents.count);
		shared_work += state->plan->shared ? work : 0;
		/* The calls themselves count for some entries. */
		state->is_large = work > SMALL_WORK || small_work + work > ALL_SMALL_WORK;
		small_work += state->is_large ? 0 : work + SMALL_MAP;
	}
	return shared_work;
}

void begin_turn(struct copies *copies, int copy)
{
	for (u32 i = 0; i < copies->each[copy].nr_maps; i++) {
		struct map_state *state = &copies->maps[i];

		if (state->changed[copy].value_size)
			rewrite(&copies->each[copy].maps[i], &state->plan->contents,
				&state->changed[copy]);
		snapshot_free(&state->changed[copy]);
	}
}

void end_turn(struct copies *copies, int copy)
{
	for (u32 i = 0; i < copies->each[copy].nr_maps; i++) {
		const struct private_map *map = &copies->each[copy].maps[i];
		struct map_state *state = &copies->maps[i];
		struct entry_difference entry;

		if (!state->plan->shared)
			continue;
		take(&state->changed[copy], map);
		if (snapshots_differ(&state->changed[copy], &state->plan->contents, &entry))
			rewrite(map, &state->changed[copy], &state->plan->contents);
		else
			snapshot_free(&state->changed[copy]);
	}
}

/* What a copy has in a map. That is read into @space unless it is known. */
static const struct snapshot *contents_of(const struct copies *copies, int copy, u32 index,
					  struct snapshot *space)
{
	const struct map_state *state = &copies->maps[index];

	if (!state->plan->shared) {
		take(space, &copies->each[copy].maps[index]);
		return space;
	}
	return state->changed[copy].value_size ? &state->changed[copy] : &state->plan->contents;
}

static void describe(const char *name, const struct snapshot *stock,
		     const struct entry_difference *entry, struct difference *difference)
{
	size_t at = entry->at & ~(size_t)7;
	char key[80];

	difference->kind = DIFFERENT_MAP;
	format_bytes(key, sizeof(key), entry->key, stock->key_size);
	snprintf(difference->where, sizeof(difference->where), "map %.32s, key %s, from byte %zu",
		 name, key, at);
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		char *text = difference->values[side];

		if (entry->values[side])
			format_bytes(text, sizeof(difference->values[side]),
				     entry->values[side] + at, stock->value_size - at);
		else
			sprintf(text, "no entry");
	}
}

static u64 compare_map(struct copies *copies, u32 index, struct difference *difference)
{
	const struct private_map *map = &copies->each[STOCK].maps[index];
	struct map_state *state = &copies->maps[index];
	struct snapshot spaces[NR_COPIES] = {};
	const struct snapshot *stock = contents_of(copies, STOCK, index, &spaces[STOCK]);
	const struct snapshot *control;
	struct entry_difference entry, from_itself;
	u64 work = state->plan->shared ? 0 : work_of(map, stock->nr_read);

	if (snapshots_differ(stock, contents_of(copies, REJIT, index, &spaces[REJIT]), &entry)) {
		control = contents_of(copies, CONTROL, index, &spaces[CONTROL]);
		state->varies = snapshots_differ(stock, control, &from_itself);
		if (!state->varies)
			describe(map->name, stock, &entry, difference);
	}
	state->is_large |= stock->nr_read > SMALL_MAP;
	/* An LRU map begins to evict somewhat earlier. */
	if (state->plan->is_shrunk && stock->count > map->info.max_entries / 8 * 7) {
		state->plan->is_shrunk = false;
		note_change(state->plan,
			    xasprintf("became nearly full: give it its real size with --map-size"));
	}
	for (int i = 0; i < NR_COPIES; i++)
		snapshot_free(&spaces[i]);
	return work;
}

u64 compare_maps(struct copies *copies, bool large_too, struct difference *difference)
{
	u64 work = 0;

	for (u32 i = 0; i < copies->each[STOCK].nr_maps && !difference->kind; i++) {
		const struct map_state *state = &copies->maps[i];
		u64 its_work;

		if (state->varies || (state->is_large && !large_too))
			continue;
		its_work = compare_map(copies, i, difference);
		work += state->is_large ? its_work : 0;
	}
	return work;
}

void unwatch_maps(struct copies *copies, struct comparison *result)
{
	for (u32 i = 0; i < copies->each[STOCK].nr_maps; i++) {
		const struct private_map *map = &copies->each[STOCK].maps[i];

		if (!map_value_size(map))
			put_text(result->unread_maps, NULL, map->name);
		if (copies->maps[i].varies)
			put_text(result->varying_maps, NULL, map->name);
		for (int copy = 0; copy < NR_COPIES; copy++)
			snapshot_free(&copies->maps[i].changed[copy]);
	}
	free(copies->maps);
}
