// SPDX-License-Identifier: GPL-2.0
/* The shapes of a program's maps. The program holds each of them for as long as it lives. */

#include "runtime/import/importer.h"

/* The test by which the verifier itself treats a map's contents as constants. */
static bool is_immutable(const struct bpf_map *map)
{
	return map->map_flags & BPF_F_RDONLY_PROG && READ_ONCE(map->frozen) &&
	       !rejit_map_has_writers(map);
}

static void describe_array(const struct bpf_map *map, bool is_template, struct rejit_map *shape)
{
	const struct bpf_array *array = container_of(map, struct bpf_array, map);

	shape->members = (struct rejit_map_members) {
		.storage = offsetof(struct bpf_array, value),
		.size = offsetof(struct bpf_array, map.max_entries),
		.index_mask = offsetof(struct bpf_array, index_mask),
	};
	shape->value_align = map->inner_map_meta ? 0 : sizeof(u64);
	if (map->map_type == BPF_MAP_TYPE_PERCPU_ARRAY) {
		shape->kind = REJIT_MAP_PERCPU_ARRAY;
		shape->stride = sizeof(*array->pptrs);
	} else {
		shape->kind = map->inner_map_meta ? REJIT_MAP_ARRAY_OF_MAPS : REJIT_MAP_ARRAY;
		shape->stride = round_up(map->value_size, sizeof(u64));
	}
	if (is_template)
		return;

	shape->elements = (unsigned long)array->value;
	shape->index_mask = map->bypass_spec_v1 ? 0 : array->index_mask;
	if (shape->kind == REJIT_MAP_ARRAY && is_immutable(map))
		shape->frozen = (const u8 *)array->value;
	/* With one entry the real mask is 0, which the compiler would take for none. */
	if (!map->bypass_spec_v1 && !array->index_mask)
		shape->kind = REJIT_MAP_OTHER;
}

/* A template has only the members that all maps have, and is the model of inner maps. */
static int add_map(struct rejit_importer *im, const struct bpf_map *map, bool is_template)
{
	struct rejit_map *shape = &im->maps[im->source.nr_maps++];

	*shape = (struct rejit_map) {
		.address = (unsigned long)map,
		.key_size = map->key_size,
		.value_size = map->value_size,
		.max_entries = is_template ? 0 : map->max_entries,
		.lookup = (unsigned long)map->ops->map_lookup_elem,
		.inner = (unsigned long)map->inner_map_meta,
	};
	if (map->map_type == BPF_MAP_TYPE_ARRAY || map->map_type == BPF_MAP_TYPE_PERCPU_ARRAY ||
	    map->map_type == BPF_MAP_TYPE_ARRAY_OF_MAPS)
		describe_array(map, is_template, shape);
	im->map_ops[im->nr_map_ops++] = map->ops;

	if (im->flags & (REJIT_F_NO_OPT | REJIT_F_NO_INLINE_HASH))
		return 0;
	return rejit_describe_search(map, is_template, shape);
}

int rejit_import_maps(struct rejit_importer *im)
{
	struct bpf_prog_aux *aux = im->prog->aux;
	int err;
	u32 i;

	/* BPF_PROG_BIND_MAP replaces the array. */
	mutex_lock(&aux->used_maps_mutex);
	im->maps = rejit_zalloc(array3_size(aux->used_map_cnt, 2, sizeof(*im->maps)));
	im->map_ops = rejit_zalloc(array3_size(aux->used_map_cnt, 2, sizeof(*im->map_ops)));
	err = im->maps && im->map_ops ? 0 : -ENOMEM;
	for (i = 0; i < aux->used_map_cnt && !err; i++) {
		const struct bpf_map *template = aux->used_maps[i]->inner_map_meta;

		err = add_map(im, aux->used_maps[i], false);
		if (template && !err)
			err = add_map(im, template, true);
	}
	mutex_unlock(&aux->used_maps_mutex);

	im->source.maps = im->maps;
	return err ? rejit_no_memory(im->error) : 0;
}
