// SPDX-License-Identifier: GPL-2.0
#include "compiler/compile_only.h"
#include "translate/base/base.h"

#define ARENA_SIZE	(16 << 20)

struct object {
	struct object *next;
	u64 data[];
};

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
typeof(rejit_alloc) __real_rejit_alloc, __wrap_rejit_alloc;
typeof(rejit_release) __real_rejit_release, __wrap_rejit_release;

static struct world the_world;
static struct linked linked;
static struct compilation *running;
static struct object *objects[REJIT_NR_POOLS];

u64 host_return(u64 value)
{
	return value;
}

void host_describe(struct rejit_layout *layout)
{
	layout->task_cpu = 16;
	layout->percpu_offset_at = 0x3b8;
}

unsigned long host_percpu_offset(void)
{
	return 0;
}

unsigned long host_task(void)
{
	return 0;
}

u32 host_cpu(void)
{
	return 0;
}

void *__wrap_calloc(size_t count, size_t size)
{
	struct allocations *a = running ? &running->allocations : NULL;

	if (a && ++a->count >= a->fail_at && a->fail_at && (a->stays_out || a->count == a->fail_at))
		return NULL;
	return __real_calloc(count, size);
}

void *__wrap_rejit_alloc(struct rejit_compiler *c, enum rejit_pool pool, size_t count, size_t size)
{
	struct object *object;

	if (running->pooled || (u64)count * size > c->options->max_memory)
		return __real_rejit_alloc(c, pool, count, size);
	object = __wrap_calloc(1, sizeof(*object) + count * size);
	if (!object) {
		rejit_refuse(c, -ENOMEM, REJIT_NO_INSN, "out of memory");
		return NULL;
	}
	object->next = objects[pool];
	objects[pool] = object;
	return object->data;
}

void __wrap_rejit_release(struct rejit_compiler *c, enum rejit_pool pool)
{
	while (objects[pool]) {
		struct object *object = objects[pool];

		objects[pool] = object->next;
		free(object);
	}
	__real_rejit_release(c, pool);
}

static int place(void *data, u32 size, u32 align, u64 *address)
{
	*address = running->options.arena_start;
	return size > ARENA_SIZE ? -ENOSPC : running->place_error;
}

void link_case(const struct test_case *c)
{
	world = &the_world;
	state_init(&world->state, c, 0);
	case_link(&linked, c);
}

void prepare_compilation(struct compilation *run, const struct test_target *target, u32 variant)
{
	*run = (struct compilation){ test_options(target, variant) };
	run->options.arena_start = ARENA_START;
	run->options.arena_size = ARENA_SIZE;
	run->options.place = place;
}

static void *copy_of(const void *data, size_t size)
{
	return data ? memcpy(malloc(size), data, size) : NULL;
}

/* Each array gets a block of exactly its size, so that reading past it is seen. */
#define ISOLATE(source, array)	\
	((source).array = copy_of((source).array, (source).nr_##array * sizeof(*(source).array)))

int compile_case(struct compilation *run)
{
	struct rejit_source source = linked.source;
	void *copies[] = {
		(void *)ISOLATE(source, insns), (void *)ISOLATE(source, subprogs),
		(void *)ISOLATE(source, helpers), (void *)ISOLATE(source, checks),
		(void *)ISOLATE(source, maps), (void *)ISOLATE(source, hops), NULL,
	};
	struct rejit_map *map = (struct rejit_map *)source.maps;
	struct rejit_hop *hop = (struct rejit_hop *)source.hops;
	int error;
	u32 i;

	/* The model's words are the host's, which may be wider than the target's. */
	for (i = 0; i < source.nr_hops; i++)
		hop[i].size = min_t(u32, hop[i].size, run->options.target->word_size);
	for (i = 0; i < source.nr_maps; i++) {
		if (!map[i].frozen)
			continue;
		copies[ARRAY_SIZE(copies) - 1] = copy_of(map[i].frozen, map[i].value_size);
		map[i].frozen = copies[ARRAY_SIZE(copies) - 1];
	}

	running = run;
	error = rejit_translate(&source, &run->options, &run->image, &run->refusal);
	running = NULL;

	for (i = 0; i < run->image.size && !error; i++)
		run->checksum = run->checksum * 0x100000001b3 + run->image.code[i];
	if (!error)
		rejit_free(run->image.code);
	for (i = 0; i < ARRAY_SIZE(copies); i++)
		free(copies[i]);
	return error;
}
