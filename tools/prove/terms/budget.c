// SPDX-License-Identifier: GPL-2.0
/* The memory and the time that a proof may take. Nothing is freed before its end. */
#include <time.h>

#include "tools/prove/terms/terms.h"

#define CHUNK_SIZE	(1 << 20)
#define MAX_MEMORY	(1 << 30)

struct chunk {
	struct chunk *next;
	size_t size;
	size_t used;
	u64 data[];
};

struct work work;
void (*on_giving_up)(const char *reason);

static struct chunk *chunks;
static size_t total;
static double deadline;

void give_up(const char *fmt, ...)
{
	char reason[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	on_giving_up(reason);
	abort();
}

double now(void)
{
	struct timespec time;

	if (work.is_clock)
		return work.steps / STEPS_PER_SECOND;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void set_deadline(double time)
{
	deadline = time;
}

double seconds_left(void)
{
	double left = deadline - now();

	if (left <= 0)
		give_up("the time is up");
	return left;
}

static void add_chunk(size_t size)
{
	struct chunk *chunk;

	seconds_left();
	total += size;
	chunk = total <= MAX_MEMORY ? calloc(1, sizeof(*chunk) + size) : NULL;
	if (!chunk)
		give_up("it takes too much memory");
	*chunk = (struct chunk){ chunks, size };
	chunks = chunk;
}

void *pool_alloc(size_t size)
{
	size = round_up(size ?: 1, sizeof(u64));
	if (!chunks || chunks->size - chunks->used < size)
		add_chunk(max_t(size_t, size, CHUNK_SIZE));
	chunks->used += size;
	return (char *)chunks->data + chunks->used - size;
}

/* The capacity of an array is the power of two that holds its @count. */
void *grow(void *array, u32 count, size_t size)
{
	if (!count)
		return pool_alloc(size);
	if (count & (count - 1))
		return array;
	return memcpy(pool_alloc(2 * size * count), array, size * count);
}

void pool_reset(void)
{
	while (chunks) {
		struct chunk *chunk = chunks;

		chunks = chunk->next;
		free(chunk);
	}
	total = 0;
}
