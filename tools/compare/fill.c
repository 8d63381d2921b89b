// SPDX-License-Identifier: GPL-2.0
/* Giving one copy the maps of the plan. */
#include <bpf/libbpf.h>

#include "tools/compare/copies.h"

/* BPF_MAP_TYPE_ARENA, which is newer than the headers. */
#define ARENA	33

static int check_made(const struct plan *plan, const struct map_plan *map, int fd)
{
	if (fd == -ENOMEM)
		die_of_memory(plan, NR_COPIES);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "the kernel will not make the map %s: %s", map->summary.name,
		    strerror(-fd));
	return fd;
}

/* Every copy fares alike, so the summary takes the last one's count. */
static void write_contents(const struct plan *plan, struct map_plan *map, int fd,
			   const struct snapshot *contents)
{
	struct snapshot empty = *contents;
	long nr_refused;
	char *gap;

	empty.count = 0;
	nr_refused = snapshot_write(fd, &empty, contents);
	if (nr_refused < 0 || (nr_refused && errno == ENOMEM))
		die_of_memory(plan, NR_COPIES);
	map->summary.nr_entries = contents->count - nr_refused;
	if (!nr_refused)
		return;
	if (!map->summary.live_id)
		die(EXIT_BAD_INPUT, "the kernel will not fill the map %s as the object says: %m",
		    map->summary.name);
	gap = xasprintf("the kernel refused the rest: %m");
	note_gap(map, gap);
	free(gap);
}

/* The verifier takes what a frozen map holds for constant, so that must come first. */
static bool is_filled_early(const struct map_plan *map)
{
	return map->is_frozen || is_worth_sharing(map);
}

