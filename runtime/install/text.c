// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for code. No allocator of it is exported, so a little is a part of the module's
 * own text. More is mapped with vmap() where that makes executable mappings. Elsewhere
 * the stock JIT is given a program that never runs, and its image is written over.
 *
 * None of it is ever writable at the address where it runs: stores go through a mapping
 * that is not executable and lasts for one write.
 */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/stringify.h>
#include <linux/swap.h>
#include <linux/vmalloc.h>

#include "runtime/install/install.h"

/* The least that is mapped at a time. */
#define LEAST_MAPPED	SZ_512K
/* And borrowed. The kernel writes and erases an image with interrupts off, so this is small. */
#define LEAST_BORROWED	(SZ_64K - SZ_8K)
/* More than a borrowed image has, and the kernel charges for, besides the part that is used. */
#define IMAGE_OVERHEAD	(SZ_8K + PAGE_SIZE)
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
	"rejit_arena: .space " __stringify(REJIT_OWN_TEXT_SIZE) "\n"
	".size rejit_arena, . - rejit_arena\n"
	".globl rejit_shared_text\n"
	"rejit_shared_text: .space " __stringify(REJIT_SHARED_SIZE) "\n"
	UNWIND_END
	".popsection\n");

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
int rejit_text_write(unsigned long address, const u8 *code, u32 size)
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

static unsigned int max_arena_kb = SZ_64M / SZ_1K;
module_param(max_arena_kb, uint, 0644);
MODULE_PARM_DESC(max_arena_kb, "The most memory for code, in KiB (default 65536)");

/* The most that there may be in all, the module's own included, and the @cause of that. */
size_t rejit_text_limit(const char **cause)
{
	const bool borrows = !rejit_arch.text;
	const struct {
		u64 size;
		const char *cause;
	} limits[] = {
		{ min_t(u64, (u64)READ_ONCE(max_arena_kb) * SZ_1K, SZ_1G), "max_arena_kb" },
		{ (u64)nr_free_buffer_pages() * PAGE_SIZE / 8, "the machine's memory" },
		{ (VMALLOC_END - VMALLOC_START) / 4, "the vmalloc area" },
		{ borrows ? REJIT_OWN_TEXT_SIZE + rejit_jit_limit() / 4 : U64_MAX,
		  "net.core.bpf_jit_limit" },
		{ borrows && !rejit_kernel.tail_call_size ? 0 : U64_MAX, "CONFIG_REJIT_ARENA_KB" },
	}, *least = limits, *limit;

	for (limit = limits; limit < limits + ARRAY_SIZE(limits); limit++)
		if (limit->size < least->size)
			least = limit;
	*cause = least->cause;
	return max_t(u64, least->size, REJIT_OWN_TEXT_SIZE);
}

static int map_pages(struct rejit_text *text, u32 size)
{
	u32 count = DIV_ROUND_UP(max_t(u32, size, LEAST_MAPPED), PAGE_SIZE), i;

	text->pages = rejit_zalloc(count * sizeof(*text->pages));
	if (!text->pages)
		return -ENOMEM;
	for (i = 0; i < count; i++, text->size += PAGE_SIZE) {
		text->pages[i] = alloc_page(GFP_KERNEL | __GFP_HIGHMEM | __GFP_RETRY_MAYFAIL |
					    __GFP_NOWARN);
		if (!text->pages[i])
			return -ENOMEM;
	}
	text->start = (unsigned long)vmap(text->pages, count, VM_MAP, rejit_arch.text());
	return text->start ? 0 : -ENOMEM;
}

/* A tail call is the longest instruction for its size. The image keeps its header. */
static int borrow_image(struct rejit_text *text, u32 size)
{
	unsigned long image;

	size = round_up(max_t(u32, size, LEAST_BORROWED), REJIT_SKEW_SPAN);
	text->size = size;
	rejit_jit_borrow(size + IMAGE_OVERHEAD);
	text->placeholder = rejit_make_tail_calls((size + REJIT_SKEW_SPAN) /
						  rejit_kernel.tail_call_size + 1);
	if (!text->placeholder)
		return -ENOMEM;
	image = (unsigned long)text->placeholder->bpf_func;
	text->start = round_up(image, REJIT_SKEW_SPAN);
	return text->start + size > image + text->placeholder->jited_len ? -ENOSPC : 0;
}

/* Fills in the zeroed @text with at least @size bytes of traps. */
int rejit_text_get(struct rejit_text *text, u32 size)
{
	int err = rejit_arch.text ? map_pages(text, size) : borrow_image(text, size);

	if (!err)
		err = rejit_text_write(text->start, NULL, text->size);
	if (err)
		rejit_text_put(text);
	return err;
}

void rejit_text_put(const struct rejit_text *text)
{
	u32 i;

	if (text->placeholder)
		bpf_prog_free(text->placeholder);
	if (!rejit_arch.text)
		rejit_jit_borrow(-(long)(text->size + IMAGE_OVERHEAD));
	if (!text->pages)
		return;
	vunmap((void *)text->start);
	/* That is lazy, and would leave the pages executable after they have gone to others. */
	vm_unmap_aliases();
	for (i = 0; i < text->size / PAGE_SIZE; i++)
		__free_page(text->pages[i]);
	rejit_free(text->pages);
}
