// SPDX-License-Identifier: GPL-2.0
/*
 * How large the copies' maps are. Deployed maps are mostly unused space, which three copies
 * cannot afford. A large array must keep its size, because that decides which lookups succeed,
 * so the copies share one. Other large maps work the same until they are full, so they shrink.
 */
#include <bpf/libbpf.h>

#include "tools/compare/plan.h"

#define MIB		(1 << 20)
/* The bytes of a large array, and the room that any other map gets beyond its snapshot. */
#define LARGE		(8 * MIB)
#define LEAST_ROOM	1024
/* For a map whose loader would have chosen. */
#define DEFAULT_ENTRIES	65536
/* Roughly what the kernel adds to each entry of a hash map or a trie, and a bucket's size. */
#define NODE_HEADER	48
#define BUCKET		16

static u64 value_bytes(const struct bpf_map_info *shape)
{
	return round_up((u64)map_value_size(&(struct private_map){ .info = *shape }) ?:
			shape->value_size ?: 1, 8);
}

static u64 node_bytes(const struct bpf_map_info *shape)
{
	return NODE_HEADER + round_up(shape->key_size ?: 1, 8) + value_bytes(shape);
}

static bool has_buckets(enum bpf_map_type type)
{
	return is_data_hash(type) || type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

static bool is_ring(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_RINGBUF || type == BPF_MAP_TYPE_USER_RINGBUF;
}

/* What the kernel allocates at once for each of max_entries. */
static u64 slot_bytes(const struct bpf_map_info *shape)
{
	if (has_buckets(shape->type))
		return BUCKET + (shape->map_flags & BPF_F_NO_PREALLOC ? 0 : node_bytes(shape));
	if (is_ring(shape->type) || shape->type == BPF_MAP_TYPE_BLOOM_FILTER)
		return 1;
	if (shape->type == BPF_MAP_TYPE_PERCPU_ARRAY)
		return sizeof(void *) + value_bytes(shape);
	return shape->type == BPF_MAP_TYPE_LPM_TRIE ? 0 : value_bytes(shape);
}

static u64 map_bytes(const struct map_plan *map)
{
	const struct bpf_map_info *shape = &map->shape;
	u64 nodes = shape->map_flags & BPF_F_NO_PREALLOC ? map->contents.count : 0;

	return shape->max_entries * slot_bytes(shape) + nodes * node_bytes(shape);
}

/* Turns are taken by rewriting values, which does not reach the special fields. */
bool is_worth_sharing(const struct map_plan *map)
{
	return is_data_array(map->shape.type) && map_bytes(map) > LARGE && !map->section &&
	       !map->has_lock && !map->has_kernel_objects && !map->shape.btf_id;
}

static char *resizable_names(const struct plan *plan)
{
	char *names = NULL;

	for_each_map_plan(map, plan) {
		if (!map->section && !map->summary.is_inner)
			join(&names, map->summary.name);
	}
	return names;
}

static bool has_given_size(const struct compare_spec *spec, const struct map_plan *map)
{
	for (u32 i = 0; i < spec->nr_sizes; i++) {
		if (!strcmp(spec->sizes[i].name, map->summary.name))
			return true;
	}
	return false;
}

static void apply_size(struct plan *plan, const struct map_size *size)
{
	struct map_plan *map = find_map_plan(plan, size->name);

	if (!map || map->section)
		die(EXIT_USAGE, "%s has no map \"%s\" to resize; it has %s", plan->object->path,
		    size->name, resizable_names(plan) ?: "none");
	map->shape.max_entries = size->entries;
}

/* The maps that hang data on sockets or cgroups have no size. */
static bool needs_size(enum bpf_map_type type)
{
	return !strstr(libbpf_bpf_map_type_str(type) ?: "storage", "storage");
}

static u32 default_size(enum bpf_map_type type)
{
	if (type == BPF_MAP_TYPE_PERF_EVENT_ARRAY || type == BPF_MAP_TYPE_CPUMAP)
		return libbpf_num_possible_cpus();
	return is_ring(type) ? MIB : DEFAULT_ENTRIES;
}

/* @part is empty, or says that @shape is that of the inner maps. */
static void complete(struct map_plan *map, struct bpf_map_info *shape, const char *part)
{
	bool is_keyed = holds_data(shape->type) || holds_maps(shape->type);
	const char *lack = !shape->type ? "type" : is_keyed && !shape->key_size ? "key size" :
			   is_keyed && !shape->value_size ? "value size" : NULL;

	if (lack)
		die(EXIT_BAD_INPUT, "the map %s has no %s%s, which its own loader must supply: %s",
		    map->summary.name, lack, part, "define it, or use --maps-from");
	if (!shape->max_entries && needs_size(shape->type)) {
		shape->max_entries = default_size(shape->type);
		if (shape->type != BPF_MAP_TYPE_PERF_EVENT_ARRAY)
			note_change(map, xasprintf("has no max_entries%s, so it gets %u", part,
						   shape->max_entries));
	}
	/* A ring's size is a power of two, and whole pages. */
	if (is_ring(shape->type)) {
		u32 least = max_t(u32, shape->max_entries, sysconf(_SC_PAGESIZE));

		shape->max_entries = BIT(min(fls64(least - 1), 31));
	}
}

/* Return whether @shape had more than the room for @count entries and some. */
static bool shrink(struct bpf_map_info *shape, size_t count)
{
	u64 enough;

	if (!has_buckets(shape->type) && !is_ring(shape->type) &&
	    shape->type != BPF_MAP_TYPE_QUEUE && shape->type != BPF_MAP_TYPE_STACK)
		return false;
	enough = count + max_t(u64, LARGE / slot_bytes(shape), LEAST_ROOM);
	/* Then each CPU has only its share, and all the entries will be on one. */
	if (shape->map_flags & BPF_F_NO_COMMON_LRU)
		enough *= libbpf_num_possible_cpus();
	if (shape->max_entries <= enough)
		return false;
	shape->max_entries = enough;
	return true;
}

/* Leave out what a map that the user has made smaller cannot hold. */
static void trim(struct map_plan *map)
{
	struct snapshot *contents = &map->contents;
	size_t count = contents->count;

	/* The kernel will refuse the slots that are missing. */
	if (holds_slots(map->shape.type))
		return;
	while (contents->absent && contents->count &&
	       word_at(snapshot_key(contents, contents->count - 1)) >= map->shape.max_entries)
		contents->count--;
	contents->count = min_t(size_t, contents->count, map->shape.max_entries);
	if (contents->count < count)
		note_gap(map, "--map-size leaves no room for the rest");
}

void choose_sizes(struct plan *plan, const struct compare_spec *spec)
{
	for (u32 i = 0; i < spec->nr_sizes; i++)
		apply_size(plan, &spec->sizes[i]);
	for_each_map_plan(map, plan) {
		u32 asked;

		if (!map->is_used)
			continue;
		complete(map, &map->shape, "");
		if (holds_maps(map->shape.type)) {
			complete(map, &map->inner, " for its inner maps");
			/* Only libbpf can make the template with the object's BTF. */
			if (!map->has_lock && !map->has_kernel_objects)
				shrink(&map->inner, 0);
		}
		asked = map->shape.max_entries;
		map->is_shrunk = !has_given_size(spec, map) &&
				 shrink(&map->shape, map->contents.count);
		if (map->is_shrunk)
			note_change(map, xasprintf("has max_entries %u in the copies, not %u",
						   map->shape.max_entries, asked));
		trim(map);
	}
}

static u64 need_of(const struct map_plan *map, u32 nr_copies)
{
	return map->is_used ? map_bytes(map) * (is_worth_sharing(map) ? 1 : nr_copies) : 0;
}

static u64 total_need(const struct plan *plan, u32 nr_copies)
{
	u64 total = 0;

	for_each_map_plan(map, plan)
		total += need_of(map, nr_copies);
	return total;
}

static u64 available_memory(void)
{
	FILE *file = fopen("/proc/meminfo", "re");
	unsigned long long kib = U64_MAX / 1024;
	char line[80];

	while (file && fgets(line, sizeof(line), file) &&
	       sscanf(line, "MemAvailable: %llu", &kib) != 1)
		;
	if (file)
		fclose(file);
	return kib * 1024;
}

void die_of_memory(const struct plan *plan, u32 nr_copies)
{
	const struct map_plan *largest = NULL;

	for_each_map_plan(map, plan) {
		if (need_of(map, nr_copies) > (largest ? need_of(largest, nr_copies) : 0))
			largest = map;
	}
	if (!largest)
		die(EXIT_FAILED, "not enough kernel memory for the copies");
	die(EXIT_FAILED, "%s: the copies' maps need about %llu MiB, %llu of them for %s%s",
	    "not enough kernel memory", DIV_ROUND_UP(total_need(plan, nr_copies), MIB),
	    DIV_ROUND_UP(need_of(largest, nr_copies), MIB), largest->summary.name,
	    largest->section ? "" : xasprintf("; try --map-size %s=N", largest->summary.name));
}

/*
 * Asking for too much could wake the OOM killer. The kernel frees maps some time after their
 * last use, so those of an earlier comparison get a few seconds to go.
 */
void check_memory(const struct plan *plan, u32 nr_copies)
{
	for (int tries = 30; total_need(plan, nr_copies) > available_memory(); tries--) {
		if (!tries)
			die_of_memory(plan, nr_copies);
		usleep(100000);
	}
}