/* Return a descriptor of a map that libbpf does not make. */
static int make_map(const struct plan *plan, struct map_plan *map, const struct instance *copy)
{
	struct bpf_map_info shape = map->shape;
	int inner = 0, fd;

	if (map->shared)
		return check_made(plan, map, fcntl(map->shared, F_DUPFD_CLOEXEC, 0));
	/* libbpf renames a map after the one that it is given. */
	if (!map->is_legacy && !map->summary.is_inner)
		strncat(shape.name, map->summary.name, sizeof(shape.name) - 1);
	if (holds_maps(shape.type))
		inner = check_made(plan, map, instance_new_map(copy, &map->inner, 0));
	fd = check_made(plan, map, instance_new_map(copy, &shape, inner));
	if (inner)
		close(inner);
	if (is_filled_early(map))
		write_contents(plan, map, fd, &map->contents);
	if (map->is_frozen)
		check_made(plan, map, bpf_map_freeze(fd));
	if (is_worth_sharing(map))
		map->shared = check_made(plan, map, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	return fd;
}

int own_map_fd(const struct plan *plan, struct map_plan *map, struct instance *copy)
{
	const struct private_map *made = instance_map(copy, map->summary.name);

	if (made)
		return made->fd;
	return check_made(plan, map,
			  instance_adopt_map(copy, map->summary.name, make_map(plan, map, copy)));
}

static void set_shape(struct bpf_map *defined, const struct bpf_map_info *shape)
{
	bpf_map__set_type(defined, shape->type);
	bpf_map__set_key_size(defined, shape->key_size);
	bpf_map__set_value_size(defined, shape->value_size);
	bpf_map__set_max_entries(defined, shape->max_entries);
	bpf_map__set_map_flags(defined, shape->map_flags);
}

/* libbpf 1.1 crashes if it is asked to resize an inner map, so it gets a whole new one. */
static void set_template(const struct plan *plan, struct map_plan *map, struct bpf_map *defined,
			 const struct instance *copy)
{
	const struct bpf_map *inner = bpf_map__inner_map(defined);
	struct bpf_map_info shape = inner ? shape_of(inner) : (struct bpf_map_info){};

	if (shape.type == map->inner.type && shape.key_size == map->inner.key_size &&
	    shape.value_size == map->inner.value_size && shape.map_flags == map->inner.map_flags &&
	    shape.max_entries == map->inner.max_entries)
		return;
	if (map->template)
		close(map->template);
	map->template = check_made(plan, map, instance_new_map(copy, &map->inner, 0));
	bpf_map__set_inner_map_fd(defined, map->template);
}

static void prepare_map(const struct plan *plan, struct map_plan *map, struct bpf_map *defined,
			struct instance *copy)
{
	const struct snapshot *contents = &map->contents;
	int fd;

	if (map->section) {
		if (map->summary.live_id)
			bpf_map__set_initial_value(defined, contents->count ?
						   snapshot_value(contents, 0) : contents->absent,
						   contents->value_size);
		return;
	}
	set_shape(defined, &map->shape);
	if (!map->is_used) {
		/* Code reaches an arena's variables without naming it. */
		if (map->shape.type != ARENA)
			bpf_map__set_autocreate(defined, false);
	} else if (holds_maps(map->shape.type)) {
		set_template(plan, map, defined, copy);
	} else if (is_filled_early(map)) {
		fd = make_map(plan, map, copy);
		check_made(plan, map, bpf_map__reuse_fd(defined, fd));
		close(fd);
	}
}

void prepare_maps(const struct plan *plan, struct instance *copy)
{
	struct bpf_map *defined;
	u32 index = 0;

	/* The plan begins with libbpf's maps, in its order. */
	bpf_object__for_each_map(defined, copy->object)
		prepare_map(plan, plan->maps[index++], defined, copy);
}

/*
 * A 32-bit kernel writes the slots of an array of maps 4 bytes apart, but reads them 8 bytes
 * apart. There a program finds at key N what was stored at key 2N.
 */
static u32 keys_per_slot(const struct instance *copy)
{
	struct bpf_map_info shape = { BPF_MAP_TYPE_ARRAY, .key_size = sizeof(u32),
				      .value_size = sizeof(u32), .max_entries = 3 };
	int inner, outer;
	static u32 found;
	u32 id;

	if (found)
		return found;
	inner = instance_new_map(copy, &shape, 0);
	shape.type = BPF_MAP_TYPE_ARRAY_OF_MAPS;
	outer = instance_new_map(copy, &shape, inner);
	bpf_map_update_elem(outer, &(u32){ 2 }, &inner, BPF_ANY);
	found = bpf_map_lookup_elem(outer, &(u32){ 1 }, &id) ? 1 : 2;
	close(outer);
	close(inner);
	return found;
}

/* Change a key that a lookup has given to the one with which to update that slot. */
static void key_for_update(const struct private_map *outer, const struct instance *copy, u8 *key)
{
	if (outer->info.type == BPF_MAP_TYPE_ARRAY_OF_MAPS && word_at(key))
		memcpy(key, &(u32){ word_at(key) * keys_per_slot(copy) }, sizeof(u32));
}

static int slot_fd(const struct plan *plan, const struct map_plan *map, struct instance *copy,
		   u32 index)
{
	if (holds_maps(map->shape.type))
		return own_map_fd(plan, plan->maps[index], copy);
	for (u32 i = 0; i < copy->nr_programs; i++) {
		if (!strcmp(copy->programs[i].name, plan->object->symbols[index].name))
			return copy->programs[i].subject.fd;
	}
	return -1;
}

static void fill_slots(const struct plan *plan, struct map_plan *map, struct instance *copy,
		       const struct private_map *own)
{
	struct snapshot fds = { map->contents.key_size, sizeof(int) };

	for (size_t i = 0; i < map->contents.count; i++) {
		int fd = slot_fd(plan, map, copy, word_at(snapshot_value(&map->contents, i)));

		if (snapshot_add(&fds, snapshot_key(&map->contents, i), &fd))
			allocated(NULL);
		if (map->summary.live_id)
			key_for_update(own, copy, snapshot_key(&fds, i));
	}
	write_contents(plan, map, own->fd, &fds);
	snapshot_free(&fds);
}

/* An LRU map begins to evict before it is full. */
static void count_survivors(struct map_plan *map, const struct private_map *own)
{
	struct snapshot kept;

	if (!snapshot_take(&kept, own, U32_MAX) && kept.count < map->summary.nr_entries) {
		map->summary.nr_entries = kept.count;
		note_gap(map, "the kernel evicted the rest");
	}
	snapshot_free(&kept);
}

void fill_maps(const struct plan *plan, struct instance *copy)
{
	for_each_map_plan(map, plan) {
		struct private_map own;

		if (!map->is_used || map->section)
			continue;
		own_map_fd(plan, map, copy);
		/* The copy's list moves as inner maps are added. */
		own = *instance_map(copy, map->summary.name);
		if (holds_slots(map->shape.type))
			fill_slots(plan, map, copy, &own);
		else if (map->contents.count && !is_filled_early(map))
			write_contents(plan, map, own.fd, &map->contents);
		if (is_lru(map->shape.type) && map->contents.count)
			count_survivors(map, &own);
	}
}
