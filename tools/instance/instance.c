// SPDX-License-Identifier: GPL-2.0
/* Loading an instance, switching its engine and closing it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <bpf/libbpf.h>

#include "tools/instance/instance.h"

static int add_program(struct instance *instance, const char *name, enum rejit_kind kind, int fd)
{
	struct private_program *programs;

	programs = reallocarray(instance->programs, instance->nr_programs + 1, sizeof(*programs));
	if (!programs)
		return -ENOMEM;
	programs[instance->nr_programs++] = (struct private_program){ name, { kind, fd } };
	instance->programs = programs;
	return 0;
}

static int add_map(struct instance *instance, struct private_map map)
{
	struct private_map *maps;
	__u32 size = sizeof(map.info);

	maps = reallocarray(instance->maps, instance->nr_maps + 1, sizeof(*maps));
	if (!maps)
		return -ENOMEM;
	maps[instance->nr_maps] = map;
	instance->maps = maps;
	return bpf_obj_get_info_by_fd(map.fd, &maps[instance->nr_maps++].info, &size);
}

/* A hash map's seed shows in the order of a walk, and a Bloom filter's in its false positives. */
static __u32 seed_flag(const struct instance *instance, enum bpf_map_type type)
{
	switch (type) {
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
		return instance->fixed_seeds ? BPF_F_ZERO_SEED : 0;
	case BPF_MAP_TYPE_BLOOM_FILTER:
		return BPF_F_ZERO_SEED;
	default:
		return 0;
	}
}

static void fix_seed(const struct instance *instance, struct bpf_map *map)
{
	bpf_map__set_map_flags(map, bpf_map__map_flags(map) |
				    seed_flag(instance, bpf_map__type(map)));
}

static int add_object_program(struct instance *instance, const struct bpf_program *program)
{
	return add_program(instance, bpf_program__name(program), REJIT_KIND_PROG,
			   bpf_program__fd(program));
}

int instance_load_object(struct instance *instance, const struct bpf_program *root)
{
	struct bpf_program *program;
	struct bpf_map *map;
	int err;

	bpf_object__for_each_map(map, instance->object) {
		bpf_map__set_pin_path(map, NULL);
		fix_seed(instance, map);
		if (bpf_map__inner_map(map))
			fix_seed(instance, bpf_map__inner_map(map));
	}
	err = bpf_object__load(instance->object) ?: add_object_program(instance, root);
	bpf_object__for_each_program(program, instance->object) {
		if (!err && program != root && bpf_program__autoload(program))
			err = add_object_program(instance, program);
	}
	bpf_object__for_each_map(map, instance->object) {
		if (!err && bpf_map__autocreate(map))
			err = add_map(instance, (struct private_map){ bpf_map__name(map),
								      bpf_map__fd(map), true });
	}
	for (__u32 i = 0; i < instance->nr_maps; i++)
		instance->maps[i].user = bpf_program__fd(root);
	return err;
}

int instance_load_filter(struct instance *instance, const struct sock_fprog *filter)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	int err = fd < 0 ? -errno : add_program(instance, "the filter", REJIT_KIND_SOCKET, fd);

	if (!err && setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, filter, sizeof(*filter)))
		return -errno;
	return err;
}

int instance_adopt(struct instance *instance, int fd)
{
	return fd < 0 ? fd : add_program(instance, "the program", REJIT_KIND_PROG, fd);
}

/* The kernel needs the BTF to find a spin lock or a timer in the value. */
int instance_new_map(const struct instance *instance, const struct bpf_map_info *shape, int inner)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = inner,
		    .map_flags = shape->map_flags | seed_flag(instance, shape->type));
	int btf = shape->btf_id ? bpf_btf_get_fd_by_id(shape->btf_id) : -ENOENT, fd;

	if (btf >= 0) {
		options.btf_fd = btf;
		options.btf_key_type_id = shape->btf_key_type_id;
		options.btf_value_type_id = shape->btf_value_type_id;
	}
	fd = bpf_map_create(shape->type, shape->name, shape->key_size, shape->value_size,
			    shape->max_entries, &options);
	if (btf >= 0)
		close(btf);
	return fd;
}

int instance_adopt_map(struct instance *instance, const char *name, int fd)
{
	return fd < 0 ? fd : add_map(instance, (struct private_map){ name, fd }) ?: fd;
}

int instance_create_map(struct instance *instance, const char *name,
			const struct bpf_map_info *shape)
{
	return instance_adopt_map(instance, name, instance_new_map(instance, shape, 0));
}

const struct private_map *instance_map(const struct instance *instance, const char *name)
{
	for (__u32 i = 0; i < instance->nr_maps; i++) {
		if (!strcmp(instance->maps[i].name, name))
			return &instance->maps[i];
	}
	return NULL;
}

const struct private_program *instance_accelerate(struct instance *instance,
						  const struct rejit_tuning *tuning)
{
	const struct private_program *refused = NULL;

	for (__u32 i = 0; i < instance->nr_programs; i++) {
		struct private_program *program = &instance->programs[i];
		struct rejit_accelerate request = { program->subject, *tuning };
		struct rejit_error *error = &request.error;
		int err = rejit_ioctl(REJIT_IOC_ACCELERATE, &request);

		if (err && !error->code) {
			*error = (struct rejit_error){ -err, REJIT_INSN_NONE };
			snprintf(error->reason, sizeof(error->reason), "%s", strerror(-err));
		}
		program->refusal = *error;
		if (err && !refused)
			refused = program;
	}
	return refused;
}

void instance_revert(const struct instance *instance)
{
	for (__u32 i = 0; i < instance->nr_programs; i++) {
		struct rejit_revert request = { instance->programs[i].subject };

		rejit_ioctl(REJIT_IOC_REVERT, &request);
	}
}

void instance_close(struct instance *instance)
{
	for (__u32 i = 0; i < instance->nr_programs && !instance->object; i++)
		close(instance->programs[i].subject.fd);
	for (__u32 i = 0; i < instance->nr_maps; i++) {
		if (!instance->maps[i].is_libbpfs)
			close(instance->maps[i].fd);
	}
	bpf_object__close(instance->object);
	free(instance->programs);
	free(instance->maps);
	*instance = (struct instance){};
}
