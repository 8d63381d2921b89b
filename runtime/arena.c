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

#include "runtime/arch.h"

/* A cache line on most cores, so that writing one program leaves its neighbours alone. */
#define GRANULE		64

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
	UNWIND_END
	".size rejit_arena, . - rejit_arena\n"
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
static int store(unsigned long address, const u8 *code, u32 size)
{
	u32 done, chunk;

	for (done = 0; done < size; done += chunk) {
		const void *to = (const void *)address + done;
		u32 offset = offset_in_page(to);
		void *alias;

		chunk = min_t(u32, size - done, REJIT_ALIAS_PAGES * PAGE_SIZE - offset);
		alias = rejit_map_writable(to, DIV_ROUND_UP(offset + chunk, PAGE_SIZE));
		if (!alias)
			return -ENOMEM;
		if (code)
			copy_code(alias, (const u16 *)(code + done), chunk);
		else
			fill_with_traps(alias, chunk);
		rejit_unmap_writable(alias);
	}
	/* Unmapping is lazy, and would leave the writable translations in the TLBs. */
	vm_unmap_aliases();
	rejit_arch_publish(address, address + size);
	return 0;
}

/*
 * Returns 0 if there is no room. The kernel's dump of a JITed program reads the
 * stock image's length from our entry, and must not run off the module's text:
 * so @readable bytes from the result on are inside the arena, whoever owns them.
 */
unsigned long rejit_arena_alloc(u32 size, u32 align, u32 readable)
{
	const unsigned long end = (unsigned long)rejit_arena + REJIT_ARENA_SIZE;
	struct genpool_data_align alignment = { .align = max_t(u32, align, GRANULE) };
	unsigned long address;

	address = gen_pool_alloc_algo(pool, size, gen_pool_first_fit_align, &alignment);
	/* A Thumb entry is one byte further on. */
	if (address && readable >= end - address) {
		gen_pool_free(pool, address, size);
		return 0;
	}
	return address;
}

int rejit_arena_write(unsigned long address, const u8 *code, u32 size)
{
	return store(address, code, size);
}

void rejit_arena_free(unsigned long address, u32 size)
{
	/* Freeing cannot fail. Without memory for a mapping, unreachable code stays behind. */
	store(address, NULL, round_up(size, GRANULE));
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
		err = store(start, NULL, REJIT_ARENA_SIZE);
	if (err)
		gen_pool_destroy(pool);
	return err;
}

void rejit_arena_exit(void)
{
	gen_pool_destroy(pool);
}
