// SPDX-License-Identifier: GPL-2.0
/* Building and comparing snapshots of maps. */
#include <stdlib.h>
#include <string.h>
#include <bpf/libbpf.h>

#include "tools/instance/instance.h"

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
		return percpu_stride(&map->info) * libbpf_num_possible_cpus();
	default:
		return 0;
	}
}

int snapshot_init(struct snapshot *snapshot, const struct bpf_map_info *shape)
{
	size_t data_size = map_value_size(&(struct private_map){ .info = *shape });

	*snapshot = (struct snapshot){ shape->key_size, data_size ?: shape->value_size };
	if (!is_data_array(shape->type))
		return 0;
	snapshot->absent = calloc(1, snapshot->value_size);
	return snapshot->absent ? 0 : -ENOMEM;
}

static size_t entry_size(const struct snapshot *snapshot)
{
	return snapshot->key_size + snapshot->value_size;
}

/* The space doubles at each power of two. */
int snapshot_add(struct snapshot *snapshot, const void *key, const void *value)
{
	size_t count = snapshot->count;

	snapshot->nr_read++;
	if (snapshot->absent && !memcmp(value, snapshot->absent, snapshot->value_size))
		return 0;
	if (!(count & (count - 1))) {
		__u8 *more = reallocarray(snapshot->entries, 2 * count ?: 1, entry_size(snapshot));

		if (!more)
			return -ENOMEM;
		snapshot->entries = more;
	}
	memcpy(snapshot_key(snapshot, count), key, snapshot->key_size);
	memcpy(snapshot_value(snapshot, count), value, snapshot->value_size);
	snapshot->count++;
	return 0;
}

/* An array's keys are in the order in which the kernel gives them. */
static int by_key(const void *a, const void *b, void *data)
{
	const struct snapshot *snapshot = data;
	__u32 first, second;

	if (!snapshot->absent)
		return memcmp(a, b, snapshot->key_size);
	memcpy(&first, a, sizeof(first));
	memcpy(&second, b, sizeof(second));
	return (first > second) - (first < second);
}

void snapshot_sort(struct snapshot *snapshot)
{
	size_t kept = 1;

	if (!snapshot->count)
		return;
	qsort_r(snapshot->entries, snapshot->count, entry_size(snapshot), by_key, snapshot);
	for (size_t i = 1; i < snapshot->count; i++) {
		const __u8 *entry = snapshot_key(snapshot, i);

		if (by_key(entry, snapshot_key(snapshot, kept - 1), snapshot))
			memmove(snapshot_key(snapshot, kept++), entry, entry_size(snapshot));
	}
	snapshot->count = kept;
}

bool snapshots_differ_again(const struct snapshot *a, const struct snapshot *b,
			    struct entry_difference *difference)
{
	size_t i = difference->next[0], j = difference->next[1];
	const __u8 **values = difference->values;
	int order;

	for (; i < a->count && j < b->count; i++, j++) {
		if (memcmp(snapshot_key(a, i), snapshot_key(b, j), entry_size(a)))
			break;
	}
	if (i == a->count && j == b->count)
		return false;

	/* If the keys differ, the other side lacks the lower one. */
	if (i < a->count && j < b->count)
		order = by_key(snapshot_key(a, i), snapshot_key(b, j), (void *)a);
	else
		order = i < a->count ? -1 : 1;
	difference->key = order <= 0 ? snapshot_key(a, i) : snapshot_key(b, j);
	values[0] = order <= 0 ? snapshot_value(a, i++) : a->absent;
	values[1] = order >= 0 ? snapshot_value(b, j++) : b->absent;
	difference->next[0] = i;
	difference->next[1] = j;
	difference->at = 0;
	while (values[0] && values[1] && values[0][difference->at] == values[1][difference->at])
		difference->at++;
	return true;
}

bool snapshots_differ(const struct snapshot *a, const struct snapshot *b,
		      struct entry_difference *difference)
{
	*difference = (struct entry_difference){};
	return snapshots_differ_again(a, b, difference);
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->entries);
	free(snapshot->absent);
	*snapshot = (struct snapshot){};
}
