// SPDX-License-Identifier: GPL-2.0
/*
 * Reading maps into snapshots, and writing them back. Entries go in batches, or one at a time
 * where this kernel has no batches for the type of map.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/instance/instance.h"

/* Few, since a batch of an array's entries may have only one that is in use. */
#define BATCH_ENTRIES	256
#define BATCH_BYTES	(64 << 10)
/* A smaller array takes less time to read than to scan. */
#define WORTH_A_SCAN	2048

struct batch {
	__u8 *keys;
	__u8 *values;
	__u32 capacity;
	__u32 count;
};

static int batch_resize(struct batch *batch, const struct snapshot *snapshot, __u32 capacity)
{
	free(batch->keys);
	batch->keys = reallocarray(NULL, capacity, snapshot->key_size + snapshot->value_size);
	batch->values = batch->keys + capacity * snapshot->key_size;
	batch->capacity = capacity;
	return batch->keys ? 0 : -ENOMEM;
}

/* No more than @most entries are expected. */
static int batch_init(struct batch *batch, const struct snapshot *snapshot, size_t most)
{
	*batch = (struct batch){};
	most = MIN(most, BATCH_BYTES / snapshot->value_size);
	return batch_resize(batch, snapshot, MIN(most + 1, BATCH_ENTRIES));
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
	for (size_t at = 0; at < total; at += percpu_stride(&map->info))
		memcpy(values + at, value, size);
	err = bpf_map_update_elem(map->fd, key, values, BPF_ANY);
	free(values);
	return err;
}

static int add_batch(struct snapshot *snapshot, const struct batch *batch)
{
	int err = 0;

	for (__u32 i = 0; i < batch->count && !err; i++)
		err = snapshot_add(snapshot, batch->keys + i * snapshot->key_size,
				   batch->values + i * snapshot->value_size);
	return err;
}

/* The module finds a map among those of a program, so make one that has this map alone. */
static int open_holder(int map)
{
	const struct bpf_insn insns[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, PRIVATE_COPY_MARK, "", insns, 2, NULL);

	if (fd >= 0)
		bpf_prog_bind_map(fd, map, NULL);
	return fd;
}

/* Read @batch->count entries, which the array has. */
static int read_range(int fd, __u32 first, struct batch *batch, size_t value_size)
{
	__u32 before = first - 1, last, count = batch->count, *keys = (__u32 *)batch->keys;
	int err = 0;

	if (!bpf_map_lookup_batch(fd, first ? &before : NULL, &last, keys, batch->values, &count,
				  NULL))
		return 0;
	for (__u32 i = 0; i < batch->count && !err; i++) {
		keys[i] = first + i;
		err = bpf_map_lookup_elem(fd, &keys[i], batch->values + i * value_size);
	}
	return err;
}

/* If the module cannot skip the unused entries, they are all read. */
static int read_array(struct snapshot *snapshot, const struct private_map *map, __u32 end,
		      struct batch *batch)
{
	struct rejit_scan scan = { { REJIT_KIND_PROG, map->user }, map->info.id };
	bool scans = end > WORTH_A_SCAN;
	int holder = -1, err = 0;

	if (scans && (!map->user || rejit_ioctl(REJIT_IOC_SCAN, &scan))) {
		holder = open_holder(map->fd);
		scan.subject.fd = holder;
	}
	for (; scan.index < end && !err; scan.index += batch->count) {
		scans = scans && !rejit_ioctl(REJIT_IOC_SCAN, &scan);
		if (scan.index >= end)
			break;
		batch->count = MIN(batch->capacity, end - scan.index);
		err = read_range(map->fd, scan.index, batch, snapshot->value_size) ?:
		      add_batch(snapshot, batch);
	}
	if (holder >= 0)
		close(holder);
	return err;
}

