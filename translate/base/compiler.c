// SPDX-License-Identifier: GPL-2.0
/* A translation's memory, its budget of work, and its verdict. */
#include "translate/base/base.h"

/* With its header, a chunk is a size that the slab allocator has. */
#define CHUNK_SIZE	4096
/* Real programs take a tenth of this. */
#define WORK_PER_INSN	1024
#define FREE_SLICES	64

struct rejit_chunk {
	struct rejit_chunk *next;
	u32 size;
	u32 used;
	u64 data[];
};

void rejit_refuse(struct rejit_compiler *c, int error, u32 insn, const char *format, ...)
{
	va_list args;

	if (c->error)
		return;
	c->error = error;
	c->refusal->insn = insn;
	va_start(args, format);
	vsnprintf(c->refusal->reason, sizeof(c->refusal->reason), format, args);
	va_end(args);
}

/* Count @bytes against the limit, and allocate them, zeroed. */
void *rejit_alloc_counted(struct rejit_compiler *c, u64 bytes)
{
	void *memory;

	if (bytes > min_t(u64, c->options->max_memory - c->memory, S32_MAX)) {
		c->refusal->past_max_memory |= !c->error;
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN, "translation needs over %zu KiB of memory",
			     c->options->max_memory / 1024);
		return NULL;
	}
	memory = rejit_zalloc(bytes);
	if (!memory) {
		rejit_refuse(c, -ENOMEM, REJIT_NO_INSN, "out of memory");
		return NULL;
	}
	c->memory += bytes;
	c->peak_memory = max(c->peak_memory, c->memory);
	return memory;
}

/* A large object gets a chunk of its own, behind the one that is being filled. */
static struct rejit_chunk *grow(struct rejit_compiler *c, enum rejit_pool pool, u64 bytes)
{
	struct rejit_chunk *chunk, **link = &c->pools[pool];
	u64 size = CHUNK_SIZE - sizeof(*chunk);

	if (bytes > size / 4) {
		size = bytes;
		if (*link)
			link = &(*link)->next;
	}
	chunk = rejit_alloc_counted(c, sizeof(*chunk) + size);
	if (chunk) {
		chunk->size = size;
		chunk->next = *link;
		*link = chunk;
	}
	return chunk;
}

void *rejit_alloc(struct rejit_compiler *c, enum rejit_pool pool, size_t count, size_t size)
{
	u64 bytes = round_up((u64)count * size, sizeof(u64));
	struct rejit_chunk *chunk = c->pools[pool];

	if (!chunk || bytes > chunk->size - chunk->used) {
		chunk = grow(c, pool, bytes);
		if (!chunk)
			return NULL;
	}
	chunk->used += bytes;
	return (u8 *)chunk->data + chunk->used - bytes;
}

void rejit_release(struct rejit_compiler *c, enum rejit_pool pool)
{
	while (c->pools[pool]) {
		struct rejit_chunk *chunk = c->pools[pool];

		c->pools[pool] = chunk->next;
		c->memory -= sizeof(*chunk) + chunk->size;
		rejit_free(chunk);
	}
}

void rejit_end_slice(struct rejit_compiler *c)
{
	c->work_slices += c->work / REJIT_WORK_SLICE;
	c->work %= REJIT_WORK_SLICE;
	if (c->work_slices > FREE_SLICES + c->source->nr_insns / (REJIT_WORK_SLICE / WORK_PER_INSN))
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN, "too intricate to translate in time");
	if (!rejit_yield())
		rejit_refuse(c, -EINTR, REJIT_NO_INSN, "interrupted");
}

/* The registers that may be given to values. */
u32 rejit_allocatable(const struct rejit_compiler *c)
{
	const struct rejit_abi *abi = &c->target->abi;
	u32 set = 0, i;

	for (i = 0; i < abi->nr_registers; i++)
		set |= BIT(abi->order[i]);
	return rejit_has(c, abi->reserved_by) ? set & ~abi->reserved : set;
}

const struct rejit_map *rejit_find_map(const struct rejit_compiler *c, u64 address)
{
	u32 i;

	for (i = 0; i < c->source->nr_maps; i++) {
		if (c->source->maps[i].address == address)
			return &c->source->maps[i];
	}
	return NULL;
}
