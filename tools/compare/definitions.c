// SPDX-License-Identifier: GPL-2.0
/*
 * The maps that an object defines, in ".maps", as global data or in the legacy "maps" section.
 * Where a type of map allows only one value for a field, some loaders supply it, and so does this.
 */
#include <bpf/libbpf.h>

#include "tools/compare/plan.h"

/* The kernel's limit, for types that hold each other. */
#define MAX_TYPE_DEPTH	32
/* BPF_F_TOKEN_FD, which is newer than the headers. */
#define TOKEN_FLAG	BIT(16)

struct map_plan *find_map_plan(const struct plan *plan, const char *name)
{
	for_each_map_plan(map, plan) {
		if (!strcmp(map->summary.name, name))
			return map;
	}
	return NULL;
}

u32 map_index(const struct plan *plan, const struct map_plan *map)
{
	u32 index = 0;

	while (plan->maps[index] != map)
		index++;
	return index;
}

void reset_contents(struct map_plan *map)
{
	snapshot_free(&map->contents);
	if (snapshot_init(&map->contents, &map->shape))
		allocated(NULL);
}

void add_contents(struct map_plan *map, const void *key, u32 value)
{
	if (snapshot_add(&map->contents, key, &value))
		allocated(NULL);
}

void note_change(struct map_plan *map, char *text)
{
	append(map->summary.changes, map->summary.nr_changes) = text;
}

void note_gap(struct map_plan *map, const char *text)
{
	if (!map->summary.gap || !strstr(map->summary.gap, text))
		join(&map->summary.gap, text);
}

void complete_fields(struct bpf_map_info *shape)
{
	/* These are about who made a map and where, and not about how it works. */
	shape->map_flags &= ~(BPF_F_NUMA_NODE | BPF_F_RDONLY | BPF_F_WRONLY | TOKEN_FLAG);
	/* The kernel sets this flag itself, and refuses it from others. */
	if (holds_interfaces(shape->type))
		shape->map_flags &= ~BPF_F_RDONLY_PROG;

	switch (shape->type) {
	case BPF_MAP_TYPE_RINGBUF:
	case BPF_MAP_TYPE_USER_RINGBUF:
		/* Go's loader takes a value type here, to generate a declaration from it. */
		shape->value_size = 0;
		fallthrough;
	case BPF_MAP_TYPE_QUEUE:
	case BPF_MAP_TYPE_STACK:
	case BPF_MAP_TYPE_BLOOM_FILTER:
		shape->key_size = 0;
		break;
	case BPF_MAP_TYPE_PERF_EVENT_ARRAY:
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_CGROUP_ARRAY:
	case BPF_MAP_TYPE_XSKMAP:
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
		shape->key_size = sizeof(u32);
		fallthrough;
	case BPF_MAP_TYPE_HASH_OF_MAPS:
		shape->value_size = sizeof(u32);
		break;
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
	case BPF_MAP_TYPE_CPUMAP:
	case BPF_MAP_TYPE_SOCKMAP:
		shape->value_size = shape->value_size ?: sizeof(u32);
		fallthrough;
	case BPF_MAP_TYPE_ARRAY:
	case BPF_MAP_TYPE_PERCPU_ARRAY:
		shape->key_size = shape->key_size ?: sizeof(u32);
		break;
	case BPF_MAP_TYPE_LPM_TRIE:
	case BPF_MAP_TYPE_SK_STORAGE:
		shape->map_flags |= BPF_F_NO_PREALLOC;
		break;
	default:
		break;
	}
}

struct map_plan *add_map_plan(struct plan *plan, char *name, const struct bpf_map_info *shape)
{
	struct map_plan *map = xcalloc(1, sizeof(*map));

	map->summary.name = name;
	map->shape = *shape;
	complete_fields(&map->shape);
	reset_contents(map);
	append(plan->maps, plan->nr_maps) = map;
	return map;
}

static bool is_kernel_object(const struct btf_type *type, const char *name)
{
	static const char *const structures[] = {
		"bpf_timer", "bpf_wq", "bpf_task_work", "bpf_list_head", "bpf_rb_root",
	};

	for (size_t i = 0; i < ARRAY_SIZE(structures); i++) {
		if (btf_is_struct(type) && !strcmp(name, structures[i]))
			return true;
	}
	return btf_is_type_tag(type) && strstr(name, "kptr");
}