static int read_batches(struct snapshot *snapshot, int fd, __u32 limit, struct batch *batch)
{
	/* It is a bucket's number, or a key. */
	__u8 position[MAX(snapshot->key_size, sizeof(__u32))], *from = NULL;
	int status = 0, err = 0;

	while (!err && status != -ENOENT && snapshot->nr_read < limit) {
		batch->count = batch->capacity;
		status = bpf_map_lookup_batch(fd, from, position, batch->keys, batch->values,
					      &batch->count, NULL);
		if (status == -ENOSPC) {
			/* A hash map gives only whole buckets. */
			err = batch_resize(batch, snapshot, 2 * batch->capacity);
		} else if (status && status != -ENOENT) {
			err = status;
		} else {
			batch->count = MIN(batch->count, limit - snapshot->nr_read);
			err = add_batch(snapshot, batch);
			from = position;
		}
	}
	return err;
}

/* If the map's owner deletes the last key meanwhile, the walk starts again. So it has a limit. */
static int read_singly(struct snapshot *snapshot, int fd, __u32 limit, const struct batch *space)
{
	int err = 0;

	snapshot->count = 0;
	snapshot->nr_read = 0;
	for (__u32 i = 0; i < limit && (!err || err == -ENOENT); i++) {
		err = bpf_map_get_next_key(fd, i ? space->keys : NULL, space->keys);
		if (err)
			break;
		err = bpf_map_lookup_elem(fd, space->keys, space->values) ?:
		      snapshot_add(snapshot, space->keys, space->values);
	}
	return err == -ENOENT ? 0 : err;
}

static int take(struct snapshot *snapshot, const struct private_map *map, __u32 limit)
{
	struct batch batch = {};
	int err = snapshot_init(snapshot, &map->info) ?:
		  batch_init(&batch, snapshot, map->info.max_entries);

	limit = MIN(limit, 2ULL * map->info.max_entries);
	if (!err && is_data_array(map->info.type)) {
		err = read_array(snapshot, map, MIN(limit, map->info.max_entries), &batch);
	} else if (!err) {
		err = map_value_size(map) ? read_batches(snapshot, map->fd, limit, &batch) :
					    -EOPNOTSUPP;
		if (err && err != -ENOMEM)
			err = read_singly(snapshot, map->fd, limit, &batch);
		snapshot_sort(snapshot);
	}
	free(batch.keys);
	return err;
}

int snapshot_take(struct snapshot *snapshot, const struct private_map *map, __u32 limit)
{
	*snapshot = (struct snapshot){};
	return map_value_size(map) ? take(snapshot, map, limit) : 0;
}

int snapshot_take_references(struct snapshot *snapshot, const struct private_map *map)
{
	return take(snapshot, map, UINT32_MAX);
}

/* Return how many entries the kernel refuses, and set *@cause to why. */
static __u32 write_batch(int fd, const struct snapshot *like, const struct batch *batch, int *cause)
{
	__u32 count = batch->count, nr_refused = 0;

	if (!count || !bpf_map_update_batch(fd, batch->keys, batch->values, &count, NULL))
		return 0;
	for (__u32 i = 0; i < batch->count; i++) {
		if (bpf_map_update_elem(fd, batch->keys + i * like->key_size,
					batch->values + i * like->value_size, BPF_ANY)) {
			*cause = errno;
			nr_refused++;
		}
	}
	return nr_refused;
}

long snapshot_write(int fd, const struct snapshot *from, const struct snapshot *to)
{
	struct entry_difference entry = {};
	long nr_refused = 0;
	struct batch batch;
	int cause = 0;

	if (batch_init(&batch, to, from->count + to->count))
		return -ENOMEM;
	do {
		batch.count = 0;
		while (batch.count < batch.capacity && snapshots_differ_again(from, to, &entry)) {
			if (!entry.values[1])
				continue;
			memcpy(batch.keys + batch.count * to->key_size, entry.key, to->key_size);
			memcpy(batch.values + batch.count++ * to->value_size, entry.values[1],
			       to->value_size);
		}
		nr_refused += write_batch(fd, to, &batch, &cause);
	} while (batch.count == batch.capacity);
	free(batch.keys);
	errno = cause;
	return nr_refused;
}
