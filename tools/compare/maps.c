// SPDX-License-Identifier: GPL-2.0
/* The maps of one copy against those of the other, entry by entry. */
#include "tools/compare/copies.h"

/* A map that has never had more entries than this is read after every packet. */
#define SMALL_MAP	16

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

static u32 compare_map(struct copies *copies, u32 index, struct difference *difference)
{
	const struct private_map *map = &copies->each[STOCK].maps[index];
	struct snapshot stock, ours, control = {};
	struct entry_difference entry, from_itself;

	take(&stock, map);
	take(&ours, &copies->each[REJIT].maps[index]);
	if (snapshots_differ(&stock, &ours, &entry)) {
		take(&control, &copies->each[CONTROL].maps[index]);
		if (snapshots_differ(&stock, &control, &from_itself))
			add_id(&copies->varying_maps, &copies->nr_varying_maps, index);
		else
			describe(map->name, &stock, &entry, difference);
	}
	if (stock.nr_read > SMALL_MAP)
		add_id(&copies->large_maps, &copies->nr_large_maps, index);
	snapshot_free(&control);
	snapshot_free(&ours);
	snapshot_free(&stock);
	return stock.nr_read;
}

u64 compare_maps(struct copies *copies, bool large_too, struct difference *difference)
{
	u64 count = 0;

	for (u32 i = 0; i < copies->each[STOCK].nr_maps && !difference->kind; i++) {
		if (!has_id(copies->varying_maps, copies->nr_varying_maps, i) &&
		    (large_too || !has_id(copies->large_maps, copies->nr_large_maps, i)))
			count += compare_map(copies, i, difference);
	}
	return count;
}

void put_maps_not_compared(const struct copies *copies, struct comparison *result)
{
	for (u32 i = 0; i < copies->each[STOCK].nr_maps; i++) {
		const struct private_map *map = &copies->each[STOCK].maps[i];

		if (!map_value_size(map))
			put_text(result->unread_maps, NULL, map->name);
		if (has_id(copies->varying_maps, copies->nr_varying_maps, i))
			put_text(result->varying_maps, NULL, map->name);
	}
}
