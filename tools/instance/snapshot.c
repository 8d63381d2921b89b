// SPDX-License-Identifier: GPL-2.0
/* Writing, reading and comparing the contents of maps. Only snapshot_take() reads a map. */
#include <stdlib.h>
#include <string.h>
#include <bpf/libbpf.h>

#include "tools/instance/instance.h"

static size_t percpu_stride(const struct private_map *map)
{
	return (map->info.value_size + 7) & ~7;
}

/* The other types hold kernel objects, or reading would empty them. */
size_t map_value_size(const struct private_map *map)
{
	switch (map->info.type) {
	case BPF_MAP_TYPE_ARRAY:
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LPM_TRIE:
		return map->info.value_size;
	case BPF_MAP_TYPE_PERCPU_ARRAY:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
		return percpu_stride(map) * libbpf_num_possible_cpus();
	default:
		return 0;
	}
}

int map_set(const struct private_map *map, const void *key, const void *value, size_t size)
{
	size_t total = map_value_size(map) ?: map->info.value_size;
	char *values;
	int err;

	if (size > map->info.value_size)
		return -E2BIG;
	values = calloc(1, total);
	if (!values)
		return -ENOMEM;
	for (size_t at = 0; at < total; at += percpu_stride(map))
		memcpy(values + at, value, size);
	err = bpf_map_update_elem(map->fd, key, values, BPF_ANY);
	free(values);
	return err;
}

static size_t entry_size(const struct snapshot *snapshot)
{
	return snapshot->key_size + snapshot->value_size;
}

static __u8 *entry_at(const struct snapshot *snapshot, size_t index)
{
	return snapshot->entries + index * entry_size(snapshot);
}

/* Keep @entry, unless its absence says the same. The space doubles at each power of two. */
static int add_entry(struct snapshot *snapshot, const __u8 *entry)
{
	size_t count = snapshot->count;

	snapshot->nr_read++;
	if (snapshot->absent &&
	    !memcmp(entry + snapshot->key_size, snapshot->absent, snapshot->value_size))
		return 0;
	if (!(count & (count - 1))) {
		__u8 *more = reallocarray(snapshot->entries, 2 * count ?: 1, entry_size(snapshot));

		if (!more)
			return -ENOMEM;
		snapshot->entries = more;
	}
	memcpy(entry_at(snapshot, snapshot->count++), entry, entry_size(snapshot));
	return 0;
}

static int by_key(const void *a, const void *b, void *snapshot)
{
	return memcmp(a, b, ((struct snapshot *)snapshot)->key_size);
}

int snapshot_take(struct snapshot *snapshot, const struct private_map *map, __u32 limit)
{
	__u8 *entry;
	int err = 0;

	*snapshot = (struct snapshot){ map->info.key_size, map_value_size(map) };
	if (!snapshot->value_size)
		return 0;
	if (map->info.type == BPF_MAP_TYPE_ARRAY || map->info.type == BPF_MAP_TYPE_PERCPU_ARRAY) {
		snapshot->absent = calloc(1, snapshot->value_size);
		if (!snapshot->absent)
			return -ENOMEM;
	}
	entry = calloc(1, entry_size(snapshot));
	if (!entry)
		return -ENOMEM;
	while (!err && snapshot->nr_read < limit) {
		err = bpf_map_get_next_key(map->fd, snapshot->nr_read ? entry : NULL, entry);
		if (err == -ENOENT) {
			err = 0;
			break;
		}
		err = err ?: bpf_map_lookup_elem(map->fd, entry, entry + snapshot->key_size);
		err = err ?: add_entry(snapshot, entry);
	}
	free(entry);
	if (snapshot->count)
		qsort_r(snapshot->entries, snapshot->count, entry_size(snapshot), by_key, snapshot);
	return err;
}

bool snapshots_differ(const struct snapshot *a, const struct snapshot *b,
		      struct entry_difference *difference)
{
	const __u8 **values = difference->values;
	size_t i = 0;
	int order;

	while (i < a->count && i < b->count &&
	       !memcmp(entry_at(a, i), entry_at(b, i), entry_size(a)))
		i++;
	if (i == a->count && i == b->count)
		return false;

	/* If the keys differ, the other side lacks the lower one. */
	if (i < a->count && i < b->count)
		order = memcmp(entry_at(a, i), entry_at(b, i), a->key_size);
	else
		order = i < a->count ? -1 : 1;
	difference->key = entry_at(order <= 0 ? a : b, i);
	values[0] = order <= 0 ? entry_at(a, i) + a->key_size : a->absent;
	values[1] = order >= 0 ? entry_at(b, i) + b->key_size : b->absent;
	difference->at = 0;
	while (values[0] && values[1] && values[0][difference->at] == values[1][difference->at])
		difference->at++;
	return true;
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->entries);
	free(snapshot->absent);
}
