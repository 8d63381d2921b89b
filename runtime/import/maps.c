// SPDX-License-Identifier: GPL-2.0
/* The shapes of a program's maps. The program holds each of them for as long as it lives. */

#include "runtime/import/importer.h"

/* The test by which the verifier itself treats a map's contents as constants. */
static bool is_immutable(const struct bpf_map *map)
{
	return map->map_flags & BPF_F_RDONLY_PROG && READ_ONCE(map->frozen) &&
	       !rejit_map_has_writers(map);
}

static void describe_array(const struct bpf_array *array, struct rejit_map *shape)
{
	const struct bpf_map *map = &array->map;

	shape->value_align = sizeof(u64);
	shape->index_mask = map->bypass_spec_v1 ? 0 : array->index_mask;
	if (map->map_type == BPF_MAP_TYPE_PERCPU_ARRAY) {
		shape->kind = REJIT_MAP_PERCPU_ARRAY;
		shape->stride = sizeof(*array->pptrs);
		shape->elements = (unsigned long)array->pptrs;
	} else {
		shape->kind = REJIT_MAP_ARRAY;
		shape->stride = array->elem_size;
		shape->elements = (unsigned long)array->value;
		shape->frozen = is_immutable(map) ? (const u8 *)array->value : NULL;
	}
	/* With one entry the real mask is 0, which the compiler would take for none. */
	if (!map->bypass_spec_v1 && !array->index_mask)
		shape->kind = REJIT_MAP_OTHER;
}

static int add_map(struct rejit_importer *im, const struct bpf_map *map)
{
	struct rejit_map *shape = &im->maps[im->source.nr_maps++];

	*shape = (struct rejit_map) {
		.address = (unsigned long)map,
		.key_size = map->key_size,
		.value_size = map->value_size,
		.max_entries = map->max_entries,
		.lookup = (unsigned long)map->ops->map_lookup_elem,
	};
	if (map->map_type == BPF_MAP_TYPE_ARRAY || map->map_type == BPF_MAP_TYPE_PERCPU_ARRAY)
		describe_array(container_of(map, struct bpf_array, map), shape);

	im->map_ops[im->nr_map_ops++] = map->ops;
	if (map->inner_map_meta)
		im->map_ops[im->nr_map_ops++] = map->inner_map_meta->ops;

	if (im->flags & (REJIT_F_NO_OPT | REJIT_F_NO_INLINE_HASH))
		return 0;
	return rejit_describe_search(map, shape);
}

int rejit_import_maps(struct rejit_importer *im)
{
	struct bpf_prog_aux *aux = im->prog->aux;
	int err;
	u32 i;

	/* BPF_PROG_BIND_MAP replaces the array. */
	mutex_lock(&aux->used_maps_mutex);
	im->maps = rejit_zalloc(array_size(aux->used_map_cnt, sizeof(*im->maps)));
	im->map_ops = rejit_zalloc(array3_size(aux->used_map_cnt, 2, sizeof(*im->map_ops)));
	err = im->maps && im->map_ops ? 0 : -ENOMEM;
	for (i = 0; i < aux->used_map_cnt && !err; i++)
		err = add_map(im, aux->used_maps[i]);
	mutex_unlock(&aux->used_maps_mutex);

	im->source.maps = im->maps;
	return err ? rejit_no_memory(im->error) : 0;
}
