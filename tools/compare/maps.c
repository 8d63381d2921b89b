// SPDX-License-Identifier: GPL-2.0
/* The maps of one copy against those of the other, entry by entry. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "tools/compare/copies.h"

/* One map on both sides, and space for an entry of each. */
struct map_pair {
	const char *name;
	int fds[NR_SIDES];
	size_t key_size;
	size_t value_size;	/* for all the CPUs together */
	u8 *key;
	u8 *values[NR_SIDES];
};

void format_bytes(char *text, size_t space, const u8 *bytes, size_t size)
{
	size_t shown = min(size, (space - sizeof("...")) / 2);

	for (size_t i = 0; i < shown; i++)
		text += sprintf(text, "%02x", bytes[i]);
	sprintf(text, "%s", shown < size ? "..." : "");
}

/* 0 for a map whose values are kernel objects, or that reading would empty. */
static size_t readable_size(const struct bpf_map_info *map)
{
	switch (map->type) {
	case BPF_MAP_TYPE_ARRAY:
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LPM_TRIE:
		return map->value_size;
	case BPF_MAP_TYPE_PERCPU_ARRAY:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
		return round_up(map->value_size, 8) * libbpf_num_possible_cpus();
	default:
		return 0;
	}
}

static void compare_entry(const struct map_pair *pair, struct difference *difference)
{
	bool found[NR_SIDES];
	size_t at = 0;
	char key[80];

	for (enum side side = STOCK; side < NR_SIDES; side++)
		found[side] = !bpf_map_lookup_elem(pair->fds[side], pair->key, pair->values[side]);
	if (found[STOCK] && found[REJIT]) {
		while (at < pair->value_size && pair->values[STOCK][at] == pair->values[REJIT][at])
			at++;
		if (at == pair->value_size)
			return;
	}

	at &= ~(size_t)7;
	difference->kind = DIFFERENT_MAP;
	format_bytes(key, sizeof(key), pair->key, pair->key_size);
	snprintf(difference->where, sizeof(difference->where), "map %.32s, key %s, from byte %zu",
		 pair->name, key, at);
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		char *text = difference->values[side];

		if (found[side])
			format_bytes(text, sizeof(difference->values[side]),
				     pair->values[side] + at, pair->value_size - at);
		else
			sprintf(text, "no entry");
	}
}

/* Look up on both sides each key that @side has. */
static u64 compare_keys(const struct map_pair *pair, enum side side, struct difference *difference)
{
	u64 count = 0;

	while (!difference->kind &&
	       !bpf_map_get_next_key(pair->fds[side], count ? pair->key : NULL, pair->key)) {
		compare_entry(pair, difference);
		count++;
	}
	return count;
}

static u64 compare_map(const struct private_map *stock, const struct private_map *twin,
		       struct difference *difference)
{
	struct map_pair pair = {
		.name = stock->name,
		.fds = { stock->fd, twin->fd },
		.key_size = stock->info.key_size,
		.value_size = readable_size(&stock->info),
	};
	u64 count;

	pair.key = xcalloc(1, pair.key_size);
	pair.values[STOCK] = xcalloc(NR_SIDES, pair.value_size);
	pair.values[REJIT] = pair.values[STOCK] + pair.value_size;
	count = compare_keys(&pair, STOCK, difference);
	if (stock->info.type != BPF_MAP_TYPE_ARRAY && stock->info.type != BPF_MAP_TYPE_PERCPU_ARRAY)
		compare_keys(&pair, REJIT, difference);
	free(pair.values[STOCK]);
	free(pair.key);
	return count;
}

u64 compare_maps(struct copy *copies, struct difference *difference)
{
	u64 count = 0;

	for (u32 i = 0; i < copies[STOCK].nr_maps && !difference->kind; i++) {
		struct private_map *map = &copies[STOCK].maps[i];
		struct difference from_itself = {};

		if (map->varies || !readable_size(&map->info))
			continue;
		count += compare_map(map, &copies[REJIT].maps[i], difference);
		if (difference->kind)
			compare_map(map, &copies[CONTROL].maps[i], &from_itself);
		if (from_itself.kind) {
			map->varies = true;
			difference->kind = SAME;
		}
	}
	return count;
}

void put_maps_not_compared(const struct copy *copies, struct comparison *result)
{
	for (u32 i = 0; i < copies[STOCK].nr_maps; i++) {
		const struct private_map *map = &copies[STOCK].maps[i];

		if (!readable_size(&map->info))
			put_text(result->unread_maps, NULL, map->name);
		if (map->varies)
			put_text(result->varying_maps, NULL, map->name);
	}
}
