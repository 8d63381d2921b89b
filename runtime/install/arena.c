// SPDX-License-Identifier: GPL-2.0
/*
 * The code arena. No allocator of executable memory is exported, so the arena is
 * part of the module's own text. It is never writable at that address: stores go
 * through a mapping that is not executable and lasts for one write. What is not
 * allocated holds traps.
 */

#include <linux/genalloc.h>
#include <linux/stringify.h>
#include <linux/vmalloc.h>

#include "runtime/install/install.h"

/* A cache line on most cores, so that writing one program leaves its neighbours alone. */
#define GRANULE		64
/* The most pages that are writable at a time. */
#define ALIAS_PAGES	16

/* Without an entry of its own, ARM's unwinder complains of each backtrace that gets here. */
#ifdef CONFIG_ARM_UNWIND
#define UNWIND_START	".fnstart\n.cantunwind\n"
#define UNWIND_END	".fnend\n"
#else
#define UNWIND_START
#define UNWIND_END
#endif

/* NOBITS keeps it out of the file, provided that the linker does not merge it into .text. */
asm(".pushsection .rejit_arena, \"ax\", %nobits\n"
	".balign 4096\n"
	".globl rejit_arena\n"
	UNWIND_START
	"rejit_arena: .space " __stringify(REJIT_ARENA_SIZE) "\n"
	".size rejit_arena, . - rejit_arena\n"
	".globl rejit_annex\n"
	"rejit_annex: .space " __stringify(REJIT_ANNEX_SIZE) "\n"
	UNWIND_END
	".popsection\n");

static struct gen_pool *pool;

/*
 * Not memcpy() or memset32(): on s390 they use MVC, after which QEMU before 8.0
 * goes on running the code that was there before.
 */
static void copy_code(u16 *to, const u16 *code, u32 size)
{
	for (; size; size -= sizeof(*to), to++, code++)
		WRITE_ONCE(*to, *code);
}

static void fill_with_traps(u32 *to, u32 size)
{
	for (; size; size -= sizeof(*to), to++)
		WRITE_ONCE(*to, rejit_arch.trap);
}

/* Copies @code to @address, or fills the range with traps if @code is NULL. */
int rejit_arena_write(unsigned long address, const u8 *code, u32 size)
{
	struct page *pages[ALIAS_PAGES];
	u32 done, chunk, i;

	for (done = 0; done < size; done += chunk) {
		const void *to = (const void *)address + done;
		u32 offset = offset_in_page(to);
		void *alias;

		chunk = min_t(u32, size - done, ALIAS_PAGES * PAGE_SIZE - offset);
		for (i = 0; i < DIV_ROUND_UP(offset + chunk, PAGE_SIZE); i++)
			pages[i] = vmalloc_to_page(to + i * PAGE_SIZE);
		alias = rejit_map_writable(pages, i);
		if (!alias)
			return -ENOMEM;
		if (code)
			copy_code(alias + offset, (const u16 *)(code + done), chunk);
		else
			fill_with_traps(alias + offset, chunk);
		rejit_unmap_writable(alias);
	}
	rejit_arch_publish(address, address + size);
	return 0;
}

/* A gen_pool algorithm: the first fit that starts *@data granules into a span. */
static unsigned long first_skewed_fit(unsigned long *map, unsigned long size, unsigned long start,
				      unsigned int nr, void *data, struct gen_pool *unused,
				      unsigned long start_address)
{
	const unsigned long span = REJIT_SKEW_SPAN / GRANULE;

	return bitmap_find_next_zero_area_off(map, size, start, nr, span - 1, span - *(u32 *)data);
}

/*
 * Returns an address that is @skew past a multiple of %REJIT_SKEW_SPAN, or 0 if none has
 * room. The %REJIT_CFI_OFFSET bytes before it come with it.
 */
unsigned long rejit_arena_alloc(u32 size, u32 skew)
{
	u32 start = (skew - REJIT_CFI_OFFSET) % REJIT_SKEW_SPAN;
	u32 granules = start / GRANULE, lead = start % GRANULE + REJIT_CFI_OFFSET;
	unsigned long address = gen_pool_alloc_algo(pool, lead + size, first_skewed_fit, &granules);

	return address ? address + lead : 0;
}

void rejit_arena_free(unsigned long address, u32 size)
{
	u32 lead = (address - REJIT_CFI_OFFSET) % GRANULE + REJIT_CFI_OFFSET;

	address -= lead;
	size += lead;
	/* Freeing cannot fail. Without memory for a mapping, unreachable code stays behind. */
	rejit_arena_write(address, NULL, round_up(size, GRANULE));
	gen_pool_free(pool, address, size);
}

u32 rejit_arena_used(void)
{
	return REJIT_ARENA_SIZE - gen_pool_avail(pool);
}

int rejit_arena_init(void)
{
	const unsigned long start = (unsigned long)rejit_arena;
	int err;

	pool = gen_pool_create(ilog2(GRANULE), NUMA_NO_NODE);
	if (!pool)
		return -ENOMEM;
	err = gen_pool_add(pool, start, REJIT_ARENA_SIZE, NUMA_NO_NODE);
	if (!err)
		err = rejit_arena_write(start, NULL, REJIT_ARENA_SIZE + REJIT_ANNEX_SIZE);
	if (err)
		gen_pool_destroy(pool);
	return err;
}

void rejit_arena_exit(void)
{
	gen_pool_destroy(pool);
}
