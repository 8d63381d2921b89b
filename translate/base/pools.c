// SPDX-License-Identifier: GPL-2.0
/* A translation's memory: pools that are freed at once, and counted against a limit. */
#include "translate/base/base.h"

/* With its header, a chunk is a size that the slab allocator has. */
#define CHUNK_SIZE	4096

struct rejit_chunk {
	struct rejit_chunk *next;
	u32 size;
	u32 used;
	u64 data[];
};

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
