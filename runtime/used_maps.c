// SPDX-License-Identifier: GPL-2.0
/*
 * Lists a program's maps and its tail-call targets, so that user space need not open them.
 *
 * Closing the last descriptor of a program array queues the work that empties it, and the
 * kernel leaks the map if that work is queued already. On 32-bit kernels, the bpf() system
 * call also reads the wrong slots of such an array.
 */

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
	struct rejit_object object = { };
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
