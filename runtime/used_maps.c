// SPDX-License-Identifier: GPL-2.0
/*
 * What the bpf() system call cannot tell of a program's maps safely, or in reasonable time.
 *
 * Closing the last descriptor of a program array queues the work that empties it, and the
 * kernel leaks the map if that work is queued already. On 32-bit kernels, the bpf() system
 * call also reads the wrong slots of such an array. And even in batches, it takes hundreds of
 * instructions to find that an entry of an array is unused.
 */

#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "runtime/runtime.h"

static int put_object(struct rejit_maps *request, u32 capacity, const struct rejit_object *object)
{
	struct rejit_object __user *objects = u64_to_user_ptr(request->objects);
	u32 index = request->count++;

	if (index < capacity && copy_to_user(&objects[index], object, sizeof(*object)))
		return -EFAULT;
	return 0;
}

static int put_map(struct rejit_maps *request, u32 capacity, const struct bpf_map *map)
{
	struct rejit_object object = { map->id, map->map_type };

	strscpy(object.name, map->name, sizeof(object.name));
	return put_object(request, capacity, &object);
}

/* Gives the ID 0 for an empty slot. A program that leaves its slot is freed under RCU. */
static struct rejit_object read_slot(const struct bpf_array *array, u32 slot)
{
	struct rejit_object object = { .slot = slot };
	const struct bpf_prog *target;

	rcu_read_lock();
	target = READ_ONCE(array->ptrs[slot]);
	if (target) {
		object.id = target->aux->id;
		object.type = target->type;
		strscpy(object.name, target->aux->name, sizeof(object.name));
	}
	rcu_read_unlock();
	return object;
}

static int put_targets(struct rejit_maps *request, u32 capacity, const struct bpf_map *map)
{
	int err = 0;
	u32 slot;

	for (slot = 0; slot < map->max_entries && !err; slot++) {
		struct rejit_object target = read_slot(container_of(map, struct bpf_array, map),
						       slot);

		if (target.id)
			err = put_object(request, capacity, &target);
		cond_resched();
	}
	return err;
}

int rejit_list_maps(const struct bpf_prog *prog, struct rejit_maps *request)
{
	struct bpf_prog_aux *aux = prog->aux;
	int err = request->prog_array ? -ENOENT : 0;
	u32 capacity = request->count, i;

	request->count = 0;
	mutex_lock(&aux->used_maps_mutex);
	for (i = 0; i < aux->used_map_cnt; i++) {
		const struct bpf_map *map = aux->used_maps[i];

		if (!request->prog_array)
			err = err ?: put_map(request, capacity, map);
		else if (map->id == request->prog_array && map->map_type == BPF_MAP_TYPE_PROG_ARRAY)
			err = put_targets(request, capacity, map);
	}
	mutex_unlock(&aux->used_maps_mutex);
	return err;
}

/* Returns how many entries from @index on hold only zeros. It may stop short of the last. */
static u32 count_zeros(const struct bpf_array *array, u32 index)
{
	u32 size = array->elem_size, count, cpu;
	const char *start, *other;

	if (array->map.map_type == BPF_MAP_TYPE_PERCPU_ARRAY) {
		for_each_possible_cpu(cpu)
			if (memchr_inv(per_cpu_ptr(array->pptrs[index], cpu), 0, size))
				return 0;
		return 1;
	}
	start = array->value + (size_t)index * size;
	count = min(array->map.max_entries - index, SZ_64K / size + 1);
	other = memchr_inv(start, 0, (size_t)count * size);
	return other ? (other - start) / size : count;
}

/* An offloaded map has an array's type, but neither its layout nor a function for lookups. */
static bool is_data_array(const struct bpf_map *map)
{
	return map->ops->map_lookup_elem && (map->map_type == BPF_MAP_TYPE_ARRAY ||
					     map->map_type == BPF_MAP_TYPE_PERCPU_ARRAY);
}

int rejit_scan_array(const struct bpf_prog *prog, struct rejit_scan *request)
{
	const struct bpf_array *array = NULL;
	struct bpf_prog_aux *aux = prog->aux;
	u32 count = 1, i;

	/* A program keeps each of its maps for as long as it lasts. */
	mutex_lock(&aux->used_maps_mutex);
	for (i = 0; i < aux->used_map_cnt; i++)
		if (aux->used_maps[i]->id == request->array && is_data_array(aux->used_maps[i]))
			array = container_of(aux->used_maps[i], struct bpf_array, map);
	mutex_unlock(&aux->used_maps_mutex);
	if (!array)
		return -ENOENT;
	while (count && request->index < array->map.max_entries) {
		count = count_zeros(array, array_index_nospec(request->index,
							      array->map.max_entries));
		request->index += count;
		cond_resched();
	}
	return 0;
}
