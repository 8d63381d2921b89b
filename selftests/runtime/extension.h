/* SPDX-License-Identifier: GPL-2.0 */
/* The programs of extended.bpf.c and plain_slots.bpf.c, for the tests of freplace. */
#ifndef SELFTESTS_EXTENSION_H
#define SELFTESTS_EXTENSION_H

#include "support.h"

/* What an empty slot gives, and the dispatcher's result from what both give. */
#define IDLE			1
#define DISPATCHED(a, b)	((a) | (b) << 8)

struct extension {
	struct bpf_object *object;
	struct bpf_link *link;
	int prog;
};

/* Loads @program of @file for a @function of @target, and attaches it. It will give @answer. */
static inline int extension_attach(struct extension *it, const char *file, const char *program,
				   int target, const char *function, __s64 answer)
{
	struct bpf_program *prog;
	struct bpf_map *data;
	__s64 values[2] = { answer };	/* as large as any of their data */
	int err, key = 0;

	it->object = object_open(file, program);
	prog = bpf_object__find_program_by_name(it->object, program);
	data = bpf_object__find_map_by_name(it->object, ".bss");
	err = bpf_program__set_attach_target(prog, target, function) ?: object_load(it->object);
	if (!err && data)
		err = bpf_map_update_elem(bpf_map__fd(data), &key, values, BPF_ANY);
	if (err)
		return err;
	it->prog = bpf_program__fd(prog);
	it->link = bpf_program__attach(prog);
	return it->link ? 0 : -errno;
}

static inline void extension_remove(struct extension *it)
{
	bpf_link__destroy(it->link);
	bpf_object__close(it->object);
	*it = (struct extension){ };
}

static inline int dispatcher_load(const char *file)
{
	struct bpf_object *object = object_open(file, "dispatcher");

	return object_load(object) ?: object_prog(object, "dispatcher");
}

#endif /* SELFTESTS_EXTENSION_H */