/* The kernel gives these fields to user space as zeros, and takes none from it. */
static void find_special_fields(struct map_plan *map, const struct btf *btf, u32 id, u32 depth)
{
	const struct btf_type *type = id ? btf__type_by_id(btf, id) : NULL, *target;
	const char *name;

	if (!type || depth > MAX_TYPE_DEPTH)
		return;
	name = btf__name_by_offset(btf, type->name_off) ?: "";
	map->has_lock |= !strcmp(name, "bpf_spin_lock") || !strcmp(name, "bpf_res_spin_lock");
	map->has_kernel_objects |= is_kernel_object(type, name);
	target = btf_is_ptr(type) ? btf__type_by_id(btf, type->type) : NULL;
	if (target && is_kernel_object(target, btf__name_by_offset(btf, target->name_off) ?: ""))
		map->has_kernel_objects = true;
	if (btf_is_mod(type) || btf_is_typedef(type) || btf_is_var(type))
		find_special_fields(map, btf, type->type, depth + 1);
	if (btf_is_array(type))
		find_special_fields(map, btf, btf_array(type)->type, depth + 1);
	for (int i = 0; btf_is_struct(type) && i < btf_vlen(type); i++)
		find_special_fields(map, btf, btf_members(type)[i].type, depth + 1);
	for (int i = 0; btf_is_datasec(type) && i < btf_vlen(type); i++)
		find_special_fields(map, btf, btf_var_secinfos(type)[i].type, depth + 1);
}

struct bpf_map_info shape_of(const struct bpf_map *map)
{
	return (struct bpf_map_info){
		.type = bpf_map__type(map),
		.key_size = bpf_map__key_size(map),
		.value_size = bpf_map__value_size(map),
		.max_entries = bpf_map__max_entries(map),
		.map_flags = bpf_map__map_flags(map),
	};
}

/* libbpf puts the object's name before that of ".data", but not before that of ".data.rules". */
static const char *section_of(const struct plan *plan, const char *name)
{
	return object_section(plan->object, name) ? name : strrchr(name, '.') ?: name;
}

static void read_definition(struct plan *plan, const struct bpf_object *opened,
			    struct bpf_map *defined)
{
	struct bpf_map_info shape = shape_of(defined);
	struct map_plan *map = add_map_plan(plan, xasprintf("%s", bpf_map__name(defined)), &shape);
	const struct btf *btf = bpf_object__btf(opened);
	struct bpf_map *inner = bpf_map__inner_map(defined);
	const void *data;
	size_t size;

	if (btf)
		find_special_fields(map, btf, bpf_map__btf_value_type_id(inner ?: defined), 0);
	if (inner) {
		map->inner = shape_of(inner);
		complete_fields(&map->inner);
	}
	if (!bpf_map__is_internal(defined))
		return;
	map->section = section_of(plan, map->summary.name);
	data = bpf_map__initial_value(defined, &size);
	if (data && size == shape.value_size && snapshot_add(&map->contents, &(u32){ 0 }, data))
		allocated(NULL);
}

static void read_legacy_definition(struct plan *plan, const struct symbol *symbol)
{
	struct map_definition def = object_map(plan->object, symbol);
	const struct bpf_map_info shape = {
		.type = def.type,
		.key_size = def.key_size,
		.value_size = def.value_size,
		.max_entries = def.max_entries,
		.map_flags = def.flags,
	};

	add_map_plan(plan, xasprintf("%s", symbol->name), &shape)->is_legacy = true;
}

void read_definitions(struct plan *plan, const struct bpf_object *opened)
{
	const struct object *object = plan->object;
	struct bpf_map *defined;

	for (size_t i = 0; i < object->nr_elf_symbols; i++) {
		if (object->symbols[i].type == STT_FUNC && object->symbols[i].section &&
		    bpf_object__find_program_by_name(opened, object->symbols[i].name))
			add_id(&plan->programs.indices, &plan->programs.count, i);
	}
	bpf_object__for_each_map(defined, opened)
		read_definition(plan, opened, defined);
	for_each_symbol(symbol, object) {
		if (is_legacy_map(symbol))
			read_legacy_definition(plan, symbol);
	}
}
