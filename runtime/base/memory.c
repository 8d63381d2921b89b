// SPDX-License-Identifier: GPL-2.0
/*
 * Every allocation and mapping of the module passes through here, so that a test
 * on a kernel without fault injection can fail each in turn and look for leaks.
 */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/vmalloc.h>

#include "runtime/base/base.h"

static atomic_t nr_allocations;

static unsigned int fail_nth;
module_param(fail_nth, uint, 0600);
MODULE_PARM_DESC(fail_nth, "For tests: counts allocations down, and fails the one that reaches 0");

static bool must_fail(void)
{
	unsigned int left = READ_ONCE(fail_nth);

	if (left)
		WRITE_ONCE(fail_nth, left - 1);
	return left == 1;
}

static void *counted(void *allocation)
{
	if (!ZERO_OR_NULL_PTR(allocation))
		atomic_inc(&nr_allocations);
	return allocation;
}

/* What one translation may take. Its neighbours must never miss that memory. */
size_t rejit_memory_limit(void)
{
	return min_t(long, si_mem_available() / 3, REJIT_MAX_MEMORY >> PAGE_SHIFT) << PAGE_SHIFT;
}

/* kmalloc() would round a large size up to a power of two, which the limit does not count. */
void *rejit_zalloc(size_t size)
{
	const gfp_t flags = GFP_KERNEL | __GFP_NOWARN | __GFP_ZERO | __GFP_RETRY_MAYFAIL;

	if (must_fail())
		return NULL;
	return counted(size > SZ_32K ? __vmalloc(size, flags) : kvmalloc(size, flags));
}

void rejit_free(const void *ptr)
{
	if (!ZERO_OR_NULL_PTR(ptr))
		atomic_dec(&nr_allocations);
	kvfree(ptr);
}

/*
 * Maps read-only pages a second time, writable and not executable. Where the data
 * cache has aliases, mapping and unmapping both flush it.
 */
void *rejit_map_writable(struct page **pages, unsigned int nr_pages)
{
	return must_fail() ? NULL : counted(vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL));
}

void rejit_unmap_writable(void *alias)
{
	atomic_dec(&nr_allocations);
	vunmap(alias);
	/* That is lazy, and would leave the writable translations in the TLBs. */
	vm_unmap_aliases();
}

/* Keeps the page behind a vmalloc address from being reused, even once that is freed. */
struct page *rejit_hold_page(const void *address)
{
	struct page *page = vmalloc_to_page(address);

	get_page(page);
	return counted(page);
}

void rejit_release_page(struct page *page)
{
	atomic_dec(&nr_allocations);
	put_page(page);
}

unsigned int rejit_nr_allocations(void)
{
	return atomic_read(&nr_allocations);
}
