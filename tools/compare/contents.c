// SPDX-License-Identifier: GPL-2.0
/* From what a live map holds to what the copies' map will. */
#include "tools/compare/plan.h"

/* The one interface of the network namespace that the copies are in. */
#define LOOPBACK	1

const char *why_unfillable(enum bpf_map_type type)
{
	if (holds_data(type) || holds_maps(type) || holds_interfaces(type))
		return NULL;
	switch (type) {
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_CPUMAP:
		return NULL;
	case BPF_MAP_TYPE_QUEUE:
	case BPF_MAP_TYPE_STACK:
	case BPF_MAP_TYPE_USER_RINGBUF:
		return "reading the live map would empty it";
	case BPF_MAP_TYPE_RINGBUF:
	case BPF_MAP_TYPE_PERF_EVENT_ARRAY:
		return "it only carries output";
	case BPF_MAP_TYPE_BLOOM_FILTER:
		return "the kernel cannot list a Bloom filter's members";
	case BPF_MAP_TYPE_XSKMAP:
	case BPF_MAP_TYPE_SOCKMAP:
	case BPF_MAP_TYPE_SOCKHASH:
	case BPF_MAP_TYPE_REUSEPORT_SOCKARRAY:
	case BPF_MAP_TYPE_SK_STORAGE:
		return "its entries belong to sockets";
	default:
		return "its entries belong to kernel objects";
	}
}

static const struct symbol *declared_target(const struct plan *plan,
					    const struct snapshot *declared, u32 slot)
{
	for (size_t i = 0; i < declared->count; i++) {
		if (word_at(snapshot_key(declared, i)) == slot)
			return &plan->object->symbols[word_at(snapshot_value(declared, i))];
	}
	return NULL;
}

/* iproute2 may have given a program no name. It is then the one that the object has there. */
static void read_targets(struct plan *plan, struct map_plan *map)
{
	struct snapshot declared = map->contents;
	char *missing = NULL, *gap;
	u32 count;
	struct rejit_object *targets = live_targets(map->summary.live_id, &count);

	map->contents = (struct snapshot){};
	reset_contents(map);
	map->summary.nr_live = count;
	for (const struct rejit_object *target = targets; target < targets + count; target++) {
		const struct symbol *program;
		struct loaded loaded;

		if (!loaded_open(&loaded, target->id))
			continue;
		program = *loaded.name ? match_program(plan, loaded.name) :
					 declared_target(plan, &declared, target->slot);
		if (program)
			add_contents(map, &target->slot, program - plan->object->symbols);
		else
			join(&missing, loaded.label);
		map->shape.max_entries = max(map->shape.max_entries, target->slot + 1);
		loaded_close(&loaded);
	}
	snapshot_sort(&map->contents);
	if (missing) {
		gap = xasprintf("the object lacks %s", missing);
		note_gap(map, gap);
		free(gap);
	}
	snapshot_free(&declared);
	free(missing);
	free(targets);
}

/* Return false, having said why, if it cannot be read. */
static bool read_entries(struct map_plan *map, struct snapshot *snapshot)
{
	struct private_map live = { map->summary.name };
	int err;

	*snapshot = (struct snapshot){};
	live.fd = open_live_map(map->summary.live_id, &live.info);
	err = live.fd;
	if (live.fd >= 0) {
		map->is_frozen = !map->section && live.info.map_flags & BPF_F_RDONLY_PROG &&
				 holds_data(live.info.type) && is_frozen(live.fd);
		err = holds_data(live.info.type) ? snapshot_take(snapshot, &live, U32_MAX) :
						   snapshot_take_references(snapshot, &live);
		close(live.fd);
	}
	if (err == -ENOMEM)
		die(EXIT_FAILED, "there is not enough memory for a snapshot of the map %s",
		    live.name);
	map->summary.nr_live = snapshot->count;
	if (!err)
		return true;
	map->summary.live_id = 0;
	map->summary.gap = xasprintf("cannot read the live map: %s", strerror(-err));
	snapshot_free(snapshot);
	if (!map->contents.count)
		reset_contents(map);
	return false;
}

static char *inner_name(const struct map_plan *outer, const u8 *key)
{
	char *name = xasprintf("%s[", outer->summary.name), *head;

	for (u32 i = 0; i < outer->shape.key_size && outer->shape.key_size != sizeof(u32); i++) {
		head = name;
		name = xasprintf("%s%02x", head, key[i]);
		free(head);
	}
	head = name;
	name = outer->shape.key_size == sizeof(u32) ? xasprintf("%s%u]", head, word_at(key)) :
						      xasprintf("%s]", head);
	free(head);
	return name;
}

/* A live map that is in several slots, or that a program names too, is still one map. */
static void add_inner_map(struct plan *plan, struct map_plan *outer, const u8 *key, u32 id)
{
	struct bpf_map_info live;
	int fd = open_live_map(id, &live);
	struct map_plan *inner;

	if (fd < 0) {
		note_gap(outer, "an inner map could not be opened");
		return;
	}
	close(fd);
	inner = match_inner_map(plan, &live);
	if (!inner) {
		inner = add_map_plan(plan, inner_name(outer, key), &live);
		inner->summary.is_inner = true;
		inner->summary.live_id = id;
	}
	outer->inner = inner->shape;
	add_contents(outer, key, map_index(plan, inner));
}

/* A value begins with an interface's index, or a queue's size. A program's ID may follow. */
static void make_destinations_local(struct map_plan *map)
{
	for (size_t i = 0; i < map->contents.count; i++) {
		u8 *value = snapshot_value(&map->contents, i);

		if (holds_interfaces(map->shape.type)) {
			memcpy(value, &(u32){ LOOPBACK }, sizeof(u32));
			note_gap(map, "each entry names the loopback interface");
		}
		if (map->shape.value_size > sizeof(u32) && word_at(value + sizeof(u32))) {
			memset(value + sizeof(u32), 0, sizeof(u32));
			note_gap(map, "its entries have no programs");
		}
	}
}

void read_live_contents(struct plan *plan, struct map_plan *map)
{
	enum bpf_map_type type = map->shape.type;
	struct snapshot live;

	if (type == BPF_MAP_TYPE_PROG_ARRAY) {
		read_targets(plan, map);
		return;
	}
	if (!read_entries(map, &live))
		return;
	reset_contents(map);
	if (holds_maps(type)) {
		for (size_t i = 0; i < live.count; i++)
			add_inner_map(plan, map, snapshot_key(&live, i),
				      word_at(snapshot_value(&live, i)));
	} else {
		swap(map->contents, live);
	}
	snapshot_free(&live);
	if (holds_interfaces(type) || type == BPF_MAP_TYPE_CPUMAP)
		make_destinations_local(map);
	if (map->has_kernel_objects)
		note_gap(map, "the timers and kernel pointers in its values are unset");
}
